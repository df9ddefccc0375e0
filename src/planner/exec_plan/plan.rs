//! The [`ExecPlan`] type.

use std::collections::HashSet;
use std::time::Duration;

use super::dispatch::Dispatch;
use super::fusable::FusablePasses;
use super::fused::{DISPATCHES_OF_A_FUSION, FusedDispatch, Fusion};
use super::pass::Pass;
use super::schedule::{Chunk, Schedule};
use crate::ir::{Kernel, Shader, Sharing, Tables};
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
    pub fusion: Option<Fusion>,
    /// The choices that were made, in the order of the passes that they affect.
    pub choices: Vec<Choice>,
    /// The groupings of the axes that were considered, with their costs.
    pub(in crate::planner) groupings: Vec<(f64, Grouping)>,
    /// The passes that could be fused, whether or not they are.
    pub(in crate::planner) fusable: Vec<FusablePasses>,
    pub(in crate::planner) profile: DeviceProfile,
    scratch: ScratchLayout,
    schedule: Schedule,
}

/// The work that is recorded together: one pass, or several fused ones with their clean-up.
pub enum Launch<'a> {
    Plain(Box<Dispatch<'a>>),
    Fused(FusedDispatch<'a>),
}

impl Launch<'_> {
    pub fn dispatch_count(&self) -> usize {
        match self {
            Self::Plain(_) => 1,
            Self::Fused(_) => DISPATCHES_OF_A_FUSION,
        }
    }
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
        fusion: Option<Fusion>,
        fusable: Vec<FusablePasses>,
        scratch: ScratchLayout,
        schedule: Schedule,
    ) -> Self {
        Self {
            problem: context.problem.clone(),
            choices: graph.nodes.iter().flat_map(|node| node.choices.clone()).collect(),
            passes: graph.nodes.into_iter().map(|node| node.work).collect(),
            fusion,
            groupings: graph.groupings,
            fusable,
            profile: *context.profile(),
            scratch,
            schedule,
        }
    }

    /// Calls `visit` with each pass on each of its chunks, in order, whether or not it is fused. `problem`
    /// is the plan's own, or a variant of it that is shorter along its dynamic axes.
    pub fn for_each_dispatch<'a>(&'a self, problem: &Problem, mut visit: impl FnMut(Dispatch<'a>)) {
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
            visit(Dispatch::new(number, pass, problem, chunks, &self.profile));
        });
    }

    /// Like [`for_each_dispatch`](Self::for_each_dispatch), but visits fused passes together.
    pub fn for_each_launch<'a>(&'a self, problem: &Problem, mut visit: impl FnMut(Launch<'a>)) {
        let mut fused = Vec::new();
        self.for_each_dispatch(problem, |dispatch| {
            let Some(fusion) = self.fusion_of(dispatch.number) else {
                return visit(Launch::Plain(Box::new(dispatch)));
            };
            fused.push(dispatch);
            if fused.len() == fusion.passes.len() {
                visit(Launch::Fused(FusedDispatch { fusion, passes: std::mem::take(&mut fused) }));
            }
        });
    }

    /// Returns the plan in which no workgroup of the fusion waits, so that its clean-up does their work.
    pub fn with_failing_waits(mut self) -> Self {
        self.fusion.iter_mut().for_each(|fusion| fusion.max_polls = 0);
        self
    }

    /// Returns the fusion that the pass with this index belongs to, if any.
    pub fn fusion_of(&self, pass: usize) -> Option<&Fusion> {
        self.fusion.as_ref().filter(|fusion| fusion.passes.contains(&pass))
    }

    pub fn dispatches(&self, problem: &Problem) -> usize {
        let mut count = 0;
        self.for_each_launch(problem, |launch| count += launch.dispatch_count());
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

    #[cfg(test)]
    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        self.passes.iter().map(|pass| pass.kernel.clone())
    }

    /// Returns every shader that the plan may dispatch. A shader may appear more than once.
    pub fn shaders(&self) -> impl Iterator<Item = Shader> {
        let plain = (0..self.passes.len()).flat_map(|pass| self.shaders_of(pass)).flatten();
        plain.chain(self.fusion.iter().flat_map(Fusion::shaders))
    }

    /// Returns a pass's own shader, and its variant for distant sides. A fused pass has neither.
    pub fn shaders_of(&self, index: usize) -> [Option<Shader>; 2] {
        let pass = self.passes.get(index).filter(|_| self.fusion_of(index).is_none());
        let distant = pass.and_then(|pass| self.kernel_for_distant_sides(pass));
        [pass.map(|pass| pass.kernel.clone()), distant].map(|kernel| kernel.map(Shader::from))
    }

    /// Returns a variant of a pass's kernel with two bindings, if its sides share a buffer and could be
    /// further apart there than one binding reaches.
    fn kernel_for_distant_sides(&self, pass: &Pass) -> Option<Kernel> {
        let is_in_scratch = matches!(pass.subproblem.arrays.input.value, ValueId::Temporary(_));
        let limits = self.profile.limits;
        let buffer = if is_in_scratch { self.scratch_bytes() } else { limits.buffer_bytes };
        // Only whole elements count: DX12's largest buffer is three bytes longer than its largest binding.
        let usable = buffer - buffer % self.problem.precision.real().bytes() as u64;
        (pass.aliasing == Aliasing::Disjoint && usable > limits.binding_bytes)
            .then(|| Kernel { sharing: Sharing::TwoBindings, ..pass.kernel.clone() })
    }
}

/// Returns the size of the distinct tables of some plans.
pub fn table_bytes(plans: &[&ExecPlan]) -> u64 {
    let passes = plans.iter().flat_map(|plan| &plan.passes);
    let distinct: HashSet<_> =
        passes.flat_map(|pass| [pass.kernel.tables(), pass.filter()]).collect();
    distinct.iter().map(Tables::bytes).sum()
}
