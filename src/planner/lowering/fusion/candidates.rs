//! Finds the passes that could be fused.

use std::ops::Range;

use crate::planner::exec_plan::{FusablePasses, Pass};
use crate::planner::graph::{Graph, Node, PlanContext};
use crate::planner::subproblem::{
    Aliasing, Port, Slabs, Subproblem, ValueId, buffers_of, hull, independent_axes, output_bytes,
    widest_byte_range,
};
use crate::problem::Placement;
use crate::side::Side;

/// With more passes, the data between the first and the last would no longer fit the cache.
const MAX_FUSED_PASSES: usize = 3;

/// With fewer slabs, the passes would run mostly one after the other.
const MIN_SLABS: usize = 4;

/// Returns every sequence of passes that could share a dispatch.
pub fn fusable_passes(context: PlanContext<'_>, graph: &Graph<Pass>) -> Vec<FusablePasses> {
    let mut all = Vec::new();
    // Fusion depends on the size of the batch, and a compiler may round a fused pass differently.
    if !context.can_fuse() || context.problem.is_batch_invariant {
        return all;
    }
    for count in 2..=MAX_FUSED_PASSES {
        for (first, nodes) in graph.nodes.windows(count).enumerate() {
            if !can_share_a_dispatch(context, nodes) {
                continue;
            }
            let axes = independent_axes(context.problem, &subproblems(nodes));
            let kernels = nodes.iter().filter_map(|node| node.work.config.clone()).collect();
            let passes =
                FusablePasses::new(context.problem, first, graph.nodes.len(), kernels, axes);
            let lines = Vec::from_iter(nodes.iter().map(|_| 1));
            all.extend(slabs_for(context, nodes, &lines, &passes).map(|_| passes));
        }
    }
    all
}

pub fn subproblems(nodes: &[Node<Pass>]) -> Vec<&Subproblem> {
    nodes.iter().map(|node| &node.work.subproblem).collect()
}

fn can_share_a_dispatch(context: PlanContext<'_>, nodes: &[Node<Pass>]) -> bool {
    let is_plain = |Pass { kernel, config, aliasing, .. }: &Pass| {
        config.is_some()
            && *aliasing != Aliasing::Disjoint
            && kernel.callback().is_none()
            && kernel.output.accumulation.is_none()
            && !kernel.has_format_arguments()
            && kernel.sides().iter().all(|side| side.storage_format.texels.is_none())
    };
    let is_consumer = |pair: &[Node<Pass>]| {
        let [producer, consumer] = [&pair[0].work.subproblem, &pair[1].work.subproblem];
        pair[0].scope.loops == pair[1].scope.loops
            && producer.arrays.output.value == consumer.arrays.input.value
            && output_bytes(producer) >= context.profile().fusion.min_bytes
    };
    nodes.windows(2).all(is_consumer)
        && nodes.iter().all(|node| is_plain(&node.work))
        && has_one_binding_for_each_buffer(context, nodes)
}

/// Returns whether all the sides that lie in one buffer can use one binding of it.
fn has_one_binding_for_each_buffer(context: PlanContext<'_>, nodes: &[Node<Pass>]) -> bool {
    let sides = nodes.iter().flat_map(|node| Side::both().map(move |side| (&node.work, side)));
    let buffer = |(pass, side): (&Pass, Side)| buffers_of(context.problem, &pass.subproblem)[side];
    let value = |(pass, side): (&Pass, Side)| pass.subproblem.arrays[side].value;
    let range = |(pass, side): (&Pass, Side)| widest_byte_range(&pass.subproblem, Port::from(side));
    let limits = context.limits();
    let can_coexist = |a: (&Pass, Side), b: (&Pass, Side)| match (buffer(a), buffer(b)) {
        (first, second) if first == second => {
            let [a_config, b_config] = [a, b].map(|(pass, side)| pass.kernel.sides()[side]);
            let Range { start, end } = hull(&range(a), &range(b));
            // An input and an output that lie apart can be further apart in each chunk of the batch.
            (value(a) == value(b) || context.problem.sides_overlap())
                && a_config.storage_format.is_plain()
                && b_config.storage_format.is_plain()
                && a_config.word == b_config.word
                && end - start + limits.binding_alignment <= limits.binding_bytes
        }
        // These are different values in one buffer.
        (ValueId::Temporary(_), ValueId::Temporary(_)) => false,
        (ValueId::Temporary(_), _) | (_, ValueId::Temporary(_)) => true,
        _ => context.problem.placement == Placement::TwoBuffers,
    };
    let sides = Vec::from_iter(sides);
    (0..sides.len()).all(|i| sides[..i].iter().all(|&earlier| can_coexist(earlier, sides[i])))
}

/// Returns the slabs for tiles of these lines, if they are small enough and many enough.
pub fn slabs_for(
    context: PlanContext<'_>,
    nodes: &[Node<Pass>],
    tile_lines: &[usize],
    fusable: &FusablePasses,
) -> Option<Slabs> {
    let (passes, profile) = (subproblems(nodes), context.profile());
    let slabs = Slabs::choose(&passes, tile_lines, &fusable.independent_axes, profile)?;
    let fits_cache = slabs.bytes_in_cache(&passes) <= profile.fusion.max_slab_bytes;
    (fits_cache && slabs.count(passes[0]) >= MIN_SLABS).then_some(slabs)
}
