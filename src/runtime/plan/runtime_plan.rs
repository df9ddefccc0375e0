//! The state behind the public `Plan`.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::caches::PlanCaches;
use super::engine::{Engine, EngineRequest, Strategy, new_partitioned_engine};
use crate::error::ensure;
use crate::problem::{BatchScope, Description, Problem, exact_inverse, validate};
use crate::runtime::compute::engine::ComputeEngine;
use crate::runtime::compute::scratch::Scratch;
use crate::runtime::device::commands::{Commands, Submitter};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::filter::slot::FilterSlot;
use crate::runtime::large::gpu_with_caches::GpuWithCaches;
use crate::runtime::primitives::error_scope::check_is_alive;
use crate::runtime::primitives::label::Label;
use crate::runtime::primitives::region::BufferRegion;
use crate::runtime::transfer::device_buffers::Execution;
use crate::runtime::transfer::pipeline::Progress;
use crate::{Error, Result};

/// A problem, with the engine that solves it on one device.
#[derive(Clone)]
pub struct RuntimePlan {
    pub gpu: Gpu,
    /// The caches of the plan's context, which planning the inverse needs.
    pub caches: Arc<PlanCaches>,
    /// The label of the plan's encoders and passes, and the prefix of its other labels.
    pub label: Label,
    pub description: Description,
    /// The problem of the `description`, or the same with a smaller batch.
    pub problem: Problem,
    pub engine: Engine,
    /// This is `None` unless the plan is a non-empty convolution.
    pub filter: Option<FilterSlot>,
    pub progress: Option<Arc<Progress<'static>>>,
}

impl RuntimePlan {
    pub async fn new(
        gpu: &Gpu,
        caches: &Arc<PlanCaches>,
        description: &Description,
        strategy: Strategy<'_>,
    ) -> Result<Self> {
        let problem = validate(description)?;
        check_is_alive(gpu.device())?;
        let label = Label::new(&problem);
        let request =
            EngineRequest { gpu, caches, label: &label, description, problem: &problem, strategy };
        let engine = Engine::new(request).await?;
        let has_filter = problem.operation.convolution().is_some() && !problem.is_empty();
        let plan = Self {
            gpu: gpu.clone(),
            caches: caches.clone(),
            label,
            description: description.clone(),
            problem,
            engine,
            filter: has_filter.then(FilterSlot::default),
            progress: None,
        };
        // A stream makes a plan for each new length of block.
        log::log!(
            if description.is_streamed { log::Level::Debug } else { log::Level::Info },
            "planned {} ({}: {}, scratch: {} bytes)",
            plan.problem,
            if gpu.can_compute() { "dispatches" } else { "render passes" },
            plan.dispatch_count(),
            plan.scratch_bytes()
        );
        log::debug!("{plan}");
        Ok(plan)
    }

    /// Returns the plan that undoes this one, for the same batch.
    pub async fn inverse(&self) -> Result<Self> {
        let description = exact_inverse(&self.description, &self.problem)?;
        let devices = self.devices();
        let strategy = if devices.len() > 1 {
            Strategy::Across(&devices)
        } else {
            Strategy::ShareWith(&self.engine)
        };
        let inverse = Self::new(&self.gpu, &self.caches, &description, strategy).await?;
        let mut inverse = inverse.with_shares(self.shares())?;
        inverse.progress = self.progress.clone();
        let count = self.problem.outer_count();
        if count < inverse.problem.outer_count() {
            inverse.problem = inverse.problem.with_outer_count(count)?;
        }
        Ok(inverse)
    }

    /// Plans a description that differs from this plan's only in its lengths and layouts. The two share
    /// their kernels, their scratch and the buffers of their callbacks.
    pub async fn variant(&self, description: &Description) -> Result<Self> {
        let strategy = Strategy::ShareWith(&self.engine);
        let variant = Self::new(&self.gpu, &self.caches, description, strategy).await?;
        let engine =
            variant.engine.with_callback_buffers(self.engine.callback_buffers(&self.gpu)?.clone());
        Ok(Self { engine, ..variant })
    }

    /// Returns this plan partitioned within `bytes` of device memory, after it ran out of memory with this error.
    pub async fn partitioned(&self, bytes: u64, cause: &Error) -> Result<Self> {
        let mut devices = self.devices();
        devices
            .iter_mut()
            .for_each(|it| it.gpu = it.gpu.with_memory_limit(bytes.min(it.gpu.budget().bytes)));
        let callback_buffers = self.engine.callback_buffers(&self.gpu)?.clone();
        let engine = new_partitioned_engine(&devices, &self.label, &self.problem, cause).await?;
        let engine = Engine::Partitioned(engine.with_shares(self.shares())?);
        Ok(Self { engine: engine.with_callback_buffers(callback_buffers), ..self.clone() })
    }

