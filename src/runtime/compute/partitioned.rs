//! Everything that a plan holds on the device, if its problem is too large to be there at once.

use std::fmt;
use std::sync::Arc;

use super::callback_buffers::CallbackBuffers;
use super::engine::ComputeEngine;
use super::loader::{ComputeLoader, ProgramCache};
use crate::planner::{CostModel, PartitionPlan, PlanSet};
use crate::problem::Problem;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::label::Label;
use crate::{Error, Result};

#[derive(Clone)]
pub struct PartitionedEngine {
    pub plan: Arc<PartitionPlan>,
    /// For each step, the engine of each link. They have no scratch and no callback buffers until a run.
    pub links: Arc<Vec<Vec<ComputeEngine>>>,
    pub callback_buffers: CallbackBuffers,
    /// Why the problem cannot run on buffers.
    pub too_large: Error,
}

impl PartitionedEngine {
    /// Partitions the problem within the budget of `gpu`, and compiles the kernels of all steps.
    pub async fn new(
        gpu: &Gpu,
        (cost_model, programs): (&CostModel, &ProgramCache),
        label: &Label,
        problem: &Problem,
        callback_buffers: CallbackBuffers,
        too_large: Error,
    ) -> Result<Self> {
        let (plan, plan_sets) = PartitionPlan::new(problem, cost_model, gpu.budget())
            .map_err(|cause| with_cause(too_large.clone(), &cause))?;
        let bindings = Vec::from_iter(callback_buffers.bindings().cloned());
        let mut loader = ComputeLoader::new(gpu, programs, &bindings);
        loader
            .compile(
                &Vec::from_iter(plan_sets.iter().flatten().flat_map(PlanSet::exec_plans)),
                Vec::new,
            )
            .await?;
        let mut links = Vec::new();
        for (number, of_step) in (1..).zip(plan_sets) {
            let label = label.with(format_args!("step {number}"));
            let load = |plans| {
                ComputeEngine::new(gpu, &label, &mut loader, plans, None, callback_buffers.clone())
            };
            links.push(of_step.into_iter().map(load).collect::<Result<_>>()?);
        }
        if loader.needs_warm_up() {
            loader.warm_up(label).await?;
        }
        Ok(Self { plan: Arc::new(plan), links: Arc::new(links), callback_buffers, too_large })
    }

    pub fn dispatch_count(&self, problem: &Problem) -> usize {
        let of_steps = self.plan.partition.steps().zip(self.links.iter()).map(|(step, engines)| {
            let problems = step.problems(0, problem);
            let of_links =
                engines.iter().zip(&problems).map(|(engine, link)| engine.dispatch_count(link));
            step.repeat_count() * of_links.sum::<usize>()
        });
        of_steps.sum()
    }

    /// Writes the printed plan.
    pub fn explain(&self, f: &mut fmt::Formatter<'_>, problem: &Problem) -> fmt::Result {
        self.plan.explain(f, problem)?;
        write!(f, "\ndispatches: {}", self.dispatch_count(problem))
    }
}

/// Adds the reason why no partition was found to the error that called for one, if it says anything new.
fn with_cause(too_large: Error, cause: &Error) -> Error {
    let message =
        format!("{too_large}. It cannot run in parts from host memory either, because {cause}");
    if cause.to_string() == too_large.to_string() {
        too_large
    } else {
        too_large.with_message(message)
    }
}
