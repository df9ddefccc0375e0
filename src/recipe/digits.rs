//! Writes a long line's index as digits, each of which becomes an axis of its own.

use super::array::Linear;
use super::lines::Lines;

/// What a step of each digit adds to an index whose first digit is the most significant.
pub fn falling(digits: &[usize]) -> Vec<usize> {
    (0..digits.len()).map(|i| digits[i + 1..].iter().product()).collect()
}

/// The same where the first digit is the least significant.
pub fn rising(digits: &[usize]) -> Vec<usize> {
    (0..digits.len()).map(|i| digits[..i].iter().product()).collect()
}

impl Lines {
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
