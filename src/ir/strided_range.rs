//! The linear ranges that an index map consists of.

use std::ops::Range;

/// Consecutive points whose elements are evenly spaced in memory, and have the same weight.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StridedRange {
    pub points: Range<usize>,
    /// The element of the first point.
    pub first: usize,
    /// The distance from one point's element to the next one's.
    pub step: isize,
    /// Whether only the real part of a complex value is kept.
    pub is_real: bool,
    /// The bits of the weight, because an `f64` cannot be hashed.
    weight_bits: u64,
}

impl StridedRange {
    /// Creates a range with a weight of 1.
    pub fn new(points: Range<usize>, first: usize, step: isize) -> Self {
        Self { points, first, step, is_real: false, weight_bits: 1.0_f64.to_bits() }
    }

    /// Returns the factor that a value is multiplied by when it is loaded or stored.
    pub fn weight(&self) -> f64 {
        f64::from_bits(self.weight_bits)
    }

    /// Multiplies the weight by `factor`.
    pub fn times(self, factor: f64) -> Self {
        Self { weight_bits: (self.weight() * factor).to_bits(), ..self }
    }

    pub fn real_part(self) -> Self {
        Self { is_real: true, ..self }
    }

    pub fn with_reciprocal_weight(self) -> Self {
        Self { weight_bits: self.weight().recip().to_bits(), ..self }
    }

    pub fn element(&self, point: usize) -> usize {
        self.first.wrapping_add_signed((point - self.points.start) as isize * self.step)
    }

    /// Returns the elements of the first and the last point, or `None` if the range is empty.
    pub fn end_elements(&self) -> Option<[usize; 2]> {
        (!self.points.is_empty()).then(|| [self.first, self.element(self.points.end - 1)])
    }

    /// Returns the part of the range that lies within `points`.
    pub fn restricted_to(&self, points: Range<usize>) -> Self {
        let start = points.start.max(self.points.start);
        let end = points.end.min(self.points.end);
        Self { points: start..end, first: self.element(start), ..*self }
    }

    /// Returns the part of the range whose elements are below `limit`.
    pub fn with_elements_below(&self, limit: usize) -> Self {
        let (start, step) = (self.points.start, self.step.unsigned_abs());
        self.restricted_to(match self.step {
            0 if self.first < limit => 0..usize::MAX,
            0 => 0..0,
            1.. => 0..start + limit.saturating_sub(self.first).div_ceil(step),
            _ => start + (self.first + 1).saturating_sub(limit).div_ceil(step)..usize::MAX,
        })
    }
}
