//! Code that the examples share: start-up, error reporting and result checks.

#![allow(dead_code, reason = "each example uses a part")]

pub mod chart;
pub mod files;
pub mod heat_map;
pub mod npy;
pub mod options;
pub mod timing;
pub mod wav;

use std::process::ExitCode;

use anstream::eprintln;
use anyhow::{Result, ensure};
use wgfft::{Complex32, Complex64, Context};

/// A floor for the sum of squares in a relative error. Smaller signals have lost their precision in
/// f32, and an all-zero signal would cause a division by zero.
const MIN_SUM_OF_SQUARES: f64 = 1e-50;

/// Parses the command line, runs the program, and reports a failure as one line on standard error.
///
/// Logging is off by default. Set `RUST_LOG=wgfft=debug` to see what the library does.
pub fn run<Args: clap::Parser>(program: fn(Args) -> Result<()>) -> ExitCode {
    env_logger::init_from_env(env_logger::Env::default().default_filter_or("off"));
    match program(Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // The message of a wgfft error already contains that of its source.
            let last = error.chain().position(|cause| cause.is::<wgfft::Error>());
            let causes = error.chain().take(last.map_or(usize::MAX, |last| last + 1));
            eprintln!("error: {}", Vec::from_iter(causes.map(ToString::to_string)).join(": "));
            ExitCode::FAILURE
        }
    }
}

/// Opens the default adapter, and names it on standard error.
pub fn open_gpu() -> Result<Context> {
    let gpu = Context::new()?;
    eprintln!("adapter: {gpu}");
    Ok(gpu)
}

/// Returns the relative L2 error of the `(actual, expected)` pairs, or fails if it is too large to
/// come from rounding in f32.
pub fn check(what: &str, pairs: impl IntoIterator<Item = (Complex64, Complex64)>) -> Result<f64> {
    let mut error_squares = 0.0;
    let mut expected_squares = MIN_SUM_OF_SQUARES;
    for (actual, expected) in pairs {
        error_squares += (actual - expected).norm_sqr();
        expected_squares += expected.norm_sqr();
    }
    let error = f64::sqrt(error_squares / expected_squares);
    ensure!(error <= 1e-5, "{what} is wrong, with a relative error of {error:.1e}");
    Ok(error)
}

pub fn widen(z: &Complex32) -> Complex64 {
    Complex64::new(z.re.into(), z.im.into())
}

/// Encodes 8-bit RGB pixels as the contents of a PNG file.
pub fn png((width, height): (u32, u32), pixels: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels)?;
    Ok(file)
}
