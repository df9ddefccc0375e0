//! Averages the power spectra of a signal's frames into a bounded number of rows.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

use anyhow::{Result, ensure};
use wgfft::{Boundary, Complex32, Context, Form, Plan, Reduction, Stft, Transform, Window};

/// The most rows in the waterfall. If a signal has more frames, neighbouring ones share a row.
const MAX_ROWS: u64 = 400;

/// The most samples that one run of a plan advances by. A longer row takes several runs.
const MAX_RUN_SAMPLES: u64 = 1 << 18;

/// Powers relative to that of a full-scale tone. Each spectrum starts at its lowest frequency.
pub struct Spectra {
    /// The mean over all frames.
    pub mean: Vec<f64>,
    /// The mean over each interval of time, from the earliest to the latest.
    pub rows: Vec<Vec<f64>>,
}

/// Divides a signal of `samples` samples into frames of `size` samples, and those into rows.
#[derive(Clone, Copy)]
pub struct Framing {
    pub samples: u64,
    pub size: usize,
}

impl Framing {
    pub fn frames(self) -> u64 {
        1 + (self.samples - self.size as u64).div_ceil(self.hop())
    }

    /// Describes the sum of the power spectra of this many consecutive frames.
    pub fn transform(self, frames: u64) -> Transform {
        let hop = self.hop() as usize;
        let stft = Stft::new(self.size + (frames as usize - 1) * hop, self.size).hop(hop);
        Transform::stft_complex(stft.window(Window::BLACKMAN_HARRIS).boundary(Boundary::None))
            .centered()
            .output_form(Form::Power)
            .reduce_frames(Reduction::Sum)
    }

    /// Returns the frames from `first` on that one run of a plan can sum. The signal's last frame has
    /// a run of its own, because its distance from the one before may be less than a hop.
    pub fn run_from(self, first: u64) -> Range<u64> {
        let end = self.first_frame(self.row_of(first) + 1).min(self.frames() - 1);
        first..end.clamp(first + 1, first + MAX_RUN_SAMPLES / self.hop())
    }

    fn hop(self) -> u64 {
        self.size as u64 / 4
    }

    /// Returns a frame's first sample. The last frame ends at the last sample, so none is left over.
    fn start(self, frame: u64) -> u64 {
        (frame * self.hop()).min(self.samples - self.size as u64)
    }

    fn rows(self) -> u64 {
        self.frames().min(MAX_ROWS)
    }

    fn row_of(self, frame: u64) -> u64 {
        frame * self.rows() / self.frames()
    }

    fn first_frame(self, row: u64) -> u64 {
        (row * self.frames()).div_ceil(self.rows())
    }
}

/// Takes a signal in blocks, and keeps only the samples of the frames that it has not yet summed.
pub struct Waterfall {
    gpu: Context,
    framing: Framing,
    /// A plan for each number of frames in a run. There are only a few such numbers.
    plans: HashMap<u64, Plan>,
    next_frame: u64,
    /// The samples from the start of the next frame on.
    pending: Vec<Complex32>,
    /// The sum of the power spectra in each row.
    sums: Vec<Vec<f64>>,
}

impl Waterfall {
    pub fn new(gpu: &Context, framing: Framing) -> Self {
        let sums = vec![vec![0.0; framing.size]; framing.rows() as usize];
        let (plans, next_frame, pending) = Default::default();
        Self { gpu: gpu.clone(), framing, plans, next_frame, pending, sums }
    }

    /// Takes the next samples, and sums every run of frames that they complete.
    pub fn push(&mut self, samples: &[Complex32]) -> Result<()> {
        self.pending.extend(samples);
        let (framing, origin) = (self.framing, self.framing.start(self.next_frame));
        let offset = |frame| (framing.start(frame) - origin) as usize;
        while self.next_frame < framing.frames() {
            let run = framing.run_from(self.next_frame);
            let samples = offset(run.start)..offset(run.end - 1) + framing.size;
            if samples.end > self.pending.len() {
                break;
            }
            self.add_run(run, samples)?;
        }
        self.pending.drain(..offset(self.next_frame));
        Ok(())
    }

    /// Returns the averages, once all samples have been pushed.
    pub fn finish(self) -> Result<Spectra> {
        let Self { framing, next_frame, sums: mut rows, .. } = self;
        let frames = framing.frames();
        ensure!(next_frame == frames, "the signal ended after {next_frame} of {frames} frames");
        let mean_of = |bin: usize| rows.iter().map(|row| row[bin]).sum::<f64>() / frames as f64;
        let mean = (0..framing.size).map(mean_of).collect();
        for (index, row) in (0..).zip(&mut rows) {
            let count = framing.first_frame(index + 1) - framing.first_frame(index);
            row.iter_mut().for_each(|power| *power /= count as f64);
        }
        Ok(Spectra { mean, rows })
    }

    /// Adds the frames `run`, which cover these `samples` of the pending ones, to their row.
    fn add_run(&mut self, run: Range<u64>, samples: Range<usize>) -> Result<()> {
        let frames = run.end - run.start;
        let plan = match self.plans.entry(frames) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.gpu.plan(&self.framing.transform(frames))?),
        };
        let powers: Vec<f32> = plan.run(&self.pending[samples])?;
        ensure!(
            powers.iter().all(|power| power.is_finite()),
            "some samples are NaN, infinite or too large to square: check that the format is right"
        );
        let row = &mut self.sums[self.framing.row_of(run.start) as usize];
        row.iter_mut().zip(powers).for_each(|(sum, power)| *sum += f64::from(power));
        self.next_frame = run.end;
        Ok(())
    }
}
