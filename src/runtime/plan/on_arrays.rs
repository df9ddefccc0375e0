//! The state behind the public `ArrayPlan`.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::engine::bindings_of;
use crate::Result;
use crate::error::ensure;
use crate::problem::{Description, Placement, Problem, exact_inverse, validate};
use crate::runtime::compute::callback_buffers::CallbackBuffers;
use crate::runtime::large::array::ArrayBuffers;
use crate::runtime::large::array_engine::{ArrayEngine, ArrayMemory, ArrayScratch, PlannedStages};
use crate::runtime::large::gpu_with_caches::GpuWithCaches;
use crate::runtime::primitives::error_scope::check_is_alive;
use crate::runtime::primitives::label::Label;
use crate::runtime::primitives::region::BufferRegion;
use crate::side::{Io, Side};

#[derive(Clone)]
pub struct RuntimeArrayPlan {
    device: GpuWithCaches,
    description: Description,
    pub problem: Problem,
    pub engine: Arc<ArrayEngine>,
    /// It is allocated at the first execution. Clones share it.
    scratch: Arc<OnceLock<ArrayScratch>>,
    callback_buffers: CallbackBuffers,
}

impl RuntimeArrayPlan {
    pub async fn new(device: GpuWithCaches, description: &Description) -> Result<Self> {
        let problem = validate(description)?;
        check_is_alive(device.gpu.device())?;
        ensure!(
            device.gpu.can_compute(),
            Unsupported,
            "a plan for device arrays needs compute shaders, but {}: use `Context::plan`, and give it slices",
            device.gpu.no_compute_reason().unwrap_or_default()
        );
        let callback_buffers = CallbackBuffers::new(bindings_of(&problem)?);
        let stages = PlannedStages::new(&device, &problem)?;
        let engine =
            Arc::new(stages.compile(&device, &Label::new(&problem), &callback_buffers).await?);
        let description = description.clone();
        Ok(Self { device, description, problem, engine, scratch: Arc::default(), callback_buffers })
    }

    pub async fn inverse(&self) -> Result<Self> {
        Self::new(self.device.clone(), &exact_inverse(&self.description, &self.problem)?).await
    }

    pub fn with_callback_buffer(&self, name: &str, region: BufferRegion<'_>) -> Result<Self> {
        let mut plan = self.clone();
        plan.callback_buffers.set(name, region, &self.device.gpu.device().limits())?;
        Ok(plan)
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.engine.plan.temporary_bytes() + self.engine.needs.scratch
    }

    /// Checks the arrays, and submits the transform. In place, both are the same.
    pub fn submit(&self, arrays: Io<&ArrayBuffers>, is_in_place: bool) -> Result<()> {
        let problem = &self.problem;
        ensure!(
            is_in_place == (problem.placement == Placement::InPlace),
            InvalidArgument,
            "the call does not match the plan's placement: use `submit_in_place` if it was planned with `Transform::in_place`, and `submit` otherwise"
        );
        for side in Side::both() {
            let (given, wanted) = (&arrays[side].distribution, self.engine.plan.side(side));
            ensure!(
                given == wanted,
                InvalidArgument,
                "the {side} is {:?} of {} in {} parts, but this {problem} needs {:?} of {} in {}: create it with that shape, on the plan's context",
                given.shape,
                given.element,
                given.parts.len(),
                wanted.shape,
                wanted.element,
                wanted.parts.len()
            );
        }
        ensure!(
            is_in_place || problem.is_empty() || arrays.input.buffers != arrays.output.buffers,
            InvalidArgument,
            "the input and the output are one array: plan with `Transform::in_place`"
        );
        let scratch = match self.scratch.get() {
            Some(scratch) => scratch,
            None => self.engine.allocate_scratch().map(|new| self.scratch.get_or_init(|| new))?,
        };
        let sides = arrays.map(|array| &array.buffers[..]);
        self.engine.submit(&ArrayMemory { sides, scratch, callbacks: &self.callback_buffers })
    }
}

impl fmt::Display for RuntimeArrayPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.engine.plan.explain(f, &self.problem)?;
        write!(
            f,
            "\ndispatches: {}\nscratch: {} bytes",
            self.engine.dispatch_count(),
            self.scratch_bytes()
        )
    }
}
