//! Tests the STFT's boundaries, hops, trends and windows.

use rustfft::FftDirection::Forward;
use wgfft::ErrorKind::InvalidTransform;
use wgfft::{Boundary, Complex32, Complex64, Detrend, Stft, Transform, Window};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::gpu;

use super::grid::Grid;
use super::job::{ANY, Draw, Job, for_each_draw};

/// The settings of a random STFT with a Hamming window and no scaling.
#[derive(Clone, Copy)]
pub struct Framing {
    pub segment: usize,
    pub hop: usize,
    fft_length: usize,
    pub boundary: Boundary,
    is_padded: bool,
    detrend: Option<Detrend>,
    pub is_complex: bool,
}

impl Framing {
    pub fn random(draw: &mut Draw) -> Self {
        let segment = draw.length();
        let random = &mut draw.random;
        let mut boundaries = vec![Boundary::Zeros, Boundary::None];
        // A frame that exceeds a buffer takes no other boundary.
        boundaries.extend([Boundary::Even, Boundary::Constant].iter().filter(|_| segment <= 1024));
        // The odd boundary has to fit in one binding of the narrow device.
        boundaries.extend((segment < 100).then_some(Boundary::Odd));
        Self {
            segment,
            hop: random.usize(segment.div_ceil(4)..=segment * 3 / 2),
            fft_length: segment + random.choice([0, 0, 1, segment]).unwrap(),
            boundary: random.choice(boundaries).unwrap(),
            is_padded: random.bool(),
            detrend: random
                .choice([None, Some(Detrend::Constant), Some(Detrend::Linear)])
                .unwrap()
                .filter(|_| segment > 3),
            is_complex: random.bool(),
        }
    }

    /// Returns real frames with gaps between them, whose slope is removed.
    pub fn with_gaps(segment: usize, fft_length: usize) -> Self {
        let (boundary, detrend) = (Boundary::Even, Some(Detrend::Linear));
        let hop = segment * 4 / 3;
        Self { segment, hop, fft_length, boundary, is_padded: true, detrend, is_complex: false }
    }

    /// Returns settings that have an inverse.
    pub fn invertible(self) -> Self {
        Self { hop: self.hop.min(self.segment), is_padded: true, detrend: None, ..self }
    }

    pub fn shortest_signal(self) -> usize {
        match self.boundary {
            Boundary::None => self.segment,
            Boundary::Odd => self.segment / 2 + 1,
            // A frame that is mostly constant would be far larger than what detrending leaves of it.
            Boundary::Constant if self.detrend.is_some() => self.segment,
            _ => 1,
        }
    }

    pub fn transform(self, samples: usize) -> Transform {
        let stft = Stft::new(samples, self.segment)
            .hop(self.hop)
            .fft_length(self.fft_length)
            .window(Window::HAMMING);
        let stft = stft.boundary(self.boundary).padded(self.is_padded).unscaled();
        let stft = self.detrend.into_iter().fold(stft, Stft::detrend);
        if self.is_complex { Transform::stft_complex(stft) } else { Transform::stft_real(stft) }
    }

    /// Returns the spectra of the signals along the last axis.
    pub fn spectra(self, signals: &Grid) -> Grid {
        let axis = signals.shape.len() - 1;
        let mut frames = signals.map_lines(axis, |signal| self.frames(&signal));
        let points = frames.shape.pop().unwrap();
        frames.shape.extend([points / self.segment, self.segment]);
        let spectra = frames
            .with_hamming(axis + 1)
            .with_length(axis + 1, self.fft_length)
            .dft(&[axis + 1], Forward);
        if self.is_complex {
            spectra
        } else {
            spectra.with_length(axis + 1, self.fft_length / 2 + 1)
        }
    }

    fn frames(self, signal: &[Complex64]) -> Vec<Complex64> {
        let lead = if self.boundary == Boundary::None { 0 } else { self.segment as isize / 2 };
        let extended =
            Vec::from_iter((-lead..signal.len() as isize + lead).map(|t| self.sample(signal, t)));
        let mut frames = Vec::new();
        for start in (0..extended.len()).step_by(self.hop) {
            let end = start + self.segment;
            if end <= extended.len() || self.is_padded && end < extended.len() + self.hop {
                frames.extend(self.detrended(
                    (start..end).map(|t| extended.get(t).copied().unwrap_or_default()).collect(),
                ));
            }
        }
        frames
    }

