//! Reduces each DCT and DST to a Fourier transform with an index map on each side.
//!
//! | Type | Load | Transform | Store |
//! | --- | --- | --- | --- |
//! | I | the line, then its reflection | R2C of about `2n` | real or imaginary parts |
//! | II | even elements, then odd ones backwards | R2C of `n` | phases, then bin `k` to `k` and `n - k` |
//! | III | as type II stores | C2R of `n` | as type II loads |
//! | IV, even `n` | elements from both ends in pairs, then phases | C2C of `n / 2` | the same |
//! | IV, odd `n` | as type II, with signs and phases | C2C of `n` | phases, then real parts |
//!
//! A DST of type II, III or IV is the DCT with one side reversed and the other's signs alternating.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::index_map::{IndexMap, IndexMapKind};
use super::phases::Phases;
use super::strided_range::StridedRange;
use crate::Basis;
use crate::side::{Io, Side};

/// A cosine or sine transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trig {
    pub basis: Basis,
    /// Whether the end points are weighted to make the transform orthogonal.
    pub is_orthogonal: bool,
}

/// A Fourier transform of `length` points between two index maps.
pub struct TrigAsFourier {
    pub length: usize,
    /// The side of the Fourier transform that is real, if any. A real output makes it an inverse.
    pub real_side: Option<Side>,
    pub index_maps: Io<IndexMap>,
}

/// A cosine or sine transform and its inverse, as a forward and an inverse Fourier transform.
pub struct TrigRoundTrip {
    /// Its output's map leads from each bin to every coefficient that the bin consists of, so the
    /// changed coefficients give the changed bin. It is never a C2R.
    pub forward: TrigAsFourier,
    /// The map through which the inverse Fourier transform stores.
    pub store: IndexMap,
}

impl Trig {
    /// Returns the Fourier transform that computes this transform of `n` points.
    pub fn as_fourier(self, n: usize) -> TrigAsFourier {
        let end_weights = self.end_weights();
        match self.basis {
            Basis::Dct1 => dct1(n, end_weights),
            Basis::Dct2 => dct2(n, end_weights.output),
            Basis::Dct3 => dct3(n, end_weights.input),
            Basis::Dct4 => dct4(n),
            Basis::Dst1 => dst1(n),
            Basis::Dst2 => to_sine(dct2(n, end_weights.output), Side::Output),
            Basis::Dst3 => to_sine(dct3(n, end_weights.input), Side::Input),
            Basis::Dst4 => to_sine(dct4(n), Side::Output),
        }
    }

    /// Returns the Fourier transforms that compute this transform of `n` points, and then undo it.
    pub fn round_trip(self, n: usize) -> TrigRoundTrip {
        let Io { input: input_weight, output: output_weight } = self.end_weights();
        let forward = match self.basis {
            Basis::Dct1 | Basis::Dst1 => self.as_fourier(n),
            Basis::Dct2 => invertible_dct2(n, output_weight),
            Basis::Dct3 => complex_dct3(n, input_weight),
            Basis::Dct4 => invertible_dct4(n),
            Basis::Dst2 => to_sine(invertible_dct2(n, output_weight), Side::Output),
            Basis::Dst3 => to_sine(complex_dct3(n, input_weight), Side::Input),
            Basis::Dst4 => to_sine(invertible_dct4(n), Side::Output),
        };
        // Types I and III load most elements twice, but may store them only once.
        let mut store = forward.index_maps.input.clone().inverted();
        match (self.basis, &mut store.kind) {
            (Basis::Dct1 | Basis::Dst1, IndexMapKind::Points(ranges)) => {
                ranges.retain(|range| range.step > 0)
            }
            (Basis::Dct3 | Basis::Dst3, IndexMapKind::Parts([_, imaginary])) => imaginary.clear(),
            _ => {}
        }
        TrigRoundTrip { forward, store }
    }

    fn end_weights(self) -> Io<f64> {
        if self.is_orthogonal { Io::new(SQRT_2, FRAC_1_SQRT_2) } else { Io::splat(1.0) }
    }
}

fn dct1(n: usize, end_weights: Io<f64>) -> TrigAsFourier {
    let line = |weight| with_end_weights(StridedRange::new(0..n, 0, 1), weight, weight);
    let reflection = vec![StridedRange::new(n..2 * n - 2, n - 2, -1)];
    let input = IndexMap::of_points(n, [line(end_weights.input), reflection].concat());
    let output = parts(n, line(end_weights.output), Vec::new(), None);
    TrigAsFourier {
        length: 2 * n - 2,
        real_side: Some(Side::Input),
        index_maps: Io::new(input, output),
    }
}

fn dst1(n: usize) -> TrigAsFourier {
    let line = StridedRange::new(1..n + 1, 0, 1);
    let reflection = StridedRange::new(n + 2..2 * n + 2, n - 1, -1).times(-1.0);
    let input = IndexMap::of_points(n, vec![line.clone(), reflection]);
    let output = parts(n, Vec::new(), vec![line.times(-1.0)], None);
    TrigAsFourier {
        length: 2 * n + 2,
        real_side: Some(Side::Input),
        index_maps: Io::new(input, output),
    }
}

fn dct2(n: usize, first_weight: f64) -> TrigAsFourier {
    let input = IndexMap::of_points(n, evens_then_odds(n));
    // Both parts of an even line's middle bin give the same element, so only one is stored.
    let output =
        half_complex(n, first_weight, n.div_ceil(2), false).map_ranges(|range| range.times(2.0));
    TrigAsFourier { length: n, real_side: Some(Side::Input), index_maps: Io::new(input, output) }
}

