//! A kernel, compiled for a device.

use crate::kernel::{Binding, Kernel};

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

pub fn compile(device: &wgpu::Device, kernel: &Kernel) -> Program {
    let label = format!("wgfft {}", kernel.tile.length);
    let label = Some(label.as_str());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label,
        source: wgpu::ShaderSource::Wgsl(kernel.wgsl().into()),
    });
    let entry = |(binding, number)| layout_entry(kernel, binding, number);
    let entries: Vec<_> = kernel.bindings().into_iter().zip(0..).map(entry).collect();
    let layout = device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&pipeline_layout),
        module: &module,
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions {
            // An exchange reads only what it has written, and zeroing slows compilation.
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    Program { pipeline, layout }
}

fn layout_entry(kernel: &Kernel, binding: Binding, number: u32) -> wgpu::BindGroupLayoutEntry {
    let ty = match binding {
        Binding::Arguments => wgpu::BufferBindingType::Uniform,
        _ => wgpu::BufferBindingType::Storage { read_only: !kernel.is_writable(binding) },
    };
    wgpu::BindGroupLayoutEntry {
        binding: number,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    }
}
