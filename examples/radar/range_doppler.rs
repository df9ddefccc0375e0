//! The GPU's part of the job.

use std::fmt;

use anyhow::{Result, ensure};
use wgfft::{Complex32, Context, Form, Plan, Transform};

use crate::common::options::{Level, Taper};
use crate::cube::{Cube, Size};
use crate::spectrum::Spectrum;

pub struct RangeDoppler {
    gpu: Context,
    range: Plan,
    doppler: Plan,
    /// The channels that go through together: all of them, if they fit.
    group: usize,
    level: Option<Level>,
}

impl RangeDoppler {
    pub fn new(
        gpu: Context,
        size: Size,
        max_bytes: u64,
        window: Taper,
        level: Option<Level>,
    ) -> Result<Self> {
        let (Size { samples, chirps, .. }, ranges) = (size, size.ranges());
        let group = channels_that_fit(&gpu, size, max_bytes)?;

        // Each chirp's bins go into a row of `samples` complex numbers, of which they fill half.
        let rows = [group * samples, samples, 1];
        let range = Transform::r2c(&[chirps, group, samples]).axes(&[2]).output_strides(&rows);

        // The Doppler transform reads those bins where they lie, and its store turns the cube.
        let doppler = Transform::c2c(&[chirps, group, ranges])
            .axes(&[0])
            .input_strides(&rows)
            .output_strides(&[1, ranges * chirps, chirps])
            .output_form(level.map_or(Form::Value, Level::form));

        let (range, doppler) =
            (gpu.plan(&window.apply(range, 2))?, gpu.plan(&window.apply(doppler, 0))?);
        Ok(Self { gpu, range, doppler, group, level })
    }

    pub fn run(&self, cube: &Cube) -> Result<Spectrum> {
        let Self { gpu, range, doppler, group, level } = self;
        let channels = cube.size.channels;
        let numbers_per_channel = doppler.output().span_bytes() as usize / size_of::<f32>() / group;
        let samples = gpu.buffer::<f32>(range.input().span())?;
        let rows = gpu.buffer::<Complex32>(range.output().span())?;
        let map = gpu.buffer::<f32>(group * numbers_per_channel)?;

        let mut numbers = vec![0.0; channels * numbers_per_channel];
        for next in (0..channels).step_by(*group) {
            // The last group steps back to be a whole one, and so needs no plans of its own.
            let first = next.min(channels - group);
            gpu.write(&samples, &cube.channels(first..first + group))?;

            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            range.encode(&mut encoder, &samples, &rows)?;
            doppler.encode(&mut encoder, &rows, &map)?;
            gpu.queue().submit([encoder.finish()]);

            gpu.read(
                &map,
                &mut numbers[first * numbers_per_channel..][..group * numbers_per_channel],
            )?;
        }
        Ok(Spectrum { numbers, level: *level })
    }
}

impl fmt::Display for RangeDoppler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "range: {}\n\nDoppler: {}\n", self.range, self.doppler)
    }
}

fn channels_that_fit(gpu: &Context, size: Size, max_bytes: u64) -> Result<usize> {
    // The rows are the largest array. The samples and the map are half that each, and the
    // staging that each travels through is no more.
    let rows_bytes = (size.chirps * size.samples * size_of::<Complex32>()) as u64;
    let all_bytes = 3 * rows_bytes;
    ensure!(
        all_bytes <= max_bytes,
        "--max-memory is {} MiB, but one channel takes {}",
        max_bytes >> 20,
        all_bytes.div_ceil(1 << 20)
    );
    // Beyond one binding, the Doppler transform would have to gather its columns.
    let limits = gpu.device().limits();
    let largest = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    let most = (largest / rows_bytes).clamp(1, max_bytes / all_bytes) as usize;
    Ok(size.channels.div_ceil(size.channels.div_ceil(most)))
}
