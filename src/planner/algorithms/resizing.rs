//! The index maps that pad or crop a spectrum at its highest frequencies.

use crate::ir::{IndexMap, IndexMapKind, StridedRange};
use crate::problem::{BinRun, Resizing, Spectrum};

/// Returns the map that loads the spectrum `points` from the spectrum `elements`.
pub fn load_resized(points: Spectrum, elements: Spectrum) -> IndexMap {
    let Resizing { runs, added } = points.resized_from(elements);
    let ranges = runs.into_iter().map(strided_range).collect();
    let kind = match added {
        None => IndexMapKind::Points(ranges),
        Some(added) => IndexMapKind::Sums([ranges, vec![strided_range(added)]]),
    };
    IndexMap::new(elements.bins(), kind)
}

/// Returns the map that crops a spectrum, whether the longer one is `points` or `elements`. Unless it is
/// halved, the longer one's bin at minus the Nyquist frequency must hold the sum already.
pub fn map_cropped(points: Spectrum, elements: Spectrum) -> IndexMap {
    let mut ranges = Vec::from_iter(points.shared_bins(elements).into_iter().map(strided_range));
    let bin = |frequency| strided_range(points.run_from(elements, [frequency; 2], 1));
    ranges.extend(points.shorter_nyquist(elements).map(|f| match points.is_halved {
        true => bin(f).times(2.0).real_part(),
        false => bin(-f),
    }));
    ranges.sort_by_key(|range| range.points.start);
    IndexMap::of_points(elements.bins(), ranges)
}

fn strided_range(BinRun { from, to, count, weight }: BinRun) -> StridedRange {
    StridedRange::new(to..to + count, from, 1).times(weight)
}
