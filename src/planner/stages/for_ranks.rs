//! Chooses the stages of a transform whose arrays have one part on each rank of a cluster.
//!
//! A rank's kernels reach only its own part, so a stage that transforms moves no element to another rank. Each
//! transpose is therefore a stage of its own, which is called an exchange.

use super::distribution::Distribution;
use super::list::Stages;
use crate::error::ensure;
use crate::problem::partition::{GroupRule, copy_of, stages};
use crate::problem::{FourierKind, Layout, Problem};
use crate::side::{Io, Side};
use crate::{Region, Result};

/// An exchange packs, sends and unpacks each element, whereas a transform only uploads and downloads it.
const EXCHANGE_COST_IN_TRANSFORMS: f64 = 1.5;

/// How a 3-D array is cut between the transforms along its axes. A 2-D array is always cut into slabs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decomposition {
    /// The planner chooses what moves the least data through the busiest rank.
    #[default]
    Automatic,
    /// The array is cut along one axis, and takes two transforms. At most as many ranks as that axis is long have work.
    Slabs,
    /// The array is cut along two axes, and takes three transforms.
    Pencils,
}

/// `problem` is a Fourier transform along all of its 2 or 3 axes. `parts` has each rank's part of each side.
pub fn stages_for_ranks(
    problem: &Problem,
    parts: Io<&[Region]>,
    decomposition: Decomposition,
) -> Result<Stages> {
    ensure!(
        parts.input.len() == parts.output.len(),
        InvalidArgument,
        "there are {} boxes of the input and {} of the output: give one of each for every rank",
        parts.input.len(),
        parts.output.len()
    );
    let sides = Io::try_from_fn(|side| checked_side(side, problem.layout(side), parts[side]))?;
    let mut candidates = Vec::new();
    for groups in axis_groups(problem, parts.input.len(), decomposition) {
        candidates
            .extend(with_all_distributions(&stages(problem, GroupRule::Given(&groups))?, &sides));
    }
    let cheapest = candidates.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b)));
    Ok(cheapest.expect("every transform has a candidate"))
}

/// Checks that the parts cover a side without overlapping.
fn checked_side(side: Side, layout: &Layout, parts: &[Region]) -> Result<Distribution> {
    let (shape, whole) = (layout.shape(), Region::whole(layout.shape()));
    for (rank, own) in parts.iter().enumerate() {
        ensure!(
            own.ranges().len() == shape.len() && own.intersection(&whole).len() == own.len(),
            InvalidArgument,
            "the box {own:?} of rank {rank} is not within the {side}, which has the shape {shape:?}"
        );
        for (other_rank, other) in parts[..rank].iter().enumerate() {
            // This runs for every pair of ranks, so it avoids the allocations of `intersection`.
            let mut axes = own.ranges().iter().zip(other.ranges());
            ensure!(
                axes.any(|(a, b)| a.start.max(b.start) >= a.end.min(b.end)),
                InvalidArgument,
                "ranks {other_rank} and {rank} both have {:?} of the {side}: give each element to one rank",
                own.intersection(other)
            );
        }
    }
    let covered: usize = parts.iter().map(Region::len).sum();
    ensure!(
        covered == whole.len(),
        InvalidArgument,
        "the boxes leave gaps in the {side}: they have {covered} elements, but its shape {shape:?} has {}",
        whole.len()
    );
    Ok(Distribution { element: layout.element(), shape: shape.to_vec(), parts: parts.to_vec() })
}

/// Returns each order in which the axes can be transformed, as the groups that share a stage.
fn axis_groups(
    problem: &Problem,
    ranks: usize,
    decomposition: Decomposition,
) -> Vec<Vec<Vec<usize>>> {
    let axes = problem.axes.len();
    let orders: &[&[usize]] = match axes {
        2 => &[&[1, 0], &[0, 1]],
        _ => &[&[2, 1, 0], &[2, 0, 1], &[1, 0, 2], &[1, 2, 0], &[0, 1, 2], &[0, 2, 1]],
    };
    let sizes: &[&[usize]] = match (axes, decomposition) {
        _ if ranks == 1 => &[&[axes]],
        (2, _) => &[&[1, 1]],
        (_, Decomposition::Slabs) => &[&[2, 1], &[1, 2]],
        (_, Decomposition::Pencils) => &[&[1, 1, 1]],
        (_, Decomposition::Automatic) => &[&[2, 1], &[1, 2], &[1, 1, 1]],
    };
    // The data is real only before the halved axis of an R2C, and after that of a C2R.
    let is_possible = |order: &&&[usize]| match problem.operation.fourier_kind() {
        Some(FourierKind::R2c) => order[0] == axes - 1,
        Some(FourierKind::C2r) => order[axes - 1] == axes - 1,
        _ => true,
    };
    let grouped = |mut order: &[usize], sizes: &[usize]| {
        let mut next_group =
            |size| order.split_off(..size).expect("the sizes add up to the axes").to_vec();
        let mut groups = Vec::from_iter(sizes.iter().map(|&size| next_group(size)));
        groups.iter_mut().for_each(|group| group.sort());
        groups
    };
    sizes
        .iter()
        .flat_map(|sizes| orders.iter().filter(is_possible).map(move |order| grouped(order, sizes)))
        .collect()
}