fn dct3(n: usize, first_weight: f64) -> TrigAsFourier {
    let input = half_complex(n, first_weight, n / 2 + 1, true);
    let output = IndexMap::of_points(n, evens_then_odds(n));
    TrigAsFourier { length: n, real_side: Some(Side::Output), index_maps: Io::new(input, output) }
}

fn dct4(n: usize) -> TrigAsFourier {
    if n.is_multiple_of(2) { even_dct4(n) } else { odd_dct4(n) }
}

fn even_dct4(n: usize) -> TrigAsFourier {
    let length = n / 2;
    let phases = |first, step, order| Some(Phases::new(first, step, order, length));
    let up = StridedRange::new(0..length, 0, 2);
    let down = StridedRange::new(0..length, n - 1, -2);
    let input = parts(n, vec![up.clone()], vec![down.clone()], phases(1, 4, 8 * n));
    let output = parts(n, vec![up.times(2.0)], vec![down.times(-2.0)], phases(0, 1, 2 * n));
    TrigAsFourier { length, real_side: None, index_maps: Io::new(input, output) }
}

fn odd_dct4(n: usize) -> TrigAsFourier {
    let phases = |first, step, order| Some(Phases::new(first, step, order, n));
    let input = alternating(parts(n, evens_then_odds(n), Vec::new(), phases(0, 1, 2 * n)));
    let line = StridedRange::new(0..n, 0, 1).times(2.0);
    let output = parts(n, vec![line], Vec::new(), phases(1, 2, 8 * n));
    TrigAsFourier { length: n, real_side: None, index_maps: Io::new(input, output) }
}

/// Unlike in [`dct2`], both parts of an even line's middle bin have their coefficient.
fn invertible_dct2(n: usize, first_weight: f64) -> TrigAsFourier {
    let mut dct = dct2(n, first_weight);
    dct.index_maps.output =
        half_complex(n, first_weight, n / 2 + 1, false).map_ranges(|range| range.times(2.0));
    dct
}

/// Computes the C2R of [`dct3`] as a forward C2C of the whole conjugated spectrum.
fn complex_dct3(n: usize, first_weight: f64) -> TrigAsFourier {
    let real = with_end_weights(StridedRange::new(0..n, 0, 1), first_weight, 1.0);
    let imaginary = vec![StridedRange::new(1..n, n - 1, -1)];
    let input = parts(n, real, imaginary, Some(Phases::new(0, 1, 4 * n, n)));
    let output = parts(n, evens_then_odds(n), Vec::new(), None);
    TrigAsFourier { length: n, real_side: None, index_maps: Io::new(input, output) }
}

/// For an odd length, the imaginary parts that [`dct4`] discards are the coefficients in reverse order.
fn invertible_dct4(n: usize) -> TrigAsFourier {
    let mut dct = dct4(n);
    if let (1, IndexMapKind::Parts([_, imaginary])) = (n % 2, &mut dct.index_maps.output.kind) {
        imaginary.push(StridedRange::new(0..n, n - 1, -1).times(-2.0));
    }
    dct
}

/// Turns a DCT into the DST of the same type, by reversing one side and alternating the other's signs.
fn to_sine(cosine: TrigAsFourier, reversed_side: Side) -> TrigAsFourier {
    let Io { input, output } = cosine.index_maps;
    let index_maps = match reversed_side {
        Side::Input => Io::new(reversed(input), alternating(output)),
        Side::Output => Io::new(alternating(input), reversed(output)),
    };
    TrigAsFourier { index_maps, ..cosine }
}

/// Returns Makhoul's order: the even elements forwards, then the odd elements backwards.
fn evens_then_odds(n: usize) -> Vec<StridedRange> {
    let evens = n.div_ceil(2);
    let last_odd = (n / 2 * 2).saturating_sub(1);
    vec![StridedRange::new(0..evens, 0, 2), StridedRange::new(evens..n, last_odd, -2)]
}

/// Returns the map in which bin `k`, rotated by `k / 4n` of a circle, is `x[k] - i x[n - k]`. Only
/// the bins below `complex_bins` have the second term.
fn half_complex(n: usize, first_weight: f64, complex_bins: usize, is_conjugated: bool) -> IndexMap {
    let real = with_end_weights(StridedRange::new(0..n / 2 + 1, 0, 1), first_weight, 1.0);
    let imaginary = vec![StridedRange::new(1..complex_bins, n - 1, -1).times(-1.0)];
    let phases = Phases { is_conjugated, ..Phases::new(0, 1, 4 * n, n / 2 + 1) };
    parts(n, real, imaginary, Some(phases))
}

/// Splits a range that starts at point 0, to give its first and its last point their own weights.
fn with_end_weights(range: StridedRange, first: f64, last: f64) -> Vec<StridedRange> {
    let end = range.points.end;
    let middle = usize::from(first != 1.0)..end - usize::from(last != 1.0);
    vec![
        range.restricted_to(0..middle.start).times(first),
        range.restricted_to(middle.clone()),
        range.restricted_to(middle.end..end).times(last),
    ]
}

fn parts(
    n: usize,
    real: Vec<StridedRange>,
    imaginary: Vec<StridedRange>,
    phases: Option<Phases>,
) -> IndexMap {
    IndexMap { phases, ..IndexMap::new(n, IndexMapKind::Parts([real, imaginary])) }
}

/// Negates the odd elements of a map whose steps are all even.
fn alternating(index_map: IndexMap) -> IndexMap {
    index_map.map_ranges(|range| if range.first % 2 == 1 { range.times(-1.0) } else { range })
}

/// Reverses the order of a map's elements.
fn reversed(index_map: IndexMap) -> IndexMap {
    let last = index_map.elements - 1;
    index_map.map_ranges(|mut range| {
        range.first = last - range.first;
        range.step = -range.step;
        range
    })
}
