//! Where the elements of one side are in memory.

use std::ops::Range;

use super::overlap::are_distinct;
use crate::error::error;
use crate::strides::{nested_like, row_major};
use crate::{ElementType, Planes, Result};

/// Buffers are bound and copied in whole words of this size.
pub const WORD_BYTES: u64 = 4;

/// Where the elements of a plan's input or output are in memory, with every default filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    element: ElementType,
    shape: Vec<usize>,
    strides: Vec<usize>,
    offset: usize,
    planes: Option<Planes>,
    span: usize,
}

/// The shape, strides and offset of an array, counted in elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StridedArray {
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
    pub offset: usize,
}

impl Layout {
    /// Returns the type of the elements. For [planar](Self::planes) data, it is the type of their parts.
    pub fn element(&self) -> ElementType {
        self.element
    }

    /// Returns the number of elements along each axis, outermost first. If the transform has a
    /// [`batch`](crate::Transform::batch), its count is the first entry.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Returns the distance between neighbouring elements along each axis, in elements.
    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// Returns the position of the first element, in elements.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Returns where the imaginary parts are, if they are stored apart from the real parts.
    pub fn planes(&self) -> Option<Planes> {
        self.planes
    }

    /// Returns how many elements a slice or buffer needs to hold the array, including the offset and
    /// the gaps. It is 0 for a texture, and for a side whose buffer a callback replaces.
    pub fn span(&self) -> usize {
        self.span
    }

    /// Returns the [`span`](Self::span) in bytes.
    pub fn span_bytes(&self) -> u64 {
        self.span as u64 * self.element.bytes() as u64
    }

    /// Returns `None` if the span exceeds `isize::MAX` bytes, which no allocation can.
    pub(super) fn new(
        element: ElementType,
        array: StridedArray,
        planes: Option<Planes>,
    ) -> Option<Self> {
        let StridedArray { shape, strides, offset } = array;
        let layout = Self { element, shape, strides, offset, planes, span: 0 };
        let mut span = offset.checked_add(1)?;
        for (length, stride) in layout.memory_shape().into_iter().zip(layout.memory_strides()) {
            span = span.checked_add(length.saturating_sub(1).checked_mul(stride)?)?;
        }
        isize::try_from(span.checked_mul(element.bytes())?).ok()?;
        Some(if layout.shape.contains(&0) { layout } else { Self { span, ..layout } })
    }

    /// Returns the layout of an interleaved array whose size validation has bounded.
    pub(super) fn of_valid(element: ElementType, array: StridedArray) -> Self {
        Self::new(element, array, None).expect("validation has bounded the number of points")
    }

    /// Returns the layout of a row-major array without gaps, whose size has been bounded.
    pub(crate) fn packed(element: ElementType, shape: &[usize]) -> Self {
        Self::of_valid(
            element,
            StridedArray { shape: shape.to_vec(), strides: row_major(shape), offset: 0 },
        )
    }

    /// Returns whether the elements are interleaved, and in row-major order in memory. There may be gaps.
    pub(crate) fn is_row_major(&self) -> bool {
        let strides = self.strides.iter().zip(&self.shape).filter(|(_, length)| **length > 1);
        self.span > 0
            && self.planes.is_none()
            && strides.is_sorted_by(|(a, _), (b, length)| **a >= **b * **length)
    }

    /// Returns the shape, with an extra last axis of length 2 if both planes are in one buffer.
    pub(crate) fn memory_shape(&self) -> Vec<usize> {
        let mut shape = self.shape.clone();
        if let Some(Planes::Offset(_)) = self.planes {
            shape.push(2);
        }
        shape
    }

    /// Returns the strides that go with [`memory_shape`](Self::memory_shape).
    pub(crate) fn memory_strides(&self) -> Vec<usize> {
        let mut strides = self.strides.clone();
        if let Some(Planes::Offset(distance)) = self.planes {
            strides.push(distance);
        }
        strides
    }

    /// Returns the bytes from the start of the first element to the end of the last.
    pub(crate) fn byte_range(&self) -> Range<u64> {
        (self.offset.min(self.span) * self.element.bytes()) as u64..self.span_bytes()
    }

    /// Returns [`byte_range`](Self::byte_range) rounded outwards to whole words.
    pub(crate) fn word_range(&self) -> Range<u64> {
        let Range { start, end } = self.byte_range();
        start / WORD_BYTES * WORD_BYTES..end.next_multiple_of(WORD_BYTES)
    }

    /// Returns whether it is certain that no two elements have the same address.
    pub(super) fn has_distinct_elements(&self) -> bool {
        are_distinct(&self.memory_shape(), &self.memory_strides())
    }

    /// Returns the size in bytes of an array with this layout's element type and planes. It includes
    /// the padding after the last entry of the axis that is outermost in memory.
    pub(super) fn padded_bytes(&self, array: StridedArray) -> u64 {
        let layout = Self { shape: array.shape, strides: array.strides, ..self.clone() };
        let (shape, strides) = (layout.memory_shape(), layout.memory_strides());
        let axes = strides.iter().zip(&shape).map(|(&stride, &n)| (stride as u64, n as u64));
        let outermost = axes.clone().max().map_or(0, |(stride, n)| stride.saturating_mul(n));
        let span = match shape.contains(&0) {
            true => 0,
            false => 1 + axes.map(|(stride, n)| stride * (n - 1)).sum::<u64>(),
        };
        let elements = span.max(outermost).saturating_add(array.offset as u64);
        elements.saturating_mul(self.element.bytes() as u64)
    }

