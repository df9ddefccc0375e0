//! The plans of a stream's steps. They differ only in their arguments, so they share a few kernels.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::problem::{BatchScope, BlockView, Description, StreamProblem};
use crate::runtime::compute::bound_side::BoundSide;
use crate::runtime::compute::engine::BoundExecution;
use crate::runtime::device::commands::Submitter;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::plan::caches::PlanCaches;
use crate::runtime::plan::engine::Strategy;
use crate::runtime::plan::runtime_plan::RuntimePlan;
use crate::runtime::primitives::region::BufferRegion;
use crate::side::Io;

/// Blocks of one length take up to five plans. Their lengths often cycle, if they are no multiple of the hop.
const CACHED_PLANS: usize = 64;

/// What a plan does in a step.
#[derive(Clone, Copy)]
pub enum Role {
    Transform,
    /// Copies inputs from the caller's block, through their conversion and their callback.
    Convert,
    /// Copies inputs that have been converted.
    Copy,
}

pub struct StepPlans {
    /// A plan for each [`Role`]. They keep the kernels, the filter, the scratch and the callbacks' buffers.
    prototypes: [RuntimePlan; 3],
    /// The newest comes last.
    recent: VecDeque<Arc<RuntimePlan>>,
}

/// One plan to run.
pub struct Step<'a> {
    pub role: Role,
    pub description: Description,
    pub regions: Io<BufferRegion<'a>>,
    /// The position in the stream of the first element that a callback gets.
    pub position: i64,
}

impl StepPlans {
    /// Compiles the kernels of every step.
    pub async fn new(gpu: &Gpu, caches: &Arc<PlanCaches>, stream: &StreamProblem) -> Result<Self> {
        let length = stream.timing.max_history() + 2;
        let outputs = 0..stream.timing.outputs(length as i64).max(1);
        let inputs = stream.timing.inputs_of(&outputs, &(0..length as i64));
        let view = |positions: &Range<i64>| BlockView {
            length: (positions.end - positions.start).max(2) as usize,
            start: 0,
        };
        let (views, of_copies) = (Io::new(&inputs, &outputs).map(view), Io::splat(view(&inputs)));
        let plan = async |description| {
            RuntimePlan::new(gpu, caches, &description, Strategy::Estimate).await
        };
        let prototypes = [
            plan(stream.step(&inputs, &outputs, views)).await?,
            plan(stream.copy(2, of_copies, true)).await?,
            plan(stream.copy(2, of_copies, false)).await?,
        ];
        Ok(Self { prototypes, recent: VecDeque::new() })
    }

    /// Returns the plan that holds the filter.
    pub fn transform(&self) -> &RuntimePlan {
        &self.prototypes[Role::Transform as usize]
    }

    pub fn set_callback_buffer(&mut self, name: &str, region: BufferRegion<'_>) -> Result<()> {
        let has_callbacks = |plan: &RuntimePlan| plan.description.callbacks.is_some();
        // Without any callbacks, the transform gives the error.
        let has_any = self.prototypes.iter().any(has_callbacks);
        for plan in self.prototypes.iter_mut().filter(|plan| has_callbacks(plan) || !has_any) {
            *plan = plan.with_callback_buffer(name, region.clone())?;
        }
        self.recent.clear();
        Ok(())
    }

    /// Returns a step's dispatches.
    pub async fn bind(&mut self, step: Step<'_>) -> Result<BoundExecution> {
        let plan = self.plan(step.role, &step.description).await?;
        let spectrum = self.prototypes[step.role as usize].spectrum(Submitter::Library)?;
        let mut problem = plan.problem.clone();
        problem.stream_position = step.position as u32;
        let sides = step.regions.map(BoundSide::from);
        plan.compute()?.bind(
            &plan.gpu,
            BatchScope::All,
            &problem,
            sides,
            spectrum,
            Submitter::Library,
        )
    }

    async fn plan(&mut self, role: Role, description: &Description) -> Result<Arc<RuntimePlan>> {
        let known = self.recent.iter().position(|plan| plan.description == *description);
        let plan = match known.and_then(|index| self.recent.remove(index)) {
            Some(plan) => plan,
            None => Arc::new(self.prototypes[role as usize].variant(description).await?),
        };
        if self.recent.len() == CACHED_PLANS {
            self.recent.pop_front();
        }
        self.recent.push_back(plan.clone());
        Ok(plan)
    }
}
