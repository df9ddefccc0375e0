//! Lists the adapters, best first.

use std::env;
#[cfg(not(target_family = "wasm"))]
use std::{collections::BTreeMap, sync::Mutex};

use wgpu::{Adapter, Backends, DeviceType, InstanceDescriptor, InstanceFlags, PowerPreference};

use crate::error::{ensure, error};
#[cfg(not(target_family = "wasm"))]
use crate::lock::lock;
use crate::{Error, Result};

/// Returns the adapters that wgpu's environment variables allow, best first.
pub async fn enumerate() -> Vec<Adapter> {
    let power_preference = PowerPreference::from_env().unwrap_or(PowerPreference::HighPerformance);
    if cfg!(target_family = "wasm") {
        // A browser exposes only one adapter for each power preference.
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let instance = shared_instance(descriptor(Backends::all()));
        return Vec::from_iter(instance.request_adapter(&options).await);
    }
    let instance = shared_instance(descriptor(!Backends::GL));
    let mut adapters = instance.enumerate_adapters(Backends::all()).await;
    adapters.extend(enumerate_opengl().await);
    adapters.sort_by_key(|adapter| rank(adapter.get_info().device_type, power_preference));
    adapters
}

/// Returns the OpenGL adapters of a new instance.
pub async fn enumerate_opengl() -> Vec<Adapter> {
    // wgpu validates indirect calls with a compute shader, and loses a device that cannot build it.
    let mut descriptor = descriptor(Backends::GL);
    descriptor.flags -= InstanceFlags::VALIDATION_INDIRECT_CALL;
    wgpu::Instance::new(descriptor).enumerate_adapters(Backends::GL).await
}

/// Keeps the adapters that match `WGPU_ADAPTER_NAME`. wgpu's own helper panics if none matches.
pub fn filter_by_name(mut adapters: Vec<Adapter>) -> Result<Vec<Adapter>> {
    let name = env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    let names = Vec::from_iter(adapters.iter().map(|adapter| adapter.get_info().name));
    adapters
        .retain(|adapter| adapter.get_info().name.to_lowercase().contains(&name.to_lowercase()));
    ensure!(
        names.is_empty() || !adapters.is_empty(),
        NoAdapter,
        "WGPU_ADAPTER_NAME is {name:?}, but the adapters are {names:?}: set it to part of one of those, or unset it"
    );
    Ok(adapters)
}

pub fn none_found() -> Error {
    let remedy = match env::var("WGPU_BACKEND") {
        _ if cfg!(target_family = "wasm") => {
            "use a browser with WebGPU, on a page from https or localhost"
        }
        Ok(name) => &format!(
            "WGPU_BACKEND is {name:?}, so unset it, or name a back end that has a driver here (vulkan, gl, dx12 or metal)"
        ),
        Err(_) => {
            "install the card's driver, or a software one such as lavapipe (`mesa-vulkan-drivers` and `libvulkan1` on Debian and Ubuntu), and enable its back end among wgfft's features"
        }
    };
    error!(NoAdapter, "no GPU adapter was found: {remedy}")
}

/// Describes an instance with those of the `backends` that wgpu's environment variables allow.
fn descriptor(backends: Backends) -> InstanceDescriptor {
    let mut descriptor = InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends &= backends;
    // These are wgpu's flags for a release build. In a debug build it adds `DEBUG`, which turns off
    // DX12's shader optimiser, and `VALIDATION`, which slows every call. Without `DEBUG`, Vulkan's
    // validation layer would also print its messages instead of logging them.
    descriptor.flags = InstanceFlags::VALIDATION_INDIRECT_CALL.with_env();
    log::debug!("wgpu's instance flags are {:?}", descriptor.flags);
    descriptor
}

/// Returns the one instance that all contexts with these settings share.
///
/// Within an instance, wgpu refuses a buffer of another device. But wgpu 30 mistakes a buffer of
/// another instance for one of its own.
#[cfg(not(target_family = "wasm"))]
fn shared_instance(descriptor: InstanceDescriptor) -> wgpu::Instance {
    static INSTANCES: Mutex<BTreeMap<String, wgpu::Instance>> = Mutex::new(BTreeMap::new());
    let mut instances = lock(&INSTANCES);
    let settings = format!("{descriptor:?}");
    instances.entry(settings).or_insert_with(|| wgpu::Instance::new(descriptor)).clone()
}

/// A browser distinguishes the buffers of all its devices, so it needs no shared instance.
#[cfg(target_family = "wasm")]
fn shared_instance(descriptor: InstanceDescriptor) -> wgpu::Instance {
    wgpu::Instance::new(descriptor)
}

/// Returns the sort key of an adapter. The lowest is the best.
fn rank(kind: DeviceType, preference: PowerPreference) -> u8 {
    match kind {
        DeviceType::IntegratedGpu if preference == PowerPreference::LowPower => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::IntegratedGpu => 2,
        // OpenGL reports a discrete card as `Other`.
        DeviceType::Other => 3,
        DeviceType::VirtualGpu => 4,
        DeviceType::Cpu => 5,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_discrete_gpu_wins_unless_low_power_is_asked_for() {
        use DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other};
        let order = |preference| {
            let mut kinds = [Cpu, Other, IntegratedGpu, DiscreteGpu];
            kinds.sort_by_key(|&kind| rank(kind, preference));
            kinds
        };
        assert_eq!(
            order(PowerPreference::HighPerformance),
            [DiscreteGpu, IntegratedGpu, Other, Cpu]
        );
        assert_eq!(order(PowerPreference::LowPower), [IntegratedGpu, DiscreteGpu, Other, Cpu]);
    }
}