    /// Returns this layout with at most `length` elements along `axis`.
    pub(super) fn truncated(&self, axis: usize, length: usize) -> Self {
        let removed = self.shape[axis].saturating_sub(length);
        let mut layout = self.clone();
        layout.shape[axis] -= removed;
        if layout.shape.contains(&0) || self.span == 0 {
            layout.span = 0;
        } else {
            layout.span -= removed * self.strides[axis];
        }
        layout
    }

    /// Returns the elements with these indices along `axis`.
    pub(super) fn restricted(&self, axis: usize, range: Range<usize>) -> Self {
        self.truncated(axis, range.len())
            .with_offset(self.offset + range.start * self.strides[axis])
    }

    /// Returns one in `step` elements along `axis`, starting with the first.
    pub(super) fn stepped(&self, axis: usize, step: usize) -> Self {
        let count = self.shape[axis].div_ceil(step);
        let mut layout = self.truncated(axis, (count - 1) * step + 1);
        layout.shape[axis] = count;
        layout.strides[axis] *= if count > 1 { step } else { 1 };
        layout
    }

    /// Returns at most `shape` elements from `start_index` on. An empty index means the origin.
    pub(crate) fn part(&self, start_index: &[usize], shape: &[usize]) -> Self {
        let restrict = |layout: Self, (axis, &length): (usize, &usize)| {
            let start = start_index.get(axis).copied().unwrap_or(0);
            layout.restricted(axis, start..start + length)
        };
        shape.iter().enumerate().fold(self.clone(), restrict)
    }

    /// Views `axis` as two axes with these `lengths`, of which the second becomes the last axis. `steps` has
    /// the number of elements of the old axis that one index along each passes.
    pub(super) fn with_split_axis(
        &self,
        axis: usize,
        lengths: [usize; 2],
        steps: [usize; 2],
    ) -> Self {
        // The caller may give any stride for an axis of one element.
        let stride = if self.shape[axis] > 1 { self.strides[axis] } else { 0 };
        let mut array = StridedArray {
            shape: self.shape.clone(),
            strides: self.strides.clone(),
            offset: self.offset,
        };
        (array.shape[axis], array.strides[axis]) = (lengths[0], stride.saturating_mul(steps[0]));
        array.shape.push(lengths[1]);
        array.strides.push(stride.saturating_mul(steps[1]));
        let split =
            Self::new(self.element, array, self.planes).expect("the view has no new elements");
        if self.span == 0 { split.without_memory() } else { split }
    }

    /// Repeats each axis of one element to its length in `shape`.
    pub(super) fn broadcast_to(&self, shape: &[usize]) -> Self {
        let axes = Vec::from_iter((0..shape.len()).filter(|&axis| self.shape[axis] == 1));
        Self { shape: shape.to_vec(), ..self.clone() }.broadcast_along(&axes)
    }

    /// Returns an interleaved array without gaps, whose axes are in the same order in memory as this one's.
    pub(super) fn packed_like(&self, element: ElementType, shape: &[usize]) -> Result<Self> {
        let strides = nested_like(shape, (0..shape.len()).rev(), |axis| self.strides[axis]);
        Self::new(element, StridedArray { shape: shape.to_vec(), strides, offset: 0 }, None).ok_or_else(|| {
            error!(Unsupported, "an intermediate array of shape {shape:?} spans more bytes than can be addressed")
        })
    }

    /// Returns the size of the runs of adjacent elements that the array consists of.
    pub(crate) fn contiguous_bytes(&self) -> u64 {
        let mut axes = Vec::from_iter(self.strides.iter().zip(&self.shape));
        axes.sort();
        let extend =
            |run: usize, (&stride, &length)| if stride == run { run * length } else { run };
        axes.into_iter().fold(1, extend) as u64 * self.element.bytes() as u64
    }

    /// Returns this layout with a stride of 0 along `axes`, so that every index along them reads the
    /// same entry.
    pub(super) fn broadcast_along(mut self, axes: &[usize]) -> Self {
        for &axis in axes {
            self.strides[axis] = 0;
        }
        self
    }

    /// Returns this layout with a span of 0, for a side that has no buffer.
    pub(super) fn without_memory(self) -> Self {
        Self { span: 0, ..self }
    }

    pub(super) fn with_offset(&self, offset: usize) -> Self {
        let span = if self.span == 0 { 0 } else { self.span - self.offset + offset };
        Self { offset, span, ..self.clone() }
    }

    /// Returns the layout for a copy of these elements that starts at offset 0. The gaps are kept,
    /// because a contiguous copy is faster, unless they are most of the span or take it past `max_bytes`.
    pub(super) fn compact(&self, max_bytes: u64) -> Self {
        let elements = self.memory_shape().into_iter().fold(1, usize::saturating_mul);
        let shifted = self.with_offset(0);
        let allowed_ratio = if shifted.span_bytes() <= max_bytes { 2 } else { 1 };
        if shifted.span / allowed_ratio <= elements { shifted } else { self.dense() }
    }

    /// Returns the layout for a copy of these elements that starts at offset 0 and has no gaps. The
    /// axes keep their order in memory, and a stride of 0 stays 0.
    pub(crate) fn dense(&self) -> Self {
        if self.span == 0 {
            return self.with_offset(0);
        }
        let (shape, old_strides) = (self.memory_shape(), self.memory_strides());
        let stored_axes = (0..shape.len()).filter(|&axis| old_strides[axis] > 0);
        let span = stored_axes.clone().map(|axis| shape[axis]).product();
        let mut strides = nested_like(&shape, stored_axes, |axis| old_strides[axis]);
        let planes = match self.planes {
            Some(Planes::Offset(_)) => strides.pop().map(Planes::Offset),
            other => other,
        };
        Self { strides, planes, span, offset: 0, ..self.clone() }
    }
}
