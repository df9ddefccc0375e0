//! Finds the batch axes along which consecutive passes can run in any order.
//!
//! Without fusion, a pass ends before the next one starts. With it, a later pass may write one part of
//! the data while an earlier pass has yet to read another. That is safe if no two parts share a byte of
//! any buffer that is written.

use super::array::ValueId;
use super::byte_ranges::byte_range;
use super::definition::Subproblem;
use crate::integers::gcd;
use crate::problem::{Placement, Problem};
use crate::side::{Io, Side};

/// One side of one pass.
type SideOfPass<'a> = (&'a Subproblem, Side);

/// Returns the value that stands for the buffer of each side. In place, that is the output for both.
pub fn buffers_of(problem: &Problem, pass: &Subproblem) -> Io<ValueId> {
    pass.arrays.as_ref().map(|array| match array.value {
        ValueId::Input if problem.placement == Placement::InPlace => ValueId::Output,
        value => value,
    })
}

/// Returns the batch axes of all the `passes` along which different indices never share written data.
/// The axis with the largest stride between the first two passes comes first.
pub fn independent_axes(problem: &Problem, passes: &[&Subproblem]) -> Vec<usize> {
    let sides_in = |buffer: ValueId| {
        let sides = passes.iter().flat_map(|&pass| Side::both().map(move |side| (pass, side)));
        Vec::from_iter(sides.filter(|&(pass, side)| buffers_of(problem, pass)[side] == buffer))
    };
    let written =
        Vec::from_iter(passes.iter().map(|pass| sides_in(buffers_of(problem, pass).output)));
    let is_independent = |&axis: &usize| {
        let length = passes[0].shape[axis];
        let has_axis = |pass: &&Subproblem| {
            pass.batch_axes().any(|own| own == axis) && pass.shape[axis] == length
        };
        // The elements that a single store writes are distinct anyway.
        let is_separated = |sides: &Vec<_>| sides.len() == 1 || address_gives_index(sides, axis);
        passes.iter().all(has_axis) && length > 1 && written.iter().all(is_separated)
    };
    let mut axes = Vec::from_iter(passes[0].batch_axes().filter(is_independent));
    axes.sort_by_key(|&axis| std::cmp::Reverse(passes[0].arrays.output.stride(axis)));
    axes
}

/// Returns whether one formula gives the index along `axis` of every byte that the `sides` access.
///
/// The formula is `(byte - base) % period / stride`. It holds if all sides have that stride, all their
/// larger strides are multiples of the period, and their smaller ones together stay within one stride.
fn address_gives_index(sides: &[SideOfPass<'_>], axis: usize) -> bool {
    let stride = byte_stride(sides[0], axis);
    let outer_axes = |&side: &SideOfPass<'_>| outer_axes(side, axis);
    let outer_strides = sides.iter().flat_map(|side| {
        outer_axes(side).into_iter().map(move |outer| byte_stride(*side, outer) as usize)
    });
    let period = outer_strides.reduce(gcd).map_or(u64::MAX, |period| period as u64);

    let inner_ranges = Vec::from_iter(sides.iter().map(|side @ &(pass, port)| {
        let mut first_index = pass.clone();
        outer_axes(side).into_iter().chain([axis]).for_each(|axis| first_index.shape[axis] = 1);
        byte_range(&first_index, port.into())
    }));
    let base = inner_ranges.iter().map(|range| range.start).min().unwrap_or(0);
    sides.iter().all(|&side| is_linear_along(side, axis) && byte_stride(side, axis) == stride)
        && stride.saturating_mul(sides[0].0.shape[axis] as u64) <= period
        && inner_ranges
            .iter()
            .all(|range| (range.start - base) % period + (range.end - range.start) <= stride)
}

/// Returns the other axes of a side that have at least the stride of `axis`, and no index map.
fn outer_axes(side @ (pass, _): SideOfPass<'_>, axis: usize) -> Vec<usize> {
    let is_outer = |&other: &usize| {
        other != axis
            && pass.shape[other] > 1
            && is_linear_along(side, other)
            && byte_stride(side, other) >= byte_stride(side, axis)
    };
    (0..pass.shape.len()).filter(is_outer).collect()
}

/// Returns whether each step along an axis moves a side's address by exactly that axis's stride.
fn is_linear_along((pass, side): SideOfPass<'_>, axis: usize) -> bool {
    let array = &pass.arrays[side];
    array.index_map(axis).is_none() && (array.full_line.is_none() || pass.origin.stride(axis) == 0)
}

fn byte_stride((pass, side): SideOfPass<'_>, axis: usize) -> u64 {
    pass.arrays[side].bytes(pass.arrays[side].stride(axis))
}
