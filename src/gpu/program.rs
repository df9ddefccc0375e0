//! A kernel, compiled for a device.

use super::scope::catching;
use crate::kernel::{Binding, Kernel, Tables};
use crate::{Context, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

impl Context {
    pub(super) async fn program(&self, kernel: &Kernel) -> Result<Program> {
        if let Some(program) = self.0.programs.get(kernel) {
            return Ok(program);
        }
        let doing = format!("compiling a kernel for {} points", kernel.tile.length);
        let program = catching(self.device(), doing, || compile(self.device(), kernel)).await?;
        Ok(self.0.programs.insert(kernel, program))
    }

    pub(super) fn table_buffer(&self, tables: &Tables) -> Result<Option<wgpu::Buffer>> {
        if tables.is_empty() {
            return Ok(None);
        }
        if let Some(buffer) = self.0.tables.get(tables) {
            return Ok(Some(buffer));
        }
        let entries = tables.compute();
        let buffer = self.filled(
            "wgfft tables",
            bytemuck::cast_slice(&entries),
            wgpu::BufferUsages::STORAGE,
        )?;
        Ok(Some(self.0.tables.insert(tables, buffer)))
    }
}

fn compile(device: &wgpu::Device, kernel: &Kernel) -> Program {
    let label = format!("wgfft {}", kernel.tile.length);
    let label = Some(label.as_str());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label,
        source: wgpu::ShaderSource::Wgsl(kernel.wgsl().into()),
    });
    let entries: Vec<_> = kernel.bindings().into_iter().zip(0..).map(layout_entry).collect();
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

fn layout_entry((binding, number): (Binding, u32)) -> wgpu::BindGroupLayoutEntry {
    let ty = match binding {
        Binding::Arguments => wgpu::BufferBindingType::Uniform,
        Binding::Input | Binding::Tables => wgpu::BufferBindingType::Storage { read_only: true },
        Binding::Output => wgpu::BufferBindingType::Storage { read_only: false },
    };
    wgpu::BindGroupLayoutEntry {
        binding: number,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    }
}
