//! Chooses the stages of a transform between arrays that each consist of several buffers of one device.
//!
//! A kernel can read one buffer and write any other. So a stage may change the distribution, and the
//! transpose then costs no pass.

use super::distribution::Distribution;
use super::list::Stages;
use crate::Result;
use crate::problem::Problem;
use crate::problem::partition::{GroupRule, stages, with_copy};
use crate::side::{Io, Side};
use crate::target::Limits;

/// Takes a single stage if the sides are cut only along batch axes, unless `splits_axes` is set.
pub fn stages_for_buffers(problem: &Problem, limits: Limits, splits_axes: bool) -> Result<Stages> {
    let sides = Io::try_from_fn(|side| {
        let layout = problem.layout(side);
        Distribution::of_array(layout.element(), layout.shape(), limits)
    })?;
    let problems = if sides.iter().all(|side| suits(side, problem)) && !splits_axes {
        vec![problem.clone()]
    } else {
        let cut_axes = Vec::from_iter(sides.iter().flat_map(Distribution::cut_axes));
        stages(problem, GroupRule::AroundCutAxes(&cut_axes))?
    };
    with_distributions(problems, sides, limits)
}

/// Chooses the distribution after each stage. Where none suits the stages on both sides, a copy comes between.
pub(super) fn with_distributions(
    mut problems: Vec<Problem>,
    sides: Io<Distribution>,
    limits: Limits,
) -> Result<Stages> {
    let split_off_copy = |problems: &mut Vec<Problem>, index: usize, side| {
        problems.splice(index..=index, with_copy(problems[index].clone(), side));
    };
    if !suits(&sides.input, &problems[0]) {
        split_off_copy(&mut problems, 0, Side::Input);
    }
    let last = problems.len() - 1;
    if !suits(&sides.output, &problems[last]) {
        split_off_copy(&mut problems, last, Side::Output);
    }
    let mut arrays = vec![sides.input];
    while let [stage, next, ..] = &problems[arrays.len() - 1..] {
        let axes = Vec::from_iter(
            stage.batch_axes().filter(|&axis| next.batch_axes().any(|other| other == axis)),
        );
        match Distribution::along(&axes, stage.output.element(), stage.output.shape(), limits) {
            Ok(distribution) => arrays.push(distribution),
            Err(error) if stage.axes.is_empty() || next.axes.is_empty() => return Err(error),
            Err(_) => split_off_copy(&mut problems, arrays.len() - 1, Side::Output),
        }
    }
    arrays.push(sides.output);
    Ok(Stages { problems, arrays })
}

fn suits(distribution: &Distribution, stage: &Problem) -> bool {
    distribution.cut_axes().all(|axis| stage.batch_axes().any(|other| other == axis))
}
