//! The arrays that the steps of a partition read and write.

use std::fmt;
use std::ops::Range;

use crate::Precision;
use crate::problem::layout::{Layout, StridedArray};
use crate::problem::validated::{Problem, SideFormat};
use crate::side::{Io, Side};

/// The host memory that holds an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Input,
    Output,
    /// A convolution's filter, as the caller gave it.
    Filter,
    /// The number 1, from which a product with a formula generates an array.
    One,
    /// An intermediate array, which starts as zeros. Temporaries are numbered as they are created.
    Temporary(usize),
}

/// An array in host memory, or a part of one.
#[derive(Clone, Debug)]
pub struct HostArray {
    pub place: Place,
    pub layout: Layout,
    pub format: SideFormat,
}

impl HostArray {
    pub fn of_side(problem: &Problem, side: Side) -> Self {
        let place = Io::new(Place::Input, Place::Output)[side];
        Self { place, layout: problem.layout(side).clone(), format: problem.formats[side].clone() }
    }

    /// Returns an array that has no conversion, form or callback.
    pub fn plain(place: Place, layout: Layout) -> Self {
        Self { place, format: SideFormat::plain(layout.element().is_complex()), layout }
    }

    /// Returns an array in which every element is the real number 1.
    pub fn ones(precision: Precision, shape: &[usize]) -> Self {
        let array =
            StridedArray { shape: shape.to_vec(), strides: vec![0; shape.len()], offset: 0 };
        Self::plain(Place::One, Layout::of_valid(precision.real(), array))
    }

    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// Returns the shape, with another length along one axis.
    pub fn shape_with(&self, axis: usize, length: usize) -> Vec<usize> {
        let mut shape = self.shape().to_vec();
        shape[axis] = length;
        shape
    }

    /// Keeps only a range of indices along an axis. A callback still gets the indices in the whole array.
    pub fn restricted(&self, axis: usize, range: Range<usize>) -> Self {
        let mut format = self.format.clone();
        format.numbering.advance(axis, range.start);
        Self { place: self.place, layout: self.layout.restricted(axis, range), format }
    }

    /// Keeps one in `step` elements along an axis, starting with the first.
    pub fn stepped(&self, axis: usize, step: usize) -> Self {
        let mut format = self.format.clone();
        if let Some(stride) = format.numbering.strides.get_mut(axis) {
            *stride *= step;
        }
        Self { place: self.place, layout: self.layout.stepped(axis, step), format }
    }

    /// Returns the real parts of a plain complex array.
    pub fn real_parts(&self) -> Self {
        let strides = self.layout.strides().iter().map(|stride| 2 * stride).collect();
        let reals = StridedArray {
            shape: self.shape().to_vec(),
            strides,
            offset: 2 * self.layout.offset(),
        };
        Self::plain(self.place, Layout::of_valid(self.layout.element().part(), reals))
    }

    /// Views an axis as two, of which the second becomes the last axis. See [`Layout::with_split_axis`].
    pub fn with_split_axis(&self, axis: usize, lengths: [usize; 2], steps: [usize; 2]) -> Self {
        let mut format = self.format.clone();
        if let Some(&stride) = format.numbering.strides.get(axis) {
            format.numbering.strides[axis] = stride * steps[0];
            format.numbering.strides.push(stride * steps[1]);
        }
        Self {
            place: self.place,
            layout: self.layout.with_split_axis(axis, lengths, steps),
            format,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input => f.write_str("input"),
            Self::Output => f.write_str("output"),
            Self::Filter => f.write_str("filter"),
            Self::One => f.write_str("a formula"),
            Self::Temporary(number) => write!(f, "temporary {}", number + 1),
        }
    }
}