    /// Returns the fraction of a host run that each device takes.
    pub fn shares(&self) -> &[f64] {
        self.engine.partitioned().map_or(&[1.0], |engine| &engine.shares)
    }

    pub fn with_shares(&self, weights: &[f64]) -> Result<Self> {
        match self.engine.partitioned() {
            Some(engine) => Ok(Self {
                engine: Engine::Partitioned(engine.with_shares(weights)?),
                ..self.clone()
            }),
            None => {
                ensure!(
                    matches!(weights, &[only] if only > 0.0 && only.is_finite())
                        || self.problem.is_empty(),
                    InvalidArgument,
                    "the shares are {weights:?}, but the plan has one device: give one positive share, or plan with `Context::plan_across`"
                );
                Ok(self.clone())
            }
        }
    }

    fn devices(&self) -> Vec<GpuWithCaches> {
        self.engine
            .partitioned()
            .map_or_else(|| vec![self.caches.with_gpu(&self.gpu)], |it| it.devices())
    }

    pub fn with_batch(&self, count: usize) -> Result<Self> {
        Ok(Self { problem: self.problem.with_outer_count(count)?, ..self.clone() })
    }

    pub fn with_progress(&self, report: Arc<Progress<'static>>) -> Self {
        Self { progress: Some(report), ..self.clone() }
    }

    pub fn with_scratch(&self, buffer: &wgpu::Buffer) -> Result<Self> {
        let mut compute = self.compute()?.clone();
        ensure!(
            buffer.usage().contains(wgpu::BufferUsages::STORAGE),
            InvalidArgument,
            "the scratch buffer lacks the STORAGE usage, which a kernel needs: add it, or use `Context::buffer`"
        );
        compute.scratch = Scratch::Lent(buffer.clone());
        compute.scratch.check_holds(self.scratch_bytes(), &self.problem)?;
        Ok(Self { engine: Engine::Compute(compute), ..self.clone() })
    }

    pub fn with_callback_buffer(&self, name: &str, region: BufferRegion<'_>) -> Result<Self> {
        let mut buffers = self.engine.callback_buffers(&self.gpu)?.clone();
        buffers.set(name, region, &self.gpu.device().limits())?;
        Ok(Self { engine: self.engine.with_callback_buffers(buffers), ..self.clone() })
    }

    /// Returns the compute engine, or an error if the device has no compute shaders.
    pub fn compute(&self) -> Result<&ComputeEngine> {
        self.engine.compute(&self.gpu)
    }

    pub fn dispatch_count(&self) -> usize {
        self.engine.dispatch_count(&self.problem)
    }

    pub fn estimated_time(&self) -> Option<Duration> {
        let compiled = self.compute().ok()?.compiled(BatchScope::All).ok()?;
        Some(compiled.exec_plan.estimated_time_of(&self.problem))
    }

    /// Returns the larger of the scratch sizes for the whole batch and for a chunk.
    pub fn scratch_bytes(&self) -> u64 {
        let bytes = |scope| self.engine.scratch_bytes(scope).unwrap_or(0);
        bytes(BatchScope::All).max(bytes(BatchScope::Chunk))
    }

    /// Returns the spectrum for an execution that is recorded now, if the plan has a filter.
    pub fn spectrum(&self, submitter: Submitter) -> Result<Option<wgpu::Buffer>> {
        let Some(slot) = &self.filter else { return Ok(None) };
        Ok(Some(slot.current(&self.gpu, submitter)?.buffer))
    }

    /// Returns a convolution's current filter as the caller gave it, if that has been kept.
    pub fn kept_filter(&self) -> Result<Option<Arc<Vec<u8>>>> {
        let Some(slot) = &self.filter else { return Ok(None) };
        Ok(slot.current(&self.gpu, Submitter::Library)?.filter)
    }

    /// Records one execution on the library's own buffers.
    pub fn record(&self, execution: &Execution<'_>, commands: &mut Commands<'_>) -> Result<()> {
        self.engine.record(&self.gpu, &self.label, execution, commands)
    }
}

impl fmt::Display for RuntimePlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.engine.explain(f, &self.gpu, &self.problem)
    }
}

impl fmt::Debug for RuntimePlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("transform", &self.description)
            .field("dispatches", &self.dispatch_count())
            .finish_non_exhaustive()
    }
}
