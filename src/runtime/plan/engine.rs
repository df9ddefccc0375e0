//! Creates a plan's engine. This is the only file that distinguishes the engines.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::caches::PlanCaches;
use crate::codegen::{CallbackBinding, callback_bindings};
use crate::error::error;
use crate::ir::Shader;
use crate::planner::{CostModel, Objective, PlanSet, check_precision};
use crate::problem::{BatchScope, Description, Problem, validate};
use crate::runtime::compute::batch::{DispatchBatch, add_dispatches};
use crate::runtime::compute::bound_side::BoundSide;
use crate::runtime::compute::callback_buffers::CallbackBuffers;
use crate::runtime::compute::engine::{BoundExecution, ComputeEngine};
use crate::runtime::compute::loader::ComputeLoader;
use crate::runtime::device::commands::{Commands, Submitter};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::large::engine::PartitionedEngine;
use crate::runtime::large::gpu_with_caches::GpuWithCaches;
use crate::runtime::primitives::label::Label;
use crate::runtime::primitives::region::BufferRegion;
use crate::runtime::primitives::version::directives;
use crate::runtime::raster::engine::RasterEngine;
use crate::runtime::timing::profile::{Profile, profile_dispatches, profile_passes};
use crate::runtime::timing::tuning::{imported_wisdom, tune};
use crate::runtime::transfer::device_buffers::{BufferSizes, Execution};
use crate::runtime::transfer::method::{self, TransferMethod};
use crate::runtime::transfer::warm_up::warm_up_pool;
use crate::side::Io;
use crate::{Error, ErrorKind, Result, raster};

#[derive(Clone)]
pub enum Engine {
    Compute(ComputeEngine),
    /// The problem runs only on host data, in several parts.
    Partitioned(PartitionedEngine),
    Raster(Arc<RasterEngine>),
}

/// The way in which a new plan chooses its kernels.
#[derive(Clone, Copy)]
pub enum Strategy<'a> {
    /// The cost model decides.
    Estimate,
    /// Candidates are timed for up to about this long.
    Measure(Duration),
    /// The plan uses the wisdom of a related plan, and shares its scratch, programs and tables.
    ShareWith(&'a Engine),
    /// The work is split over these devices, of which the plan's own is the first.
    Across(&'a [GpuWithCaches]),
}

/// The arguments for creating an engine.
#[derive(Clone, Copy)]
pub struct EngineRequest<'a> {
    pub gpu: &'a Gpu,
    pub caches: &'a PlanCaches,
    pub label: &'a Label,
    pub description: &'a Description,
    pub problem: &'a Problem,
    pub strategy: Strategy<'a>,
}

impl Engine {
    pub async fn new(request: EngineRequest<'_>) -> Result<Self> {
        let EngineRequest { gpu, caches, label, problem, strategy, .. } = request;
        if let Strategy::Across(devices) = strategy
            && !problem.is_empty()
        {
            return new_shared_engine(devices, label, problem).await.map(Self::Partitioned);
        } else if gpu.can_compute() {
            check_precision(gpu.limits(), problem)?;
            return match new_compute_engine(request).await {
                Err(error) if error.kind() == ErrorKind::Unsupported && can_partition(problem) => {
                    let engine =
                        new_partitioned_engine(&[caches.with_gpu(gpu)], label, problem, &error)
                            .await;
                    engine.map(Self::Partitioned).map_err(|cause| with_cause(error, cause))
                }
                outcome => outcome.map(Self::Compute),
            };
        }
        check_suits_raster(gpu, problem)?;
        let raster = RasterEngine::new(gpu, &caches.draw_pipelines, label, problem).await?;
        Ok(Self::Raster(Arc::new(raster)))
    }

    /// Returns the compute engine. Only that engine can run on the user's buffers.
    pub fn compute(&self, gpu: &Gpu) -> Result<&ComputeEngine> {
        match self {
            Self::Compute(compute) => Ok(compute),
            Self::Partitioned(partitioned) => Err(partitioned.why_host_only.clone()),
            Self::Raster(_) => Err(needs_compute(
                gpu,
                "a plan on storage buffers",
                "give it slices, as `run`, `feed` and `set_filter` take",
            )),
        }
    }

