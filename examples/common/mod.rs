//! Code that the examples share: start-up, error reporting, result checks and file handling.

#![allow(dead_code, reason = "each example uses a part")]

pub mod chart;
pub mod heat_map;
pub mod npy;
pub mod options;
pub mod timing;
pub mod wav;

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anstream::eprintln;
use anyhow::{Context as _, Result, ensure};
use atomic_write_file::AtomicWriteFile;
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

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Fails if two of the paths name the same file, because writing one would overwrite the other.
pub fn ensure_distinct<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let mut seen = Vec::new();
    for path in paths {
        let file =
            canonical_path(path).with_context(|| format!("cannot use {}", path.display()))?;
        ensure!(
            !seen.contains(&file),
            "{} is named twice, and would be overwritten",
            path.display()
        );
        seen.push(file);
    }
    Ok(())
}

/// Saves `(path, contents)` pairs. Each goes to a temporary file first, and existing files are
/// replaced only after every write has succeeded.
pub fn save(files: &[(&Path, &[u8])]) -> Result<()> {
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    let mut temporaries = Vec::new();
    for &(path, contents) in files {
        if let Some(file) = write_temporary(path, contents).with_context(|| cannot_write(path))? {
            temporaries.push((file, path));
        }
    }
    for (file, path) in temporaries {
        file.commit().with_context(|| cannot_write(path))?;
    }
    Ok(())
}

/// Writes a temporary file that replaces `path` when it is committed. Returns `None` if the
/// contents had to be written directly.
fn write_temporary(path: &Path, contents: &[u8]) -> io::Result<Option<AtomicWriteFile>> {
    if is_special_file(path) {
        return fs::write(path, contents).map(|()| None);
    }
    let mut file = AtomicWriteFile::open(canonical_path(path)?)?;
    file.write_all(contents).map(|()| Some(file))
}

/// A pipe or a device such as /dev/null must be written to, not replaced.
fn is_special_file(path: &Path) -> bool {
    path.exists() && !path.is_file()
}

/// Returns the canonical path of a file that need not exist yet.
fn canonical_path(path: &Path) -> io::Result<PathBuf> {
    if path.to_string_lossy().ends_with(path::is_separator) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    path.canonicalize().or_else(|_| {
        let path = path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        Ok(folder.join(path.file_name().unwrap_or_default()))
    })
}
