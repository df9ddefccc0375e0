//! Lists the ways in which the axes of a transform can share passes over memory.
//!
//! Short axes are transformed together, as a block that one kernel holds. If two axes do not fit one
//! kernel, the outer one may be split into two factors, as a long line is. One factor then joins the
//! axes inside it, and the other joins those outside it.

use super::block_transforms::{BlockArrays, block_transforms};
use super::index_maps::{most_significant_spectrum_factor, needs_own_pass};
use crate::integers::divisors;
use crate::planner::choice::{Grouping, SplitAxis};
use crate::planner::graph::PlanContext;
use crate::planner::model::NO_OUTER_AXES;
use crate::planner::subproblem::{Array, Subproblem};
use crate::problem::{Operation, Problem};
use crate::side::Side;

/// The number of factors that are tried for a split axis, starting with the largest that fits.
const FACTORS_TRIED: usize = 3;

/// If a block's rows have gaps between them, shorter rows waste too much of each memory sector.
const MIN_ROW_LENGTH: usize = 4;

/// Returns the groupings that are worth considering, with their costs.
///
/// The search is greedy. It starts with one block for each axis, and merges neighbouring blocks from
/// the inside out while that lowers the cost. It then tries to split an axis of the best grouping.
pub fn groupings(context: PlanContext<'_>, arrays: &BlockArrays) -> Vec<(f64, Grouping)> {
    let axes = axes_to_transform(context.problem, &arrays.intermediate);
    let separate = Grouping { blocks: axes.iter().map(|&axis| vec![axis]).collect(), split: None };
    if axes.len() == 1 {
        return vec![(0.0, separate)];
    }
    let with_cost = |grouping: Grouping| (cost(context, &grouping, arrays), grouping);
    let (mut best_cost, mut best) = with_cost(separate);
    let mut all = vec![(best_cost, best.clone())];
    let mut block = 0;
    while block + 1 < best.blocks.len() {
        let (cost, merged) = with_cost(merge_with_next(&best, block));
        all.push((cost, merged.clone()));
        if cost < best_cost {
            (best_cost, best) = (cost, merged);
        } else {
            block += 1;
        }
    }
    let weights = &context.profile().weights.multi_pass;
    let could_win = |split: &Grouping| {
        split.blocks.len() as f64 * weights.min_pass + weights.min_split_axis < best_cost
    };
    all.extend(with_split_axes(context, &best).into_iter().filter(could_win).map(with_cost));
    all
}

/// Returns the axes that need a transform, innermost first. An axis of one point needs none, unless a
/// window function or a cosine transform scales that point, or its spectrum is resized.
fn axes_to_transform(problem: &Problem, intermediate: &Array) -> Vec<usize> {
    let mut axes = problem.axes.clone();
    let halved = axes.pop_if(|_| problem.operation.has_half_spectrum());
    let is_trig = matches!(problem.operation, Operation::Trig { .. });
    let is_changed = |axis| {
        is_trig
            || problem.operation.window(axis).is_some()
            || problem.operation.resized_length(axis).is_some()
    };
    axes.retain(|&axis| problem.shape()[axis] > 1 || is_changed(axis));
    axes.sort_by_key(|&axis| intermediate.stride(axis));
    if halved.is_some() || axes.is_empty() {
        axes.insert(0, halved.unwrap_or(problem.axes[0]));
    }
    axes
}

fn merge_with_next(grouping: &Grouping, block: usize) -> Grouping {
    let mut merged = grouping.clone();
    let next = merged.blocks.remove(block + 1);
    merged.blocks[block].extend(next);
    merged
}

/// Returns the variants of a grouping in which its second block, if that is one axis, is split.
fn with_split_axes(context: PlanContext<'_>, grouping: &Grouping) -> Vec<Grouping> {
    let [inner, middle, outer @ ..] = &grouping.blocks[..] else { return Vec::new() };
    let &[axis] = &middle[..] else { return Vec::new() };
    let shape = context.problem.shape();
    let mut variants = Vec::new();
    for factor in first_factors(context, inner, axis) {
        let (first_factor_axis, second_factor_axis) = (shape.len(), shape.len() + 1);
        let mut blocks = vec![inner.clone(), vec![second_factor_axis]];
        blocks[0].push(first_factor_axis);
        blocks.extend_from_slice(outer);
        let split = Some(SplitAxis { axis, factors: [factor, shape[axis] / factor] });
        let variant = Grouping { blocks, split };
        if !outer.is_empty() {
            variants.push(merge_with_next(&variant, 1));
        }
        variants.push(variant);
    }
    variants
}

/// Returns the largest factors of `axis` that could join the block of the `inner` axes.
fn first_factors(context: PlanContext<'_>, inner: &[usize], axis: usize) -> Vec<usize> {
    let (problem, length) = (context.problem, context.problem.shape()[axis]);
    // The first block's pass moves the rows of a split axis, so it cannot work in place. A window
    // function, a resized side or a centred signal along that axis would differ from one block to the next.
    if problem.sides_overlap()
        || problem.operation.window(axis).is_some()
        || Side::both().any(|side| problem.is_resized(side, axis))
        || problem.operation.is_signal_centered()
        || matches!(problem.operation, Operation::Trig { .. })
    {
        return Vec::new();
    }
    let inner_points: usize = inner.iter().map(|&axis| problem.shape()[axis]).product();
    let inner_reals = inner_points * problem.operation.reals_per_point();
    let max_factor = 2 * context.profile().largest_block(problem.precision) / inner_reals;
    let allows_centering = |factor: usize| {
        let top_factor = [factor, length / factor][most_significant_spectrum_factor(problem)];
        top_factor.is_multiple_of(2) || !problem.operation.centered().contains(&axis)
    };
    let fits = |&factor: &usize| {
        (2..length).contains(&factor) && factor <= max_factor && allows_centering(factor)
    };
    divisors(length).into_iter().rev().filter(fits).take(FACTORS_TRIED).collect()
}

/// The cost is infinite if a block of several axes fits no kernel, would not coalesce, or has an axis that
/// needs its own pass.
fn cost(context: PlanContext<'_>, grouping: &Grouping, arrays: &BlockArrays) -> f64 {
    let block_cost = |block: &Subproblem| {
        if block.outer_axes.is_empty() {
            context.cost_model.best_decomposition(context.line(block)).map(|(cost, _)| cost)
        } else if coalesces(block)
            && !block.transformed_axes().any(|axis| needs_own_pass(context.problem, axis))
        {
            context.cost_model.kernel_cost(context.line(block).with_full_storage())
        } else {
            None
        }
    };
    let blocks = block_transforms(context, context.problem.shape(), grouping, arrays);
    let twiddles = grouping.split.map_or(0.0, |_| context.profile().weights.multi_pass.twiddle);
    blocks.iter().map(block_cost).sum::<Option<f64>>().unwrap_or(f64::INFINITY) + twiddles
}

/// Returns whether adjacent threads of a block's kernel would access adjacent memory on both sides.
fn coalesces(block: &Subproblem) -> bool {
    let has_long_rows = |side: Side| {
        block.arrays[side].stride(block.axis()) == 1 && block.shape[block.axis()] >= MIN_ROW_LENGTH
    };
    block.outer_axes.len() <= NO_OUTER_AXES.len()
        && block.transformed_axes().all(|axis| block.shape[axis] > 1)
        && Side::both().all(|side| block.has_gapless_rows(side.into()) || has_long_rows(side))
}
