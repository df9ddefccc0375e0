//! Finds a GPU, and opens it.

use wgpu::{Adapter, Backends, DeviceType, Features, InstanceFlags, PowerPreference};

use crate::error::{ensure, error};
use crate::{Context, Result};

impl Context {
    /// The async form of [`new`](Self::new).
    pub async fn new_async() -> Result<Self> {
        Self::with_features_async(Features::empty()).await
    }

    /// The async form of [`with_features`](Self::with_features).
    pub async fn with_features_async(features: Features) -> Result<Self> {
        let mut second_best: Option<Result<Self>> = None;
        for adapter in named(Self::adapters_async().await)? {
            match Self::open(&adapter, features).await {
                Ok(context) if context.can_compute() => return Ok(context),
                Ok(context) if !matches!(second_best, Some(Ok(_))) => {
                    second_best = Some(Ok(context))
                }
                other => drop(second_best.get_or_insert(other)),
            }
        }
        second_best.unwrap_or_else(|| Err(error!(NoAdapter, "no GPU adapter was found: {REMEDY}")))
    }

    /// The async form of [`adapters`](Self::adapters).
    pub async fn adapters_async() -> Vec<Adapter> {
        let power_preference =
            PowerPreference::from_env().unwrap_or(PowerPreference::HighPerformance);
        if cfg!(target_family = "wasm") {
            // A browser shows one adapter for each preference.
            let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
            let instance = instance(Backends::all(), InstanceFlags::empty());
            return Vec::from_iter(instance.request_adapter(&options).await);
        }
        let modern = instance(!Backends::GL, InstanceFlags::empty());
        let mut adapters = modern.enumerate_adapters(Backends::all()).await;
        adapters.extend(opengl_adapters().await);
        adapters.sort_by_key(|adapter| rank(adapter.get_info().device_type, power_preference));
        adapters
    }

    /// The async form of [`from_adapter`](Self::from_adapter).
    pub async fn from_adapter_async(adapter: &Adapter, features: Features) -> Result<Self> {
        // On OpenGL the devices of one adapter share their state. Once one of them is dropped, the
        // others draw nothing, without an error.
        let (info, mut twin) = (adapter.get_info(), None);
        if info.backend == wgpu::Backend::Gl && cfg!(not(target_family = "wasm")) {
            twin = opengl_adapters().await.into_iter().find(|twin| twin.get_info() == info);
        }
        Self::open(twin.as_ref().unwrap_or(adapter), features).await
    }

    async fn open(adapter: &Adapter, features: Features) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("wgfft"),
            required_features: adapter.features() & (Self::optional_features() | features),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|cause| {
            error!(Device, "{} could not be opened: {cause}", adapter.get_info().name)
        })?;
        Self::from_device(device, queue)
    }
}

const REMEDY: &str = if cfg!(target_family = "wasm") {
    "use a browser with WebGPU, on a page from https or localhost"
} else {
    "install the card's driver, or a software one such as lavapipe (`mesa-vulkan-drivers` and `libvulkan1` on Debian and Ubuntu), and check WGPU_BACKEND if it is set"
};

async fn opengl_adapters() -> Vec<Adapter> {
    // wgpu checks indirect calls with a compute shader, and loses a device that cannot build it.
    let instance = instance(Backends::GL, InstanceFlags::VALIDATION_INDIRECT_CALL);
    instance.enumerate_adapters(Backends::GL).await
}

/// With those of the `backends` that wgpu's environment variables allow.
fn instance(backends: Backends, without: InstanceFlags) -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends &= backends;
    descriptor.flags -= without;
    wgpu::Instance::new(descriptor)
}

/// The lowest is the best.
fn rank(kind: DeviceType, preference: PowerPreference) -> u8 {
    match kind {
        DeviceType::IntegratedGpu if preference == PowerPreference::LowPower => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::IntegratedGpu => 2,
        // OpenGL does not say that a card is discrete.
        DeviceType::Other => 3,
        DeviceType::VirtualGpu => 4,
        DeviceType::Cpu => 5,
    }
}

/// Those that `WGPU_ADAPTER_NAME` allows. wgpu's own helper for it panics when none matches.
fn named(mut adapters: Vec<Adapter>) -> Result<Vec<Adapter>> {
    let name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    let names = Vec::from_iter(adapters.iter().map(|adapter| adapter.get_info().name));
    adapters.retain(|it| it.get_info().name.to_lowercase().contains(&name.to_lowercase()));
    ensure!(
        names.is_empty() || !adapters.is_empty(),
        NoAdapter,
        "WGPU_ADAPTER_NAME is {name:?}, but the adapters are {names:?}: set it to part of one of those, or unset it"
    );
    Ok(adapters)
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