    fn sample(self, signal: &[Complex64], t: isize) -> Complex64 {
        let end = t.clamp(0, signal.len() as isize - 1);
        match self.boundary {
            _ if t == end => signal[t as usize],
            Boundary::Even if signal.len() > 1 => self.sample(signal, 2 * end - t),
            Boundary::Even | Boundary::Constant => signal[end as usize],
            Boundary::Odd => 2.0 * signal[end as usize] - signal[(2 * end - t) as usize],
            _ => Complex64::ZERO,
        }
    }

    fn detrended(self, frame: Vec<Complex64>) -> Vec<Complex64> {
        let Some(detrend) = self.detrend else { return frame };
        let n = frame.len() as f64;
        let times = Vec::from_iter((0..frame.len()).map(|t| t as f64 - (n - 1.0) / 2.0));
        let mean = frame.iter().sum::<Complex64>() / n;
        let slope = frame.iter().zip(&times).map(|(x, t)| x * t).sum::<Complex64>()
            / times.iter().map(|t| t * t).sum::<f64>();
        let slope = if detrend == Detrend::Linear { slope } else { Complex64::ZERO };
        frame.iter().zip(&times).map(|(x, t)| x - mean - slope * t).collect()
    }
}

pub(super) fn random_framing(draw: &mut Draw) -> Job {
    let framing = Framing::random(draw);
    let longest = framing.segment * draw.random.choice([0, 1, 6]).unwrap() + 3;
    let shape =
        [draw.random.usize(1..=3), framing.shortest_signal() + 2 + draw.random.usize(..longest)];
    let signals = draw.noise(&shape, framing.is_complex).map(|x, _| x + 0.5);
    let job = Job::new(
        framing.transform(shape[1]).batch(shape[0]),
        signals.clone(),
        framing.spectra(&signals),
    );
    Job { may_run_in_place: false, error_factor: 2.0, ..job }
}

pub fn check_framing(seed: u64, count: usize) {
    for_each_draw(seed, count, ANY, |gpu, draw| random_framing(draw).assert_right(gpu, draw));
}

#[test]
fn random_boundaries_hops_and_trends_follow_the_definition() {
    check_framing(5, 36);
}

/// The expected weights are the first four of `scipy.signal.get_window(window, 7)`.
#[test]
fn the_named_windows_match_scipy() {
    let cases = [
        (Window::BLACKMAN_HARRIS, [6e-05, 0.033391723478, 0.332833504299, 0.889369772223]),
        (Window::FLAT_TOP, [-0.000421051, -0.036840781155, 0.010703716716, 0.780873914939]),
        (Window::kaiser(8.6), [0.001332513998, 0.091136512928, 0.459643774593, 0.920461583258]),
        (Window::tukey(0.6), [0.0, 0.462634953207, 0.994415413113, 1.0]),
        (Window::RECTANGULAR, [1.0, 1.0, 1.0, 1.0]),
    ];
    let impulses = Vec::from_iter((0..28).map(|i| f32::from(i % 8 == 0)));
    for (window, expected) in cases {
        let plan = gpu().plan(&Transform::r2c(&[7]).batch(4).window(0, window.clone())).unwrap();
        let bins: Vec<Complex32> = plan.run(&impulses).unwrap();
        for (row, weight) in bins.chunks(4).zip(expected) {
            assert!(
                (f64::from(row[0].re) - weight).abs() < 1e-7,
                "{window:?} has {} for {weight}",
                row[0].re
            );
        }
    }
}

#[test]
fn frames_that_make_no_sense_are_refused() {
    let refused = |transform: Transform, words: &[&str]| {
        assert_error(gpu().plan(&transform), InvalidTransform, words)
    };
    let (real, stft) = (Transform::stft_real, || Stft::new(100, 16));
    refused(real(stft().hop(20).window(Window::HAMMING)).inverse(), &["hop of 20", "`hop(8)`"]);
    refused(real(stft().window_length(4)).inverse(), &["no inverse"]);
    refused(real(stft().detrend(Detrend::Constant)).inverse(), &["cannot restore the trends"]);
    refused(real(stft().window_length(17)), &["`Stft::window_length` is 17"]);
    refused(real(stft().window(Window::kaiser(-1.0))), &["Kaiser(-1)", "from 0 to 700"]);
    refused(real(stft().unscaled().window(Window::table(&[f64::NAN; 16]))), &["finite"]);
    refused(Transform::r2c(&[8]).window(0, Window::tukey(1.5)), &["Tukey(1.5)", "from 0 to 1"]);
}
