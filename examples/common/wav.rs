//! Reads a WAV file as one channel.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use waveadapter::WavReader;

/// A program that writes to a pipe cannot go back to the header, and leaves a length of 0 there,
/// or one of at least this.
const UNKNOWN_LENGTH: u64 = 0x7fff_0000;

pub struct Recording {
    /// The mean of the channels, with full scale at ±1.
    pub samples: Vec<f32>,
    pub rate: f64,
}

pub fn read(path: &Path) -> Result<Recording> {
    decode(super::read(path)?)
        .with_context(|| format!("cannot read {} as a WAV file", path.display()))
}

fn decode(mut file: Vec<u8>) -> Result<Recording> {
    ensure!(file.len() >= 44, "it has {} bytes, too few for a header", file.len());
    let header = WavReader::new(Cursor::new(&file))?.params().clone();
    let (start, length) = (header.data_offset as usize, header.data_length);
    let present = file.len() - start;
    ensure!(header.sample_rate() > 0, "its sample rate is 0");
    ensure!(
        header.sample_format().is_some(),
        "its samples are compressed or of a rare kind (format {:#x}, {} bits): convert them to plain 8, 16, 24 or 32-bit ones",
        header.fmt.format_code,
        header.fmt.valid_bits_per_sample().unwrap_or(header.fmt.bits_per_sample)
    );
    if length > present as u64 || length == 0 && header.chunks_after.is_empty() {
        ensure!(
            !(1..UNKNOWN_LENGTH).contains(&length),
            "it is truncated: its header promises {length} bytes of samples, but it has {present}"
        );
        // This is the one form of an unknown length that the reader takes.
        file[..4].copy_from_slice(b"RIFF");
        file[start - 4..start].fill(0xff);
        file.truncate(file.len() - present % header.frame_bytes());
    }

    let mut reader = WavReader::new(Cursor::new(file))?;
    let interleaved = reader.read_all_to_float::<f32>()?.take_data();
    let mean = |frame: &[f32]| frame.iter().sum::<f32>() / frame.len() as f32;
    let samples: Vec<_> = interleaved.chunks(reader.channels()).map(mean).collect();
    ensure!(!samples.is_empty(), "it holds no samples");
    ensure!(samples.iter().all(|sample| sample.is_finite()), "some samples are NaN or infinite");
    Ok(Recording { samples, rate: reader.sample_rate() as f64 })
}
