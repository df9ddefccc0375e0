//! A device, with the caches that planning and compiling for it use.

use std::sync::Arc;

use crate::Result;
use crate::planner::{CostModel, PlanSet};
use crate::runtime::compute::callback_buffers::CallbackBuffers;
use crate::runtime::compute::engine::ComputeEngine;
use crate::runtime::compute::loader::{ComputeLoader, ProgramCache};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::label::Label;

#[derive(Clone)]
pub struct GpuWithCaches {
    pub gpu: Gpu,
    pub cost_model: Arc<CostModel>,
    pub programs: Arc<ProgramCache>,
}

impl GpuWithCaches {
    /// Compiles the kernels of all the plans together, and returns an engine for each in the same groups.
    pub async fn load(
        &self,
        label: &Label,
        groups: Vec<Vec<PlanSet>>,
        callbacks: &CallbackBuffers,
    ) -> Result<Vec<Vec<ComputeEngine>>> {
        let (gpu, bindings) = (&self.gpu, Vec::from_iter(callbacks.bindings().cloned()));
        let mut loader = ComputeLoader::new(gpu, &self.programs, &bindings);
        let exec_plans = Vec::from_iter(groups.iter().flatten().flat_map(PlanSet::exec_plans));
        loader.compile(&exec_plans, Vec::new).await?;
        let mut engines = Vec::new();
        for (number, group) in (1..).zip(groups) {
            let label = label.with(format_args!("step {number}"));
            let load = |plans| {
                ComputeEngine::new(gpu, &label, &mut loader, plans, None, callbacks.clone())
            };
            engines.push(group.into_iter().map(load).collect::<Result<_>>()?);
        }
        if loader.needs_warm_up() {
            loader.warm_up(label).await?;
        }
        Ok(engines)
    }
}
