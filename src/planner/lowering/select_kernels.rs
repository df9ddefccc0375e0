//! Gives each node its kernel, which makes it a [`Pass`].

use crate::Result;
use crate::planner::chunking::largest_chunk;
use crate::planner::exec_plan::Pass;
use crate::planner::graph::{Graph, GraphBuilder, PlanContext, choose_kernel_config, rewrite};
use crate::planner::kernels::{copy_body, make_kernel, transform_body};
use crate::planner::model::seconds_per_line;
use crate::planner::subproblem::{Subproblem, aliasing};

/// The limit on the estimated time of a dispatch. Windows resets a GPU after about two seconds. This is
/// looser than the limit on a submit, so that ordinary batches on slow GPUs keep one dispatch for each pass.
pub const MAX_DISPATCH_SECONDS: f64 = 0.4;

pub fn select_kernels(context: PlanContext<'_>, graph: Graph<Subproblem>) -> Result<Graph<Pass>> {
    rewrite(context, graph, add_pass)
}

fn add_pass(graph: &mut GraphBuilder<'_, Pass>, node: Subproblem) -> Result<()> {
    let (context, limits) = (graph.context, graph.context.limits());
    let profile = context.profile();
    let config =
        (!node.is_copy()).then(|| choose_kernel_config(graph, context.line(&node))).transpose()?;
    let (body, seconds_per_line) = match &config {
        Some(config) => (transform_body(&node, config, profile), seconds_per_line(config, profile)),
        None => (copy_body(&node, limits), 0.0),
    };

    // A node is split once more if it needs more workgroups than a 2-D dispatch can have, or if it
    // would run for so long that the system might reset the GPU. A copy has no limit on time,
    // because dividing by its 0 seconds gives the largest `usize`.
    let lines_in_time = (MAX_DISPATCH_SECONDS / seconds_per_line) as usize;
    let max_lines =
        limits.workgroups.saturating_pow(2).saturating_mul(body.tile.lines).min(lines_in_time);
    let fits = |chunk: &[usize]| node.with_shape(chunk).line_count() <= max_lines;
    let subproblem = node.with_shape(&largest_chunk(&node.shape, &node.separable_axes(), fits));
    let mut graph = graph.add_loops(&node.shape, &subproblem.shape);

    let dynamic_axes = graph.dynamic_axes();
    let aliasing = aliasing(context.problem, &subproblem);
    let kernel = make_kernel(context.problem, &subproblem, body, &dynamic_axes);
    graph.add(Pass {
        kernel,
        config,
        seconds_per_line,
        subproblem,
        dynamic_axes,
        aliasing,
        is_backwards: false,
    });
    Ok(())
}
