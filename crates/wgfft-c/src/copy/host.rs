//! Reads and writes arrays in host memory.
//!
//! Whoever creates a [`Region`] in host memory guarantees that it stays valid while work on it runs.
//! For an allocation, the region keeps it alive. For pageable memory, the calling thread waits. The
//! program may use an array's gaps meanwhile, so nothing here makes a slice of a whole array.

use std::ops::Range;
use std::{io, ptr, slice};

use wgfft::{Element, Sink, Source};

use super::strided::StridedCopy;
use crate::memory::Region;

/// The bytes of an array in row-major order, padded to whole 32-bit words as a transfer requires.
pub struct HostBytes<'a>(&'a Region);

/// The span of an array, with its gaps, as elements of any type.
pub struct HostSpan<'a>(&'a Region);

impl<'a> HostBytes<'a> {
    pub fn new(region: &'a Region) -> Self {
        assert!(region.start.is_on_host());
        Self(region)
    }

    fn padded_length(&self) -> usize {
        self.0.packed_bytes().next_multiple_of(4)
    }

    /// Returns the address and the size of each contiguous run of these bytes, without the padding.
    fn runs(&self, bytes: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        let (run, outer) = self.0.axes.split_last().expect("a region has an axis of bytes");
        let end = bytes.end.min(self.0.packed_bytes());
        let indices = if bytes.start < end {
            bytes.start / run.length..end.div_ceil(run.length)
        } else {
            0..0
        };
        indices.map(move |index| {
            let (mut address, mut rest) = (self.0.start.address, index);
            for axis in outer.iter().rev() {
                address += rest % axis.length * axis.stride;
                rest /= axis.length;
            }
            let first = index * run.length;
            let (from, to) = (first.max(bytes.start), end.min(first + run.length));
            (address + (from - first), to - from)
        })
    }
}

impl Source<u8> for HostBytes<'_> {
    fn length(&self) -> usize {
        self.padded_length()
    }

    fn read(&self, bytes: Range<usize>, consume: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        let mut padding = bytes.len();
        for (address, size) in self.runs(bytes) {
            // SAFETY: The run is a part of the region, which is valid.
            consume(unsafe { slice::from_raw_parts(address as *const u8, size) });
            padding -= size;
        }
        consume(&[0; 4][..padding]);
        Ok(())
    }
}

impl Sink<u8> for HostBytes<'_> {
    fn length(&self) -> usize {
        self.padded_length()
    }

    fn write(&self, start: usize, mut values: &[u8]) -> io::Result<()> {
        for (address, size) in self.runs(start..start + values.len()) {
            // SAFETY: The run is a part of the region, which is valid. The values are in a staging buffer.
            unsafe { ptr::copy_nonoverlapping(values.as_ptr(), address as *mut u8, size) };
            values = &values[size..];
        }
        Ok(())
    }
}

impl<'a> HostSpan<'a> {
    pub fn new(region: &'a Region) -> Self {
        assert!(region.start.is_on_host());
        Self(region)
    }

    fn elements<T>(&self, indices: Range<usize>) -> *mut T {
        let start = self.0.start.address as *mut T;
        assert!(start.is_aligned() && indices.end <= self.0.span() / size_of::<T>());
        start.wrapping_add(indices.start)
    }
}

impl<T: Element> Source<T> for HostSpan<'_> {
    fn length(&self) -> usize {
        self.0.span() / size_of::<T>()
    }

    fn read(&self, indices: Range<usize>, consume: &mut dyn FnMut(&[T])) -> io::Result<()> {
        // SAFETY: The elements are aligned and within the region's span, which is valid.
        consume(unsafe { slice::from_raw_parts(self.elements(indices.clone()), indices.len()) });
        Ok(())
    }
}

impl<T: Element> Sink<T> for HostSpan<'_> {
    fn length(&self) -> usize {
        self.0.span() / size_of::<T>()
    }

    fn write(&self, start: usize, values: &[T]) -> io::Result<()> {
        let destination = self.elements(start..start + values.len());
        // SAFETY: The elements are aligned and within the region's span. The values are in a staging buffer.
        unsafe { ptr::copy_nonoverlapping(values.as_ptr(), destination, values.len()) };
        Ok(())
    }
}

/// Returns the bytes of an array in row-major order.
pub fn gather(region: &Region) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(region.packed_bytes());
    for (address, size) in HostBytes::new(region).runs(0..region.packed_bytes()) {
        // SAFETY: The run is a part of the region, which is valid.
        bytes.extend_from_slice(unsafe { slice::from_raw_parts(address as *const u8, size) });
    }
    bytes
}

pub fn copy(copy: &StridedCopy) {
    let [source, destination] = copy.sides().map(HostBytes::new);
    for ((from, size), (to, _)) in
        source.runs(0..copy.bytes()).zip(destination.runs(0..copy.bytes()))
    {
        // SAFETY: Both runs are parts of valid regions. They have the same size, as the regions have
        // the same shape.
        unsafe { ptr::copy(from as *const u8, to as *mut u8, size) };
    }
}

pub fn fill(region: &Region, value: u8) {
    for (address, size) in HostBytes::new(region).runs(0..region.packed_bytes()) {
        // SAFETY: The run is a part of the region, which is valid.
        unsafe { ptr::write_bytes(address as *mut u8, value, size) };
    }
}
