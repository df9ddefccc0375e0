//! Makes one execution plan: builds its graph, and lowers that step by step.

use super::device_checks::{check_buffer_size, check_plan_size};
use super::exec_plan::ExecPlan;
use super::graph::{Graph, GraphBuilder, PlanContext, build};
use super::lowering;
use super::subproblem::Subproblem;
use crate::error::error;
use crate::side::Side;
use crate::{Error, Result};

/// Returns the plan of the nodes that `algorithm` adds, within the problem's limit on scratch.
pub fn make_exec_plan(
    context: PlanContext<'_>,
    algorithm: impl Fn(&mut GraphBuilder<'_>) -> Result<()>,
) -> Result<ExecPlan> {
    let (problem, limits) = (context.problem, context.limits());
    for side in Side::both() {
        check_buffer_size(limits, side.name(), problem.layout(side).span_bytes(), problem)?;
    }
    let max_scratch_bytes = problem.max_scratch_bytes.unwrap_or(u64::MAX).min(limits.buffer_bytes);
    // Several temporaries can be live at once, so the limit on each is halved until they all fit.
    let mut max_temporary_bytes = max_scratch_bytes;
    loop {
        let graph = build(context, max_temporary_bytes, |graph| match problem.is_empty() {
            true => Ok(()),
            false => algorithm(graph),
        })?;
        let exec_plan = lower(context, graph)?;
        if exec_plan.scratch_bytes() <= max_scratch_bytes {
            check_plan_size(&exec_plan)?;
            return Ok(exec_plan);
        } else if max_temporary_bytes == 0 {
            return Err(too_much_scratch(context, exec_plan.scratch_bytes()));
        }
        max_temporary_bytes /= 2;
    }
}

fn lower(context: PlanContext<'_>, graph: Graph<Subproblem>) -> Result<ExecPlan> {
    let mut graph = lowering::merge_nodes(graph);
    lowering::drop_redundant_maps(context, &mut graph);
    let graph = lowering::protect_in_place_input(context, graph)?;
    let graph = lowering::gather_wide_lines(context, graph)?;
    let graph = lowering::split_into_binding_ranges(context, graph)?;
    let mut graph = lowering::select_kernels(context, graph)?;
    let (fusion, fusable) = lowering::fuse_passes(context, &mut graph);
    lowering::alternate_order(&mut graph, fusion.as_ref());
    let scratch = lowering::assign_buffers(&graph, context.problem.precision);
    let schedule = lowering::order_dispatches(&graph);
    Ok(ExecPlan::new(context, graph, fusion, fusable, scratch, schedule))
}

fn too_much_scratch(context: PlanContext<'_>, needed: u64) -> Error {
    let (problem, largest) = (context.problem, context.limits().buffer_bytes);
    match problem.max_scratch_bytes {
        Some(limit) if needed <= largest => error!(
            InvalidArgument,
            "`max_scratch_bytes` is {limit}, but this {problem} needs at least {needed} bytes of scratch"
        ),
        _ => {
            let remedy = match problem.operation.frames() {
                Some(_) => "use a shorter frame, a longer hop, or a shorter signal",
                None => "use a shorter line, or one with only small prime factors, out of place",
            };
            error!(
                Unsupported,
                "this {problem} needs {needed} bytes of scratch, but the device's largest buffer has {largest}: {remedy}"
            )
        }
    }
}
