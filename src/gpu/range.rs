use std::ops::Range;

use crate::error::ensure;
use crate::transform::Problem;
use crate::{Layout, Result};

/// A whole `&wgpu::Buffer`, or a `wgpu::BufferSlice` of one. Both convert into it.
#[derive(Clone, Debug)]
pub struct BufferRange<'a> {
    pub(super) buffer: &'a wgpu::Buffer,
    pub(super) bytes: Range<u64>,
}

impl<'a> From<&'a wgpu::Buffer> for BufferRange<'a> {
    fn from(buffer: &'a wgpu::Buffer) -> Self {
        Self { buffer, bytes: 0..buffer.size() }
    }
}

impl<'a> From<wgpu::BufferSlice<'a>> for BufferRange<'a> {
    fn from(slice: wgpu::BufferSlice<'a>) -> Self {
        Self { buffer: slice.buffer(), bytes: slice.offset()..slice.offset() + slice.size() }
    }
}

impl BufferRange<'_> {
    pub(super) fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.buffer == other.buffer
            && self.bytes.start < other.bytes.end
            && other.bytes.start < self.bytes.end
    }

    /// The smallest range of this buffer that covers both.
    pub(super) fn hull(&self, other: &Self) -> Self {
        let bytes = self.bytes.start.min(other.bytes.start)..self.bytes.end.max(other.bytes.end);
        Self { bytes, ..*self }
    }

    /// Checks that a kernel can use this range as the `side` of `problem`, and narrows it to the
    /// bytes from that layout's first element to its last.
    pub(super) fn holding(&self, layout: &Layout, side: &str, problem: &Problem) -> Result<Self> {
        let alignment = problem.precision.complex().bytes() as u64;
        let (start, needed) = (self.bytes.start, layout.byte_range());
        ensure!(
            self.buffer.usage().contains(wgpu::BufferUsages::STORAGE),
            InvalidArgument,
            "the {side} buffer has {:?}, but a kernel needs STORAGE: add it, or use `Context::buffer`",
            self.buffer.usage()
        );
        ensure!(
            start % alignment == 0,
            InvalidArgument,
            "the {side} slice starts at byte {start}, which is no multiple of {alignment}: start it at byte {}, and give an odd number of reals to `Transform::{side}_offset`",
            start / alignment * alignment
        );
        ensure!(
            self.size() >= needed.end,
            InvalidArgument,
            "the {side} buffer holds {} bytes, but this plan reaches byte {}: the {side} of its {problem} is {:?} of {}, which spans {} elements",
            self.size(),
            needed.end,
            layout.shape(),
            layout.element(),
            layout.span()
        );
        Ok(Self { bytes: start + needed.start..start + needed.end, ..*self })
    }
}