    pub fn partitioned(&self) -> Option<&PartitionedEngine> {
        if let Self::Partitioned(partitioned) = self { Some(partitioned) } else { None }
    }

    /// Returns the buffers of the callbacks, or an error if the device has no compute shaders.
    pub fn callback_buffers(&self, gpu: &Gpu) -> Result<&CallbackBuffers> {
        match self {
            Self::Partitioned(partitioned) => Ok(&partitioned.callback_buffers),
            _ => Ok(&self.compute(gpu)?.callback_buffers),
        }
    }

    pub fn with_callback_buffers(&self, callback_buffers: CallbackBuffers) -> Self {
        match self.clone() {
            Self::Compute(mut compute) => {
                compute.callback_buffers = callback_buffers;
                Self::Compute(compute)
            }
            Self::Partitioned(engine) => {
                Self::Partitioned(PartitionedEngine { callback_buffers, ..engine })
            }
            raster => raster,
        }
    }

    /// Returns the problem that the plan of this `scope` solves, with its layouts on the device.
    pub fn problem(&self, scope: BatchScope) -> Result<&Problem> {
        Ok(match self {
            Self::Compute(compute) => &compute.compiled(scope)?.exec_plan.problem,
            Self::Partitioned(partitioned) => return Err(partitioned.why_host_only.clone()),
            Self::Raster(raster) => &raster.exec_plan(scope)?.problem,
        })
    }

    pub fn scratch_bytes(&self, scope: BatchScope) -> Result<u64> {
        Ok(match self {
            Self::Compute(compute) => compute.compiled(scope)?.exec_plan.scratch_bytes(),
            Self::Partitioned(partitioned) => partitioned.workers[0].memory.scratch,
            Self::Raster(raster) => raster.exec_plan(scope)?.scratch_bytes(),
        })
    }

    /// Returns how host data reaches the plan of this `scope`, in a run of `chunk_count` chunks.
    pub fn transfer_methods(
        &self,
        gpu: &Gpu,
        scope: BatchScope,
        chunk_count: usize,
    ) -> Result<Io<TransferMethod>> {
        Ok(match self {
            Self::Compute(compute) => {
                method::choose(gpu, &compute.compiled(scope)?.exec_plan, chunk_count)
            }
            Self::Partitioned(_) | Self::Raster(_) => Io::splat(TransferMethod::Staged),
        })
    }

    /// Returns the scope that the printed plan describes. That is the whole batch, unless the data
    /// has to come from the host.
    pub fn main_scope(&self) -> BatchScope {
        match self {
            Self::Compute(compute) => compute.main_scope(),
            Self::Partitioned(_) | Self::Raster(_) => BatchScope::Chunk,
        }
    }

    pub fn dispatch_count(&self, problem: &Problem) -> usize {
        match self {
            Self::Compute(compute) => compute.dispatch_count(problem),
            Self::Partitioned(partitioned) => partitioned.dispatch_count(problem),
            Self::Raster(raster) => raster.host_exec_plan().draws(problem),
        }
    }

    /// Writes the printed plan.
    pub fn explain(&self, f: &mut fmt::Formatter<'_>, gpu: &Gpu, problem: &Problem) -> fmt::Result {
        match self {
            Self::Compute(compute) => return compute.explain(f, problem),
            Self::Partitioned(partitioned) => partitioned.explain(f, problem)?,
            Self::Raster(raster) => raster.host_exec_plan().explain(f, problem)?,
        }
        write!(f, "\nprofile: {}", gpu.profile().family)
    }

    pub fn record(
        &self,
        gpu: &Gpu,
        label: &Label,
        execution: &Execution<'_>,
        commands: &mut Commands<'_>,
    ) -> Result<()> {
        if let Self::Raster(raster) = self {
            return raster.record(gpu, execution, commands);
        }
        let bound = bind(gpu, self.compute(gpu)?, execution)?;
        add_dispatches(commands, DispatchBatch::new(label, &bound.dispatches), bound.may_split);
        Ok(())
    }

