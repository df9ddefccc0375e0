//! Lists the ways to cut a problem.

use super::builder::{Builder, Ending, Partition};
use super::segments::add_segments;
use super::separable::add_separable;
use super::spectral::{add_convolution, add_round_trip};
use crate::Result;
use crate::error::ensure;
use crate::problem::operation::Operation;
use crate::problem::validated::Problem;

/// Returns the partitions whose transforms each have about `capacity` bytes or fewer on a side. The last
/// comes from the most general algorithm, so its error is the one to report.
pub fn partitions(problem: &Problem, capacity: u64) -> Vec<Result<Partition>> {
    // Segments also cover a batch of transforms that each fit, whatever their operation.
    let by_segments = Partition::new(problem, capacity, None, add_segments);
    let general = match &problem.operation {
        Operation::Convolution(convolution) => {
            Some(Partition::new(problem, capacity, None, |builder| {
                add_convolution(builder, convolution)
            }))
        }
        _ => is_separable(problem).then(|| Partition::new(problem, capacity, None, add_by_axes)),
    };
    [by_segments].into_iter().chain(general).collect()
}

/// Returns the problems that compute `problem` in order, on arrays that are cut along these axes. Each
/// transforms one axis.
pub fn stages(problem: &Problem, cut_axes: &[usize]) -> Result<Vec<Problem>> {
    ensure!(
        is_separable(problem) && problem.reduction.is_none() && problem.pair_axis.is_none(),
        Unsupported,
        "each transform of this {problem} has to fit one part of an array, together with those that a reduction or a cross spectrum combines it with: use `Context::plan`, and run it on host data"
    );
    let partition = Partition::new(problem, u64::MAX, Some(cut_axes), add_by_axes)?;
    Ok(partition.steps().map(|step| step.batch().clone()).collect())
}

fn is_separable(problem: &Problem) -> bool {
    matches!(problem.operation.forward(), Operation::Fourier { .. } | Operation::Trig { .. })
}

fn add_by_axes(builder: &mut Builder<'_>) -> Result<()> {
    let whole = builder.whole;
    match whole.operation.round_trip().filter(|it| it.callback.is_some()) {
        Some(round_trip) => add_round_trip(builder, round_trip),
        None => {
            add_separable(builder, whole, builder.input(), &Ending::output(whole.scale)).map(drop)
        }
    }
}
