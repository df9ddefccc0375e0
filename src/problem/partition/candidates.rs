//! Lists the ways to cut a problem.

use super::builder::{Builder, Ending, Partition};
use super::segments::add_segments;
use super::separable::add_separable;
use super::spectral::{add_convolution, add_round_trip};
use crate::Result;
use crate::problem::operation::Operation;
use crate::problem::validated::Problem;

/// Returns the partitions whose transforms each have about `capacity` bytes or fewer on a side. The last
/// comes from the most general algorithm, so its error is the one to report.
pub fn partitions(problem: &Problem, capacity: u64) -> Vec<Result<Partition>> {
    let by = |algorithm: &dyn Fn(&mut Builder<'_>) -> Result<()>| {
        Partition::new(problem, capacity, algorithm)
    };
    let separable = |builder: &mut Builder<'_>| {
        add_separable(builder, problem, builder.input(), &Ending::output(problem.scale)).map(drop)
    };
    let general = match &problem.operation {
        Operation::RoundTrip(trip) if trip.callback.is_some() => {
            Some(by(&|builder| add_round_trip(builder, trip)))
        }
        Operation::Fourier { .. } | Operation::Trig { .. } | Operation::RoundTrip(_) => {
            Some(by(&separable))
        }
        Operation::Convolution(convolution) => {
            Some(by(&|builder| add_convolution(builder, convolution)))
        }
        _ => None,
    };
    // Segments also cover a batch of transforms that each fit, whatever their operation.
    [by(&add_segments)].into_iter().chain(general).collect()
}
