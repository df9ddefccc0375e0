//! The memory that a plan uses besides its input and its output.

use wgfft::{Complex32, ElementType, Plan};

use crate::copy::gather;
use crate::error::{Result, error};
use crate::gpu::Gpu;
use crate::memory::{Pointer, Region};
use crate::recorder::Recorder;

/// A call keeps the attachments that its plan had when it was recorded.
#[derive(Clone, Default)]
pub struct Attachments {
    /// The library's own copy of a convolution's filter.
    pub filter: Option<Region>,
    pub callback_buffers: Vec<CallbackBuffer>,
    pub work_area: Option<Pointer>,
}

/// The memory of a variable that the callbacks declare.
#[derive(Clone)]
pub struct CallbackBuffer {
    pub name: String,
    pub memory: Region,
}

impl Attachments {
    /// Returns the plan with the filter and the callbacks' buffers.
    pub fn apply(&self, recorder: &mut Recorder, plan: &Plan) -> Result<Plan> {
        let bind = |plan, buffer: &CallbackBuffer| buffer.bind(&recorder.gpu, &plan);
        let plan = self.callback_buffers.iter().try_fold(plan.clone(), bind)?;
        if let Some(filter) = &self.filter {
            // The copy that fills the filter may still be in the recorder.
            recorder.flush()?;
            set_filter(&recorder.gpu, &plan, filter)?;
        }
        Ok(plan)
    }

    /// Returns whether a callback's buffer is in the allocation of this pointer.
    pub fn binds_allocation_of(&self, pointer: &Pointer) -> bool {
        self.callback_buffers.iter().any(|buffer| buffer.memory.start.is_in_allocation_of(pointer))
    }
}

impl CallbackBuffer {
    pub fn bind(&self, gpu: &Gpu, plan: &Plan) -> Result<Plan> {
        let (buffer, offset) = self.memory.buffer(gpu).ok_or_else(|| {
            let name = &self.name;
            error!(InvalidValue, "the memory for `{name}` is not within one buffer of the plan's device: give it an allocation of its own from cudaMalloc")
        })?;
        Ok(plan
            .with_binding(&self.name, buffer.slice(offset..offset + self.memory.span() as u64))?)
    }
}

fn set_filter(gpu: &Gpu, plan: &Plan, filter: &Region) -> wgfft::Result<()> {
    if let Some((buffer, _)) = filter.buffer(gpu) {
        return plan.submit_filter(buffer);
    }
    // Only a GPU without compute shaders has no buffer here, and that has only f32.
    let numbers: Vec<f32> = bytemuck::pod_collect_to_vec(&gather(filter));
    if plan.filter().is_some_and(|layout| layout.element() == ElementType::F32) {
        plan.set_filter(&numbers)
    } else {
        plan.set_filter::<Complex32>(bytemuck::cast_slice(&numbers))
    }
}
