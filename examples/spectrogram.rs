//! Draws a recording's spectrum against time.

mod common;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use wgfft::{Complex32, Transform};

use common::heat_map::HeatMap;

/// Frames go to the GPU in blocks of about this many samples, so any length of recording fits.
const BLOCK_SAMPLES: usize = 1 << 22;

/// A longer recording has neighbouring frames added up, as the picture could not show them.
const MAX_COLUMNS: usize = 2048;

/// Draws the spectrogram of a WAV file, and prints its strongest frequency.
#[derive(Parser)]
struct Args {
    #[arg(value_name = "IN.wav")]
    input: PathBuf,
    #[arg(value_name = "OUT.png", default_value = "spectrogram.png")]
    output: PathBuf,
    /// Samples in a frame
    #[arg(long, value_name = "N", default_value_t = 1024)]
    size: usize,
    /// Samples from one frame to the next [default: a quarter of the size]
    #[arg(long, value_name = "N")]
    hop: Option<NonZeroUsize>,
    /// Print the plan
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    common::run(spectrogram)
}

fn spectrogram(Args { input, output, size, hop, explain }: Args) -> Result<()> {
    ensure!(size >= 2, "--size is {size}, but a frame needs at least 2 samples");
    ensure!(
        output.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("wav")),
        "{} would be overwritten with a picture: give one recording, then a .png",
        output.display()
    );
    common::ensure_distinct([&input, &output])?;
    let common::wav::Recording { samples, rate } = common::wav::read(&input)?;
    let hop = hop.map_or((size / 4).max(1), NonZeroUsize::get);
    let frames = 1 + samples.len().saturating_sub(size).div_ceil(hop);
    let frames = frames.min(samples.len().div_ceil(hop));
    let block = (BLOCK_SAMPLES / size).clamp(1, frames);

    let plan = common::open_gpu()?.plan(&Transform::r2c(&[size]).batch(block))?;
    if explain {
        println!("{plan}");
    }

    let (bins, columns, window) = (size / 2 + 1, frames.min(MAX_COLUMNS), hann(size));
    let mut power = vec![0.0; columns * bins];
    let mut frames_in_column = vec![0.0; columns];
    for first in (0..frames).step_by(block) {
        let these = first..frames.min(first + block);
        let framed: Vec<f32> =
            these.clone().flat_map(|i| frame(&samples[i * hop..], &window)).collect();
        let spectra: Vec<Complex32> = plan.with_batch(these.len())?.run(&framed)?;
        for (i, spectrum) in these.zip(spectra.chunks(bins)) {
            let column = i * columns / frames;
            frames_in_column[column] += 1.0;
            for (sum, bin) in power[column * bins..].iter_mut().zip(spectrum) {
                *sum += f64::from(bin.norm_sqr());
            }
        }
    }
    let total = |bin: usize| power.iter().skip(bin).step_by(bins).sum::<f64>();
    let strongest = (1..bins).rev().max_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(1);

    for (column, count) in power.chunks_mut(bins).zip(frames_in_column) {
        column.iter_mut().for_each(|sum| *sum /= count);
    }
    let hertz = |bin: f64| bin * rate / size as f64;
    let picture = HeatMap {
        title: &input.file_name().unwrap_or_default().to_string_lossy(),
        power: &power,
        rows: bins,
        x: ("Time (s)", 0.0..samples.len() as f64 / rate),
        y: ("Frequency (Hz)", hertz(-0.5)..hertz(bins as f64 - 0.5)),
        decibels: 90.0,
        marks: &[],
    };
    common::save(&[(&output, &picture.png()?)])?;
    println!("wrote {}", output.display());
    println!("strongest: {:.2} Hz", hertz(strongest as f64));
    Ok(())
}

fn hann(size: usize) -> Vec<f32> {
    (0..size)
        .map(|i| (std::f32::consts::PI * (i as f32 + 0.5) / size as f32).sin().powi(2))
        .collect()
}

/// The first samples under the window, padded with zeros. Their mean comes off first, or the
/// window would smear a recorder's DC offset into bin 1.
fn frame<'a>(samples: &'a [f32], window: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
    let samples = &samples[..samples.len().min(window.len())];
    let mean = (samples.iter().map(|&x| f64::from(x)).sum::<f64>() / samples.len() as f64) as f32;
    let centred = samples.iter().map(move |sample| sample - mean).chain(std::iter::repeat(0.0));
    centred.zip(window).map(|(sample, weight)| sample * weight)
}
