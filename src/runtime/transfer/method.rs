//! Decides whether host data is staged, or is put directly into the buffers that kernels use.

use wgpu::{DeviceType, Features};

use crate::planner::ExecPlan;
use crate::problem::Placement;
use crate::runtime::device::gpu::Gpu;
use crate::side::{Io, Side};

/// The way in which one side of a host run moves between the host and the kernels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TransferMethod {
    /// The host maps a staging buffer, and the device copies between that and the kernels' buffer.
    Staged,
    /// The host maps the kernels' buffer.
    Mapped,
}

/// Returns the method for each side of a run that executes `exec_plan` on `chunk_count` chunks.
pub fn choose(gpu: &Gpu, exec_plan: &ExecPlan, chunk_count: usize) -> Io<TransferMethod> {
    let problem = &exec_plan.problem;
    let bytes = Io::new(problem.input.span_bytes(), problem.output.span_bytes());
    if !can_map_unified_memory(gpu) || bytes.iter().any(|&bytes| bytes == 0) {
        return Io::splat(TransferMethod::Staged);
    }
    // wgpu selects mappable memory for the host's speed. Even on unified memory the GPU may not
    // cache it, or may have to snoop the CPU's caches, so it must hold no intermediate results.
    let holds_intermediates = exec_plan.sides_with_intermediates();
    let fits_transfer = bytes.map(|bytes| bytes <= gpu.budget().transfer_bytes);
    let is_mapped = if problem.placement == Placement::TwoBuffers {
        // Each chunk in flight has its own mapped buffers, so large ones would take too much memory.
        Io::from_fn(|side| !holds_intermediates[side] && (fits_transfer[side] || chunk_count == 1))
    } else {
        // Memory that the host may write is write-combined and very slow for it to read, so the
        // output is staged. That must take one submit, since the buffer is mapped again after it.
        let suits = |side| !holds_intermediates[side] && fits_transfer[side];
        Io::new(Side::both().all(suits), false)
    };
    is_mapped
        .map(|is_mapped| if is_mapped { TransferMethod::Mapped } else { TransferMethod::Staged })
}

/// A discrete card also has mappable buffers, but its kernels would reach them across the bus.
fn can_map_unified_memory(gpu: &Gpu) -> bool {
    let device = gpu.device();
    device.features().contains(Features::MAPPABLE_PRIMARY_BUFFERS)
        && matches!(device.adapter_info().device_type, DeviceType::IntegratedGpu | DeviceType::Cpu)
}
