//! The tables of Bluestein's algorithm.

use num_complex::Complex64;
use rustfft::FftPlanner;

use super::root::root;

/// `exp(-πi k² / length)` for `k` up to `length`. The square is reduced in integers, since as a
/// float it would lose the angle's last digits.
pub fn chirp(length: usize) -> Vec<Complex64> {
    let turn = 2 * length as u64;
    (0..=length as u64).map(|k| root((k * k % turn) as usize, 2 * length)).collect()
}

/// The spectrum of the conjugate chirp, over its own length, which is the product of `digits`.
///
/// Its bins are in the order that transforms in place along each digit leave them.
pub fn spectrum(length: usize, digits: &[usize]) -> Vec<Complex64> {
    let padded = digits.iter().product();
    let mut taps = vec![Complex64::ZERO; padded];
    for (lag, tap) in chirp(length).into_iter().enumerate().take(padded / 2 + 1) {
        taps[lag] = tap.conj() / padded as f64;
        taps[(padded - lag) % padded] = taps[lag];
    }
    FftPlanner::new().plan_fft_forward(padded).process(&mut taps);

    let reversed = |place: usize| {
        let carry = |(bin, rest), digit: &usize| (bin * digit + rest % digit, rest / digit);
        digits.iter().rev().fold((0, place), carry).0
    };
    (0..padded).map(|place| taps[reversed(place)]).collect()
}
