//! Whether a plan is optimised for throughput or for latency.

use super::lengths::is_smooth;
use crate::problem::{Operation, Problem};
use crate::target::DeviceProfile;

/// What the cost model minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Objective {
    /// Every compute unit is busy, so a pass takes as long as its memory traffic and its computing.
    Throughput,
    /// One or a few transforms of about `points` complex points leave compute units idle. A pass then
    /// takes as long as its launch and the workgroups of one compute unit, so small tiles win.
    Latency { points: usize },
}

impl Objective {
    /// Chooses latency for a transform of medium size, alone or in a small batch, and throughput for
    /// everything else. All batch counts of a transform therefore share two sets of kernels.
    ///
    /// A transform with a chirp or a filter always gets throughput. Planning it for latency would choose
    /// other factors, and so need a second set of tables, which are slow to compute.
    pub fn of(problem: &Problem, profile: &DeviceProfile) -> Self {
        let (problem, hardware) = (&problem.for_choosing_kernels(), &profile.hardware);
        let lengths = || problem.axes.iter().map(|&axis| problem.shape()[axis]);
        let points = points_in(problem, lengths());
        let max_bytes = match problem.is_single() {
            true => hardware.max_latency_bytes(),
            false => hardware.max_latency_batch_bytes(),
        };
        let max_points = max_bytes / problem.precision.complex().bytes();
        let is_latency_bound = points >= hardware.min_latency_points
            && (1..=max_points).contains(&points_in(problem, problem.shape().iter().copied()))
            && matches!(problem.operation, Operation::Fourier { .. } | Operation::Trig { .. })
            && lengths().all(is_smooth);
        if is_latency_bound {
            Self::Latency { points: points.next_power_of_two() }
        } else {
            Self::Throughput
        }
    }

    /// Returns a batch count that gives the problem the other objective. Returns 1 if every count gives it
    /// throughput.
    pub fn batch_for_other(problem: &Problem, profile: &DeviceProfile) -> usize {
        let Self::Latency { points } = Self::of(problem, profile) else { return 1 };
        // `points` was rounded up to a power of two, so the transform has more than half as many.
        let least_bytes = points / 2 * problem.precision.complex().bytes();
        profile.hardware.max_latency_batch_bytes().div_ceil(least_bytes).max(2)
    }
}

/// Returns the number of complex points in an array with these lengths. Two reals count as one.
fn points_in(problem: &Problem, lengths: impl Iterator<Item = usize>) -> usize {
    lengths.fold(problem.operation.reals_per_point(), usize::saturating_mul) / 2
}