    /// Runs the execution, and times each dispatch or draw.
    pub async fn profile(
        &self,
        gpu: &Gpu,
        label: &Label,
        execution: &Execution<'_>,
    ) -> Result<Profile> {
        match self {
            Self::Raster(raster) => profile_passes(gpu, label, &raster.bind(gpu, execution)?).await,
            _ => {
                profile_dispatches(
                    gpu,
                    label,
                    &bind(gpu, self.compute(gpu)?, execution)?.dispatches,
                )
                .await
            }
        }
    }

    /// Returns the size of the spectrum of one filter.
    pub fn spectrum_bytes(&self) -> u64 {
        match self {
            Self::Compute(compute) => compute.filter_plans.spectrum_bytes,
            Self::Partitioned(_) => 0,
            Self::Raster(raster) => raster.spectrum_bytes(),
        }
    }

    /// Records the passes that turn the `taps`, which are in the filter's layout, into the `spectrum`.
    pub fn record_filter(
        &self,
        gpu: &Gpu,
        taps: &wgpu::Buffer,
        spectrum: &wgpu::Buffer,
        commands: &mut Commands<'_>,
    ) -> Result<()> {
        match self {
            Self::Raster(raster) => raster.record_filter(gpu, taps, spectrum, commands),
            _ => self.compute(gpu)?.filter_plans.record(
                gpu,
                BufferRegion::whole(taps),
                spectrum,
                commands,
            ),
        }
    }
}

/// Plans the problem, compiles its kernels and uploads its tables.
async fn new_compute_engine(request: EngineRequest<'_>) -> Result<ComputeEngine> {
    let EngineRequest { gpu, caches, label, description, problem, strategy } = request;
    let cost_model = &caches.cost_model;
    let callbacks = bindings_of(problem)?;
    let (related, wisdom) = match strategy {
        Strategy::ShareWith(Engine::Compute(related)) => (Some(related), related.wisdom.clone()),
        Strategy::Measure(budget) => {
            // Measuring allocates the arrays, so they have to fit first.
            check_budget(gpu, problem, &PlanSet::new(problem, cost_model, &[])?)?;
            (None, tune(gpu, cost_model, &caches.wisdom, description, budget).await?)
        }
        _ => (None, imported_wisdom(cost_model, &caches.wisdom, description)?),
    };
    let overrides = wisdom.as_ref().map_or(&[][..], |wisdom| &wisdom.overrides);
    let plans = PlanSet::new(problem, cost_model, overrides)?;
    check_budget(gpu, problem, &plans)?;
    if let Err(reason) = &plans.whole {
        log::info!("{problem} can run only on host data, in chunks: {reason}");
    }

    let mut loader = ComputeLoader::new(gpu, &caches.programs, &callbacks);
    for compiled in related.into_iter().flat_map(ComputeEngine::all_compiled) {
        loader.reuse(compiled);
    }
    let speculative = || kernels_for_other_objective(description, cost_model).unwrap_or_default();
    loader.compile(&plans.exec_plans(), speculative).await?;
    let callback_buffers = CallbackBuffers::new(callbacks.clone());
    let mut engine = ComputeEngine::new(gpu, label, &mut loader, plans, wisdom, callback_buffers)?;
    // A plan that finds everything in the caches neither submits nor waits.
    if loader.needs_warm_up() {
        loader.warm_up(label).await?;
        let methods = method::choose(gpu, &engine.compiled(BatchScope::Chunk)?.exec_plan, 1);
        warm_up_pool(gpu, problem, methods).await?;
    }
    if let Some(related) = related {
        related.scratch.check_holds(engine.scratch_bytes(), problem)?;
        engine.scratch = related.scratch.clone();
    }
    Ok(engine)
}

