//! Finds out what a device can do.

use wgpu::{Backend, Features};

use super::error_scope::catch_now;
use super::version::known_adapter_features;
use crate::raster::TextureLimits;
use crate::target::Limits;

/// On DX12 these features need shader model 6, which DXC supports and FXC does not.
const DXC_FEATURES: Features = Features::SHADER_INT64.union(Features::SUBGROUP);

/// Returns the device's limits in the form that the planner takes.
pub fn planning_limits(device: &wgpu::Device) -> Limits {
    let limits = device.limits();
    let threads =
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    let backend = device.adapter_info().backend;
    let has_slow_compiler = uses_fxc(backend, known_adapter_features(device));
    Limits {
        workgroup_bytes: limits.max_compute_workgroup_storage_size as usize,
        workgroup_threads: threads as usize,
        workgroups: limits.max_compute_workgroups_per_dimension as usize,
        // Kernels index with u32.
        binding_bytes: limits.max_storage_buffer_binding_size.min(u32::MAX.into()),
        binding_alignment: limits.min_storage_buffer_offset_alignment.into(),
        buffer_bytes: limits.max_buffer_size,
        storage_buffers: limits.max_storage_buffers_per_shader_stage as usize,
        has_f64: device.features().contains(Features::SHADER_F64),
        can_fuse: can_fuse(backend, device.features()) && !has_slow_compiler,
        is_vulkan: backend == Backend::Vulkan,
        has_slow_compiler,
    }
}

/// Metal has coherent buffers too, but Apple's GPUs are reported to starve the workgroups that others
/// wait for.
fn can_fuse(backend: Backend, features: Features) -> bool {
    matches!(backend, Backend::Vulkan | Backend::Dx12)
        && features.contains(Features::MEMORY_DECORATION_COHERENT)
}

/// wgpu does not report which compiler a DX12 device uses, so this infers it from the features.
fn uses_fxc(backend: Backend, adapter_features: Features) -> bool {
    backend == Backend::Dx12 && !adapter_features.intersects(DXC_FEATURES)
}

/// Returns the features to request so that a device shows which shader compiler it uses. A device
/// of wgpu 30 does not reveal the features that its adapter has beyond those.
pub fn features_that_identify_the_compiler(backend: Backend) -> Features {
    if backend == Backend::Dx12 { DXC_FEATURES } else { Features::empty() }
}

pub fn texture_limits(device: &wgpu::Device) -> TextureLimits {
    TextureLimits::within(device.limits().max_texture_dimension_2d)
}

pub fn is_opengl(device: &wgpu::Device) -> bool {
    device.adapter_info().backend == Backend::Gl
}

pub fn has_timestamps(device: &wgpu::Device) -> bool {
    device.features().contains(Features::TIMESTAMP_QUERY)
}

/// Returns why the device cannot run compute shaders, or `None` if it can. The text completes the
/// sentence "This needs compute shaders, but ...".
pub fn no_compute_reason(device: &wgpu::Device) -> Option<String> {
    insufficient_limit(&device.limits()).or_else(|| {
        (is_opengl(device) && !compiles_compute_shader(device))
            .then(|| "this OpenGL driver cannot compile one".into())
    })
}

fn insufficient_limit(limits: &wgpu::Limits) -> Option<String> {
    let binding = limits.max_storage_buffer_binding_size.min(u32::MAX.into()) as u32;
    let needs = [
        ("max_compute_invocations_per_workgroup", limits.max_compute_invocations_per_workgroup, 1),
        ("max_compute_workgroup_size_x", limits.max_compute_workgroup_size_x, 1),
        ("max_compute_workgroups_per_dimension", limits.max_compute_workgroups_per_dimension, 1),
        ("max_storage_buffers_per_shader_stage", limits.max_storage_buffers_per_shader_stage, 4),
        (
            "max_storage_buffer_binding_size",
            binding,
            limits.min_storage_buffer_offset_alignment.saturating_mul(8),
        ),
    ];
    let (name, limit, needed) = needs.into_iter().find(|(_, limit, needed)| limit < needed)?;
    Some(match limit {
        0 => "this device has none".into(),
        _ => format!(
            "this device's {name} is {limit}, where they take {needed} (`adapter.limits()` may allow more)"
        ),
    })
}

/// An OpenGL driver may list the compute shader extension in a context whose GLSL version has no
/// compute shaders. NVIDIA's driver does so under EGL, and wgpu then reports compute limits.
fn compiles_compute_shader(device: &wgpu::Device) -> bool {
    let label = Some("wgfft probe for compute shaders");
    let compile = || {
        let source = wgpu::include_wgsl!("../../../shaders/probe.wgsl");
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, ..source });
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    };
    catch_now(device, "probing", compile).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fxc_is_assumed_only_on_dx12_without_shader_model_6() {
        let shader_model_5 = Features::TIMESTAMP_QUERY | Features::MAPPABLE_PRIMARY_BUFFERS;
        assert!(uses_fxc(Backend::Dx12, shader_model_5));
        for feature in [Features::SHADER_INT64, Features::SUBGROUP] {
            assert!(!uses_fxc(Backend::Dx12, shader_model_5 | feature));
            assert!(features_that_identify_the_compiler(Backend::Dx12).contains(feature));
        }
        for backend in [Backend::Vulkan, Backend::Metal, Backend::Gl, Backend::BrowserWebGpu] {
            assert!(!uses_fxc(backend, shader_model_5));
            assert!(features_that_identify_the_compiler(backend).is_empty());
        }
    }

    #[test]
    fn only_wgpu_31_reveals_features_that_a_device_did_not_request() {
        let (device, _) = wgpu::Device::noop(&Default::default());
        assert!(!device.features().intersects(DXC_FEATURES));
        let is_revealed = known_adapter_features(&device).contains(DXC_FEATURES);
        assert_eq!(is_revealed, cfg!(not(feature = "wgpu-30")));
    }
}