/// Returns the stages for each choice of the distributions in which the `transforms` run. Each can keep the
/// parts that the data is in, take those of the output, or cut the array evenly.
fn with_all_distributions(transforms: &[Problem], sides: &Io<Distribution>) -> Vec<Stages> {
    let cut_axis_count = transforms.iter().map(|it| it.batch_axes().count()).min().unwrap_or(0);
    let mut candidates = vec![Stages::starting_with(sides.input.clone())];
    for transform in transforms {
        let even = cut_evenly(transform, cut_axis_count, sides.input.parts.len());
        let extended = |stages: &Stages, pattern: &Distribution| {
            let (from, to) = (
                cut_like(pattern, transform, Side::Input)?,
                cut_like(pattern, transform, Side::Output)?,
            );
            let mut stages = stages.clone();
            exchange(&mut stages, copy_of(transform, Side::Input), from);
            stages.push(transform.clone(), to);
            Some(stages)
        };
        let choices = |stages: &Stages| {
            [stages.output(), &sides.output, &even].map(|it| extended(stages, it))
        };
        candidates = candidates.iter().flat_map(choices).flatten().collect();
    }
    let last_copy = copy_of(&transforms[transforms.len() - 1], Side::Output);
    for stages in &mut candidates {
        exchange(stages, last_copy.clone(), sides.output.clone());
    }
    candidates
}

/// Adds the `copy` to the `wanted` distribution, unless each rank has its elements already.
fn exchange(stages: &mut Stages, copy: Problem, wanted: Distribution) {
    let is_same = |(a, b): (&Region, &Region)| a == b || a.is_empty() && b.is_empty();
    if !stages.output().parts.iter().zip(&wanted.parts).all(is_same) {
        stages.push(copy, wanted);
    }
}

/// Cuts the input of a transform evenly along its first `cut_axis_count` batch axes. Pencils form the grid of ranks
/// that is nearest to a square, so each exchange is within its rows or its columns.
fn cut_evenly(transform: &Problem, cut_axis_count: usize, ranks: usize) -> Distribution {
    let (element, shape) = (transform.input.element(), transform.input.shape());
    let columns = (1..=ranks.isqrt())
        .rfind(|&it| cut_axis_count == 2 && ranks.is_multiple_of(it))
        .unwrap_or(1);
    let of_rank = |rank: usize| {
        let mut ranges = Region::whole(shape).ranges().to_vec();
        let places = [(rank / columns, ranks / columns), (rank % columns, columns)];
        for (axis, (place, count)) in transform.batch_axes().zip(places) {
            let start =
                |place: usize| (shape[axis] as u128 * place as u128 / count as u128) as usize;
            ranges[axis] = start(place)..start(place + 1);
        }
        Region::new(&ranges)
    };
    Distribution { element, shape: shape.to_vec(), parts: (0..ranks).map(of_rank).collect() }
}

/// Cuts a side of a transform into the same parts as `pattern`. Returns `None` if that cuts a transformed axis, or an axis
/// that has another length on this side.
fn cut_like(pattern: &Distribution, transform: &Problem, side: Side) -> Option<Distribution> {
    let (element, shape) = (transform.layout(side).element(), transform.layout(side).shape());
    let stays_whole =
        |&axis: &usize| transform.axes.contains(&axis) || shape[axis] != pattern.shape[axis];
    let adapt = |part: &Region| {
        if part.is_empty() {
            return Some(Region::whole(&vec![0; shape.len()]));
        }
        let mut ranges = part.ranges().to_vec();
        for axis in (0..shape.len()).filter(stays_whole) {
            ranges[axis] = (ranges[axis].len() == pattern.shape[axis]).then_some(0..shape[axis])?;
        }
        Some(Region::new(&ranges))
    };
    let parts = pattern.parts.iter().map(adapt).collect::<Option<_>>()?;
    Some(Distribution { element, shape: shape.to_vec(), parts })
}

/// Every stage takes as long as its busiest rank.
fn cost(stages: &Stages) -> f64 {
    let of_stage = |(problem, ends): (&Problem, Io<&Distribution>)| {
        let elements = ends.input.largest_part().len().max(ends.output.largest_part().len()) as f64;
        if problem.axes.is_empty() { EXCHANGE_COST_IN_TRANSFORMS * elements } else { elements }
    };
    stages.iter().map(of_stage).sum()
}
