//! Decides which adapters are devices, and how much memory each has.

use std::env;

use wgfft::Context;
use wgfft::wgpu::{Adapter, DeviceType};

use super::vulkan;
use crate::error::{Result, ensure};
use crate::os;

/// Some back ends report a largest buffer that exceeds any memory.
const MAX_GUESSED_BYTES: u64 = 2 << 30;

/// Returns each GPU once, best first. Software drivers are listed only if there is no GPU.
pub fn list_adapters() -> Result<Vec<Adapter>> {
    let mut adapters = Context::adapters();
    let wanted = env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    adapters.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted));
    if adapters.is_empty() {
        // The library's own error names the remedy.
        drop(Context::new()?);
    }
    ensure!(!adapters.is_empty(), NoDevice, "no GPU adapter was found");
    // A card is an adapter of each back end that supports it.
    let class = |adapter: &Adapter| {
        let info = adapter.get_info();
        (info.backend, info.device_type == DeviceType::Cpu)
    };
    let best = class(&adapters[0]);
    adapters.retain(|adapter| class(adapter) == best);
    Ok(adapters)
}

/// Returns the size of the memory that the adapter's buffers come from, if that is known.
pub fn memory_bytes(adapter: &Adapter) -> Option<usize> {
    match adapter.get_info().device_type {
        DeviceType::Cpu | DeviceType::IntegratedGpu => os::physical_memory_bytes(),
        _ => vulkan::device_heap_bytes(adapter),
    }
}

/// Returns the size that a program is told. Where that is unknown, the largest buffer stands in for it.
pub fn estimated_memory_bytes(adapter: &Adapter) -> usize {
    let largest_buffer = || adapter.limits().max_buffer_size.min(MAX_GUESSED_BYTES) as usize;
    memory_bytes(adapter).unwrap_or_else(largest_buffer)
}
