//! Maps the points along an axis to elements in memory, where they do not correspond one to one.
//!
//! Padding, centring, a signal's boundaries and the reordering in every DCT and DST are index maps.
//! Loads and stores apply them, so they combine with any algorithm and cost no extra pass.

use std::slice;

use super::overlap_add::OverlapAdd;
use super::phases::Phases;
use super::signal::Signal;
use super::strided_range::StridedRange;
use super::table::Table;
use crate::Window;

/// The elements that each point along one axis is loaded from or stored to, and their weights.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IndexMap {
    /// The number of elements that memory has along the axis.
    pub elements: usize,
    pub kind: IndexMapKind,
    /// Point `k` is multiplied by phase `k` after it is loaded, or before it is stored.
    pub phases: Option<Phases>,
    /// A table that takes the place of the phases, in a chirp-z transform.
    pub chirp: Option<Table>,
    /// The elements are multiplied by this window function as they are loaded.
    pub window: Option<Window>,
}

/// What a point consists of in memory.
///
/// Each list of ranges is sorted by point. A point that is in no range loads as 0 and is not stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IndexMapKind {
    /// A point is one element.
    Points(Vec<StridedRange>),
    /// A point is two real elements. The first list maps real parts, and the second imaginary parts.
    Parts([Vec<StridedRange>; 2]),
    /// A point is the sum of the frames that overlap at it.
    Frames(OverlapAdd),
    /// A point is the sum of its elements in both lists. Only a load can have this kind.
    Sums([Vec<StridedRange>; 2]),
    /// A point is a sample of a signal, or lies in its boundary.
    Signal(Signal),
}

impl IndexMap {
    /// Creates a map without phases or a window. Empty ranges are dropped.
    pub fn new(elements: usize, kind: IndexMapKind) -> Self {
        Self { elements, kind, phases: None, chirp: None, window: None }.map_ranges(|range| range)
    }

    /// Creates a map in which each point is one element.
    pub fn of_points(elements: usize, ranges: Vec<StridedRange>) -> Self {
        Self::new(elements, IndexMapKind::Points(ranges))
    }

    /// Creates a map in which memory has only the first `elements` points.
    pub fn padded(elements: usize) -> Self {
        Self::of_points(elements, vec![StridedRange::new(0..elements, 0, 1)])
    }

    /// Creates a map in which memory has the `elements` points nearest to point 0 of a periodic line
    /// of `points`. Point 0 is the middle element.
    pub fn centered(elements: usize, points: usize) -> Self {
        let half = elements / 2;
        let non_negative = StridedRange::new(0..elements - half, half, 1);
        let negative = StridedRange::new(points - half..points, 0, 1);
        Self::of_points(elements, vec![non_negative, negative])
    }

    /// Restricts the map to the first `elements` elements.
    pub fn cropped(self, elements: usize) -> Self {
        Self { elements, ..self.map_ranges(|range| range.with_elements_below(elements)) }
    }

    /// Applies `change` to each range, and drops the ranges that are then empty.
    pub fn map_ranges(mut self, change: impl Fn(StridedRange) -> StridedRange) -> Self {
        let components = match &mut self.kind {
            IndexMapKind::Points(ranges) => slice::from_mut(ranges),
            IndexMapKind::Parts(lists) | IndexMapKind::Sums(lists) => lists,
            IndexMapKind::Frames(_) | IndexMapKind::Signal(_) => &mut [],
        };
        for ranges in components {
            let changed = ranges.drain(..).map(&change);
            *ranges = changed.filter(|range| !range.points.is_empty()).collect();
        }
        self
    }

    /// Returns the lists of ranges: one for whole points, two for parts or sums, and none for the others.
    pub fn components(&self) -> &[Vec<StridedRange>] {
        match &self.kind {
            IndexMapKind::Points(ranges) => slice::from_ref(ranges),
            IndexMapKind::Parts(lists) | IndexMapKind::Sums(lists) => lists,
            IndexMapKind::Frames(_) | IndexMapKind::Signal(_) => &[],
        }
    }

    /// Returns whether the real and the imaginary part of a point are separate elements.
    pub fn has_parts(&self) -> bool {
        matches!(self.kind, IndexMapKind::Parts(_))
    }

    /// Returns the frames that are summed, if the map is an overlap-add.
    pub fn overlap_add(&self) -> Option<&OverlapAdd> {
        match &self.kind {
            IndexMapKind::Frames(frames) => Some(frames),
            _ => None,
        }
    }

