//! The tables of Bluestein's algorithm, for a DFT and for a chirp-z transform.

use num_complex::Complex64;

use super::encoding::Encoding;
use super::roots::root;
use super::spectrum::write_spectrum;
use crate::Result;
use crate::ir::Chirp;
use crate::side::Io;

/// Returns `exp(-πi k² / length)`, doubled if bin `k` of a one-sided spectrum also stands for its
/// conjugate. The square is reduced in integers, because a float would lose the angle's last digits.
pub fn chirp_at(length: usize, is_one_sided: bool, k: usize) -> Complex64 {
    let weight = if is_one_sided && !(2 * k).is_multiple_of(length) { 2.0 } else { 1.0 };
    weight * root(((k as u64).pow(2) % (2 * length as u64)) as usize, 2 * length)
}

/// Writes a [`ChirpSpectrum`](crate::ir::Table::ChirpSpectrum) table. Its entries include the
/// convolution's division by its length.
pub fn write_chirp_spectrum(
    chirp: Chirp,
    factors: &[usize],
    encoding: Encoding,
    bytes: &mut [u8],
) -> Result<()> {
    let tap = |lag| chirp_at(chirp.length, false, lag).conj();
    write_spectrum_of_lags(tap, chirp.points, factors, encoding, bytes)
}

/// Writes the spectrum of an even function `tap`, at every lag between the input's and the output's `points`.
pub fn write_spectrum_of_lags(
    tap: impl Fn(usize) -> Complex64 + Sync,
    points: Io<usize>,
    factors: &[usize],
    encoding: Encoding,
    bytes: &mut [u8],
) -> Result<()> {
    let padded: usize = factors.iter().product();
    let padded_tap = |index: usize| {
        let lag = if index < points.output {
            Some(index)
        } else {
            Some(padded - index).filter(|&lag| lag < points.input)
        };
        lag.map_or(Complex64::ZERO, |lag| tap(lag) / padded as f64)
    };
    write_spectrum(padded_tap, factors, encoding, bytes)
}
