//! Finds a GPU.

use crate::Result;
use crate::error::error;

/// The most capable adapter that wgpu's environment variables allow.
pub async fn best_adapter() -> Result<wgpu::Adapter> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    if let Some(name) = std::env::var("WGPU_ADAPTER_NAME").ok().filter(|name| !name.is_empty()) {
        return named_adapter(&instance, &name).await;
    }
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env()
            .unwrap_or(wgpu::PowerPreference::HighPerformance),
        ..Default::default()
    };
    instance.request_adapter(&options).await.map_err(|cause| {
        error!(NoAdapter, "no GPU adapter was found ({cause}): install the card's driver, or a software one such as lavapipe (`mesa-vulkan-drivers` on Debian and Ubuntu), and check WGPU_BACKEND if it is set")
    })
}

/// wgpu's own helper for this variable panics when nothing matches.
async fn named_adapter(instance: &wgpu::Instance, name: &str) -> Result<wgpu::Adapter> {
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|found| found.to_lowercase().contains(&name.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None => Err(error!(
            NoAdapter,
            "WGPU_ADAPTER_NAME is {name:?}, but the adapters are {names:?}: set it to part of one of those, or unset it"
        )),
    }
}
