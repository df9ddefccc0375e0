//! Range-Doppler processing for an FMCW radar: two transforms in one submit, with no transpose.

mod common;
mod radar {
    pub mod cube;
    pub mod detect;
    pub mod range_doppler;
    pub mod spectrum;
}

use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, ensure};
use clap::Parser;

use common::heat_map::HeatMap;
use common::options::{FormOption, WindowOption};
use radar::cube::{Cube, Size};
use radar::detect::PowerMap;
use radar::range_doppler::RangeDoppler;

/// Finds the targets in a radar cube, and draws its range-Doppler map.
#[derive(Parser)]
struct Args {
    /// The number of samples in a chirp [default: 256]
    #[arg(long, value_name = "S")]
    samples: Option<usize>,
    /// The number of chirps [default: 128]
    #[arg(long, value_name = "C")]
    chirps: Option<usize>,
    /// The number of receiver channels [default: 4]
    #[arg(long, value_name = "K")]
    channels: Option<usize>,
    /// Change the defaults to 512 samples, 1024 chirps and 96 channels
    #[arg(long)]
    full: bool,
    /// Use at most this much device memory, by processing the channels in groups
    #[arg(long, value_name = "MIB")]
    max_memory: Option<u64>,
    /// A file of little-endian f32 samples, as [chirp][channel][sample]
    /// [default: a synthetic scene]
    #[arg(long, value_name = "RAW")]
    input: Option<PathBuf>,
    /// Save the complex f32 spectrum, as [channel][range bin][Doppler bin]
    #[arg(long, value_name = "RAW")]
    spectrum: Option<PathBuf>,
    /// The file for the picture of the range-Doppler map
    #[arg(long, value_name = "FILE", default_value = "radar.png")]
    png: PathBuf,
    /// The window function, which is applied along each chirp and across the chirps
    #[arg(long, default_value = "none")]
    window: WindowOption,
    /// Store and save one f32 for each bin, instead of its complex value
    #[arg(long)]
    form: Option<FormOption>,
    /// Print the plans
    #[arg(long)]
    explain: bool,
}

fn main() -> ExitCode {
    common::run(radar)
}

fn radar(args: Args) -> Result<()> {
    let size = args.size()?;
    common::files::ensure_distinct(args.input.iter().chain(&args.spectrum).chain([&args.png]))?;
    let max_bytes = args.max_memory.map_or(u64::MAX, |mib| mib.saturating_mul(1 << 20));
    let recorded = args.input.as_ref().map(|path| Cube::read(path, size)).transpose()?;
    let pipeline = RangeDoppler::new(common::open_gpu()?, size, max_bytes, args.window, args.form)?;
    let cube = recorded.map_or_else(|| Cube::synthetic(size), Ok)?;
    if args.explain {
        println!("{pipeline}");
    }

    let spectrum = pipeline.run(&cube)?;
    ensure!(
        spectrum.numbers.iter().all(|x| x.is_finite()),
        "the spectrum overflows f32: scale the samples down, if they are little-endian f32"
    );
    let error = cube.spot_check(&spectrum, args.window)?;
    println!("checked against rustfft: relative error {error:.1e}");

    let map = PowerMap::new(&spectrum, size);
    let targets = map.targets();

    let picture = HeatMap {
        title: "Range-Doppler map",
        power: &map.power,
        rows: size.chirps,
        x: ("Range bin", -0.5..size.ranges() as f64 - 0.5),
        y: ("Doppler bin", -0.5..size.chirps as f64 - 0.5),
        decibels: 55.0,
        marks: &targets
            .iter()
            .map(|&(range, doppler)| (range as f64, doppler as f64))
            .collect::<Vec<_>>(),
    };
    let png = picture.png()?;
    let mut files = vec![(args.png.as_path(), &png[..])];
    files.extend(
        args.spectrum.as_deref().map(|path| (path, bytemuck::cast_slice(&spectrum.numbers))),
    );
    common::files::save(&files)?;
    for (range, doppler) in &targets {
        println!("target: range {range} doppler {doppler}");
    }
    println!("wrote {}", args.png.display());
    Ok(())
}

impl Args {
    fn size(&self) -> Result<Size> {
        let (samples, chirps, channels) = if self.full { (512, 1024, 96) } else { (256, 128, 4) };
        Size::new(
            self.samples.unwrap_or(samples),
            self.chirps.unwrap_or(chirps),
            self.channels.unwrap_or(channels),
        )
    }
}
