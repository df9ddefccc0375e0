//! Makes each [`Choice`] and records it in the graph. The cost model decides, unless the context has an
//! override from a benchmark.

use super::builder::GraphBuilder;
use super::context::PlanContext;
use crate::error::error;
use crate::ir::ThreadOrder;
use crate::planner::choice::{Choice, Grouping};
use crate::planner::model::{Decomposition, KernelConfig, Line, LineOperation, cheapest};
use crate::problem::Placement;
use crate::{Error, Result};

/// Chooses one of `groupings`, which come with their costs.
pub fn choose_grouping(graph: &mut GraphBuilder<'_>, groupings: Vec<(f64, Grouping)>) -> Grouping {
    let is_override = |(cost, grouping): &&(f64, Grouping)| {
        cost.is_finite() && graph.context.overrides.contains(&Choice::Grouping(grouping.clone()))
    };
    let measured = groupings.iter().find(is_override).cloned();
    let best = measured.or_else(|| cheapest(groupings.iter().cloned()));
    let (_, grouping) = best.expect("each axis can always have its own pass");
    graph.record_groupings(groupings);
    graph.record_choice(Choice::Grouping(grouping.clone()));
    grouping
}

pub fn choose_decomposition(graph: &mut GraphBuilder<'_>, line: Line) -> Result<Decomposition> {
    let context = graph.context;
    let best = context.cost_model.best_decomposition_with_fusion(line, is_fusable(context, line));
    let (_, best) = best.ok_or_else(|| no_kernel(context, line))?;
    let Choice::Decomposition(_, mut decomposition) =
        decide(graph, Choice::Decomposition(line.canonical(), best))
    else {
        unreachable!("only a decomposition can override a decomposition")
    };
    // A C2R runs the passes of the matching R2C in reverse order.
    if let Decomposition::FourStep(factors) = &mut decomposition
        && line.operation == LineOperation::ToReal
    {
        factors.reverse();
    }
    Ok(decomposition)
}

/// Returns whether the line is strided, and would take two passes without scratch that are then fused.
/// That does not depend on the batch, because a batch too small to be fused stays in the cache anyway.
fn is_fusable(context: PlanContext<'_>, line: Line) -> bool {
    let (problem, profile) = (context.problem, context.profile());
    profile.fusion.is_default
        && context.can_fuse()
        && problem.axes.len() == 1
        && problem.placement == Placement::TwoBuffers
        && problem.has_plain_formats()
        && line.operation == LineOperation::Complex
        && line.orders.input == ThreadOrder::LinesFirst
}

pub fn choose_kernel_config<T>(
    graph: &mut GraphBuilder<'_, T>,
    line: Line,
) -> Result<KernelConfig> {
    let context = graph.context;
    let (_, best) = context.cost_model.best_kernel(line).ok_or_else(|| no_kernel(context, line))?;
    let Choice::KernelConfig(config) = decide(graph, Choice::KernelConfig(best)) else {
        unreachable!("only a kernel configuration can override a kernel configuration")
    };
    Ok(match line.operation {
        LineOperation::ToReal => config.for_inverse(line, context.profile()),
        _ => config,
    })
}

/// Returns the override of the cost model's choice if there is one, and otherwise that choice.
fn decide<T>(graph: &mut GraphBuilder<'_, T>, models_choice: Choice) -> Choice {
    let measured = graph.context.overrides.iter().find(|choice| choice.excludes(&models_choice));
    let choice = measured.cloned().unwrap_or(models_choice);
    graph.record_choice(choice.clone());
    choice
}

fn no_kernel(context: PlanContext<'_>, line: Line) -> Error {
    error!(
        Unsupported,
        "no kernel for a line of {} points fits this device's {} bytes of workgroup memory: ask for the adapter's own limits",
        line.length,
        context.limits().workgroup_bytes
    )
}
