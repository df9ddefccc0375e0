//! Splits each node that spans more than a binding into chunks of whole lines.
//!
//! A device may bind far less than its largest buffer. Each chunk is then one dispatch, which binds only
//! the range that it accesses.

use crate::Result;
use crate::error::ensure;
use crate::planner::chunking::largest_chunk;
use crate::planner::graph::{Graph, PlanContext, rewrite};
use crate::planner::subproblem::{
    Aliasing, Port, Subproblem, aliasing, hull, max_binding_range, widest_byte_range,
};
use crate::problem::Problem;
use crate::side::{Io, Side};

pub fn split_into_binding_ranges(
    context: PlanContext<'_>,
    graph: Graph<Subproblem>,
) -> Result<Graph<Subproblem>> {
    rewrite(context, graph, |graph, node| {
        let chunk = largest_bindable_chunk(context, &node);
        // Wide lines have been gathered, so only a result that needs distant elements can still be too wide.
        let (elements, remedy) = distant_elements(context.problem);
        ensure!(
            side_beyond_binding(context, &chunk).is_none(),
            Unsupported,
            "{elements} of this {} span more than the device binds at once, {} bytes: {remedy}",
            context.problem,
            context.limits().binding_bytes
        );
        graph.add_loops(&node.shape, &chunk.shape).add(chunk);
        Ok(())
    })
}

/// Names the elements that one result of the problem needs together, and the way to bring them closer.
fn distant_elements(problem: &Problem) -> (&'static str, &'static str) {
    if problem.pair_axis.is_some() {
        ("two lines", "ask for the adapter's own limits")
    } else if problem.operation.is_inverse() {
        ("the frames that cover one sample", "use a longer hop or a shorter segment")
    } else {
        ("the samples of the odd boundary", "use a shorter segment")
    }
}

/// Returns the largest chunk of a node that fits its bindings, or the smallest if none does.
pub fn largest_bindable_chunk(context: PlanContext<'_>, node: &Subproblem) -> Subproblem {
    let fits = |chunk: &[usize]| side_beyond_binding(context, &node.with_shape(chunk)).is_none();
    node.with_shape(&largest_chunk(&node.shape, &node.separable_axes(), fits))
}

/// Returns the first side that spans more than a binding may.
pub fn side_beyond_binding(context: PlanContext<'_>, node: &Subproblem) -> Option<Side> {
    let spans = bound_bytes(context, node);
    Side::both().find(|&side| spans[side] > max_bound_bytes(context, node, side))
}

/// Returns the size of the binding range that each side needs. The filter counts toward the side whose
/// maps read it.
pub fn bound_bytes(context: PlanContext<'_>, node: &Subproblem) -> Io<u64> {
    let mut ranges = Io::from_fn(|side| widest_byte_range(node, side.into()));
    if aliasing(context.problem, node) == Aliasing::InPlace {
        ranges = Io::splat(hull(&ranges.input, &ranges.output));
    }
    let mut bytes = ranges.map(|range| range.end - range.start);
    if node.filter.is_some() {
        let filter = widest_byte_range(node, Port::Filter);
        let side = node.filtered_side().unwrap_or(Side::Input);
        bytes[side] = bytes[side].max(filter.end - filter.start);
    }
    bytes
}

pub fn max_bound_bytes(context: PlanContext<'_>, node: &Subproblem, side: Side) -> u64 {
    max_binding_range(context.limits(), &node.arrays[side], aliasing(context.problem, node))
}
