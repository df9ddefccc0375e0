//! Reads a WAV file, and mixes its channels into one.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use anstream::eprintln;
use anyhow::{Context as _, Result, ensure};
use waveadapter::{FmtChunk, WavParams, WavReader};

/// The smallest data length that stands for "unknown". A program that writes to a pipe cannot seek
/// back to fill in the header, so it leaves a length of either 0 or at least this value.
const UNKNOWN_LENGTH: u64 = 0x7fff_0000;

/// The most bytes after the samples that are read to find out what they are.
const MAX_TRAILER_BYTES: u64 = 1 << 26;

pub struct Recording {
    /// The mean of the channels, with full scale at ±1.
    pub samples: Vec<f32>,
    /// The sample rate in hertz.
    pub rate: f64,
}

pub fn read(path: &Path) -> Result<Recording> {
    decode(&super::files::read(path)?)
        .with_context(|| format!("cannot read {} as a WAV file", path.display()))
}

fn decode(file: &[u8]) -> Result<Recording> {
    ensure!(file.len() >= 44, "it has {} bytes, too few for a header", file.len());
    ensure!(
        !file.starts_with(b"RIFX"),
        "it is in the big-endian RIFX format: convert it to an ordinary, little-endian WAV"
    );
    let header = WavReader::new(Cursor::new(file))?.params().clone();
    ensure!(header.sample_rate() > 0, "its sample rate is 0");
    let format = in_whole_bytes(&header.fmt);
    ensure!(
        format.sample_format().is_some(),
        "its samples are compressed or of a rare kind (format {:#x}, {} bits): convert them to plain 8, 16, 24 or 32-bit ones",
        header.fmt.format_code,
        header.fmt.valid_bits_per_sample().unwrap_or(header.fmt.bits_per_sample)
    );
    let length = sample_bytes(Cursor::new(file), &header)?;
    let samples = &file[header.data_offset as usize..][..length as usize];
    let whole_frames = &samples[..samples.len() - samples.len() % header.frame_bytes()];

    let mut reader = WavReader::new(Cursor::new(wav_of_unknown_length(&format, whole_frames)?))?;
    let interleaved = reader.read_all_to_float::<f32>()?.take_data();
    let mean = |frame: &[f32]| frame.iter().sum::<f32>() / frame.len() as f32;
    let samples: Vec<_> = interleaved.chunks(reader.channels()).map(mean).collect();
    ensure!(!samples.is_empty(), "it holds no samples");
    ensure!(samples.iter().all(|sample| sample.is_finite()), "some samples are NaN or infinite");
    Ok(Recording { samples, rate: reader.sample_rate() as f64 })
}

/// Rounds a format's sample size up to whole bytes. Samples of 12 or 20 bits occupy the high bits
/// of 2 or 3 bytes, so they can be read as 16-bit or 24-bit samples.
fn in_whole_bytes(format: &FmtChunk) -> FmtChunk {
    let mut wider = format.clone();
    wider.bits_per_sample = format.bits_per_sample.checked_next_multiple_of(8).unwrap_or(0);
    if format.sample_format().is_none()
        && let Some([low, high, ..]) = wider.extension.as_deref_mut()
    {
        // The extension of a WAVE_FORMAT_EXTENSIBLE header starts with the number of valid bits.
        [*low, *high] = wider.bits_per_sample.to_le_bytes();
    }
    wider
}

/// Returns the number of bytes that hold samples. They run to the end of the file if the writer never
/// stored their final length in the header.
pub fn sample_bytes(mut file: impl Read + Seek, header: &WavParams) -> Result<u64> {
    let present = file.seek(SeekFrom::End(0))?.saturating_sub(header.data_offset);
    let length = header.data_length;
    if length > present {
        ensure!(
            length >= UNKNOWN_LENGTH,
            "it is truncated: its header promises {length} bytes of samples, but it has {present}"
        );
        return Ok(present);
    }
    if length == 0 && header.chunks_after.is_empty() {
        return Ok(present);
    }
    let mut rest = Vec::new();
    file.seek(SeekFrom::Start(header.data_offset + length))?;
    file.take(MAX_TRAILER_BYTES).read_to_end(&mut rest)?;
    // A data chunk of odd length should be followed by a padding byte, but some programs omit it.
    let after_padding = rest.get((length % 2) as usize..).unwrap_or_default();
    if is_trailer(&rest) || is_trailer(after_padding) {
        return Ok(length);
    }
    eprintln!(
        "the header gives {length} bytes of samples, but {} more follow, as after a recorder's crash: reading them all",
        present - length
    );
    Ok(present)
}

/// Returns whether the bytes after the samples are padding, another chunk or a music player's tag,
/// rather than more samples.
fn is_trailer(bytes: &[u8]) -> bool {
    let is_chunk =
        bytes.split_first_chunk::<8>().is_some_and(|(&[name @ .., a, b, c, d], body)| {
            let is_text = name.iter().all(|letter| letter.is_ascii_graphic() || *letter == b' ');
            is_text && u32::from_le_bytes([a, b, c, d]) as usize <= body.len()
        });
    // These signatures are too long to occur in audio by chance, so they count even if the rest of
    // the tag is truncated.
    let signatures = [&b"LIST"[..], b"id3 ", b"ID3\x02\0", b"ID3\x03\0", b"ID3\x04\0", b"APETAGEX"];
    let is_tag = signatures.iter().any(|name| bytes.starts_with(name))
        || bytes.starts_with(b"TAG") && bytes.len() == 128;
    is_chunk || is_tag || bytes.iter().all(|byte| *byte == bytes[0])
}

/// Builds a WAV file whose header gives no length, so that the reader takes all of `samples`.
fn wav_of_unknown_length(format: &FmtChunk, samples: &[u8]) -> Result<Vec<u8>> {
    let format = format.to_bytes()?;
    let unknown = &u32::MAX.to_le_bytes()[..];
    let length = (format.len() as u32).to_le_bytes();
    let padding = &[0][..format.len() % 2];
    Ok([b"RIFF", unknown, b"WAVEfmt ", &length, &format, padding, b"data", unknown, samples]
        .concat())
}
