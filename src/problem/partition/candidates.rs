//! Lists the ways to cut a problem.

use super::builder::{Builder, Ending, Partition};
use super::chain::Chain;
use super::groups::GroupRule;
use super::host_array::{HostArray, Place};
use super::long_frames::add_long_frames;
use super::segments::add_segments;
use super::separable::add_separable;
use super::spectral::{add_convolution, add_round_trip};
use crate::Result;
use crate::error::ensure;
use crate::problem::operation::Operation;
use crate::problem::validated::Problem;
use crate::side::Side;

/// Returns the partitions whose transforms each have about `capacity` bytes or fewer on a side. The last
/// comes from the most general algorithm, so its error is the one to report.
pub fn partitions(problem: &Problem, capacity: u64) -> Vec<Result<Partition>> {
    let rule = GroupRule::WithinCapacity(capacity);
    // Segments also cover a batch of transforms that each fit, whatever their operation.
    let mut partitions = vec![Partition::new(problem, rule, add_segments)];
    let points = problem.axes.first().map_or(0, |&axis| problem.shape[axis] as u64);
    let line_fits = points * problem.precision.complex().bytes() as u64 <= capacity;
    // An inverse STFT has no algorithm for frames that do not fit.
    if problem.operation.frames().is_some() && (line_fits || problem.operation.is_inverse()) {
        return partitions;
    }
    // A chunk of the last trip needs all terms of a reduction. They may not fit, so the other choice is to
    // store the terms, and to reduce them in a trip of their own.
    let unreduced_ending =
        problem.reduction.map(|_| Ending { scale: problem.scale, ..Ending::TEMPORARY });
    for ending in [Ending::output(problem.scale)].into_iter().chain(unreduced_ending) {
        partitions.push(Partition::new(problem, rule, |it| add_by_axes(it, &ending)));
    }
    partitions
}

/// Returns the problems that compute `problem` in order. Each transforms one group of axes.
pub fn stages(problem: &Problem, rule: GroupRule<'_>) -> Result<Vec<Problem>> {
    ensure!(
        is_separable(problem) && problem.reduction.is_none() && problem.pair_axis.is_none(),
        Unsupported,
        "each transform of this {problem} has to fit one part of an array, together with those that a reduction or a cross spectrum combines it with: use `Context::plan`, and run it on host data"
    );
    let ending = Ending::output(problem.scale);
    let partition = Partition::new(problem, rule, |it| add_by_axes(it, &ending))?;
    Ok(partition.steps().map(|step| step.batch().clone()).collect())
}

fn is_separable(problem: &Problem) -> bool {
    matches!(
        problem.operation.forward(),
        Operation::Fourier { .. } | Operation::Trig { .. } | Operation::ChirpZ { .. }
    )
}

/// Adds the trips that transform each axis whole. If they leave the result in a temporary, another copies it.
fn add_by_axes(builder: &mut Builder<'_>, ending: &Ending) -> Result<()> {
    let whole = builder.whole;
    if whole.operation.round_trip().is_some() {
        // No spectrum is larger than this array, which has to be addressable.
        let longest = whole.shape.iter().zip(whole.output.shape()).map(|(&a, &b)| a.max(b));
        whole.output.packed_like(whole.precision.complex(), &Vec::from_iter(longest))?;
    }
    let result = match &whole.operation {
        Operation::Convolution(convolution) => add_convolution(builder, convolution, ending),
        Operation::Stft { kind, frames, .. } => add_long_frames(builder, *kind, frames, ending),
        Operation::RoundTrip(trip) if trip.callback.is_some() => {
            add_round_trip(builder, trip, ending)
        }
        _ => add_separable(builder, whole, builder.input(), ending),
    }?;
    if result.place != Place::Output {
        builder.keep_out_of_output(&result);
        let is_complex = result.format.is_complex;
        let copy = Chain::new(whole, result, &[]).copy(is_complex, 1.0);
        builder.add_trip([copy.finish(&HostArray::of_side(whole, Side::Output))]);
    }
    Ok(())
}
