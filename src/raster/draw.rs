//! A pass on a device: its pipeline, and one draw with it.

use super::Sheet;
use super::sheet::format;

#[derive(Clone)]
pub struct Pipeline {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
}

/// A pass that is bound to its textures.
pub struct Draw {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    target: Sheet,
    texels: usize,
}

impl Pipeline {
    pub fn new(device: &wgpu::Device, wgsl: &str, draws_complex: bool) -> Self {
        let (label, source) = (Some("wgfft"), wgpu::ShaderSource::Wgsl(wgsl.into()));
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let layout = bindings(device);
        let groups = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&groups),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format(draws_complex).into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline, layout }
    }

    /// For the first `texels` of `target`. What it reads is in the order of `shaders/raster.wgsl`.
    pub fn bind(
        &self,
        device: &wgpu::Device,
        (sheets, first_bin): ([&Sheet; 3], &wgpu::Buffer),
        (target, texels): (&Sheet, usize),
    ) -> Draw {
        let views = sheets.map(|sheet| wgpu::BindingResource::TextureView(&sheet.0));
        let resources = views.into_iter().chain([first_bin.as_entire_binding()]).zip(0..);
        let entries =
            resources.map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("wgfft"),
            layout: &self.layout,
            entries: &Vec::from_iter(entries),
        });
        Draw { pipeline: self.pipeline.clone(), group, target: target.clone(), texels }
    }
}

impl Draw {
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) {
        let target = wgpu::RenderPassColorAttachment {
            view: &self.target.0,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("wgfft"),
            color_attachments: &[Some(target)],
            timestamp_writes,
            ..Default::default()
        });
        let (width, texels) = (self.target.0.texture().width(), self.texels as u32);
        pass.set_scissor_rect(0, 0, texels.min(width), texels.div_ceil(width));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn bindings(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let sheet = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Uint,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let uniform = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entries = [sheet, sheet, sheet, uniform].into_iter().zip(0..).map(|(ty, binding)| {
        let visibility = wgpu::ShaderStages::FRAGMENT;
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("wgfft"),
        entries: &Vec::from_iter(entries),
    })
}
