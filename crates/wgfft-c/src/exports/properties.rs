//! The functions that describe a device. The header builds `cudaGetDeviceProperties` from them.

use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;

use wgfft::wgpu::{Adapter, DeviceType};

use super::arguments::Out;
use super::boundary::cuda_call;
use crate::error::ensure;
use crate::gpu::estimated_memory_bytes;
use crate::handles::devices;

/// CUDA's values of `cudaDeviceAttr` are all below this.
const ATTRIBUTE_END: c_int = 256;

#[unsafe(no_mangle)]
extern "C" fn wgfft_deviceNameAndMemory(
    name: Out<[u8; 256]>,
    bytes: Out<usize>,
    device: c_int,
) -> c_int {
    cuda_call(|| {
        let adapter = devices::adapter(device)?;
        let mut text = [0; 256];
        text[..255]
            .iter_mut()
            .zip(adapter.get_info().name.bytes())
            .for_each(|(place, byte)| *place = byte);
        name.set("prop", || Ok(text))?;
        bytes.set("prop", || Ok(estimated_memory_bytes(adapter)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaDeviceGetAttribute(
    value: Out<c_int>,
    attribute: c_int,
    device: c_int,
) -> c_int {
    cuda_call(|| {
        let adapter = devices::adapter(device)?;
        ensure!(
            (1..ATTRIBUTE_END).contains(&attribute),
            InvalidValue,
            "{attribute} is not a cudaDeviceAttr"
        );
        value.set("value", || Ok(attribute_of(adapter, attribute).try_into().unwrap_or(c_int::MAX)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemGetInfo(free: Out<usize>, total: Out<usize>) -> c_int {
    cuda_call(|| {
        let device = devices::current()?;
        let total_bytes = estimated_memory_bytes(devices::adapter(device.number)?);
        free.set_if_given(total_bytes.saturating_sub(device.gpu.allocated_bytes.load(Relaxed)));
        total.set_if_given(total_bytes);
        Ok(())
    })
}

/// Returns 0 for a feature that is missing, and for a figure that wgpu does not report.
fn attribute_of(adapter: &Adapter, attribute: c_int) -> u32 {
    let (limits, info) = (adapter.limits(), adapter.get_info());
    match attribute {
        // MaxThreadsPerBlock and MaxThreadsPerMultiProcessor.
        1 | 39 => limits.max_compute_invocations_per_workgroup,
        // MaxBlockDimX, Y and Z.
        2 => limits.max_compute_workgroup_size_x,
        3 => limits.max_compute_workgroup_size_y,
        4 => limits.max_compute_workgroup_size_z,
        // MaxGridDimX, Y and Z.
        5..=7 => limits.max_compute_workgroups_per_dimension,
        // MaxSharedMemoryPerBlock, with and without Optin, and MaxSharedMemoryPerMultiprocessor.
        8 | 81 | 97 => limits.max_compute_workgroup_storage_size,
        // WarpSize.
        10 => 32,
        // MaxPitch.
        11 => u32::MAX,
        // TextureAlignment and TexturePitchAlignment, by which programs align their own arrays.
        14 | 51 => 512,
        // MultiProcessorCount, by which programs divide.
        16 => 1,
        // Integrated.
        18 => matches!(info.device_type, DeviceType::IntegratedGpu | DeviceType::Cpu).into(),
        // ComputeCapabilityMajor. Programs check it before they use f16 or f64.
        75 => 7,
        // GpuOverlap, CanMapHostMemory, AsyncEngineCount, UnifiedAddressing, ManagedMemory,
        // ConcurrentManagedAccess, HostRegisterSupported and MemoryPoolsSupported.
        15 | 19 | 40 | 41 | 83 | 89 | 99 | 115 => 1,
        _ => 0,
    }
}
