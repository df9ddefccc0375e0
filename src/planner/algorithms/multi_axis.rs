//! A Fourier, cosine or sine transform of any rank, as one transform for each block of axes.
//!
//! The first block's transform goes from the input to the output, and the others work in place there.
//! An output that is real, is cropped or has a narrow type cannot hold the intermediate results. They
//! then stay in the input of a C2R, if the caller allows that, or else in a temporary.

use super::block_transforms::{BlockArrays, block_transforms, intermediate_shape};
use super::grouping::groupings;
use super::index_maps::{combined_window, needs_own_pass};
use super::one_axis::add_axis_transform;
use super::resized_output::add_with_resized_output;
use crate::planner::choice::Grouping;
use crate::planner::graph::{GraphBuilder, PlanContext, TemporaryRequest, choose_grouping};
use crate::planner::model::cheapest;
use crate::planner::subproblem::{Array, ValueId, packed_bytes};
use crate::problem::{FourierKind, Problem, are_distinct};
use crate::side::{Io, Side};
use crate::{ElementType, Result};

pub fn add_multi_axis_transform(graph: &mut GraphBuilder<'_>, sides: Io<Array>) -> Result<()> {
    let problem = graph.context.problem;
    let (arrays, needs_temporary) = block_arrays(problem, sides);
    let element = arrays.intermediate.point_type;
    let grouping = choose_grouping(graph, groupings(graph.context, &arrays));
    if !needs_temporary || grouping.blocks.len() == 1 {
        return add_blocks(graph, problem.shape(), &grouping, &arrays);
    }

    let mut separable_axes = problem.separable_axes();
    separable_axes.sort_by_key(|&axis| arrays.input.stride(axis));
    let (mut graph, chunk, intermediate) = graph.add_temporary(TemporaryRequest {
        shape: problem.shape(),
        separable_axes: &separable_axes,
        element,
        temporary_shape: &|chunk| intermediate_shape(problem, chunk),
        layout_like: &arrays.input,
        max_bytes: u64::MAX,
    });
    // This temporary takes over half of the problem's size, and all scratch should stay within that size.
    graph.limit_temporaries(packed_bytes(&intermediate_shape(problem, &chunk), element) / 4);
    add_blocks(&mut graph, &chunk, &grouping, &BlockArrays { intermediate, ..arrays })
}

/// Returns whether the cost model would transform all axes in one block.
pub fn is_one_block(context: PlanContext<'_>, sides: Io<Array>) -> bool {
    let (arrays, _) = block_arrays(context.problem, sides);
    cheapest(groupings(context, &arrays)).is_some_and(|(_, grouping)| grouping.blocks.len() == 1)
}

/// Also returns whether the intermediate array only stands for a temporary that has yet to be added. The
/// cost of a grouping depends on the layout that it would have.
fn block_arrays(problem: &Problem, sides: Io<Array>) -> (BlockArrays, bool) {
    let element = problem.precision.element(problem.operation.fourier_kind().is_some());
    let reusable = reusable_side(problem, &sides, element);
    let needs_temporary = reusable.is_none();
    let intermediate = reusable.unwrap_or_else(|| {
        let shape = intermediate_shape(problem, problem.shape());
        sides.input.packed_like(ValueId::Temporary(0), element, &shape)
    });
    (BlockArrays { input: sides.input, intermediate, output: sides.output }, needs_temporary)
}

/// Returns the output or the input, if it can hold the results between the blocks.
fn reusable_side(problem: &Problem, sides: &Io<Array>, element: ElementType) -> Option<Array> {
    let may_overwrite_input = problem.operation.fourier_kind() == Some(FourierKind::C2r)
        && problem.overwrite_input
        && are_distinct(problem.input.shape(), problem.input.strides());
    // An inverse that crops its spectrum keeps the higher frequencies of the axes that come later.
    let needed = intermediate_shape(problem, problem.shape());
    let as_intermediate = |side: Side| {
        let holds = |axis: usize| {
            !problem.is_resized(side, axis) && problem.layout(side).shape()[axis] >= needed[axis]
        };
        let has_all_points = problem.axes.iter().all(|&axis| holds(axis));
        sides[side].as_intermediate(element).filter(|_| has_all_points)
    };
    as_intermediate(Side::Output).or(as_intermediate(Side::Input).filter(|_| may_overwrite_input))
}

fn add_blocks(
    graph: &mut GraphBuilder<'_>,
    shape: &[usize],
    grouping: &Grouping,
    arrays: &BlockArrays,
) -> Result<()> {
    for mut transform in block_transforms(graph.context, shape, grouping, arrays) {
        if let Some(window) = combined_window(graph.context.problem, &transform)? {
            transform = transform.with_window(&window);
        }
        let (problem, axis) = (graph.context.problem, transform.axis());
        match problem.resized_spectra(axis).filter(|_| needs_own_pass(problem, axis)) {
            Some((points, elements)) => {
                add_with_resized_output(graph, transform, points, elements)?
            }
            None => add_axis_transform(graph, transform)?,
        }
    }
    Ok(())
}
