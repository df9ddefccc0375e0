//! The padded lengths and the axis order of a convolution.

use crate::Precision;
use crate::planner::choice::Padding;
use crate::planner::subproblem::{Array, ValueId};
use crate::side::Io;

/// How a convolution is computed. All execution plans of one plan use the same configuration, so that
/// they can share the filter's spectrum.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvolutionConfig {
    pub is_real: bool,
    /// The axes in the order of their forward transforms. An index into this list is a *level*.
    pub axes: Vec<PaddedAxis>,
    /// The axis along which the signal is contiguous, if the filter's spectrum should be so too.
    pub contiguous_axis: Option<usize>,
}

/// One axis, padded so that its circular convolution wraps around only in results that are discarded.
#[derive(Clone, Debug, PartialEq)]
pub struct PaddedAxis {
    pub axis: usize,
    /// The factors of the padded length. Each has its own pass.
    pub factors: Vec<usize>,
    /// The positions of the first input element and of the first output element in the padded line.
    pub starts: Io<usize>,
    /// For overlap-save, the distance between the starts of two segments. Each has the padded length.
    pub hop: Option<usize>,
    /// If set, the taps appear twice, this far apart. A longer linear convolution then computes a
    /// circular one whose own length has a large prime factor.
    pub period: Option<usize>,
    /// One in this many results is stored.
    pub decimation: usize,
}

impl ConvolutionConfig {
    /// Returns the spectrum's length along each factor of a level. A real transform halves the first.
    pub fn stored_lengths(&self, level: usize) -> Vec<usize> {
        let mut lengths = self.axes[level].factors.clone();
        if self.is_real && level == 0 {
            lengths[0] = lengths[0] / 2 + 1;
        }
        lengths
    }

    /// Returns the choice that was made for each level.
    pub fn paddings(&self) -> impl Iterator<Item = Padding> {
        self.axes.iter().enumerate().map(|(level, PaddedAxis { factors, hop, .. })| Padding {
            level,
            factors: factors.clone(),
            is_segmented: hop.is_some(),
        })
    }

    /// Returns each axis along which the taps appear twice, with the distance between the two.
    pub fn periods(&self) -> impl Iterator<Item = (usize, usize)> {
        self.axes.iter().filter_map(|padded| Some((padded.axis, padded.period?)))
    }

    /// Returns whether one kernel pads, transforms and crops a level, so its spectrum is never stored.
    pub fn stays_in_registers(&self, level: usize) -> bool {
        level + 1 == self.axes.len() && self.axes[level].factors.len() == 1
    }

    /// Returns `shape` with the length of the spectrum along each convolved axis.
    pub fn spectrum_shape(&self, shape: &[usize]) -> Vec<usize> {
        let mut shape = shape.to_vec();
        for (level, padded) in self.axes.iter().enumerate() {
            shape[padded.axis] = self.stored_lengths(level).iter().product();
        }
        shape
    }

    /// Returns the layout of the filter's spectrum, for taps of this shape.
    ///
    /// The signal's contiguous axis is innermost, so that reads of the spectrum coalesce as those of
    /// the signal do. The other convolved axes follow, from the last level to the first, and then the
    /// axes of a filter bank.
    pub fn spectrum_array(&self, value: ValueId, precision: Precision, taps: &[usize]) -> Array {
        // These are only sort keys, from which `packed_like` takes the order of the axes.
        let mut order = Vec::from_iter((0..taps.len()).map(|axis| 1 + 2 * taps.len() - axis));
        for (i, padded) in self.axes.iter().rev().enumerate() {
            order[padded.axis] = if Some(padded.axis) == self.contiguous_axis { 0 } else { 1 + i };
        }
        let complex = precision.complex();
        Array::new(value, complex, order).packed_like(value, complex, &self.spectrum_shape(taps))
    }
}

impl PaddedAxis {
    /// Returns an axis whose input and output start at point 0.
    pub fn new(axis: usize, factors: Vec<usize>) -> Self {
        Self { axis, factors, starts: Io::splat(0), hop: None, period: None, decimation: 1 }
    }

    pub fn length(&self) -> usize {
        self.factors.iter().product()
    }
}
