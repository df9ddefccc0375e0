//! Describes a copy, and cuts it into pieces.

use std::ops::Range;

use crate::memory::{Axis, Region};

/// A copy between two arrays of the same shape. A source whose strides are all 0 is a fill.
#[derive(Clone)]
pub struct StridedCopy {
    pub source: Region,
    pub destination: Region,
}

impl StridedCopy {
    /// Describes the copy with as few axes as possible.
    pub fn new(source: &Region, destination: &Region) -> Self {
        let mut pairs =
            Vec::from_iter(source.axes.iter().zip(&destination.axes).map(|(&a, &b)| [a, b]));
        let bytes = pairs.pop().expect("a region has an axis of bytes");
        let mut merged = vec![bytes];
        for outer in pairs.into_iter().rev().filter(|[axis, _]| axis.length > 1) {
            let inner = merged.last_mut().expect("the axis of bytes is there");
            if (0..2).all(|side| outer[side].stride == inner[side].length * inner[side].stride) {
                inner.iter_mut().for_each(|axis| axis.length *= outer[0].length);
            } else {
                merged.push(outer);
            }
        }
        let side = |region: &Region, side: usize| Region {
            start: region.start.clone(),
            axes: merged.iter().rev().map(|pair| pair[side]).collect(),
        };
        Self { source: side(source, 0), destination: side(destination, 1) }
    }

    pub fn sides(&self) -> [&Region; 2] {
        [&self.source, &self.destination]
    }

    pub fn bytes(&self) -> usize {
        self.destination.packed_bytes()
    }

    pub fn slice(&self, axis: usize, indices: Range<usize>) -> Self {
        let [source, destination] = self.sides().map(|side| side.slice(axis, indices.clone()));
        Self { source, destination }
    }

    /// Returns whether the copy consists of whole, aligned units of this size on both sides.
    pub fn has_unit(&self, unit: usize) -> bool {
        self.sides().iter().all(|side| {
            let (bytes, outer) = side.axes.split_last().expect("a region has an axis of bytes");
            let mut distances = outer.iter().map(|axis| axis.stride).chain([bytes.length]);
            side.start.address.is_multiple_of(unit) && distances.all(|d| d.is_multiple_of(unit))
        })
    }

    /// Splits the axis of bytes into an axis of units and one of the bytes in a unit.
    pub fn in_units(mut self, unit: usize) -> Self {
        for side in [&mut self.source, &mut self.destination] {
            let Axis { length, stride } = side.axes.pop().expect("a region has an axis of bytes");
            let units = Axis { length: length / unit, stride: stride * unit };
            side.axes.extend([units, Axis { length: unit, stride }]);
        }
        self
    }

    /// Cuts the copy into few pieces that each fit. Any part of a piece that fits must fit too, and so
    /// must a single unit.
    pub fn pieces(self, fits: &impl Fn(&Self) -> bool) -> Vec<Self> {
        if fits(&self) {
            return vec![self];
        }
        let extent =
            |axis: usize| self.sides().map(|side| side.axes[axis].extent()).into_iter().max();
        let widest = (0..self.source.axes.len()).max_by_key(|&axis| extent(axis)).unwrap_or(0);
        let length = self.source.axes[widest].length;
        assert!(length > 1, "a single unit has to fit");
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < length {
            let prefix = |count| self.slice(widest, start..start + count);
            let count = longest_prefix(length - start, |count| fits(&prefix(count))).max(1);
            pieces.extend(prefix(count).pieces(fits));
            start += count;
        }
        pieces
    }
}

/// Returns the largest count up to `max` that fits, or 0 if 1 does not. All smaller counts must fit too.
pub fn longest_prefix(max: usize, fits: impl Fn(usize) -> bool) -> usize {
    if fits(max) {
        return max;
    }
    let (mut fitting, mut too_long) = (0, max);
    while too_long - fitting > 1 {
        let middle = fitting.midpoint(too_long);
        *(if fits(middle) { &mut fitting } else { &mut too_long }) = middle;
    }
    fitting
}
