//! A transform along one axis, of any length. A block of short axes passes through here too.
//!
//! A line that fits a kernel is one node. A longer one takes the four-step algorithm, or Bluestein's
//! if it has a large prime factor. The cost model decides which.

use super::{bluestein, four_step};
use crate::ir::{IndexMap, ThreadOrder};
use crate::planner::graph::{GraphBuilder, PlanContext, choose_decomposition};
use crate::planner::model::{Decomposition, Line, LineOperation};
use crate::planner::subproblem::{
    Aliasing, Array, Subproblem, ValueId, aliasing, byte_range, lines_can_collide,
    max_binding_range, reordering_copies,
};
use crate::problem::Problem;
use crate::side::Side;
use crate::{ElementType, Result};

pub fn add_axis_transform(graph: &mut GraphBuilder<'_>, transform: Subproblem) -> Result<()> {
    let decomposition = decomposition_of(graph, &transform)?;
    let scattered_side = Side::both().find(|&side| is_scattered(graph.context, &transform, side));
    match (decomposition, scattered_side) {
        (Decomposition::OneKernel, _) => graph.add(transform),
        (_, Some(side)) => add_with_reordering(graph, &transform, side)?,
        (Decomposition::FourStep(factors), None) => add_four_step(graph, &transform, &factors),
        (Decomposition::Bluestein(factors), None) => add_bluestein(graph, &transform, &factors),
    }
    Ok(())
}

pub fn decomposition_of(
    graph: &mut GraphBuilder<'_>,
    transform: &Subproblem,
) -> Result<Decomposition> {
    let line = graph.context.line(transform);
    if must_be_one_kernel(graph, transform, line) {
        Ok(Decomposition::OneKernel)
    } else {
        choose_decomposition(graph, line)
    }
}

/// Returns whether a line takes one kernel even if several passes would cost less.
fn must_be_one_kernel(graph: &GraphBuilder<'_>, transform: &Subproblem, line: Line) -> bool {
    let context = graph.context;
    let Some((_, config)) = context.cost_model.best_kernel(line) else { return false };
    // A 1-D transform takes one dispatch if it fits workgroup memory and the registers. The exception is
    // a long strided line, whose tile would hold too few of the interleaved lines to coalesce.
    let coalesces = |side: Side| {
        let array = &transform.arrays[side];
        let holds_all_lines =
            array.stride(transform.axis()) <= config.tile.lines || !array.has_buffer();
        line.orders[side] == ThreadOrder::PointsFirst || holds_all_lines && !config.spec.convolves()
    };
    let is_promised = context.problem.axes.len() == 1
        && !config.spills(context.profile())
        && config.tile.length <= context.profile().longest_unsliced_line(line.precision)
        && Side::both().all(coalesces);
    is_promised || line.is_block() || graph.max_temporary_bytes() == 0
}

fn add_four_step(graph: &mut GraphBuilder<'_>, transform: &Subproblem, factors: &[usize]) {
    if let Some(output) = output_as_intermediate(graph.context.problem, transform, factors) {
        return graph.add_all(four_step::nodes(transform, factors, &output));
    }
    let length = four_step::stored_lengths(transform.operation, factors).iter().product();
    let (mut graph, chunk, temporary) =
        add_temporary(graph, transform, transform.precision.complex(), length);
    graph.add_all(four_step::nodes(&chunk, factors, &temporary));
}

fn add_bluestein(graph: &mut GraphBuilder<'_>, transform: &Subproblem, factors: &[usize]) {
    let (mut graph, chunk, temporary) =
        add_temporary(graph, transform, transform.precision.complex(), factors.iter().product());
    graph.add_all(bluestein::nodes(&chunk, factors, &temporary));
}

/// Returns the output if it can hold the data between the passes of the four-step algorithm.
///
/// The last pass then works in place, so an index map must keep each point within its line of that pass.
fn output_as_intermediate(
    problem: &Problem,
    transform: &Subproblem,
    factors: &[usize],
) -> Option<Array> {
    let (output, length) = (&transform.arrays.output, transform.length());
    let spacing = length / factors[factors.len() - 1];
    let index_map = output.index_map(transform.axis());
    let can_hold = transform.operation == LineOperation::Complex
        && aliasing(problem, transform) != Aliasing::InPlace
        && index_map.is_none_or(|index_map| index_map.shifts_by_multiples_of(spacing, length));
    output.as_intermediate(transform.precision.complex()).filter(|_| can_hold)
}

/// Returns whether a side's index map puts adjacent points further apart than one binding reaches.
pub fn is_scattered(context: PlanContext<'_>, transform: &Subproblem, side: Side) -> bool {
    let array = &transform.arrays[side];
    let Some(index_map) = array.index_map(transform.axis()) else { return false };
    // A temporary shares the scratch buffer with the one that the passes will add.
    let aliasing = match array.value {
        ValueId::Temporary(_) => Aliasing::Disjoint,
        _ => aliasing(context.problem, transform),
    };
    let line = byte_range(&transform.first_line(), side.into());
    line.end - line.start > max_binding_range(context.limits(), array, aliasing)
        && index_map.max_step().is_none()
}

/// Transforms from or to a temporary that holds one side's points in order. Copies apply that side's
/// index map, and only its phases stay with the transform.
fn add_with_reordering(
    graph: &mut GraphBuilder<'_>,
    transform: &Subproblem,
    side: Side,
) -> Result<()> {
    let (axis, array) = (transform.axis(), &transform.arrays[side]);
    let index_map = array.index_map(axis).expect("a scattered side has an index map");
    let points = transform.side_shape(side)[axis];
    let (mut graph, mut chunk, temporary) =
        add_temporary(graph, transform, array.point_type, points);
    let copies = reordering_copies(&chunk, side, index_map, &temporary);
    let phases_only = IndexMap { phases: index_map.phases, ..IndexMap::padded(points) };
    chunk.arrays[side] = Array { index_maps: vec![(axis, phases_only)], ..temporary };
    if side == Side::Input {
        graph.add_all(copies);
        add_axis_transform(&mut graph, chunk)?;
    } else {
        add_axis_transform(&mut graph, chunk)?;
        graph.add_all(copies);
    }
    Ok(())
}

/// Adds a temporary with `length` elements for each line. If the output of one line can overwrite the
/// input of another, the temporary holds all lines at once.
pub fn add_temporary<'a>(
    graph: &'a mut GraphBuilder<'_>,
    transform: &Subproblem,
    element: ElementType,
    length: usize,
) -> (GraphBuilder<'a>, Subproblem, Array) {
    let separable_axes = match lines_can_collide(graph.context.problem, transform) {
        true => Vec::new(),
        false => transform.separable_axes(),
    };
    graph.add_temporary_lines(transform, &separable_axes, element, length)
}
