//! Draws the spectrogram of a recording, from a batch of overlapping, windowed R2C transforms.

mod common;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{eprintln, println};
use anyhow::{Result, ensure};
use clap::Parser;
use wgfft::Transform;

use common::heat_map::HeatMap;
use common::options::{FormOption, WindowOption};
use common::wav::Recording;

/// The approximate number of samples in each chunk of frames that goes to the GPU. Working in
/// chunks allows recordings of any length.
const CHUNK_SAMPLES: usize = 1 << 22;

/// The most columns in the picture. If a recording has more frames, neighbouring ones are averaged.
const MAX_COLUMNS: usize = 2048;

/// Draws the spectrogram of a WAV file, and prints its strongest frequency.
#[derive(Parser)]
struct Args {
    #[arg(value_name = "IN.wav")]
    input: PathBuf,
    #[arg(value_name = "OUT.png", default_value = "spectrogram.png")]
    output: PathBuf,
    /// The number of samples in a frame
    #[arg(long, value_name = "N", default_value_t = 1024)]
    size: usize,
    /// The number of samples from the start of one frame to the next
    /// [default: a quarter of the size]
    #[arg(long, value_name = "N")]
    hop: Option<NonZeroUsize>,
    /// The window function that is applied to each frame
    #[arg(long, default_value = "hann")]
    window: WindowOption,
    /// The value that the GPU stores for each bin, which is averaged over frames that share a
    /// column of the picture
    #[arg(long, default_value = "power")]
    form: FormOption,
    /// Print the plan
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    common::run(spectrogram)
}

fn spectrogram(Args { input, output, size, hop, window, form, explain }: Args) -> Result<()> {
    ensure!(size >= 2, "--size is {size}, but a frame needs at least 2 samples");
    ensure!(
        output.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("wav")),
        "{} would be overwritten with a picture: give one recording, then a .png",
        output.display()
    );
    common::files::ensure_distinct([&input, &output])?;
    let Recording { mut samples, rate } = common::wav::read(&input)?;
    let seconds = samples.len() as f64 / rate;
    let hop = hop.map_or((size / 4).max(1), NonZeroUsize::get);
    // The frames cover every sample, but none starts past the end of the recording.
    let frames = 1 + samples.len().saturating_sub(size).div_ceil(hop);
    let frames = frames.min(samples.len().div_ceil(hop));
    let chunk_frames = (CHUNK_SAMPLES / size).clamp(1, frames);

    // With a batch stride of `hop`, the plan reads overlapping frames directly from the samples.
    let stride = if chunk_frames > 1 { hop } else { size };
    let transform = Transform::r2c(&[size]).batch(chunk_frames).input_strides(&[stride, 1]);
    let plan = common::open_gpu()?.plan(&window.apply(transform, 0).output_form(form.form()))?;
    if explain {
        println!("{plan}");
    }
    if normalise(&mut samples) == 0.0 {
        eprintln!("{} is silent, or its channels cancel", input.display());
    }
    samples.resize((frames - 1) * hop + size, 0.0);

    let bins = size / 2 + 1;
    let columns = frames.min(MAX_COLUMNS);
    let mut sums = vec![0.0; columns * bins];
    let mut counts = vec![0.0; columns];
    let mut total_power = vec![0.0; bins];
    for first in (0..frames).step_by(chunk_frames) {
        let chunk_plan = plan.with_batch(chunk_frames.min(frames - first))?;
        let levels: Vec<f32> =
            chunk_plan.run(&samples[first * hop..][..chunk_plan.input().span()])?;
        for (frame, spectrum) in (first..).zip(levels.chunks(bins)) {
            let column = frame * columns / frames;
            counts[column] += 1.0;
            for (bin, &level) in spectrum.iter().enumerate() {
                sums[column * bins + bin] += f64::from(level);
                total_power[bin] += form.power(level.into());
            }
        }
    }
    let strongest =
        (1..bins).rev().max_by(|&a, &b| total_power[a].total_cmp(&total_power[b])).unwrap_or(1);
    let power: Vec<_> = (0..sums.len()).map(|i| form.power(sums[i] / counts[i / bins])).collect();

    let hertz = |bin: f64| bin * rate / size as f64;
    let picture = HeatMap {
        title: &input.file_name().unwrap_or_default().to_string_lossy(),
        power: &power,
        rows: bins,
        x: ("Time (s)", 0.0..seconds),
        y: ("Frequency (Hz)", hertz(-0.5)..hertz(bins as f64 - 0.5)),
        decibels: 90.0,
        marks: &[],
    };
    common::files::save(&[(&output, &picture.png()?)])?;
    println!("wrote {}", output.display());
    println!("strongest: {:.2} Hz", hertz(strongest as f64));
    Ok(())
}

/// Subtracts the mean, divides by the peak, and returns the peak. The window would spread a DC
/// offset into bin 1, and the scaling keeps powers within the range of f32.
fn normalise(samples: &mut [f32]) -> f64 {
    let mean = samples.iter().map(|&x| f64::from(x)).sum::<f64>() / samples.len() as f64;
    let centred = |x: f32| f64::from(x) - mean;
    let peak = samples.iter().fold(0.0, |peak, &x| centred(x).abs().max(peak));
    samples.iter_mut().for_each(|x| *x = (centred(*x) / peak.max(f64::MIN_POSITIVE)) as f32);
    peak
}
