//! A rectangular part of an array.

use std::fmt;
use std::ops::Range;

/// A rectangular part of an array, which has a range of indices along each axis. heFFTe calls it a box.
///
/// ```
/// use wgfft::Region;
///
/// let (slab, pencil) = (Region::new(&[0..4, 0..8]), Region::new(&[0..8, 6..8]));
/// assert_eq!(slab.intersection(&pencil).shape(), [4, 2]);
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Region(Vec<Range<usize>>);

impl Region {
    /// Takes the indices along each axis, outermost first. A range that ends before its start is empty.
    pub fn new(ranges: &[Range<usize>]) -> Self {
        Self(ranges.iter().map(|range| range.start..range.end.max(range.start)).collect())
    }

    /// Returns all of an array of this shape.
    pub fn whole(shape: &[usize]) -> Self {
        Self(shape.iter().map(|&length| 0..length).collect())
    }

    /// Returns the indices along each axis.
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.0
    }

    /// Returns the index of the first element.
    pub fn start(&self) -> Vec<usize> {
        self.0.iter().map(|range| range.start).collect()
    }

    /// Returns the number of elements along each axis.
    pub fn shape(&self) -> Vec<usize> {
        self.0.iter().map(Range::len).collect()
    }

    /// Returns the number of elements, or `usize::MAX` if there are more.
    pub fn len(&self) -> usize {
        self.0.iter().map(Range::len).fold(1, usize::saturating_mul)
    }

    /// Returns whether the region has no element.
    pub fn is_empty(&self) -> bool {
        self.0.iter().any(Range::is_empty)
    }

    /// Returns the elements that are in both regions, along the axes that both have.
    pub fn intersection(&self, other: &Self) -> Self {
        let common =
            self.0.iter().zip(&other.0).map(|(a, b)| a.start.max(b.start)..a.end.min(b.end));
        Self::new(&Vec::from_iter(common))
    }

    /// Cuts the region along an axis into parts of `length`, of which the last may be shorter. A length of 0
    /// gives no part.
    ///
    /// # Panics
    /// If the region has no such axis.
    pub fn split(&self, axis: usize, length: usize) -> Vec<Self> {
        let Range { start, end } = self.0[axis];
        let part = |first: usize| {
            let mut part = self.clone();
            part.0[axis] = first..end.min(first.saturating_add(length));
            part
        };
        if length == 0 { Vec::new() } else { (start..end).step_by(length).map(part).collect() }
    }
}

/// Prints the ranges, such as `[0..4, 6..8]`.
impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}
