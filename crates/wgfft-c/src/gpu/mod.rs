//! Lists the GPUs, and opens one.

mod adapters;
mod open_gpu;
#[cfg_attr(target_vendor = "apple", path = "no_vulkan.rs")]
mod vulkan;

pub use adapters::{estimated_memory_bytes, list_adapters};
pub use open_gpu::Gpu;
