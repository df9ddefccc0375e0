//! The radar data cube: reading it from a file, synthesising it, and checking its spectrum on the
//! CPU.

use std::f64::consts::TAU;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use rustfft::FftPlanner;
use wgfft::Complex64;

use crate::common;
use crate::common::options::WindowOption;
use crate::radar::spectrum::Spectrum;

/// A target in the synthetic scene.
struct Target {
    /// The position along the range axis, from 0 to 1.
    range: f64,
    /// The position along the Doppler axis, from 0 to 1.
    doppler: f64,
    amplitude: f64,
}

const TARGETS: [Target; 4] = [
    Target { range: 0.16, doppler: 0.10, amplitude: 1.0 },
    Target { range: 0.41, doppler: 0.78, amplitude: 0.5 },
    Target { range: 0.62, doppler: 0.33, amplitude: 0.25 },
    Target { range: 0.86, doppler: 0.57, amplitude: 0.1 },
];

#[derive(Clone, Copy)]
pub struct Size {
    pub samples: usize,
    pub chirps: usize,
    pub channels: usize,
}

impl Size {
    pub fn new(samples: usize, chirps: usize, channels: usize) -> Result<Self> {
        ensure!(samples >= 2, "--samples is {samples}, but a range bin takes at least 2");
        ensure!(chirps > 0 && channels > 0, "--chirps and --channels must be at least 1");
        // At 32 bytes for each sample, this bounds the size of every array, so no later size
        // overflows.
        let bytes = [samples, chirps, channels].into_iter().try_fold(32_usize, usize::checked_mul);
        ensure!(
            bytes.is_some(),
            "{chirps} × {channels} × {samples} samples are too many to address"
        );
        Ok(Self { samples, chirps, channels })
    }

    /// Returns the number of range bins.
    pub fn ranges(self) -> usize {
        self.samples / 2
    }

    fn count(self) -> usize {
        self.samples * self.chirps * self.channels
    }
}

pub struct Cube {
    pub size: Size,
    /// The samples, indexed as `[chirp][channel][sample]`.
    data: Vec<f32>,
}

impl Cube {
    pub fn read(path: &Path, size: Size) -> Result<Self> {
        let Size { samples, chirps, channels } = size;
        let bytes = common::files::read(path)?;
        let name = path.display();
        ensure!(
            bytes.len() == 4 * size.count(),
            "{name} holds {} bytes, but {chirps} chirps of {channels} channels of {samples} f32 samples take {}",
            bytes.len(),
            4 * size.count()
        );
        let data: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes);
        ensure!(
            data.iter().all(|x| x.is_finite()),
            "{name} holds NaN or infinity: is it little-endian f32?"
        );
        let peak = data.iter().fold(0.0, |peak, x| x.abs().max(peak));
        ensure!(
            peak == 0.0 || peak > 1e-30,
            "the largest sample in {name} is {peak:e}: is it little-endian f32?"
        );
        Ok(Self { size, data })
    }

    /// Generates a scene of noise and targets. Each target is a tone whose frequency gives its
    /// range. Its phase advances from chirp to chirp according to its speed, and from channel to
    /// channel according to its bearing. The frequencies lie between the centres of bins.
    pub fn synthetic(size: Size) -> Result<Self> {
        let frequency = |fraction: f64, bins: usize, length: usize| {
            ((fraction * bins as f64).floor() + 0.2) / length as f64
        };
        let echoes = TARGETS.map(|Target { range, doppler, amplitude }| {
            let phase_step = TAU * frequency(range, size.ranges(), size.samples);
            let tone: Vec<_> = (0..size.samples)
                .map(|i| Complex64::from_polar(amplitude, phase_step * i as f64))
                .collect();
            (tone, frequency(doppler, size.chirps, size.chirps), range - 0.5)
        });
        let mut random = fastrand::Rng::with_seed(1);
        let mut data = Vec::new();
        data.try_reserve_exact(size.count()).context("the scene does not fit the host's memory")?;
        data.extend((0..size.count()).map(|_| 2.0 * random.f32() - 1.0));
        for (row, samples) in data.chunks_mut(size.samples).enumerate() {
            let chirp = (row / size.channels) as f64;
            let channel = (row % size.channels) as f64;
            for (tone, speed, bearing) in &echoes {
                let phase = Complex64::cis(TAU * (speed * chirp + bearing * channel));
                for (sample, tone) in samples.iter_mut().zip(tone) {
                    *sample += (tone * phase).re as f32;
                }
            }
        }
        Ok(Self { size, data })
    }

    /// Returns the samples of the given channels, in the same order as the whole cube.
    pub fn channels(&self, channels: Range<usize>) -> Vec<f32> {
        let Size { samples, channels: all, .. } = self.size;
        let chirps = self.data.chunks(all * samples);
        chirps
            .flat_map(|chirp| &chirp[channels.start * samples..channels.end * samples])
            .copied()
            .collect()
    }

    /// Checks the first and the last channel against rustfft in f64, and returns the relative error.
    pub fn spot_check(&self, spectrum: &Spectrum, window: WindowOption) -> Result<f64> {
        let Size { samples, chirps, channels } = self.size;
        let mut planner = FftPlanner::new();
        let mut pairs = Vec::new();
        let weight =
            |i: usize| window.weight(i % samples, samples) * window.weight(i / samples, chirps);
        for channel in [0, channels - 1] {
            let rows = self.channels(channel..channel + 1).into_iter().enumerate();
            let mut rows: Vec<Complex64> =
                rows.map(|(i, x)| (f64::from(x) * weight(i)).into()).collect();
            planner.plan_fft_forward(samples).process(&mut rows);
            for range in 0..self.size.ranges() {
                let mut column: Vec<_> =
                    rows.iter().skip(range).step_by(samples).copied().collect();
                planner.plan_fft_forward(chirps).process(&mut column);
                let first = (channel * self.size.ranges() + range) * chirps;
                pairs.extend(
                    (first..).zip(column).map(|(i, expected)| spectrum.pair_with(i, expected)),
                );
            }
        }
        common::check("the spectrum", pairs)
    }
}
