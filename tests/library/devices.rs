//! The devices that tests run on.

use std::sync::{LazyLock, Mutex};

use wgfft::{Context, wgpu};

/// The adapter with its own limits. Each running test has a device to itself, because lavapipe
/// compiles on a device's one queue thread.
pub fn gpu() -> &'static Context {
    thread_local!(static LOAN: Loan = Loan::new());
    LOAN.with(|loan| loan.0)
}

static IDLE: Mutex<Vec<&Context>> = Mutex::new(Vec::new());

struct Loan(&'static Context);

impl Loan {
    fn new() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        let open = || &*Box::leak(Box::new(Context::new().expect("the tests need an adapter")));
        Self(idle.unwrap_or_else(open))
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        IDLE.lock().unwrap().push(self.0);
    }
}

/// The same adapter as a smaller card, on a device that the caller made.
pub fn limited(limits: wgpu::Limits) -> Context {
    let (device, queue) = device_with(gpu().device().features(), limits);
    Context::from_device(device, queue).unwrap()
}

/// For plans that are only looked at, which then cost no compiling.
pub fn runs_nothing(required_limits: wgpu::Limits) -> Context {
    let required_features = gpu().device().features();
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let (device, queue) = wgpu::Device::noop(&descriptor);
    Context::from_device(device, queue).unwrap()
}

/// Workgroups so small that lines of over 96 points take several passes.
pub fn tiny() -> wgpu::Limits {
    wgpu::Limits {
        max_compute_workgroup_storage_size: 256,
        max_compute_invocations_per_workgroup: 8,
        ..wgpu::Limits::downlevel_defaults()
    }
}

pub fn device_with(
    required_features: wgpu::Features,
    required_limits: wgpu::Limits,
) -> (wgpu::Device, wgpu::Queue) {
    static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = wgpu::util::initialize_adapter_from_env_or_default(&instance, None);
        pollster::block_on(adapter).expect("the tests need an adapter")
    });
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    pollster::block_on(ADAPTER.request_device(&descriptor)).unwrap()
}
