//! A software radio, which draws the averaged spectrum and the waterfall of an I/Q capture.
//!
//! A stream converts each block of the file, tunes it, filters it and decimates it. An STFT then sums
//! the power spectra of the frames without storing them. Memory does not grow with the file's length.

mod common;
mod radio {
    pub mod band;
    pub mod capture;
    pub mod peaks;
    pub mod picture;
    pub mod synthetic;
    pub mod tuner;
    pub mod waterfall;
}

use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use anyhow::{Context as _, Result, ensure};
use clap::Parser;
use clap::builder::RangedU64ValueParser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use wgfft::Context;

use radio::band::Band;
use radio::capture::{Capture, Format};
use radio::peaks::{self, Peak};
use radio::picture::Picture;
use radio::synthetic;
use radio::tuner::{self, BLOCK_SAMPLES, Tuner};
use radio::waterfall::{Framing, Spectra, Waterfall};

/// Draws the averaged spectrum and the waterfall of an I/Q capture, and prints its strongest peaks.
#[derive(Parser)]
struct Args {
    /// The capture [default: a synthetic one, with tones at 25, -60, 80.1 and 300 kHz]
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
    /// The picture to write
    #[arg(long, value_name = "FILE", default_value = "radio.png")]
    png: PathBuf,
    /// The capture's format [default: its extension]
    #[arg(long, requires = "input")]
    format: Option<Format>,
    /// The capture's sample rate, such as 2.4e6. Only a WAV file records its own
    #[arg(long, value_name = "HZ", requires = "input", allow_hyphen_values = true)]
    rate: Option<f64>,
    /// The frequency that the receiver was set to, which is added to all that are shown
    #[arg(long, value_name = "HZ", default_value_t = 0.0)]
    center: f64,
    /// The offset from the capture's centre to the middle of the band that is shown
    #[arg(long, value_name = "HZ", default_value_t = 0.0, allow_hyphen_values = true)]
    tune: f64,
    /// The factor by which the sample rate is reduced. The filter passes 80% of the new band, and a
    /// factor of 1 shows the whole capture
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::from(1..=4096))]
    decimate: usize,
    /// The number of decimated samples in a frame
    #[arg(long, value_name = "N", default_value_t = 1024)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::from(32..=16384))]
    size: usize,
    /// Print the plans
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    common::run(radio)
}

fn radio(args: Args) -> Result<()> {
    common::files::ensure_distinct(args.input.iter().chain([&args.png]))?;
    let capture = open_capture(&args)?;
    let tuner = Tuner { frequency: args.tune / capture.rate, decimation: args.decimate };
    let band = band(&args, capture.rate, &tuner)?;
    let framing = framing(&capture, &tuner, args.size)?;
    let (samples, seconds) = (capture.samples, capture.samples as f64 / capture.rate);

    let gpu = common::open_gpu()?;
    if args.explain {
        println!("{}", gpu.plan(&tuner.transform(capture.storage))?);
        println!("{}", gpu.plan(&framing.transform(framing.run_from(0).end))?);
    }
    let spectra = analyse(&gpu, capture, &tuner, framing)?;
    let peaks = peaks::strongest(&spectra.mean, &band);

    let name = args.input.as_ref().and_then(|path| path.file_name());
    let title = &name.map_or("A synthetic capture".into(), |name| name.to_string_lossy());
    let picture = Picture { title, spectra: &spectra, band: &band, peaks: &peaks, seconds };
    common::files::save(&[(&args.png, &picture.png()?)])?;
    println!("averaged {} frames of {samples} samples ({seconds:.3} s)", framing.frames());
    println!("wrote {}", args.png.display());
    print_peaks(&peaks, &band);
    Ok(())
}

fn open_capture(args: &Args) -> Result<Capture> {
    let Some(path) = &args.input else { return Ok(synthetic::capture()) };
    Capture::open(path, args.format, args.rate)
        .with_context(|| format!("cannot read {}", path.display()))
}

/// Returns the band to show, or fails if the capture does not cover it.
fn band(&Args { center, tune, size, .. }: &Args, rate: f64, tuner: &Tuner) -> Result<Band> {
    ensure!(
        (1.0..=1e12).contains(&rate),
        "the sample rate is {rate}: give a --rate from 1 to 1e12"
    );
    ensure!((0.0..=1e12).contains(&center), "--center is {center}: give from 0 to 1e12 Hz");
    let (output_rate, usable_fraction) = (rate / tuner.decimation as f64, tuner.usable_fraction());
    let max_tune = (rate - usable_fraction * output_rate) / 2.0;
    ensure!(
        tune.abs() <= max_tune,
        "--tune is {tune}, but beyond ±{max_tune:.0} Hz the band leaves the capture: tune less, or raise --decimate"
    );
    Ok(Band { center: center + tune, rate: output_rate, size, usable_fraction })
}

/// Divides the tuner's output into frames, or fails if the capture is too short for one.
fn framing(capture: &Capture, tuner: &Tuner, size: usize) -> Result<Framing> {
    let (samples, needed) = (capture.samples, tuner.input_length(size));
    ensure!(
        samples >= needed,
        "the capture has {samples} samples, but one frame needs {needed}: lower --size or --decimate"
    );
    Ok(Framing { samples: tuner.output_length(samples), size })
}

/// Streams the capture through the tuner into the waterfall. The progress bar appears on standard
/// error if that is a terminal.
fn analyse(
    gpu: &Context,
    mut capture: Capture,
    tuner: &Tuner,
    framing: Framing,
) -> Result<Spectra> {
    let mut stream = tuner.stream(gpu, capture.storage)?;
    let mut waterfall = Waterfall::new(gpu, framing);
    let style = ProgressStyle::with_template("{wide_bar} {percent}% of the samples, {eta} left")?;
    let progress =
        ProgressBar::new(capture.samples).with_style(style).with_finish(ProgressFinish::AndClear);
    for start in (0..capture.samples).step_by(BLOCK_SAMPLES) {
        let length = (capture.samples - start).min(BLOCK_SAMPLES as u64);
        waterfall.push(&tuner::filter_block(&mut stream, &mut capture, length as usize)?)?;
        progress.inc(length);
    }
    waterfall.push(&stream.finish()?)?;
    waterfall.finish()
}

fn print_peaks(peaks: &[Peak], band: &Band) {
    let edges = band.edges();
    println!("band: {:.1} Hz to {:.1} Hz", edges.start, edges.end);
    for Peak { hertz, level } in peaks {
        println!("peak: {hertz:12.1} Hz {level:7.2} dBFS");
    }
    if peaks.is_empty() {
        println!("no peak stands out from the noise");
    }
}