/// Partitions the problem, which cannot run on buffers for this reason.
pub async fn new_partitioned_engine(
    devices: &[GpuWithCaches],
    label: &Label,
    problem: &Problem,
    reason: &Error,
) -> Result<PartitionedEngine> {
    let buffers = CallbackBuffers::new(bindings_of(problem)?);
    let engine = PartitionedEngine::new(devices, label, problem, buffers, reason.clone()).await?;
    log::info!("{problem} can run only on host data, in parts: {reason}");
    Ok(engine)
}

async fn new_shared_engine(
    devices: &[GpuWithCaches],
    label: &Label,
    problem: &Problem,
) -> Result<PartitionedEngine> {
    if let Some(GpuWithCaches { gpu, .. }) = devices.iter().find(|device| !device.gpu.can_compute())
    {
        return Err(needs_compute(
            gpu,
            "sharing a plan with other devices",
            "leave that context out",
        ));
    }
    let reason = error!(
        Unsupported,
        "a plan for several devices takes only host data, and no buffer or texture: give it slices"
    );
    if problem.device_only_operand().is_some() {
        return Err(reason);
    }
    new_partitioned_engine(devices, label, problem, &reason).await
}

/// Adds the reason why no partition was found to the error that called for one, if it says anything new.
fn with_cause(too_large: Error, cause: Error) -> Error {
    if cause.kind() != ErrorKind::Unsupported || cause.to_string() == too_large.to_string() {
        return cause;
    }
    let message = format!("{too_large}. It cannot run in parts either, because {cause}");
    too_large.with_message(message)
}

fn can_partition(problem: &Problem) -> bool {
    problem.device_only_operand().is_none() && !problem.is_streamed && !problem.is_empty()
}

/// Checks that a run on host data would stay within the context's limit on memory.
fn check_budget(gpu: &Gpu, problem: &Problem, plans: &PlanSet) -> Result<()> {
    if !can_partition(problem) {
        return Ok(());
    }
    let exec_plan = plans.for_host_data();
    let BufferSizes { first, second, .. } = BufferSizes::new(&exec_plan.problem);
    let bytes = first + second.unwrap_or(0) + exec_plan.scratch_bytes() + plans.fixed_bytes();
    let limit = gpu.budget().bytes;
    gpu.budget().check(bytes).map_err(|_| {
        error!(Unsupported, "this {problem} exceeds the memory limit of {limit} bytes: only a run on host memory can cut it into parts")
    })
}

pub fn bindings_of(problem: &Problem) -> Result<Vec<CallbackBinding>> {
    callback_bindings(&problem.all_callbacks(), problem.precision, directives(problem.precision))
}

/// A small and a large batch of the same transform may use different kernels. Given one of
/// the two, this returns the kernels of the other.
pub fn kernels_for_other_objective(
    description: &Description,
    cost_model: &CostModel,
) -> Option<Vec<Shader>> {
    let batch = Objective::batch_for_other(&validate(description).ok()?, &cost_model.profile);
    let problem = validate(&description.with_other_batch(batch)?).ok()?;
    let exec_plan = PlanSet::new(&problem, cost_model, &[]).ok()?.into_main();
    Some(exec_plan.shaders().collect())
}

fn bind(gpu: &Gpu, compute: &ComputeEngine, execution: &Execution<'_>) -> Result<BoundExecution> {
    let Execution { scope, problem, buffers, spectrum } = *execution;
    let sides = buffers.sides().map(BoundSide::from);
    compute.bind(gpu, scope, problem, sides, spectrum.cloned(), Submitter::Library)
}

fn check_suits_raster(gpu: &Gpu, problem: &Problem) -> Result<()> {
    raster::missing_feature(problem)
        .map_or(Ok(()), |(feature, remedy)| Err(needs_compute(gpu, feature, remedy)))
}

fn needs_compute(gpu: &Gpu, feature: &str, remedy: &str) -> Error {
    let reason = gpu.no_compute_reason().unwrap_or_default();
    error!(Unsupported, "{feature} needs compute shaders, but {reason}: {remedy}")
}
