//! An array that is cut into parts, and the parts that each fit a buffer.

use std::fmt;

use crate::error::ensure;
use crate::planner::chunking::largest_chunk;
use crate::planner::subproblem::packed_bytes;
use crate::target::Limits;
use crate::{ElementType, Region, Result};

/// A transpose between two arrays takes a dispatch for each pair of their parts. An array may therefore be at
/// most this many times as large as a part.
const MAX_PARTS: u64 = 512;

/// The spare room in each buffer of a device array is the mean size of its parts, divided by this.
const SPARE_ROOM_DIVISOR: u64 = 16;

/// The size of a cache line on NVIDIA's GPUs. An array's parts must not depend on a plan's device profile.
const CACHE_LINE_BYTES: usize = 128;

/// An array that is cut into parts, each of which has a buffer or a rank of its own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distribution {
    /// The type of the elements.
    pub element: ElementType,
    /// The shape of the whole array.
    pub shape: Vec<usize>,
    /// The indices of each part. They cover the array without overlapping, and a rank's part may be empty.
    pub parts: Vec<Region>,
}

impl Distribution {
    /// Returns the distribution of a device array. Its parts follow one another in row-major order.
    pub(crate) fn of_array(element: ElementType, shape: &[usize], limits: Limits) -> Result<Self> {
        Self::along(&Vec::from_iter(0..shape.len()), element, shape, limits)
    }

    /// Cuts an array along some of these axes, and along the outer ones first.
    pub(crate) fn along(
        axes: &[usize],
        element: ElementType,
        shape: &[usize],
        limits: Limits,
    ) -> Result<Self> {
        let part_bytes = match packed_bytes(shape, element) {
            bytes if bytes <= limits.buffer_bytes / 16 * 16 => bytes,
            _ => part_capacity(limits),
        };
        let fits = |part: &[usize]| packed_bytes(part, element) <= part_bytes;
        let axes = Vec::from_iter(axes.iter().rev().copied());
        let part_shape = with_aligned_rows(largest_chunk(shape, &axes, fits), shape, element, fits);
        Self::new(element, shape, &part_shape, part_bytes)
    }

    /// Cuts an array into parts of up to `part_shape`. It is an error if that exceeds `part_bytes`.
    pub(super) fn new(
        element: ElementType,
        shape: &[usize],
        part_shape: &[usize],
        part_bytes: u64,
    ) -> Result<Self> {
        ensure!(
            packed_bytes(shape, element) <= part_bytes.saturating_mul(MAX_PARTS),
            Unsupported,
            "an array of shape {shape:?} takes over {MAX_PARTS} buffers of {part_bytes} bytes: keep it in host memory"
        );
        ensure!(
            packed_bytes(part_shape, element) <= part_bytes,
            Unsupported,
            "an array of shape {shape:?} has lines that exceed {part_bytes} bytes, which is the size of its parts: use `Context::plan`, and run it on host data"
        );
        let mut parts = vec![Region::whole(shape)];
        for (axis, &length) in part_shape.iter().enumerate() {
            parts = parts.iter().flat_map(|part| part.split(axis, length)).collect();
        }
        Ok(Self { element, shape: shape.to_vec(), parts })
    }

    pub(crate) fn cut_axes(&self) -> impl Iterator<Item = usize> {
        let is_cut = |&axis: &usize| self.parts.iter().any(|part| part.ranges()[axis].start > 0);
        (0..self.shape.len()).filter(is_cut)
    }

    pub(crate) fn largest_part(&self) -> &Region {
        self.parts.iter().max_by_key(|part| part.len()).expect("an array has a part")
    }

    /// Returns the size of each part.
    pub(crate) fn bytes(&self) -> impl Iterator<Item = u64> {
        self.parts.iter().map(|part| packed_bytes(&part.shape(), self.element))
    }

    /// Returns the size of each buffer of a device array.
    ///
    /// The same array, cut along another axis, has slightly different parts. Spare room lets the buffers hold
    /// those too, so that a plan can keep an intermediate result in a side instead of a temporary.
    pub(crate) fn buffer_bytes(&self) -> impl Iterator<Item = u64> {
        let mean = match self.parts.len() {
            0 | 1 => 0,
            count => self.bytes().sum::<u64>() / count as u64,
        };
        let room = (mean + mean / SPARE_ROOM_DIVISOR) / 16 * 16;
        self.bytes().map(move |bytes| bytes.max(room))
    }
}

/// If the parts are cut along the last axis, lengthens them to whole cache lines where they still fit. The rows of
/// a kernel's tile are then aligned.
fn with_aligned_rows(
    part_shape: Vec<usize>,
    shape: &[usize],
    element: ElementType,
    fits: impl Fn(&[usize]) -> bool,
) -> Vec<usize> {
    let mut aligned = part_shape.clone();
    if let Some((length, &whole)) = aligned.last_mut().zip(shape.last())
        && *length < whole
    {
        *length = length.next_multiple_of(CACHE_LINE_BYTES / element.bytes()).min(whole);
    }
    if fits(&aligned) { aligned } else { part_shape }
}

/// Returns the most bytes in each part of an array that has several.
///
/// Large parts are best, since a transpose takes a dispatch for each pair of them. An eighth of the limits is left
/// free, so that a part with its spare room still fits one buffer and one binding.
pub(super) fn part_capacity(limits: Limits) -> u64 {
    limits.buffer_bytes.min(limits.binding_bytes) / 8 * 7 / 16 * 16
}

/// Names the parts in a phrase, such as "8 parts of up to [128, 1024, 1024]".
impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts.iter().filter(|part| !part.is_empty()).count() {
            0 | 1 => write!(f, "one part of {:?}", self.shape),
            count => write!(f, "{count} parts of up to {:?}", self.largest_part().shape()),
        }
    }
}
