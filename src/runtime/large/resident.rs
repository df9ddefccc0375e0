//! Runs a large transform on host data in one trip, by keeping its intermediate results on the device.
//!
//! A plan keeps none of that memory between runs, since it can fill most of the device. Allocating and freeing a
//! buffer can take as long as uploading it, so the input and the output only pass through small buffers.

use wgpu::DeviceType;

use super::array::PartTransfer;
use super::array_engine::{ArrayEngine, ArrayMemory, ArrayScratch, MemoryNeeds, PlannedStages};
use super::gpu_with_caches::GpuWithCaches;
use super::step_run::{HostRun, RunState};
use crate::Result;
use crate::planner::{ArrayStages, Piece, STAGES_OF_AN_INPUT_CHUNK};
use crate::problem::Problem;
use crate::problem::partition::with_packed_sides;
use crate::runtime::compute::callback_buffers::CallbackBuffers;
use crate::runtime::primitives::label::Label;
use crate::runtime::transfer::host::HostData;
use crate::runtime::transfer::pipeline::TransferPipeline;
use crate::side::{Io, Side};

/// The device memory of one run.
pub struct ResidentRun<'a> {
    engine: &'a ArrayEngine,
    scratch: ArrayScratch,
}

/// Returns the engine for such runs, if the problem and the device suit them. `other_bytes` is the device
/// memory that the plan holds anyway.
pub async fn plan_resident(
    device: &GpuWithCaches,
    label: &Label,
    problem: &Problem,
    callbacks: &CallbackBuffers,
    other_bytes: u64,
) -> Result<Option<ArrayEngine>> {
    let (gpu, budget) = (&device.gpu, device.gpu.budget());
    // Only a discrete card has memory of its own. Other devices use the host's, and may not report when that
    // runs out, so they need a limit.
    let has_known_memory = gpu.device().adapter_info().device_type == DeviceType::DiscreteGpu
        || budget.bytes < u64::MAX;
    // The chunks on the device are row-major, and the host would have to transpose any others.
    if !has_known_memory || !Side::both().all(|side| problem.layout(side).is_row_major()) {
        return Ok(None);
    }
    let plan_stages = || {
        let plan = ArrayStages::for_host_data(&with_packed_sides(problem), gpu.limits())?;
        let stages = PlannedStages::of_plan(device, plan)?;
        budget.check(other_bytes + bytes_of(&stages.plan, stages.needs)).map(|()| stages)
    };
    match plan_stages() {
        Ok(stages) => stages.compile(device, label, callbacks).await.map(Some),
        Err(reason) => {
            log::debug!("the data of this {problem} cannot stay on the device: {reason}");
            Ok(None)
        }
    }
}

pub fn resident_bytes(engine: &ArrayEngine) -> u64 {
    bytes_of(&engine.plan, engine.needs)
}

fn bytes_of(plan: &ArrayStages, needs: MemoryNeeds) -> u64 {
    plan.temporary_bytes() + needs.scratch + needs.tables
}

impl<'a> ResidentRun<'a> {
    /// Allocates the arrays. Returns `None` if the device has no room for them, or if the run has a shorter
    /// batch than was planned.
    pub fn new(engine: &'a ArrayEngine, problem: &Problem) -> Option<Self> {
        if engine.plan.side(Side::Input).shape != problem.input.shape() {
            return None;
        }
        let log = |error: &_| log::info!("this {problem} has to stream from the host: {error}");
        Some(Self { engine, scratch: engine.allocate_scratch().inspect_err(log).ok()? })
    }

    pub async fn run(
        self,
        run: &HostRun<'_>,
        host: HostData<'_>,
        state: &mut RunState,
    ) -> Result<()> {
        let mut pipeline = TransferPipeline::new(&self.engine.gpu, run.label, host, run.progress);
        let outcome = self.run_stages(run, &mut pipeline, state).await;
        state.has_stored = pipeline.has_stored;
        outcome
    }

    async fn run_stages(
        &self,
        run: &HostRun<'_>,
        pipeline: &mut TransferPipeline<'_>,
        state: &mut RunState,
    ) -> Result<()> {
        let (engine, plan, last) =
            (self.engine, &self.engine.plan, self.engine.plan.stages.len() - 1);
        let memory = &ArrayMemory {
            sides: Io::splat(&[]),
            scratch: &self.scratch,
            callbacks: run.callback_buffers,
        };
        let transfer = |side, progress| {
            let (distribution, on_host) = (plan.side(side), run.problem.layout(side));
            PartTransfer { distribution, side, on_host, progress }
        };
        let (upload, download) =
            (transfer(Side::Input, 0.0..0.5), transfer(Side::Output, 0.5..1.0));

        for chunk in 0..upload.distribution.parts.len() {
            upload.start(pipeline, chunk, memory.buffer(plan.storage[0], chunk)).await?;
            let reads_chunk = |piece: &Piece| piece.places.input.0 == chunk;
            engine.record(pipeline.commands(), memory, 0..STAGES_OF_AN_INPUT_CHUNK, reads_chunk)?;
            state.has_started = true;
        }
        engine.record(pipeline.commands(), memory, STAGES_OF_AN_INPUT_CHUNK..last, |_| true)?;
        for chunk in 0..download.distribution.parts.len() {
            let writes_chunk = |piece: &Piece| piece.places.output.0 == chunk;
            engine.record(pipeline.commands(), memory, last..last + 1, writes_chunk)?;
            download.start(pipeline, chunk, memory.buffer(plan.storage[last + 1], chunk)).await?;
        }
        pipeline.finish().await
    }
}
