//! Reads a recording of I/Q samples block by block.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anstream::eprintln;
use anyhow::{Context as _, Result, bail, ensure};
use bytemuck::Pod;
use clap::ValueEnum;
use waveadapter::{SampleFormat, WavReader};
use wgfft::Storage;

use crate::common::wav;

/// The format of a file. Each has I and Q interleaved, and is little-endian.
#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// Unsigned bytes, from an RTL-SDR
    Cu8,
    /// Signed bytes, from a HackRF
    Cs8,
    /// Signed 16-bit integers
    Cs16,
    /// 32-bit floats, from GNU Radio or Gqrx
    #[value(aliases = ["cfile", "fc32"])]
    Cf32,
    /// A stereo WAV file of 8-bit or 16-bit integers, or of 32-bit floats
    Wav,
}

pub struct Capture {
    reader: Box<dyn Read>,
    /// The type of I and of Q.
    pub storage: Storage,
    /// The number of complex samples.
    pub samples: u64,
    /// The sample rate in hertz.
    pub rate: f64,
}

impl Capture {
    /// Opens a file. A `format` overrides its extension, and a `rate` overrides its header.
    pub fn open(path: &Path, format: Option<Format>, rate: Option<f64>) -> Result<Self> {
        let metadata = path.metadata()?;
        ensure!(metadata.is_file(), "it is not a regular file, so its length is unknown");
        ensure!(metadata.len() > 0, "it is empty");
        let file = File::open(path)?;
        let storage = match format.map_or_else(|| format_from_extension(path), Ok)? {
            Format::Cu8 => Storage::U8,
            Format::Cs8 => Storage::I8,
            Format::Cs16 => Storage::I16,
            Format::Cf32 => Storage::Full,
            Format::Wav => return Self::from_wav(file, rate),
        };
        let rate = rate.context("a raw file does not record its sample rate: give --rate")?;
        Ok(Self::new(file, storage, metadata.len(), rate))
    }

    /// Takes the next `bytes` bytes of `reader` as the samples.
    pub fn new(reader: impl Read + 'static, storage: Storage, bytes: u64, rate: f64) -> Self {
        let sample_bytes = match storage {
            Storage::U8 | Storage::I8 => 2,
            Storage::I16 => 4,
            _ => 8,
        };
        let rest = bytes % sample_bytes;
        if rest > 0 {
            eprintln!(
                "the last sample has only {rest} of its {sample_bytes} bytes, and is left out"
            );
        }
        Self { reader: Box::new(reader), storage, samples: bytes / sample_bytes, rate }
    }

    /// Reads the next `length` samples, whose type `T` has to match the storage.
    pub fn read<T: Pod>(&mut self, length: usize) -> Result<Vec<T>> {
        let mut block = vec![T::zeroed(); length];
        let bytes = bytemuck::cast_slice_mut(&mut block);
        self.reader.read_exact(bytes).context("cannot read the next block of samples")?;
        Ok(block)
    }

    fn from_wav(mut file: File, rate: Option<f64>) -> Result<Self> {
        let header = WavReader::new(&file).context("it has no valid WAV header")?.params().clone();
        let channels = header.channels();
        ensure!(channels == 2, "I and Q need 2 channels, but it has {channels}");
        let storage = match header.sample_format() {
            Some(SampleFormat::U8) => Storage::U8,
            Some(SampleFormat::I16) => Storage::I16,
            Some(SampleFormat::F32) => Storage::Full,
            _ => bail!("convert its samples to 8-bit or 16-bit integers, or to 32-bit floats"),
        };
        let rate = rate.unwrap_or(header.sample_rate() as f64);
        ensure!(rate > 0.0, "its sample rate is 0: give --rate");
        let bytes = wav::sample_bytes(&file, &header)?;
        file.seek(SeekFrom::Start(header.data_offset))?;
        Ok(Self::new(file, storage, bytes, rate))
    }
}

fn format_from_extension(path: &Path) -> Result<Format> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let format = Format::from_str(&extension, true).ok();
    format.context("its extension names no format: give --format cu8, cs8, cs16, cf32 or wav")
}
