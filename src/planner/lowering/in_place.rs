//! Keeps an in-place transform from overwriting input that it has not read yet.
//!
//! Workgroups run in any order. If the output of one line can fall on the input of another, the node
//! writes all of its results to a temporary, and a copy then moves them to the output.

use crate::Result;
use crate::planner::graph::{Graph, GraphBuilder, PlanContext, rewrite};
use crate::planner::subproblem::{Subproblem, copied_type, lines_can_collide, through_copy};
use crate::side::Side;

pub fn protect_in_place_input(
    context: PlanContext<'_>,
    graph: Graph<Subproblem>,
) -> Result<Graph<Subproblem>> {
    rewrite(context, graph, |graph, node| {
        // If a node reads and writes one value, its algorithm chose the layout so that this is safe.
        let has_callers_layouts = node.arrays.input.value != node.arrays.output.value;
        if has_callers_layouts && lines_can_collide(context.problem, &node) {
            add_through_temporary(graph, &node);
        } else {
            graph.add(node);
        }
        Ok(())
    })
}

fn add_through_temporary(graph: &mut GraphBuilder<'_>, node: &Subproblem) {
    let element = copied_type(node, Side::Output);
    let length = node.memory_shape(Side::Output)[node.axis()];
    let (mut graph, node, temporary) = graph.add_temporary_lines(node, &[], element, length);
    graph.add_all(through_copy(&node, Side::Output, &temporary));
}
