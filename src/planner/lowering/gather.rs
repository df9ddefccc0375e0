//! Moves a side through a temporary if a transform cannot bind it.
//!
//! One strided line can span more than a binding. A copy then gathers the lines into a packed
//! temporary, or scatters them from it. A copy treats each element as a line, so it can always be split
//! into binding ranges.

use super::binding_ranges::{
    bound_bytes, largest_bindable_chunk, max_bound_bytes, side_beyond_binding,
};
use crate::Result;
use crate::ir::Imaginary;
use crate::planner::graph::{Graph, GraphBuilder, PlanContext, TemporaryRequest, rewrite};
use crate::planner::subproblem::{
    Aliasing, Subproblem, aliasing, copied_type, packed_bytes, through_copy,
};
use crate::side::{Io, Side};

/// Wide lines are also gathered if fewer than this many fit one binding, since each chunk is a dispatch.
const MIN_LINES_PER_DISPATCH: usize = 64;

pub fn gather_wide_lines(
    context: PlanContext<'_>,
    graph: Graph<Subproblem>,
) -> Result<Graph<Subproblem>> {
    rewrite(context, graph, |graph, node| {
        add_with_gathers(graph, node, Io::splat(false));
        Ok(())
    })
}

fn add_with_gathers(graph: &mut GraphBuilder<'_>, node: Subproblem, mut is_gathered: Io<bool>) {
    let side = side_to_gather(graph.context, &node).filter(|&side| !is_gathered[side]);
    let Some(side) = side else { return graph.add(node) };
    is_gathered[side] = true;
    // The temporaries of both sides together then take no more than the node's own data.
    let half_of_data = packed_bytes(&node.shape, node.precision.complex()) / 2;
    let max_bytes = half_of_data.min(graph.context.limits().binding_bytes / 3);
    let (mut graph, chunk, temporary) = graph.add_temporary(TemporaryRequest {
        shape: &node.shape,
        separable_axes: &node.separable_axes(),
        element: copied_type(&node, side),
        temporary_shape: &|chunk| node.with_shape(chunk).memory_shape(side),
        layout_like: &node.arrays[side],
        max_bytes,
    });
    // The other side may need a temporary too.
    for part in through_copy(&node.with_shape(&chunk), side, &temporary) {
        add_with_gathers(&mut graph, part, is_gathered);
    }
}

fn side_to_gather(context: PlanContext<'_>, node: &Subproblem) -> Option<Side> {
    if node.is_copy() {
        return None;
    }
    let chunk = largest_bindable_chunk(context, node);
    side_with_few_lines(context, node, &chunk)
        .or_else(|| side_beyond_binding(context, &chunk))
        .or_else(|| side_with_unbindable_plane(context, node))
}

/// Returns a side on which one line takes nearly a whole binding, if that leaves few lines in a chunk.
fn side_with_few_lines(
    context: PlanContext<'_>,
    node: &Subproblem,
    chunk: &Subproblem,
) -> Option<Side> {
    if chunk.line_count() >= node.line_count().min(MIN_LINES_PER_DISPATCH) {
        return None;
    }
    let line_bytes = bound_bytes(context, &node.first_line());
    Side::both().find(|&side| {
        let max_bytes = max_bound_bytes(context, node, side);
        line_bytes[side] > max_bytes - max_bytes / MIN_LINES_PER_DISPATCH as u64
    })
}

/// Returns a side whose imaginary plane would exceed the limit on storage buffers, or could overlap the
/// binding of the other side.
fn side_with_unbindable_plane(context: PlanContext<'_>, node: &Subproblem) -> Option<Side> {
    let has_own_plane =
        |side: &Side| node.arrays[*side].storage_format.imaginary == Imaginary::OwnBinding;
    let buffers = node.ports().filter(|(_, array)| array.has_buffer()).count();
    let (planes, tables) = (Side::both().filter(has_own_plane).count(), 1);
    let is_unbindable = match aliasing(context.problem, node) {
        Aliasing::TwoBuffers => buffers + planes + tables > context.limits().storage_buffers,
        Aliasing::Disjoint => true,
        Aliasing::InPlace => false,
    };
    Side::both().find(has_own_plane).filter(|_| is_unbindable)
}
