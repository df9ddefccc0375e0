//! The index maps that pad or crop a spectrum at its highest frequencies.
//!
//! Both spectra have the bins that the shorter signal has. If that signal's length is even, its Nyquist
//! bin stands for two bins of the longer one. Padding gives each of them half, and cropping adds them.

use crate::ir::{IndexMap, IndexMapKind, StridedRange};

/// The order of the bins along one axis.
#[derive(Clone, Copy)]
pub struct Spectrum {
    /// The length of the signal.
    pub length: usize,
    pub is_centered: bool,
    /// Whether the negative frequencies are left out, because they are the conjugates of the others.
    pub is_halved: bool,
}

impl Spectrum {
    pub fn bins(self) -> usize {
        if self.is_halved { self.length / 2 + 1 } else { self.length }
    }

    pub fn index_of(self, frequency: isize) -> usize {
        let zero = if self.is_centered { self.length / 2 } else { 0 };
        (zero as isize + frequency).rem_euclid(self.length as isize) as usize
    }
}

/// Returns the map that loads the spectrum `points` from the spectrum `elements`.
pub fn load_resized(points: Spectrum, elements: Spectrum) -> IndexMap {
    let (mut ranges, mut added) = (shared_bins(points, elements), Vec::new());
    let bin = |point, element| bins_from(points, elements, [point, element], 1);
    match (nyquist_frequency(points, elements), points.length > elements.length, points.is_halved) {
        (None, ..) => {}
        (Some(f), true, true) => ranges.push(bin(f, f).times(0.5)),
        (Some(f), true, false) => ranges.extend([bin(f, f).times(0.5), bin(-f, f).times(0.5)]),
        // A C2R ignores the imaginary part of its Nyquist bin.
        (Some(f), false, true) => ranges.push(bin(f, f).times(2.0)),
        (Some(f), false, false) => {
            ranges.push(bin(f, -f));
            added.push(bin(f, f));
        }
    }
    ranges.sort_by_key(|range| range.points.start);
    let kind = if added.is_empty() {
        IndexMapKind::Points(ranges)
    } else {
        IndexMapKind::Sums([ranges, added])
    };
    IndexMap::new(elements.bins(), kind)
}

/// Returns the map that crops a spectrum, whether the longer one is `points` or `elements`. Unless it is
/// halved, the longer one's bin at minus the Nyquist frequency must hold the sum already.
pub fn map_cropped(points: Spectrum, elements: Spectrum) -> IndexMap {
    let mut ranges = shared_bins(points, elements);
    let bin = |frequency| bins_from(points, elements, [frequency; 2], 1);
    ranges.extend(nyquist_frequency(points, elements).map(|f| match points.is_halved {
        true => bin(f).times(2.0).real_part(),
        false => bin(-f),
    }));
    ranges.sort_by_key(|range| range.points.start);
    IndexMap::of_points(elements.bins(), ranges)
}

/// Returns the frequency of the shorter spectrum's Nyquist bin, if it has one.
pub fn nyquist_frequency(a: Spectrum, b: Spectrum) -> Option<isize> {
    let shorter = a.length.min(b.length);
    shorter.is_multiple_of(2).then_some(shorter as isize / 2)
}

/// Returns the ranges of the frequencies below the shorter spectrum's Nyquist frequency.
fn shared_bins(points: Spectrum, elements: Spectrum) -> Vec<StridedRange> {
    let highest = (points.length.min(elements.length) - 1) / 2;
    let mut ranges = vec![bins_from(points, elements, [0; 2], highest + 1)];
    if !points.is_halved {
        ranges.push(bins_from(points, elements, [-(highest as isize); 2], highest));
    }
    ranges
}

/// `frequencies` are those of the first point and of the first element.
fn bins_from(
    points: Spectrum,
    elements: Spectrum,
    frequencies: [isize; 2],
    count: usize,
) -> StridedRange {
    let first = points.index_of(frequencies[0]);
    StridedRange::new(first..first + count, elements.index_of(frequencies[1]), 1)
}
