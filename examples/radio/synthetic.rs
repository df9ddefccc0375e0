//! Makes a capture with known signals, as an RTL-SDR would record it.

use std::f64::consts::TAU;
use std::io::Cursor;

use wgfft::{Complex64, Storage};

use super::capture::Capture;

const RATE: f64 = 1.024e6;
const SAMPLES: usize = 1 << 20;

/// The frequency in hertz and the level in dBFS of each steady tone. The last is outside the default
/// band, and would appear at 44 kHz if the filter did not remove it.
const TONES: [(f64, f64); 4] = [(25e3, -12.0), (-60e3, -20.0), (80.1e3, -40.0), (300e3, -10.0)];

pub fn capture() -> Capture {
    let mut random = fastrand::Rng::with_seed(1);
    let mut quantise = |x: f64| (127.5 * (x + 1.0) + 4.0 * (random.f64() - 0.5)).round() as u8;
    let samples = (0..SAMPLES).map(|index| signal(index as f64 / RATE));
    let bytes: Vec<u8> = samples.flat_map(|z| [z.re, z.im].map(&mut quantise)).collect();
    Capture::new(Cursor::new(bytes), Storage::U8, 2 * SAMPLES as u64, RATE)
}

/// Returns the sum of the tones and of a weak carrier, whose frequency swings around -20 kHz.
fn signal(seconds: f64) -> Complex64 {
    let wave =
        |turns: f64, level: f64| Complex64::from_polar(10_f64.powf(level / 20.0), TAU * turns);
    let tones: Complex64 = TONES.iter().map(|&(hertz, level)| wave(hertz * seconds, level)).sum();
    tones + wave(-20e3 * seconds + 1500.0 * (2.0 * TAU * seconds).sin(), -40.0)
}
