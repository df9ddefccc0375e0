//! The inputs of planning.

use crate::planner::choice::Choice;
use crate::planner::model::{CostModel, Line, Objective};
use crate::planner::subproblem::{Array, Subproblem};
use crate::problem::Problem;
use crate::side::Io;
use crate::target::{DeviceProfile, Limits};

/// Everything that stays the same while one execution plan is made.
#[derive(Clone, Copy)]
pub struct PlanContext<'a> {
    pub problem: &'a Problem,
    pub cost_model: &'a CostModel,
    /// The choices that benchmarks have found to be faster than the cost model's.
    pub overrides: &'a [Choice],
    pub objective: Objective,
}

impl<'a> PlanContext<'a> {
    pub fn profile(self) -> &'a DeviceProfile {
        &self.cost_model.profile
    }

    pub fn limits(self) -> Limits {
        self.cost_model.profile.limits
    }

    /// Returns whether passes may be fused. Emulated f64 would not gain, because arithmetic limits it, and
    /// neither would a transform that is planned for latency, because it fits the cache.
    pub fn can_fuse(self) -> bool {
        self.limits().can_fuse
            && !self.problem.precision.is_emulated()
            && self.objective == Objective::Throughput
    }

    /// Returns the problem's input and output.
    pub fn sides(self) -> Io<Array> {
        Io::from_fn(|side| Array::of_side(self.problem, side, self.limits()))
    }

    /// Describes the lines of a subproblem to the cost model.
    pub fn line(self, subproblem: &Subproblem) -> Line {
        if self.problem.is_batch_invariant {
            let mut first_entry = subproblem.clone();
            first_entry.restrict(0, 0..1);
            return first_entry.line(self.objective);
        }
        subproblem.line(self.objective)
    }
}
