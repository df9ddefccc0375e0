//! The memory that a plan uses besides its input and its output.

use bytemuck::pod_collect_to_vec;
use wgfft::{Complex32, Complex64, ElementType, Plan};

use crate::copy::{Copier, Temporary, gather};
use crate::error::{Result, error};
use crate::gpu::Gpu;
use crate::memory::{Pointer, Region};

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
    pub fn apply(&self, copier: &mut Copier, plan: &Plan) -> Result<Plan> {
        let bind = |plan, buffer: &CallbackBuffer| buffer.bind(&copier.recorder.gpu, &plan);
        let plan = self.callback_buffers.iter().try_fold(plan.clone(), bind)?;
        if let Some(filter) = &self.filter {
            set_filter(copier, &plan, filter)?;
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

fn set_filter(copier: &mut Copier, plan: &Plan, filter: &Region) -> Result<()> {
    let gpu = copier.recorder.gpu.clone();
    if let Some((buffer, _)) = filter.buffer(&gpu).filter(|_| plan.trips().is_none()) {
        // The copy that fills the filter may still be in the recorder.
        copier.recorder.flush()?;
        return Ok(plan.submit_filter(buffer)?);
    }
    // A partitioned plan takes its filter from the host, and so does a GPU without compute shaders.
    let on_host = Temporary::on_host_like(&gpu, filter)?;
    copier.copy(filter, &on_host)?;
    copier.recorder.finish()?;
    let bytes = gather(&on_host);
    Ok(match plan.filter().map(|layout| layout.element()) {
        Some(ElementType::F32) => plan.set_filter::<f32>(&pod_collect_to_vec(&bytes)),
        Some(ElementType::F64) => plan.set_filter::<f64>(&pod_collect_to_vec(&bytes)),
        Some(ElementType::Complex32) => plan.set_filter::<Complex32>(&pod_collect_to_vec(&bytes)),
        _ => plan.set_filter::<Complex64>(&pod_collect_to_vec(&bytes)),
    }?)
}
