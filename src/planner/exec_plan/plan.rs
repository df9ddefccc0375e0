//! The [`ExecPlan`] type.

use std::time::Duration;

use super::dispatch::Dispatch;
use super::pass::Pass;
use super::schedule::{Chunk, Schedule};
use crate::ir::{Kernel, Sharing};
use crate::planner::choice::{Choice, Grouping};
use crate::planner::graph::{Graph, PlanContext};
use crate::planner::subproblem::{Aliasing, Port, ValueId};
use crate::problem::Problem;
use crate::side::{Io, Side};
use crate::target::DeviceProfile;

/// The finished graph of a problem: its passes, the places of its temporaries, and the order of its
/// dispatches. It is plain data, with no GPU object.
#[derive(Clone, Debug, PartialEq)]
pub struct ExecPlan {
    pub problem: Problem,
    pub passes: Vec<Pass>,
    /// The choices that were made, in the order of the passes that they affect.
    pub choices: Vec<Choice>,
    /// The groupings of the axes that were considered, with their costs.
    pub(in crate::planner) groupings: Vec<(f64, Grouping)>,
    pub(in crate::planner) profile: DeviceProfile,
    scratch: ScratchLayout,
    schedule: Schedule,
}

/// The places of the temporaries in the scratch buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct ScratchLayout {
    /// The byte offset of each temporary.
    pub offsets: Vec<u64>,
    pub bytes: u64,
}

impl ExecPlan {
    pub(in crate::planner) fn new(
        context: PlanContext<'_>,
        graph: Graph<Pass>,
        scratch: ScratchLayout,
        schedule: Schedule,
    ) -> Self {
        Self {
            problem: context.problem.clone(),
            choices: graph.nodes.iter().flat_map(|node| node.choices.clone()).collect(),
            passes: graph.nodes.into_iter().map(|node| node.work).collect(),
            groupings: graph.groupings,
            profile: *context.profile(),
            scratch,
            schedule,
        }
    }

    /// Calls `visit` with each dispatch, in order. `problem` is the plan's own, or a variant of it that
    /// is shorter along its dynamic axes.
    pub fn for_each_dispatch(&self, problem: &Problem, mut visit: impl FnMut(Dispatch<'_>)) {
        if problem.is_empty() {
            return;
        }
        let whole_axis = |&axis: &usize| Chunk {
            axis,
            range: 0..problem.shape()[axis],
            first_local_temporary: 0,
        };
        let mut chunks = problem.dynamic_axes.iter().map(whole_axis).collect();
        self.schedule.unroll(&mut chunks, &mut |number, chunks| {
            let pass = &self.passes[number];
            visit(Dispatch::new(number, pass, &problem.start_index, chunks, &self.profile));
        });
    }

    pub fn dispatches(&self, problem: &Problem) -> usize {
        let mut count = 0;
        self.for_each_dispatch(problem, |_| count += 1);
        count
    }

    /// Returns an upper bound on the number of dispatches, which is quick to compute however many there are.
    pub(in crate::planner) fn max_dispatches(&self) -> u64 {
        self.schedule.max_dispatches()
    }

    #[cfg(test)]
    pub fn bytes_moved(&self, problem: &Problem) -> u64 {
        let mut bytes = 0;
        self.for_each_dispatch(problem, |dispatch| bytes += dispatch.bytes_moved());
        bytes
    }

    /// Estimates how long the whole plan takes on its profile's GPU.
    pub fn estimated_time(&self) -> Duration {
        self.estimated_time_of(&self.problem)
    }

    /// Like [`estimated_time`](Self::estimated_time), for the plan's problem with a smaller batch.
    pub fn estimated_time_of(&self, problem: &Problem) -> Duration {
        let mut time = Duration::ZERO;
        self.for_each_dispatch(problem, |dispatch| time += dispatch.estimated_time());
        time
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.scratch.bytes
    }

    /// Returns the byte offset of a temporary in the scratch buffer.
    pub fn scratch_offset(&self, temporary: usize) -> u64 {
        self.scratch.offsets[temporary]
    }

    /// Returns how many bytes from the start of the filter's spectrum the passes read.
    pub fn filter_bytes(&self) -> u64 {
        let mut end = 0;
        self.for_each_dispatch(&self.problem, |dispatch| {
            if dispatch.value(Port::Filter) == Some(ValueId::Filter) {
                end = end.max(dispatch.byte_range(Port::Filter).end);
            }
        });
        end
    }

    /// Returns whether the passes keep intermediate results in the caller's input, and in the output.
    pub fn sides_with_intermediates(&self) -> Io<bool> {
        let any_pass = |side: Side, value| {
            self.passes.iter().any(|pass| pass.subproblem.arrays[side].value == value)
        };
        Io::new(any_pass(Side::Output, ValueId::Input), any_pass(Side::Input, ValueId::Output))
    }

    /// Returns every kernel that the plan may dispatch. A kernel may appear more than once.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        let of_pass =
            |pass: &Pass| [Some(pass.kernel.clone()), self.kernel_for_distant_sides(pass)];
        self.passes.iter().flat_map(of_pass).flatten()
    }

    /// Returns a variant of a pass's kernel with two bindings, if its sides share a buffer and could be
    /// further apart there than one binding reaches.
    pub fn kernel_for_distant_sides(&self, pass: &Pass) -> Option<Kernel> {
        let is_in_scratch = matches!(pass.subproblem.arrays.input.value, ValueId::Temporary(_));
        let limits = self.profile.limits;
        let buffer = if is_in_scratch { self.scratch_bytes() } else { limits.buffer_bytes };
        // Only whole elements count: DX12's largest buffer is three bytes longer than its largest binding.
        let usable = buffer - buffer % self.problem.precision.real().bytes() as u64;
        (pass.aliasing == Aliasing::Disjoint && usable > limits.binding_bytes)
            .then(|| Kernel { sharing: Sharing::TwoBindings, ..pass.kernel.clone() })
    }
}
