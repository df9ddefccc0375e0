//! A strided array of bytes. It describes one side of a copy or of a transform.

use std::ops::Range;

use wgfft::wgpu::Buffer;

use super::pointer::Pointer;
use crate::gpu::Gpu;

#[derive(Clone)]
pub struct Region {
    pub start: Pointer,
    /// The outermost axis is first. The last axis counts single bytes, and no axis is empty.
    pub axes: Vec<Axis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub length: usize,
    /// The distance between neighbours, in bytes.
    pub stride: usize,
}

impl Axis {
    /// Returns an axis of adjacent bytes.
    pub fn bytes(length: usize) -> Self {
        Self { length, stride: 1 }
    }

    /// Returns the distance from the first entry to the last.
    pub fn extent(self) -> usize {
        (self.length - 1).saturating_mul(self.stride)
    }
}

impl Region {
    pub fn contiguous(start: Pointer, bytes: usize) -> Self {
        Self { start, axes: vec![Axis::bytes(bytes)] }
    }

    /// Returns an array of the same shape without gaps, in row-major order.
    pub fn packed_at(&self, start: Pointer) -> Self {
        let mut axes = self.axes.clone();
        let mut stride = 1;
        for axis in axes.iter_mut().rev() {
            axis.stride = stride;
            stride *= axis.length;
        }
        Self { start, axes }
    }

    /// Returns the number of bytes, without the gaps.
    pub fn packed_bytes(&self) -> usize {
        self.axes.iter().fold(1, |bytes, axis| bytes.saturating_mul(axis.length))
    }

    /// Returns the number of bytes from the first to the last, with the gaps.
    pub fn span(&self) -> usize {
        span(&self.axes)
    }

    /// Returns whether the array has no gaps and is in row-major order.
    pub fn is_packed(&self) -> bool {
        let packed = self.packed_at(Pointer::pageable(0)).axes;
        self.axes.iter().zip(packed).all(|(&axis, packed)| axis.length == 1 || axis == packed)
    }

    /// Returns whether the spans of the two arrays overlap.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (start, other_start) = (self.start.address, other.start.address);
        start < other_start + other.span() && other_start < start + self.span()
    }

    pub fn slice(&self, axis: usize, indices: Range<usize>) -> Self {
        let mut axes = self.axes.clone();
        axes[axis].length = indices.len();
        Self { start: self.start.advanced(indices.start * axes[axis].stride), axes }
    }

    /// Returns the buffer of this GPU that holds the whole span, if one does, and the offset in it.
    pub fn buffer(&self, gpu: &Gpu) -> Option<(&Buffer, u64)> {
        self.start.buffer(gpu, self.span())
    }
}

/// Returns the number of bytes from the first of an array to its last, or `usize::MAX` if that is more.
pub fn span(axes: &[Axis]) -> usize {
    axes.iter().fold(1, |span, axis| span.saturating_add(axis.extent()))
}

/// Returns whether each axis steps over all the axes with smaller strides. No two bytes of such an
/// array have the same address.
pub fn are_nested(axes: &[Axis]) -> bool {
    let mut axes = Vec::from_iter(axes.iter().copied().filter(|axis| axis.length > 1));
    axes.sort_by_key(|axis| axis.stride);
    (0..axes.len()).all(|i| axes[i].stride >= span(&axes[..i]))
}
