//! Binds one dispatch to the stretches of its buffers that it reaches.

use std::ops::Range;

use super::plan::Resources;
use crate::kernel::{Binding, Kernel, Sharing};
use crate::recipe::{Dispatch, Role};
use crate::{BufferRange, Plan, Result};

/// What a plan runs on, after it has been checked.
pub struct Buffers<'a> {
    pub plan: &'a Plan,
    pub input: BufferRange<'a>,
    pub output: BufferRange<'a>,
    pub scratch: Option<wgpu::Buffer>,
}

#[derive(Clone, Debug)]
pub struct BoundDispatch {
    pub pipeline: wgpu::ComputePipeline,
    pub bindings: wgpu::BindGroup,
    pub grid: [u32; 2],
}

/// The binding of one port.
struct Window<'a> {
    range: BufferRange<'a>,
    /// Where the data of the port's role starts in the buffer.
    base: u64,
}

impl Buffers<'_> {
    pub fn bind(&self, dispatch: &Dispatch<'_>) -> Result<BoundDispatch> {
        let Plan { context, resources, .. } = self.plan;
        let resources = &resources[dispatch.number];
        let ports = dispatch.pass.roles().into_iter().zip(dispatch.byte_ranges());
        let mut windows: Vec<_> =
            ports.map(|(role, bytes)| self.window(resources, role, bytes)).collect();

        let (mut kernel, mut program) = (&dispatch.pass.kernel, &resources.program);
        let distant;
        if kernel.sharing == Sharing::OneBinding {
            let both = windows[0].range.hull(&windows[1].range);
            match &resources.for_distant_sides {
                Some(other) if both.size() > context.limits().binding_bytes => {
                    distant = Kernel { sharing: Sharing::TwoBindings, ..kernel.clone() };
                    (kernel, program) = (&distant, other);
                }
                _ => windows[..2].iter_mut().for_each(|window| window.range = both.clone()),
            }
        }

        // A buffer of its own, because a write through the queue would reach every execution in a submit.
        let bases: Vec<_> = windows.iter().map(Window::base_in_binding).collect();
        let arguments = dispatch.arguments(&bases).bytes(kernel.precision);
        let arguments =
            context.filled("wgfft arguments", &arguments, wgpu::BufferUsages::UNIFORM)?;
        let entry = |(binding, number)| {
            let buffer = match binding {
                Binding::Arguments => arguments.as_entire_buffer_binding(),
                Binding::Input => windows[0].binding(),
                Binding::Output => windows[1].binding(),
                Binding::Filter => windows[2].binding(),
                Binding::Tables => resources.tables.as_ref()?.as_entire_buffer_binding(),
            };
            Some(wgpu::BindGroupEntry {
                binding: number,
                resource: wgpu::BindingResource::Buffer(buffer),
            })
        };
        let entries: Vec<_> = kernel.bindings().into_iter().zip(0..).filter_map(entry).collect();
        let bindings = context.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("wgfft"),
            layout: &program.layout,
            entries: &entries,
        });
        Ok(BoundDispatch { pipeline: program.pipeline.clone(), bindings, grid: dispatch.grid() })
    }

    /// Covers `bytes` of a role's data, from as early as the device's alignment demands.
    fn window<'a>(&'a self, resources: &'a Resources, role: Role, bytes: Range<u64>) -> Window<'a> {
        let planned = |buffer: &'a Option<wgpu::Buffer>| {
            buffer.as_ref().expect("the plan has what its passes use")
        };
        let (buffer, base) = match role {
            Role::Input => (self.input.buffer, self.input.bytes.start),
            Role::Output => (self.output.buffer, self.output.bytes.start),
            Role::Filter => (planned(&resources.filter), 0),
            Role::Scratch(area) => (planned(&self.scratch), self.plan.recipe.area_start(area)),
        };
        let alignment = self.plan.context.limits().binding_alignment;
        let bytes = (base + bytes.start) / alignment * alignment..base + bytes.end;
        Window { range: BufferRange { buffer, bytes }, base }
    }
}

impl Window<'_> {
    fn base_in_binding(&self) -> i64 {
        self.base as i64 - self.range.bytes.start as i64
    }

    fn binding(&self) -> wgpu::BufferBinding<'_> {
        let BufferRange { buffer, bytes } = &self.range;
        wgpu::BufferBinding {
            buffer,
            offset: bytes.start,
            size: wgpu::BufferSize::new(self.range.size()),
        }
    }
}
