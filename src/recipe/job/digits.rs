//! Writes a long line's index as digits, each of which becomes an axis of its own.

use super::Job;
use super::array::Linear;
use crate::strides;

/// What a step of each digit adds to an index whose first digit is the most significant.
pub fn falling(digits: &[usize]) -> Vec<usize> {
    strides::row_major(digits)
}

/// The same where the first digit is the least significant.
pub fn rising(digits: &[usize]) -> Vec<usize> {
    strides::nested(digits, 0..digits.len())
}

impl Job {
    /// The shape with `digits` in the place of the line's axis, and the first digit's axis.
    pub fn shape_with(&self, digits: &[usize]) -> (Vec<usize>, usize) {
        let mut shape = [&self.shape, digits].concat();
        shape[self.axis()] = 1;
        (shape, self.shape.len())
    }

    /// An origin to which only the digits that are `counted` add their weights.
    pub fn origin_of(&self, weights: &[usize], counted: impl Fn(usize) -> bool) -> Linear {
        let digits = (0..weights.len()).map(|i| if counted(i) { weights[i] } else { 0 });
        Linear { offset: 0, strides: self.shape.iter().map(|_| 0).chain(digits).collect() }
    }
}
