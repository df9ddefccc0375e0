//! Checks, before compiling, that the device can bind a kernel's textures and callback buffers.

use super::texture;
use crate::codegen::CallbackBinding;
use crate::error::{ensure, error};
use crate::ir::{Access, Binding, Kernel};
use crate::runtime::primitives::capabilities::is_opengl;
use crate::runtime::primitives::error_scope::catch_now;
use crate::storage::Texels;
use crate::{ErrorKind, Result};

pub fn check(device: &wgpu::Device, kernel: &Kernel, callbacks: &[CallbackBinding]) -> Result<()> {
    check_storage_buffer_count(device, kernel, callbacks)?;
    if let Some(texels) = &kernel.output.storage_format.texels {
        check_is_writable(device, texels)?;
    }
    callbacks.iter().try_for_each(|binding| check_binding_number(device, binding))?;
    callbacks.iter().try_for_each(|binding| check_opengl_layout(device, binding))
}

fn check_storage_buffer_count(
    device: &wgpu::Device,
    kernel: &Kernel,
    callbacks: &[CallbackBinding],
) -> Result<()> {
    let is_storage = |&binding: &Binding| {
        kernel.access(binding) != Access::Uniform && kernel.texels(binding).is_none()
    };
    let of_kernel = kernel.bindings().into_iter().filter(is_storage).count();
    let of_callbacks = callbacks.iter().filter(|binding| binding.access != Access::Uniform).count();
    let limit = device.limits().max_storage_buffers_per_shader_stage;
    ensure!(
        of_kernel <= limit as usize,
        Unsupported,
        "a kernel needs {of_kernel} storage buffers, but the device binds {limit} at once: ask for the adapter's own limits, or use interleaved complex numbers"
    );
    ensure!(
        of_kernel + of_callbacks <= limit as usize,
        Unsupported,
        "the callbacks have {of_callbacks} storage buffers and their kernel {of_kernel}, but the device binds {limit} at once: merge some, or make them uniform"
    );
    Ok(())
}

/// OpenGL cannot write one of the formats that WebGPU can. Creating a layout reveals that.
fn check_is_writable(device: &wgpu::Device, texels: &Texels) -> Result<()> {
    let descriptor = wgpu::BindGroupLayoutDescriptor {
        label: Some("wgfft probe for a writable texture format"),
        entries: &[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: texture::binding_type(texels, true),
            count: None,
        }],
    };
    match catch_now(device, "probing", || device.create_bind_group_layout(&descriptor)) {
        Err(error) if error.kind() == ErrorKind::Device => {
            Err(error.with_kind(ErrorKind::Unsupported).with_message(format!(
                "this device cannot write {} from a compute shader: use a format with four channels, or a buffer",
                texels.format
            )))
        }
        outcome => outcome.map(drop),
    }
}

fn check_binding_number(device: &wgpu::Device, binding: &CallbackBinding) -> Result<()> {
    let CallbackBinding { name, location, number, .. } = binding;
    let limit = device.limits().max_bindings_per_bind_group;
    ensure!(
        *number < limit,
        Unsupported,
        "`{name}`, at {location}, has @binding({number}), but the device's numbers are below {limit}"
    );
    Ok(())
}

fn check_opengl_layout(device: &wgpu::Device, binding: &CallbackBinding) -> Result<()> {
    let CallbackBinding { name, location, glsl_difference, .. } = binding;
    match glsl_difference {
        Some(difference) if is_opengl(device) => Err(error!(
            Unsupported,
            "`{name}`, at {location}, cannot be bound on OpenGL, which {difference}"
        )),
        _ => Ok(()),
    }
}
