//! Turns a grouping of the axes into one transform for each block.

use std::cmp::Reverse;

use super::index_maps::with_index_maps;
use super::trig::with_bases;
use crate::ir::Map;
use crate::planner::choice::{Grouping, SplitAxis};
use crate::planner::graph::PlanContext;
use crate::planner::model::Objective;
use crate::planner::subproblem::{
    Array, Linear, Subproblem, least_significant_first, most_significant_first,
};
use crate::problem::{FourierKind, Problem};
use crate::side::{Io, Side};

/// The arrays that the transforms of the blocks read and write.
#[derive(Clone)]
pub struct BlockArrays {
    pub input: Array,
    /// Holds the data from one block's transform to the next.
    pub intermediate: Array,
    pub output: Array,
}

/// Returns the transforms of a chunk of this `shape`, in the order in which they run.
pub fn block_transforms(
    context: PlanContext<'_>,
    shape: &[usize],
    grouping: &Grouping,
    arrays: &BlockArrays,
) -> Vec<Subproblem> {
    let problem = context.problem;
    let (shape, arrays) = match grouping.split {
        Some(split) => with_split_axis(problem, shape, arrays, split),
        None => (shape.to_vec(), arrays.clone()),
    };
    let blocks = blocks_in_order(context, &shape, grouping, &arrays);
    let mut transforms = Vec::new();
    for (i, &block) in blocks.iter().enumerate() {
        let (is_innermost, is_last) = (*block == grouping.blocks[0], i + 1 == blocks.len());
        let input = if i == 0 { &arrays.input } else { &arrays.intermediate };
        let output = if is_last { &arrays.output } else { &arrays.intermediate };
        let sides = Io::new(input.clone(), output.clone());
        let mut transform = block_transform(problem, &shape, block, is_innermost, sides);
        if is_last {
            transform.scale = problem.scale;
        }
        // An axis is padded only as its own transform loads it, and cropped as that stores it. So the
        // earlier transforms skip its zeros, and the later ones skip its cropped results.
        use_lengths_of(problem, Side::Input, &blocks[i + 1..], &mut transform.shape);
        use_lengths_of(problem, Side::Output, &blocks[..i], &mut transform.shape);
        transform = with_bases(context, with_index_maps(problem, transform, grouping.split));
        if let Some(split) = grouping.split.filter(|_| is_innermost) {
            add_twiddle(&mut transform, split);
        }
        transforms.push(transform);
    }
    transforms
}

/// Returns the shape of the spectrum of a chunk of the problem.
fn spectrum_shape(problem: &Problem, chunk: &[usize]) -> Vec<usize> {
    let (mut shape, last_axis) = (chunk.to_vec(), problem.axes[problem.axes.len() - 1]);
    if problem.operation.has_half_spectrum() {
        shape[last_axis] = shape[last_axis] / 2 + 1;
    }
    shape
}

/// Returns the shape that holds a chunk's data between any two blocks.
pub fn intermediate_shape(problem: &Problem, chunk: &[usize]) -> Vec<usize> {
    let (mut shape, spectrum) =
        (spectrum_shape(problem, chunk), problem.layout(problem.spectrum_side()));
    problem.axes.iter().for_each(|&axis| shape[axis] = shape[axis].max(spectrum.shape()[axis]));
    shape
}

/// Sets each axis of these blocks to its length on `side`, if that side is resized along it.
fn use_lengths_of(problem: &Problem, side: Side, blocks: &[&[usize]], shape: &mut [usize]) {
    for axis in blocks.concat().into_iter().filter(|&axis| problem.is_resized(side, axis)) {
        shape[axis] = problem.layout(side).shape()[axis];
    }
}

/// Only the innermost block of a real transform is real. The others transform its complex spectrum.
fn block_transform(
    problem: &Problem,
    shape: &[usize],
    block: &[usize],
    is_innermost: bool,
    arrays: Io<Array>,
) -> Subproblem {
    let complex = FourierKind::C2c { inverse: problem.operation.is_inverse() };
    let (kind, shape) = match is_innermost {
        true => (problem.operation.fourier_kind().unwrap_or(complex), shape.to_vec()),
        false => (complex, spectrum_shape(problem, shape)),
    };
    let transform = Subproblem::transform(kind, problem.precision, shape, block[0], arrays);
    Subproblem { outer_axes: block[1..].to_vec(), ..transform }
}

/// Replaces the split axis with an axis for each of its factors. As in the four-step algorithm, the
/// pass along the first factor transposes the two.
fn with_split_axis(
    problem: &Problem,
    shape: &[usize],
    arrays: &BlockArrays,
    SplitAxis { axis, factors }: SplitAxis,
) -> (Vec<usize>, BlockArrays) {
    let (signal, spectrum) = (most_significant_first(&factors), least_significant_first(&factors));
    let strides = match problem.operation.fourier_kind() {
        Some(FourierKind::C2r) => Io::new(&spectrum, &signal),
        _ => Io::new(&signal, &spectrum),
    };
    let arrays = BlockArrays {
        input: arrays.input.with_sub_axes(axis, strides.input),
        intermediate: arrays.intermediate.with_sub_axes(axis, &spectrum),
        output: arrays.output.with_sub_axes(axis, strides.output),
    };
    let mut shape = [shape, &factors].concat();
    shape[axis] = 1;
    (shape, arrays)
}

/// The innermost block has a fixed place if it has a halved axis or the first factor of a split axis:
/// it runs last in a C2R, and otherwise first.
fn blocks_in_order<'a>(
    context: PlanContext<'_>,
    shape: &[usize],
    grouping: &'a Grouping,
    BlockArrays { input, intermediate, .. }: &BlockArrays,
) -> Vec<&'a [usize]> {
    let problem = context.problem;
    let mut blocks = Vec::from_iter(grouping.blocks.iter().map(Vec::as_slice));
    let first_is_fixed = grouping.split.is_some() || problem.operation.has_half_spectrum();
    // The first transform is the one that runs out of place. A long line gains most from that, since
    // its passes then need no scratch. A strided line gains too, unless its rows start in the middle
    // of memory sectors: those are written faster where they have just been read.
    let long_line = context.profile().longest_line(problem.precision) / 4;
    let sector_bytes = context.profile().hardware.sector_bytes as u64;
    let splits_sectors = |axis| {
        let stride = intermediate.stride(axis);
        stride > 1 && !intermediate.bytes(stride).is_multiple_of(sector_bytes)
    };
    blocks[usize::from(first_is_fixed)..].sort_by_key(|block| {
        let (axis, length) = (block[0], shape[block[0]]);
        let is_long = length > long_line;
        Reverse((is_long, is_long || !splits_sectors(axis), length, input.stride(axis)))
    });
    if problem.operation.fourier_kind() == Some(FourierKind::C2r) {
        blocks.rotate_left(1);
    }
    blocks
}

/// Adds the twiddles between the two factors of a split axis to the block that has the first factor,
/// on the side of its spectrum.
fn add_twiddle(block: &mut Subproblem, SplitAxis { factors: [points, origins], .. }: SplitAxis) {
    let line = block.line(Objective::Throughput);
    let twiddle = Map::Twiddle { origins, points, stride: line.bins() * line.rows() / points };
    let second_factor_axis = block.shape.len() - 1;
    block.origin = Linear::index_along(second_factor_axis);
    if block.arrays.output.point_type.is_complex() {
        block.maps.output.insert(0, twiddle);
    } else {
        block.maps.input.push(twiddle);
    }
}
