//! Selects a band of a capture: one stream converts the samples, mixes, filters and decimates them.

use std::f64::consts::PI;

use anyhow::Result;
use wgfft::{Callbacks, Complex, Complex32, Context, Mode, Storage, Stream, Transform};

use super::capture::Capture;
use crate::common::options::WindowOption;

/// The number of samples that are read and filtered at a time.
pub const BLOCK_SAMPLES: usize = 1 << 18;

/// The filter's length, in samples of its output. With a Blackman window, this makes the central
/// `USABLE_FRACTION` of the output's band flat, and attenuates aliases in it by at least 74 dB.
const FILTER_SPAN: usize = 32;
const USABLE_FRACTION: f64 = 0.8;

/// The phase is an integer in units of 2⁻³² turns. It wraps at a whole turn, also when the index
/// itself wraps, so it is as exact after hours as at the start. A phase in `f32` would not be.
const MIXER: &str = "
fn tuned(sample: vec2<Real>, index: array<u32, 1>) -> vec2<Real> {
    let phase = index[0] * phase_step;
    return complex_multiply(sample, complex_from_turns(Real(phase) / 4294967296.0));
}";

pub struct Tuner {
    /// The frequency that is moved to 0, in cycles per sample.
    pub frequency: f64,
    pub decimation: usize,
}

impl Tuner {
    /// Returns the fraction of the output's band in which levels are right.
    pub fn usable_fraction(&self) -> f64 {
        if self.decimation == 1 { 1.0 } else { USABLE_FRACTION }
    }

    /// Returns the number of samples that the stream needs to give this many outputs.
    pub fn input_length(&self, outputs: usize) -> u64 {
        ((outputs - 1) * self.decimation + self.tap_count()) as u64
    }

    /// Returns the number of outputs that the stream gives for this many samples.
    pub fn output_length(&self, samples: u64) -> u64 {
        (samples + 1).saturating_sub(self.tap_count() as u64).div_ceil(self.decimation as u64)
    }

    /// Describes the work on one block. The valid mode leaves out the filter's transients at both
    /// ends of the capture, which would spread each strong signal over the whole band.
    pub fn transform(&self, storage: Storage) -> Transform {
        let filter =
            Transform::convolve_complex(&[BLOCK_SAMPLES], &[self.tap_count()], Mode::Valid);
        let filter = with_unit_full_scale(filter.decimate(self.decimation), storage);
        let phase_step = (-self.frequency * 2_f64.powi(32)).round() as i64 as u32;
        if phase_step == 0 {
            return filter;
        }
        filter.callbacks(Callbacks::new(MIXER).constant("phase_step", phase_step).load("tuned"))
    }

    pub fn stream(&self, gpu: &Context, storage: Storage) -> Result<Stream> {
        let mut stream = gpu.stream(&self.transform(storage))?;
        stream.set_filter(&self.taps())?;
        Ok(stream)
    }

    fn tap_count(&self) -> usize {
        if self.decimation == 1 { 1 } else { FILTER_SPAN * self.decimation + 1 }
    }

    /// Returns a windowed sinc with a gain of 1, which cuts off at the output's Nyquist frequency.
    fn taps(&self) -> Vec<f32> {
        let order = self.tap_count() - 1;
        if order == 0 {
            return vec![1.0];
        }
        let tap = |index: usize| {
            let x = PI * (index as f64 - order as f64 / 2.0) / self.decimation as f64;
            let sinc = if x == 0.0 { 1.0 } else { x.sin() / x };
            sinc * WindowOption::Blackman.weight(index, order)
        };
        let gain: f64 = (0..=order).map(tap).sum();
        (0..=order).map(|index| (tap(index) / gain) as f32).collect()
    }
}

/// Reads the next `length` samples, and gives them to the stream in the type that the file has.
pub fn filter_block(
    stream: &mut Stream,
    capture: &mut Capture,
    length: usize,
) -> Result<Vec<Complex32>> {
    Ok(match capture.storage {
        Storage::U8 => stream.push(&capture.read::<Complex<u8>>(length)?)?,
        Storage::I8 => stream.push(&capture.read::<Complex<i8>>(length)?)?,
        Storage::I16 => stream.push(&capture.read::<Complex<i16>>(length)?)?,
        _ => stream.push(&capture.read::<Complex32>(length)?)?,
    })
}

/// Makes a transform read this type, with integers scaled to the range from -1 to 1.
fn with_unit_full_scale(transform: Transform, storage: Storage) -> Transform {
    let transform = transform.input_storage(storage);
    match storage {
        Storage::U8 => transform.input_conversion(1.0 / 127.5, -1.0),
        Storage::I8 => transform.input_conversion(1.0 / 128.0, 0.0),
        Storage::I16 => transform.input_conversion(1.0 / 32768.0, 0.0),
        _ => transform,
    }
}
