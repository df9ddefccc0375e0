//! Binds one dispatch to the stretches of its buffers that it reaches.

use std::ops::Range;

use super::compiled::{Compiled, Resources};
use super::range::Stretch;
use crate::kernel::{Arguments, Binding, Kernel, Sharing};
use crate::recipe::{Dispatch, Role};
use crate::transform::Problem;
use crate::{Context, Result};

/// What a recipe runs on, after it has been checked.
pub struct Buffers<'a> {
    pub context: &'a Context,
    pub compiled: &'a Compiled,
    /// The input and the output.
    pub sides: [Option<Stretch<'a>>; 2],
    pub scratch: Option<wgpu::Buffer>,
    pub filter: Option<&'a wgpu::Buffer>,
    /// Those of the callbacks, with their binding numbers.
    pub callers: Vec<(Stretch<'a>, u32)>,
}

#[derive(Clone, Debug)]
pub struct BoundDispatch {
    pipeline: wgpu::ComputePipeline,
    groups: Vec<wgpu::BindGroup>,
    grid: [u32; 2],
    /// For profiles: the number of its pass, and the bytes that it moves.
    pub pass: usize,
    pub bytes: u64,
}

/// The binding of one port.
struct Window<'a> {
    stretch: Stretch<'a>,
    /// Where the data of the port's role starts in the buffer.
    base: u64,
}

impl BoundDispatch {
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        (0..).zip(&self.groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(self.grid[0], self.grid[1], 1);
    }
}

impl Buffers<'_> {
    pub fn bind_all(&self, problem: &Problem) -> Result<Vec<BoundDispatch>> {
        let mut dispatches = Vec::new();
        self.compiled
            .recipe
            .for_each_dispatch(problem, |dispatch| dispatches.push(self.bind(&dispatch)));
        dispatches.into_iter().collect()
    }

    fn bind(&self, dispatch: &Dispatch<'_>) -> Result<BoundDispatch> {
        let (context, resources) = (self.context, &self.compiled.resources[dispatch.number]);
        let ports = dispatch.pass.roles().into_iter().zip(dispatch.byte_ranges());
        let mut windows: Vec<_> =
            ports.map(|(role, bytes)| self.window(resources, role, bytes)).collect();

        let (mut kernel, mut program) = (&dispatch.pass.kernel, &resources.program);
        let distant;
        if let (Sharing::OneBinding, [Some(input), Some(output), ..]) =
            (kernel.sharing, &mut windows[..])
        {
            let both = input.stretch.hull(&output.stretch);
            match &resources.for_distant_sides {
                Some(other) if both.size() > context.limits().binding_bytes => {
                    distant = Kernel { sharing: Sharing::TwoBindings, ..kernel.clone() };
                    (kernel, program) = (&distant, other);
                }
                _ => (input.stretch, output.stretch) = (both.clone(), both),
            }
        }

        // Buffers of their own, because a write through the queue would reach every execution in a submit.
        let uniform = |arguments: Arguments| {
            context.filled(
                "wgfft arguments",
                &arguments.bytes(kernel.precision),
                wgpu::BufferUsages::UNIFORM,
            )
        };
        let bases: Vec<_> =
            windows.iter().map(|it| it.as_ref().map_or(0, Window::base_in_binding)).collect();
        let arguments = uniform(dispatch.arguments(&bases))?;
        let numbering = kernel.callback().map(|_| uniform(dispatch.numbering())).transpose()?;
        let port = |port: usize| Some(windows[port].as_ref()?.stretch.binding());
        let resource = |binding| match binding {
            Binding::Arguments => Some(arguments.as_entire_binding()),
            Binding::Numbering => numbering.as_ref().map(wgpu::Buffer::as_entire_binding),
            Binding::Tables => resources.tables.as_deref().map(wgpu::Buffer::as_entire_binding),
            Binding::Input => port(0),
            Binding::Output => port(1),
            Binding::Filter => port(2),
        };
        let ours = kernel.bindings().into_iter().filter_map(resource).zip(0..);
        let callers = self.callers.iter().map(|(stretch, number)| (stretch.binding(), *number));
        let mut groups = vec![context.bind_group(&program.layout, ours)];
        groups.extend(
            program.callers_layout.as_ref().map(|layout| context.bind_group(layout, callers)),
        );
        let (pipeline, grid) = (program.pipeline.clone(), dispatch.grid());
        Ok(BoundDispatch {
            pipeline,
            groups,
            grid,
            pass: dispatch.number,
            bytes: dispatch.bytes_moved(),
        })
    }

    /// Covers `bytes` of a role's data, from as early as the device's alignment demands. A side that
    /// a callback replaces has none.
    fn window<'a>(
        &'a self,
        resources: &'a Resources,
        role: Role,
        bytes: Range<u64>,
    ) -> Option<Window<'a>> {
        let side = |side: usize| self.sides[side].as_ref().map(|it| (it.buffer, it.bytes.start));
        let (buffer, base) = match role {
            Role::Input => side(0)?,
            Role::Output => side(1)?,
            Role::Table => (resources.factors.as_deref()?, 0),
            Role::Filter => (self.filter?, 0),
            Role::Scratch(area) => (self.scratch.as_ref()?, self.compiled.recipe.area_start(area)),
        };
        let alignment = self.context.limits().binding_alignment;
        let bytes = (base + bytes.start) / alignment * alignment..base + bytes.end;
        Some(Window { stretch: Stretch { buffer, bytes }, base })
    }
}

impl Window<'_> {
    fn base_in_binding(&self) -> i64 {
        self.base as i64 - self.stretch.bytes.start as i64
    }
}
