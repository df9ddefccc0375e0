//! What the examples share: starting, failing, files and pictures.

#![allow(dead_code, reason = "each example uses a part")]

pub mod heat_map;
pub mod wav;

use std::fs::{self, File};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use wgfft::Context;

/// Parses the command line and runs the program. A failure is one line on standard error.
pub fn run<Args: clap::Parser>(program: fn(Args) -> Result<()>) -> ExitCode {
    match program(Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

pub fn open_gpu() -> Result<Context> {
    let gpu = Context::new()?;
    eprintln!("adapter: {gpu}");
    Ok(gpu)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Opens every file before it changes any, so that one bad path spoils none of the others.
pub fn save(files: &[(&Path, &[u8])]) -> Result<()> {
    let cannot_write = |path: &Path| format!("cannot write {}", path.display());
    for (path, _) in files {
        File::options().append(true).create(true).open(path).with_context(|| cannot_write(path))?;
    }
    for (path, contents) in files {
        fs::write(path, contents).with_context(|| cannot_write(path))?;
    }
    Ok(())
}