    /// Returns the number of samples or frames, if a kernel takes that from its arguments.
    pub fn signal_length(&self) -> Option<usize> {
        match &self.kind {
            IndexMapKind::Signal(_) => Some(self.elements),
            IndexMapKind::Frames(frames) => Some(frames.frames),
            _ => None,
        }
    }

    /// Returns the map as a kernel has it, with 0 in place of a [signal's length](Self::signal_length).
    pub fn without_signal_length(mut self) -> Self {
        if let IndexMapKind::Frames(frames) = &mut self.kind {
            frames.frames = 0;
        }
        if self.signal_length().is_some() {
            self.elements = 0;
        }
        self
    }

    /// Returns the map whose store undoes this map's load, if each element belongs to one point.
    pub fn inverted(self) -> Self {
        let phases =
            self.phases.map(|phases| Phases { is_conjugated: !phases.is_conjugated, ..phases });
        Self { phases, window: None, ..self.map_ranges(StridedRange::with_reciprocal_weight) }
    }

    /// Returns the table of the window function, if there is one.
    pub fn window_table(&self) -> Option<Table> {
        let window = self.window.as_ref()?;
        Some(Table::Window { window: window.0.clone(), length: self.elements })
    }

    /// Returns whether memory has all `points` of a line, and each point's element is a multiple of
    /// `spacing` away from the point's own index.
    pub fn shifts_by_multiples_of(&self, spacing: usize, points: usize) -> bool {
        let is_shift = |range: &StridedRange| {
            range.step == 1 && range.first % spacing == range.points.start % spacing
        };
        self.elements == points && self.ranges().all(is_shift)
    }

    /// Returns the element that holds a point, or its real part.
    pub fn element(&self, point: usize) -> Option<usize> {
        let ranges = self.components().first()?;
        Some(ranges.iter().find(|range| range.points.contains(&point))?.element(point))
    }

    /// Returns the lowest and the highest element of the points from `first` to `last`, inclusive.
    pub fn element_bounds(&self, [first, last]: [usize; 2]) -> [usize; 2] {
        match &self.kind {
            IndexMapKind::Frames(frames) => return frames.element_bounds([first, last]),
            IndexMapKind::Signal(signal) => {
                return signal.element_bounds(self.elements, [first, last]);
            }
            _ => {}
        }
        let ranges = self.ranges().map(|range| range.restricted_to(first..last + 1));
        let ends: Vec<_> = ranges.filter_map(|range| range.end_elements()).flatten().collect();
        [ends.iter().min(), ends.iter().max()].map(|end| end.copied().unwrap_or(0))
    }

    /// Returns an upper bound on the number of elements that any `points` consecutive points span.
    pub fn max_span(&self, points: usize) -> usize {
        let span = match &self.kind {
            IndexMapKind::Frames(frames) => frames.max_span(points),
            IndexMapKind::Signal(signal) => signal.max_span(points),
            _ => self.max_step().map_or(usize::MAX, |step| (points - 1) * step + 1),
        };
        span.min(self.elements)
    }

    /// Returns the largest distance between the elements of two adjacent points. Returns `None` if
    /// the map jumps further between two ranges than within one, or has elements in two lists.
    pub fn max_step(&self) -> Option<usize> {
        let mut components = self.components().iter().filter(|ranges| !ranges.is_empty());
        let Some(ranges) = components.next() else { return Some(0) };
        if components.next().is_some() {
            return None;
        }
        let step = ranges.iter().map(|range| range.step.unsigned_abs()).max()?;
        let jump =
            |pair: &[StridedRange]| pair[0].element(pair[0].points.end - 1).abs_diff(pair[1].first);
        ranges.windows(2).all(|pair| jump(pair) <= step).then_some(step)
    }

    fn ranges(&self) -> impl Iterator<Item = &StridedRange> {
        self.components().iter().flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Basis;
    use crate::ir::Trig;

    #[test]
    fn no_consecutive_points_span_more_than_max_span() {
        for n in 2..14 {
            let mut maps = vec![IndexMap::centered(n, n)];
            for basis in [Basis::Dct1, Basis::Dct2, Basis::Dst1, Basis::Dst3, Basis::Dct4] {
                let sides = Trig { basis, is_orthogonal: true }.as_fourier(n).index_maps;
                maps.extend([sides.input, sides.output]);
            }
            for map in maps.into_iter().flat_map(|map| [map.clone().cropped(n / 2), map]) {
                for last in 0..30 {
                    for first in 0..=last {
                        let [low, high] = map.element_bounds([first, last]);
                        assert!(high - low < map.max_span(last - first + 1), "{map:?}");
                    }
                }
            }
        }
    }
}
