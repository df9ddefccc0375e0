//! Runs a large transform on host data in one trip, by keeping all of it on the device in several buffers.

use wgpu::DeviceType;

use super::array::ArrayBuffers;
use super::array_engine::{ArrayEngine, ArrayScratch, MemoryNeeds, PlannedStages};
use super::gpu_with_caches::GpuWithCaches;
use super::step_run::{HostRun, RunState};
use crate::Result;
use crate::planner::ArrayStages;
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
    sides: Io<ArrayBuffers>,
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
    // Any other device takes its memory from the host, and may not report when that runs out.
    let has_room = gpu.device().adapter_info().device_type == DeviceType::DiscreteGpu
        || budget.bytes < u64::MAX;
    // The arrays on the device are row-major, and the host would have to transpose any others.
    if !has_room || !Side::both().all(|side| problem.layout(side).is_row_major()) {
        return Ok(None);
    }
    let mut packed = with_packed_sides(problem);
    packed.overwrite_input = true;
    match PlannedStages::new(device, &packed) {
        Ok(stages) if budget.check(other_bytes + bytes_of(&stages.plan, stages.needs)).is_ok() => {
            stages.compile(device, label, callbacks).await.map(Some)
        }
        _ => Ok(None),
    }
}

pub fn resident_bytes(engine: &ArrayEngine) -> u64 {
    bytes_of(&engine.plan, engine.needs)
}

fn bytes_of(plan: &ArrayStages, needs: MemoryNeeds) -> u64 {
    let sides: u64 = Side::both().flat_map(|side| plan.side(side).bytes()).sum();
    sides + plan.temporary_bytes() + needs.scratch + needs.tables
}

impl<'a> ResidentRun<'a> {
    /// Allocates the arrays. Returns `None` if the device has no room for them, or if the run has a shorter
    /// batch than was planned.
    pub fn new(engine: &'a ArrayEngine, problem: &Problem) -> Option<Self> {
        if engine.plan.side(Side::Input).shape != problem.input.shape() {
            return None;
        }
        let allocate = |side: Side| {
            ArrayBuffers::new(&engine.gpu, &engine.label.with(side), engine.plan.side(side).clone())
        };
        let run = Io::try_from_fn(allocate)
            .and_then(|sides| Ok(Self { engine, sides, scratch: engine.allocate_scratch()? }));
        run.inspect_err(|error| log::info!("this {problem} has to stream from the host: {error}"))
            .ok()
    }

    pub async fn run(
        self,
        run: &HostRun<'_>,
        host: HostData<'_>,
        state: &mut RunState,
    ) -> Result<()> {
        let mut pipeline = TransferPipeline::new(&self.engine.gpu, run.label, host, run.progress);
        self.sides.input.transfer(&mut pipeline, Side::Input, &run.problem.input, 0.0..0.5).await?;
        let buffers = self.sides.as_ref().map(|array| &array.buffers[..]);
        self.engine.submit(buffers, &self.scratch, run.callback_buffers)?;
        state.has_started = true;
        let outcome = self
            .sides
            .output
            .transfer(&mut pipeline, Side::Output, &run.problem.output, 0.5..1.0)
            .await;
        state.has_stored = pipeline.has_stored;
        outcome
    }
}
