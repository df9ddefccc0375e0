//! Where a pass finds or leaves its data.

use crate::kernel::View;
use crate::{ElementType, Layout};

/// A buffer that a pass reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    /// The pass's own table of factors.
    Filter,
    /// An area of scratch. Those in use at one time are numbered in the order they were claimed.
    Scratch(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub role: Role,
    pub element: ElementType,
    pub address: Linear,
    /// Set where lines are parts of longer ones, of which memory does not hold every point.
    pub whole: Option<Whole>,
}

/// `offset + Σ index[axis] * strides[axis]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    pub offset: usize,
    /// Those past the end are 0.
    pub strides: Vec<usize>,
}

/// A long line as it lies in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Whole {
    pub view: View,
    /// Its points. Memory has half of them if the view is a spectrum's.
    pub extent: usize,
    /// The points that the passes work on, padding included.
    pub padded: usize,
    /// From one element to the next.
    pub stride: usize,
}

impl Array {
    pub fn new(role: Role, element: ElementType, strides: Vec<usize>) -> Self {
        Self { role, element, address: Linear { offset: 0, strides }, whole: None }
    }

    pub fn of(role: Role, layout: &Layout) -> Self {
        // An axis of one element may have any stride, however large, so it gets a harmless one.
        let axes = layout.shape().iter().zip(layout.strides());
        let strides = axes.map(|(&length, &stride)| if length > 1 { stride } else { 0 });
        let address = Linear { offset: layout.offset(), strides: strides.collect() };
        Self { role, element: layout.element(), address, whole: None }
    }

    /// An array of this shape without gaps, whose axes nest as this one's do.
    pub fn packed(&self, role: Role, element: ElementType, shape: &[usize]) -> Self {
        let mut axes: Vec<_> = (0..shape.len()).filter(|&axis| shape[axis] > 1).collect();
        axes.sort_by_key(|&axis| self.stride(axis));
        let (mut strides, mut next) = (vec![0; shape.len()], 1);
        for axis in axes {
            strides[axis] = next;
            next *= shape[axis];
        }
        Self::new(role, element, strides)
    }

    /// With a new axis for each digit of `axis`, where a step is `weights[digit]` elements along it.
    pub fn with_digits(&self, axis: usize, weights: &[usize]) -> Self {
        let mut array = self.clone();
        array.address.strides.extend(weights.iter().map(|weight| weight * self.stride(axis)));
        array
    }

    pub fn stride(&self, axis: usize) -> usize {
        self.address.stride(axis)
    }

    pub fn bytes(&self, elements: usize) -> u64 {
        elements as u64 * self.element.bytes() as u64
    }
}

impl Linear {
    pub fn stride(&self, axis: usize) -> usize {
        self.strides.get(axis).copied().unwrap_or(0)
    }

    /// How much more than the offset it comes to in the far corner of an array.
    pub fn reach(&self, shape: &[usize]) -> usize {
        shape.iter().zip(&self.strides).map(|(length, stride)| (length - 1) * stride).sum()
    }

    pub fn advance(&mut self, axis: usize, steps: usize) {
        self.offset += steps * self.stride(axis);
    }
}

impl Whole {
    /// The first and the last element of memory that the points from `first` to `last` come from.
    pub fn elements(self, first: usize, last: usize) -> [usize; 2] {
        let [first, last] = [first, last].map(|point| point.min(self.extent - 1));
        match self.view {
            View::HalfSpectrum { length } | View::FoldedSpectrum { length, .. } => {
                [first.min(length - last), last.min(length - first).min(length / 2)]
            }
            View::Complex | View::Real | View::PairedReals => [first, last],
        }
    }
}
