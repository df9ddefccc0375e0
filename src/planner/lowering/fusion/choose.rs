//! Decides which passes to fuse.

use super::candidates::{fusable_passes, subproblems};
use super::fuse::fuse;
use crate::planner::choice::{Choice, FusionChoice};
use crate::planner::exec_plan::{FusablePasses, Fusion, Pass};
use crate::planner::graph::{Graph, Node, PlanContext};
use crate::planner::subproblem::output_bytes;

/// A choice, with the fusion and the passes that follow from it.
type Fused = (FusionChoice, Fusion, Vec<Pass>);

/// Fuses the passes that an override names, or else those that gain most. Also returns all the passes
/// that could be fused.
pub fn fuse_passes(
    context: PlanContext<'_>,
    graph: &mut Graph<Pass>,
) -> (Option<Fusion>, Vec<FusablePasses>) {
    let fusable = fusable_passes(context, graph);
    let Some(last) = graph.nodes.len().checked_sub(1).filter(|_| !fusable.is_empty()) else {
        return (None, fusable);
    };
    let as_measured = |choice: &FusionChoice| {
        let passes = fusable.iter().find(|passes| passes.is_subject_of(choice))?;
        let (fusion, passes) = fuse(context, &graph.nodes, passes, choice)?;
        Some((choice.clone(), fusion, passes))
    };
    let by_default = || most_gainful(context, &graph.nodes, &fusable);
    let fused = match context.overrides.iter().find_map(Choice::as_fusion) {
        Some(None) => None,
        Some(Some(choice)) => as_measured(choice).or_else(by_default),
        None => by_default(),
    };

    let choice = fused.as_ref().map(|(choice, ..)| choice.clone());
    graph.nodes[last].choices.push(Choice::Fusion(choice));
    let fusion = fused.map(|(_, fusion, passes)| {
        let nodes = &mut graph.nodes[fusion.passes.clone()];
        nodes.iter_mut().zip(passes).for_each(|(node, pass)| node.work = pass);
        fusion
    });
    (fusion, fusable)
}

/// Returns the fusion that the cost model expects to save most time, if the profile fuses by default.
fn most_gainful(
    context: PlanContext<'_>,
    nodes: &[Node<Pass>],
    fusable: &[FusablePasses],
) -> Option<Fused> {
    let with_gain = |fusable: &FusablePasses| {
        let (cost, choice) = fusable.best_choice(context.cost_model)?;
        let (fusion, passes) = fuse(context, nodes, fusable, &choice)?;
        let gain = cost_saved(context, &nodes[fusion.passes.clone()], &fusion, cost);
        (gain > 0.0).then_some((gain, (choice, fusion, passes)))
    };
    let allowed = fusable.iter().filter(|_| context.profile().fusion.is_default);
    allowed.filter_map(with_gain).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, fused)| fused)
}

/// Returns by how much the fusion of the `nodes`, whose kernel has this cost, beats separate dispatches.
fn cost_saved(
    context: PlanContext<'_>,
    nodes: &[Node<Pass>],
    fusion: &Fusion,
    kernel_cost: f64,
) -> f64 {
    let (profile, passes) = (context.profile(), subproblems(nodes));
    let weights = &profile.weights.fusion;
    let bytes_in_cache = fusion.slabs.bytes_in_cache(&passes);
    let is_real = passes.iter().any(|pass| context.line(pass).is_real());
    let cost = kernel_cost
        + weights.large_slab * bytes_in_cache as f64 / profile.fusion.max_slab_bytes as f64
        + weights.real * f64::from(is_real)
        + weights.launch_bytes / output_bytes(passes[0]) as f64;
    weights.break_even * passes.len() as f64 - cost
}
