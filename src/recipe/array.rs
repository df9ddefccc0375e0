//! Where a pass finds or leaves its data.

use std::ops::Range;

use crate::callbacks::Callback;
use crate::kernel::View;
use crate::transform::Problem;
use crate::{ElementType, Form};

/// A buffer that a pass reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    /// The pass's own table of factors.
    Table,
    /// The spectrum of a convolution's filter.
    Filter,
    /// An area of scratch. Those in use at one time are numbered in the order they were claimed.
    Scratch(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub role: Role,
    /// The type before the form is applied.
    pub element: ElementType,
    pub address: Linear,
    /// Set where lines are padded, or are parts of longer ones, and memory lacks some points.
    pub whole: Option<Whole>,
    pub form: Form,
    pub callback: Option<Callback>,
    /// Each element's number, for the callback.
    pub number: Linear,
}

/// `offset + Σ index[axis] * strides[axis]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    pub offset: usize,
    /// Those past the end are 0.
    pub strides: Vec<usize>,
}

/// A line as it lies in memory. Its array's strides count from the extent's first point.
#[derive(Clone, Debug, PartialEq)]
pub struct Whole {
    pub view: View,
    /// The axis whose stride leads from one element to the next.
    pub axis: usize,
    /// The points that exist. Memory has half of them if the view is a spectrum's.
    pub extent: Range<usize>,
    /// The points that the passes work on, padding included.
    pub padded: usize,
    /// Where the parts overlap, which points of each are stored.
    pub owned: Option<Range<usize>>,
}

impl Array {
    pub fn new(role: Role, element: ElementType, strides: Vec<usize>) -> Self {
        let (address, number) = (Linear { offset: 0, strides }, Linear::default());
        Self { role, element, address, whole: None, form: Form::Value, callback: None, number }
    }

    /// The input or the output.
    pub fn of(problem: &Problem, side: usize) -> Self {
        let (role, layout, form) = match side {
            0 => (Role::Input, &problem.input, Form::Value),
            _ => (Role::Output, &problem.output, problem.form),
        };
        // An axis of one element may have any stride, however large, so it gets a harmless one.
        let axes = layout.shape().iter().zip(layout.strides());
        let strides = axes.map(|(&length, &stride)| if length > 1 { stride } else { 0 });
        let address = Linear { offset: layout.offset(), strides: strides.collect() };
        let element = problem.precision.element(problem.kind.is_complex()[side]);
        let callback = problem.callbacks[side].clone();
        let number =
            Linear { offset: 0, strides: callback.iter().flat_map(Callback::weights).collect() };
        Self { role, element, address, whole: None, form, callback, number }
    }

    /// Its memory, as a place for intermediate results, if it has room for them.
    pub fn as_work(&self) -> Option<Self> {
        let plain = Self::new(self.role, self.element, Vec::new());
        (self.stored().is_complex() && self.has_buffer())
            .then(|| Self { address: self.address.clone(), ..plain })
    }

    pub fn has_buffer(&self) -> bool {
        self.callback.as_ref().is_none_or(|callback| !callback.replaces_buffer)
    }

    /// The type in memory.
    pub fn stored(&self) -> ElementType {
        self.form.stored(self.element)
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
        for linear in [&mut array.address, &mut array.number] {
            let stride = linear.stride(axis);
            linear.strides.extend(weights.iter().map(|weight| weight * stride));
        }
        array
    }

    pub fn stride(&self, axis: usize) -> usize {
        self.address.stride(axis)
    }

    pub fn bytes(&self, elements: usize) -> u64 {
        elements as u64 * self.stored().bytes() as u64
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
    pub fn new(view: View, axis: usize, extent: Range<usize>, padded: usize) -> Self {
        Self { view, axis, extent, padded, owned: None }
    }

    /// The first and the last element of memory that the points from `first` to `last` come from.
    pub fn elements(&self, first: usize, last: usize) -> [usize; 2] {
        let [first, last] = [first, last]
            .map(|point| point.min(self.extent.end - 1).saturating_sub(self.extent.start));
        match self.view {
            View::HalfSpectrum { length } | View::FoldedSpectrum { length, .. } => {
                [first.min(length - last), last.min(length - first).min(length / 2)]
            }
            View::Complex | View::Real | View::PairedReals => [first, last],
        }
    }
}
