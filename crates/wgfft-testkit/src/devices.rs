//! The devices that tests run on.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};

use wgfft::ErrorKind::Unsupported;
use wgfft::{Context, ContextOptions, GpuFamily, Precision, Transform, wgpu};

use crate::assertions::assert_error;
use crate::skip::report_f64_skipped;

/// Returns a device with the adapter's own limits. Each running test has a device to itself, because
/// lavapipe compiles all of a device's shaders on one thread.
pub fn gpu() -> &'static Context {
    thread_local!(static DEVICE: PooledDevice = PooledDevice::take());
    DEVICE.with(|device| device.0)
}

/// The devices that no thread is using.
static IDLE: Mutex<Vec<&Context>> = Mutex::new(Vec::new());

/// A device that one thread uses, and that returns to [`IDLE`] when the thread ends.
struct PooledDevice(&'static Context);

impl PooledDevice {
    fn take() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        Self(idle.unwrap_or_else(|| Box::leak(Box::new(with_test_profile(open())))))
    }
}

impl Drop for PooledDevice {
    fn drop(&mut self) {
        IDLE.lock().unwrap().push(self.0);
    }
}

/// Opens the default device. `WGFFT_TEST_LIMITS` gives it the limits of a smaller GPU in every test.
/// With `WGFFT_TEST_MAPPED`, a software driver maps host data as an integrated GPU does.
fn open() -> Context {
    if std::env::var_os("WGFFT_TEST_MAPPED").is_some() {
        return open_with_mappable_buffers();
    }
    let limits = match std::env::var("WGFFT_TEST_LIMITS").as_deref() {
        Err(_) => return Context::new().expect("the tests need an adapter"),
        Ok("webgpu") => wgpu::Limits::default(),
        Ok("downlevel") => wgpu::Limits::downlevel_defaults(),
        Ok(other) => panic!("WGFFT_TEST_LIMITS is {other:?}, but must be webgpu or downlevel"),
    };
    let (device, queue) = device_with(wgpu::Features::empty(), limits);
    Context::from_device(device, queue).unwrap()
}

/// Gives every GPU the H100's plans, as a software driver has, unless `WGFFT_PROFILE` is set. Many tests
/// choose their sizes to reach a certain kernel. The tests in `results::profiles` cover the other plans.
fn with_test_profile(gpu: Context) -> Context {
    let is_forced = std::env::var_os("WGFFT_PROFILE").is_some();
    if is_forced || gpu.gpu_family() == GpuFamily::Software {
        gpu
    } else {
        gpu.with_gpu_family(GpuFamily::H100)
    }
}

/// Returns a new device on the same adapter as [`gpu`], with its features but with lower limits.
pub fn limited(limits: wgpu::Limits) -> Context {
    let (device, queue) = device_with(gpu().device().features(), limits);
    with_test_profile(Context::from_device(device, queue).unwrap())
}

/// Returns a device whose buffers hold at most `bytes`, which all threads share and which is never dropped.
///
/// It suits sweeps on all cores. A GPU switches slowly between devices, and Vulkan's loader can crash if one
/// thread drops a device while another opens one.
pub fn shared_with_buffers_of(bytes: u64) -> Context {
    static DEVICES: Mutex<BTreeMap<u64, Context>> = Mutex::new(BTreeMap::new());
    DEVICES.lock().unwrap().entry(bytes).or_insert_with(|| with_buffers_of(bytes)).clone()
}

/// Returns a new device whose buffers hold at most `bytes`.
pub fn with_buffers_of(bytes: u64) -> Context {
    let (max_buffer_size, max_storage_buffer_binding_size) = (bytes, bytes);
    limited(wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..Default::default() })
}

/// Like [`limited`], but also enables mappable buffers if the adapter has them.
pub fn with_mappable_buffers(limits: wgpu::Limits) -> Context {
    let (device, queue) = device_with(open_with_mappable_buffers().device().features(), limits);
    with_test_profile(Context::from_device(device, queue).unwrap())
}

fn open_with_mappable_buffers() -> Context {
    let options = ContextOptions::default().features(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS);
    Context::open(&options).expect("the tests need an adapter")
}

/// Returns a device of wgpu's no-op back end, which validates everything and runs nothing. It suits
/// plans that a test only inspects, because no driver compiles their shaders.
pub fn noop_device(required_limits: wgpu::Limits) -> Context {
    let required_features = gpu().device().features();
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let (device, queue) = wgpu::Device::noop(&descriptor);
    Context::from_device(device, queue).unwrap()
}

/// Returns `gpu` with the least limit on memory from `bytes` on, in steps of a half, under which the
/// transform can be planned.
pub fn with_least_memory(gpu: &Context, transform: &Transform, bytes: u64) -> Context {
    let limits = std::iter::successors(Some(bytes), |bytes| Some(bytes + bytes / 2)).take(30);
    let mut contexts = limits.map(|bytes| gpu.with_memory_limit(bytes));
    let plans = |gpu: &Context| {
        gpu.plan(transform)
            .inspect_err(|error| assert_eq!(error.kind(), Unsupported, "{error}"))
            .is_ok()
    };
    contexts.find(plans).unwrap_or_else(|| panic!("no limit lets {transform:?} be planned"))
}

/// Returns limits with such small workgroups that a line of over 96 points takes several passes.
pub fn tiny() -> wgpu::Limits {
    wgpu::Limits {
        max_compute_workgroup_storage_size: 256,
        max_compute_invocations_per_workgroup: 8,
        ..wgpu::Limits::downlevel_defaults()
    }
}

/// Returns the limits of [`tiny`] with the smallest binding size that wgfft accepts, which holds 256
/// complex values in f32.
pub fn narrow() -> wgpu::Limits {
    wgpu::Limits { max_storage_buffer_binding_size: 2048, ..tiny() }
}

/// Opens a device on the default adapter. Any limit that the adapter cannot meet is lowered to the
/// adapter's own.
pub fn device_with(
    required_features: wgpu::Features,
    limits: wgpu::Limits,
) -> (wgpu::Device, wgpu::Queue) {
    static DEFAULT: LazyLock<Context> =
        LazyLock::new(|| Context::new().expect("the tests need an adapter"));
    // Each device gets a new `Adapter`, because on OpenGL the devices of one `Adapter` corrupt each
    // other's draws.
    let adapter = Context::adapters()
        .into_iter()
        .find(|adapter| adapter.get_info() == DEFAULT.device().adapter_info())
        .unwrap();
    let required_limits = limits.or_worse_values_from(&adapter.limits());
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

/// Returns whether the device has this precision. If it does not, this asserts that planning is
/// refused, and reports that the test skips its cases in that precision.
pub fn is_available(gpu: &Context, wanted: Precision) -> bool {
    let has_f64 = gpu.can_compute() && gpu.device().features().contains(wgpu::Features::SHADER_F64);
    let is_lacking = match wanted {
        Precision::Double => !has_f64,
        Precision::EmulatedDouble => !gpu.can_compute(),
        _ => false,
    };
    if is_lacking {
        assert_error(gpu.plan(&Transform::c2c(&[2]).precision(wanted)), Unsupported, &["f64"]);
        report_f64_skipped();
        return false;
    }
    true
}

/// Returns whether the default adapter runs on the CPU.
pub fn is_software() -> bool {
    gpu().device().adapter_info().device_type == wgpu::DeviceType::Cpu
}

/// Returns a buffer of 64 bytes with exactly this usage.
pub fn buffer_with(usage: wgpu::BufferUsages) -> wgpu::Buffer {
    gpu().device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 64,
        usage,
        mapped_at_creation: false,
    })
}
