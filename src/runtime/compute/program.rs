//! Compiles kernels to wgpu pipelines.

use web_time::Instant;

use super::{kernel_checks, texture};
use crate::codegen::{self, CallbackBinding, ExactProduct};
use crate::ir::{Access, Binding, Kernel, Shader, Tile};
use crate::parallel;
use crate::runtime::primitives::capabilities::is_opengl;
use crate::runtime::primitives::error_scope::catch;
use crate::runtime::primitives::version;
use crate::{Error, ErrorKind, Result};

/// A kernel that has been compiled for a device.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub pipeline: wgpu::ComputePipeline,
    /// The layout of group 0, which has the kernel's own bindings.
    pub layout: wgpu::BindGroupLayout,
    /// The layout of group 1, if the kernel's callbacks have buffers.
    pub callback_layout: Option<wgpu::BindGroupLayout>,
}

/// Returns how many of `count` kernels can compile in parallel.
pub fn compile_threads(device: &wgpu::Device, count: usize) -> usize {
    // OpenGL has one context, and wgpu panics if a thread waits long for it.
    if count < 2 || is_opengl(device) { 1 } else { parallel::at_most(count) }
}

/// Compiles the kernels in parallel. `callbacks` are the bindings of the plan's callbacks, and
/// `exact_product` is given if the plan is in emulated f64.
#[cfg(not(target_family = "wasm"))]
pub async fn compile_all(
    device: &wgpu::Device,
    shaders: &[Shader],
    callbacks: &[CallbackBinding],
    exact_product: Option<ExactProduct>,
) -> Result<Vec<Program>> {
    let threads = compile_threads(device, shaders.len());
    let mut programs = vec![None; shaders.len()];
    parallel::for_each_parallel(shaders.iter().zip(&mut programs), threads, |(shader, program)| {
        *program = Some(pollster::block_on(compile(device, shader, callbacks, exact_product)));
    });
    programs.into_iter().flatten().collect()
}

/// Compiles the kernels one after another, because a browser has only one thread.
#[cfg(target_family = "wasm")]
pub async fn compile_all(
    device: &wgpu::Device,
    shaders: &[Shader],
    callbacks: &[CallbackBinding],
    exact_product: Option<ExactProduct>,
) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for shader in shaders {
        programs.push(compile(device, shader, callbacks, exact_product).await?);
    }
    Ok(programs)
}

/// Describes a shader by its tiles and its steps, for labels and for the log. The text names no
/// plan, because plans share their shaders.
pub fn describe(shader: &Shader) -> String {
    let kernels = Vec::from_iter(shader.kernels().into_iter().map(describe_kernel));
    match shader {
        Shader::Plain(_) => kernels.concat(),
        Shader::Fused(_) => format!("fusion of a {}", kernels.join(" and a ")),
        Shader::CleanUp(_) => format!("clean-up for the fusion of a {}", kernels.join(" and a ")),
    }
}

fn describe_kernel(kernel: &Kernel) -> String {
    let Tile { length, lines, .. } = kernel.tile;
    let steps = Vec::from_iter(kernel.steps.iter().map(ToString::to_string)).join(", ");
    format!("kernel for {lines} × {length} points in {} ({steps})", kernel.precision.name())
}

async fn compile(
    device: &wgpu::Device,
    shader: &Shader,
    callbacks: &[CallbackBinding],
    exact_product: Option<ExactProduct>,
) -> Result<Program> {
    let callbacks = if shader.has_callback() { callbacks } else { &[] };
    if let Shader::Plain(kernel) = shader {
        kernel_checks::check(device, kernel, callbacks)?;
    }
    let start = Instant::now();
    let description = describe(shader);
    let label = format!("wgfft {description}");
    let wgsl =
        version::directives(shader.precision()).to_owned() + &codegen::wgsl(shader, exact_product);
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let activity = format!("compiling a kernel for {} points", shader.kernels()[0].tile.length);
    let mut module = None;
    let program = catch(device, activity, || {
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&label), source };
        let module = module.insert(device.create_shader_module(descriptor));
        create_pipeline(device, &label, module, shader, callbacks)
    });
    match (program.await, module) {
        (Ok(program), _) => {
            log::debug!("compiled a {description} in {:.1?}", start.elapsed());
            Ok(program)
        }
        (Err(error), Some(module)) if error.kind() == ErrorKind::Device => {
            Err(with_compiler_messages(error, &module, shader).await)
        }
        (Err(error), _) => Err(error),
    }
}

/// Adds the compiler's messages to wgpu's error, which has no detail. The user's source comes first
/// in the module, so the line numbers match it.
async fn with_compiler_messages(
    error: Error,
    module: &wgpu::ShaderModule,
    shader: &Shader,
) -> Error {
    let messages = module.get_compilation_info().await.messages;
    let messages: String = messages.iter().map(format_message).collect();
    if shader.has_callback() && !messages.is_empty() {
        let message = format!("this device cannot compile the callbacks:{messages}");
        return error.with_kind(ErrorKind::Unsupported).with_message(message);
    }
    let message = format!("{error}{messages}");
    error.with_message(message)
}

/// Puts the message on a new line, after its line number. A browser's message has neither the
/// source text nor the line number in it.
fn format_message(message: &wgpu::CompilationMessage) -> String {
    let line = message.location.map(|location| format!("line {}: ", location.line_number));
    format!("\n{}{}", line.unwrap_or_default(), message.message.trim_start())
}

fn create_pipeline(
    device: &wgpu::Device,
    label: &str,
    module: &wgpu::ShaderModule,
    shader: &Shader,
    callbacks: &[CallbackBinding],
) -> Program {
    let bindings = binding_types(shader).into_iter().zip(0..);
    let layout = group_layout(device, label, bindings);
    let callback_layout = (!callbacks.is_empty()).then(|| {
        let bindings =
            callbacks.iter().map(|binding| (buffer_type(binding.access), binding.number));
        group_layout(device, &format!("{label}: callback buffers"), bindings)
    });
    let layouts = Vec::from_iter([&layout].into_iter().chain(&callback_layout).map(Some));
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some(label),
        bind_group_layouts: &layouts,
        immediate_size: 0,
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout: Some(&pipeline_layout),
        module,
        entry_point: Some(codegen::entry_point_name(shader)),
        compilation_options: wgpu::PipelineCompilationOptions {
            // An exchange reads only what it has written, and zeroing slows compilation.
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    Program { pipeline, layout, callback_layout }
}

/// Returns the type of each binding in group 0.
pub fn binding_types(shader: &Shader) -> Vec<wgpu::BindingType> {
    match shader {
        Shader::Plain(kernel) => {
            let binding_type = |binding| match kernel.texels(binding) {
                Some(texels) => texture::binding_type(texels, binding == Binding::Output),
                None => buffer_type(kernel.access(binding)),
            };
            kernel.bindings().into_iter().map(binding_type).collect()
        }
        Shader::Fused(fused) | Shader::CleanUp(fused) => {
            fused.bindings().into_iter().map(|binding| buffer_type(fused.access(binding))).collect()
        }
    }
}

fn buffer_type(access: Access) -> wgpu::BindingType {
    let ty = match access {
        Access::Uniform => wgpu::BufferBindingType::Uniform,
        _ => wgpu::BufferBindingType::Storage { read_only: access == Access::Read },
    };
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// Creates a bind group layout. Each of the `bindings` comes with its number.
fn group_layout(
    device: &wgpu::Device,
    label: &str,
    bindings: impl Iterator<Item = (wgpu::BindingType, u32)>,
) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::COMPUTE;
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = &Vec::from_iter(bindings.map(entry));
    device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries })
}
