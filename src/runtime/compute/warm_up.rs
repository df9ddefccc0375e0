//! Runs new programs once during planning, because a driver may defer work to the first dispatch.

use wgpu::{BindingType, BufferBindingType, BufferUsages};

use super::program::{Program, binding_types};
use crate::Result;
use crate::ir::{Arguments, FusedArguments, Kernel, Shader};
use crate::runtime::device::buffer;
use crate::runtime::device::commands::Commands;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::device::receipt::wait_and_check;
use crate::runtime::primitives::bind_group;
use crate::runtime::primitives::capabilities::is_opengl;

/// Dispatches each program with a line count of 0, and waits. The submit also uploads new tables.
pub async fn warm_up_programs(
    gpu: &Gpu,
    label: &str,
    programs: &[(Shader, Program)],
) -> Result<()> {
    let mut commands = Commands::new(gpu, label);
    // Such a dispatch still loads, far outside its dummy buffers. wgpu checks the bounds of those
    // loads on every back end but OpenGL.
    if !is_opengl(gpu.device()) {
        for (shader, program) in programs.iter().filter(|(shader, _)| can_warm_up(shader)) {
            record_empty_dispatch(gpu, label, shader, program, commands.encoder())?;
        }
    }
    commands.submit()?;
    wait_and_check(gpu).await
}

/// The user's callbacks may run only on the user's data, and there is no dummy for a texture.
fn can_warm_up(shader: &Shader) -> bool {
    let mut arrays = shader.kernels().into_iter().flat_map(Kernel::configs);
    arrays.all(|array| array.callback.is_none() && array.storage_format.texels.is_none())
}

fn record_empty_dispatch(
    gpu: &Gpu,
    label: &str,
    shader: &Shader,
    program: &Program,
    encoder: &mut wgpu::CommandEncoder,
) -> Result<()> {
    let arguments = match shader {
        Shader::Plain(kernel) => Arguments::idle(kernel.batch_axes).bytes(kernel.precision),
        Shader::Fused(fused) | Shader::CleanUp(fused) => {
            FusedArguments::idle(fused).bytes(fused.precision())
        }
    };
    // Binding 0 has the arguments. The other uniforms are no larger, and zeros make them harmless.
    let dummy = |(number, binding_type)| match binding_type {
        _ if number == 0 => buffer::with_contents(gpu, label, &arguments, BufferUsages::UNIFORM),
        BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => {
            buffer::allocate(gpu, label, arguments.len() as u64, BufferUsages::UNIFORM)
        }
        _ => buffer::allocate(gpu, label, 16, BufferUsages::STORAGE),
    };
    let buffers =
        binding_types(shader).into_iter().enumerate().map(dummy).collect::<Result<Vec<_>>>()?;
    let resources = buffers.iter().map(wgpu::Buffer::as_entire_binding).zip(0..);
    let group = bind_group::create(gpu.device(), label, &program.layout, resources)?;
    let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None };
    let mut pass = encoder.begin_compute_pass(&descriptor);
    pass.set_pipeline(&program.pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    Ok(())
}
