//! The tables of Bluestein's algorithm.

use num_complex::Complex64;
use rustfft::FftPlanner;

use super::root::root;

/// A DFT of `length` points, of which only the first so many go in, and the first so many come out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Chirp {
    pub length: usize,
    pub points: [usize; 2],
}

impl Chirp {
    /// The shortest circular convolution that has room for every lag between the two.
    pub fn least_padding(self) -> usize {
        let [inputs, outputs] = self.points;
        // The chirp is even, so its two farthest lags can share a point if they are equally far.
        (inputs + outputs - 1 - usize::from(inputs == outputs)).max(self.length)
    }

    /// Whether the input is the lower half of a real line's spectrum. Each bin then counts for its
    /// conjugate too, and the result's real part is the line.
    pub fn is_one_sided(self) -> bool {
        self.points[0] < self.length
    }

    /// The spectrum of the conjugate chirp, over its own length, which is the product of `digits`.
    ///
    /// Its bins are in the order that transforms in place along each digit leave them.
    pub(super) fn spectrum(self, digits: &[usize]) -> Vec<Complex64> {
        let (padded, chirp) = (digits.iter().product(), chirp(self.length, false));
        let tap = |lag: usize| chirp[lag].conj() / padded as f64;
        let mut taps = vec![Complex64::ZERO; padded];
        (1..self.points[0]).for_each(|lag| taps[padded - lag] = tap(lag));
        (0..self.points[1]).for_each(|lag| taps[lag] = tap(lag));
        FftPlanner::new().plan_fft_forward(padded).process(&mut taps);

        let reversed = |place: usize| {
            let carry = |(bin, rest), digit: &usize| (bin * digit + rest % digit, rest / digit);
            digits.iter().rev().fold((0, place), carry).0
        };
        (0..padded).map(|place| taps[reversed(place)]).collect()
    }
}

/// `exp(-πi k² / length)` for `k` up to `length`. The square is reduced in integers, since as a
/// float it would lose the angle's last digits.
pub fn chirp(length: usize, is_one_sided: bool) -> Vec<Complex64> {
    let entry = |k: usize| {
        let weight = if is_one_sided && !(2 * k).is_multiple_of(length) { 2.0 } else { 1.0 };
        weight * root(((k as u64).pow(2) % (2 * length as u64)) as usize, 2 * length)
    };
    (0..=length).map(entry).collect()
}
