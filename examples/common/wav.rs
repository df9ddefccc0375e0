//! Reads a WAV file as one channel.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use waveadapter::WavReader;

pub struct Recording {
    /// The mean of the channels, with full scale at ±1.
    pub samples: Vec<f32>,
    pub rate: f64,
}

pub fn read(path: &Path) -> Result<Recording> {
    decode(path).with_context(|| format!("cannot read {} as a WAV file", path.display()))
}

fn decode(path: &Path) -> Result<Recording> {
    let mut reader = WavReader::new(BufReader::new(File::open(path)?))?;
    let (header, bytes) = (reader.params(), path.metadata()?.len());
    let promised = header.data_offset.saturating_add(header.data_length);
    ensure!(
        promised <= bytes || header.length_is_unknown(),
        "it is truncated: its header promises {promised} bytes, but it has {bytes}"
    );
    ensure!(reader.sample_rate() > 0, "its sample rate is 0");

    let interleaved = reader.read_all_to_float::<f32>()?.take_data();
    let mean = |frame: &[f32]| frame.iter().sum::<f32>() / frame.len() as f32;
    let samples: Vec<_> = interleaved.chunks(reader.channels()).map(mean).collect();
    ensure!(!samples.is_empty(), "it holds no samples");
    ensure!(samples.iter().all(|sample| sample.is_finite()), "some samples are NaN or infinite");
    Ok(Recording { samples, rate: reader.sample_rate() as f64 })
}
