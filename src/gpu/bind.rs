//! Aims a plan at buffers. Everything that can be wrong with them is found here, before anything
//! is recorded.

use super::plan::Resources;
use crate::error::{ensure, error};
use crate::kernel::Binding;
use crate::recipe::{Pass, Role};
use crate::transform::Placement;
use crate::{BufferRange, Plan, Result};

/// A plan that has been checked against its buffers and bound to them, for hot loops.
///
/// It keeps alive all that it needs, so the plan and the buffer handles may be dropped.
#[derive(Clone, Debug)]
pub struct BoundPlan {
    dispatches: Vec<Dispatch>,
}

#[derive(Clone, Debug)]
struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    grid: [u32; 2],
}

impl BoundPlan {
    /// Records the transform into your compute pass. It replaces the pass's pipeline and its bind
    /// group 0, so set your own again afterwards.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        for Dispatch { pipeline, bindings, grid: [x, y] } in &self.dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(*x, *y, 1);
        }
    }

    /// Records the transform as a compute pass of its own.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some("wgfft"), timestamp_writes: None };
        self.dispatch(&mut encoder.begin_compute_pass(&descriptor));
    }
}

impl Plan {
    /// Checks and binds the buffers once, for a transform that is recorded many times.
    ///
    /// Each is a whole buffer with `STORAGE` usage, or a slice of one that starts at a multiple of
    /// 8 bytes. Binding never submits, polls or compiles.
    pub fn bind<'a>(
        &self,
        input: impl Into<BufferRange<'a>>,
        output: impl Into<BufferRange<'a>>,
    ) -> Result<BoundPlan> {
        let [input, output] = self.narrow(&input.into(), &output.into())?;
        let same_buffer = input.buffer == output.buffer;
        let wrong = match self.recipe.problem.placement {
            Placement::InPlace => {
                "this plan is in place, but was given an input and an output: call the `_in_place` method, or plan without `Transform::in_place`"
            }
            Placement::TwoBuffers if same_buffer => {
                "the input and the output are one buffer: plan with `Transform::in_place` to overwrite the input, or with `Transform::shared_buffer` for disjoint ranges"
            }
            Placement::SharedBuffer if !same_buffer => {
                "this plan takes two ranges of one buffer, but was given two buffers: plan without `Transform::shared_buffer`"
            }
            Placement::SharedBuffer if input.overlaps(&output) => &format!(
                "the input at bytes {:?} overlaps the output at bytes {:?}: move them apart, or plan with `Transform::in_place`",
                input.bytes, output.bytes
            ),
            _ => return self.bind_checked([input, output]),
        };
        Err(error!(InvalidArgument, "{wrong}"))
    }

    /// [`bind`](Self::bind) for a plan of [`Transform::in_place`](crate::Transform::in_place).
    pub fn bind_in_place<'a>(&self, data: impl Into<BufferRange<'a>>) -> Result<BoundPlan> {
        ensure!(
            self.recipe.problem.placement == Placement::InPlace,
            InvalidArgument,
            "this plan is out of place, but was given one buffer: give it an input and an output, or plan with `Transform::in_place`"
        );
        let data = data.into();
        self.bind_checked(self.narrow(&data, &data)?)
    }

    fn narrow<'a>(
        &self,
        input: &BufferRange<'a>,
        output: &BufferRange<'a>,
    ) -> Result<[BufferRange<'a>; 2]> {
        let problem = &self.recipe.problem;
        Ok([
            input.holding(self.input(), "input", problem)?,
            output.holding(self.output(), "output", problem)?,
        ])
    }

    fn bind_checked(&self, [input, output]: [BufferRange<'_>; 2]) -> Result<BoundPlan> {
        // Scratch has room for the inverse too, but this plan uses no more than its output binds.
        let limit = self.context.planning_limits().binding_bytes / 8 * 8;
        let range = |role| match (role, &self.scratch) {
            (Role::Input, _) => input.clone(),
            (Role::Output, _) => output.clone(),
            (Role::Scratch, Some(scratch)) => scratch.slice(..scratch.size().min(limit)).into(),
            (Role::Scratch, None) => unreachable!("a recipe that uses scratch asks for some"),
        };
        let dispatches = (self.recipe.passes.iter().zip(&self.resources))
            .map(|(pass, resources)| self.bind_pass(pass, resources, pass.roles().map(range)));
        Ok(BoundPlan { dispatches: dispatches.collect::<Result<_>>()? })
    }

    fn bind_pass(
        &self,
        pass: &Pass,
        resources: &Resources,
        [from, to]: [BufferRange<'_>; 2],
    ) -> Result<Dispatch> {
        let windows = match pass.kernel.single_binding {
            true => [self.window(&from.hull(&to))?, self.window(&from.hull(&to))?],
            false => [self.window(&from)?, self.window(&to)?],
        };
        let starts = [from.bytes.start - windows[0].offset, to.bytes.start - windows[1].offset];
        // A buffer of its own, because a write through the queue would reach every execution in a submit.
        let arguments = pass.arguments(starts).words();
        let arguments = self.context.filled(
            "wgfft arguments",
            bytemuck::cast_slice(&arguments),
            wgpu::BufferUsages::UNIFORM,
        )?;

        let entry = |(binding, number)| {
            let buffer = match binding {
                Binding::Arguments => arguments.as_entire_buffer_binding(),
                Binding::Input => windows[0].clone(),
                Binding::Output => windows[1].clone(),
                Binding::Tables => resources.tables.as_ref()?.as_entire_buffer_binding(),
            };
            Some(wgpu::BindGroupEntry {
                binding: number,
                resource: wgpu::BindingResource::Buffer(buffer),
            })
        };
        let entries: Vec<_> =
            pass.kernel.bindings().into_iter().zip(0..).filter_map(entry).collect();
        let bindings = self.context.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("wgfft"),
            layout: &resources.program.layout,
            entries: &entries,
        });
        Ok(Dispatch { pipeline: resources.program.pipeline.clone(), bindings, grid: pass.grid() })
    }

    /// A binding that covers `range`, starting as early as the device's alignment demands.
    fn window<'a>(&self, range: &BufferRange<'a>) -> Result<wgpu::BufferBinding<'a>> {
        let alignment = u64::from(self.context.0.limits.min_storage_buffer_offset_alignment);
        let offset = range.bytes.start / alignment * alignment;
        let (size, limit) =
            (range.bytes.end - offset, self.context.planning_limits().binding_bytes);
        ensure!(
            size <= limit,
            Unsupported,
            "bytes {:?} of a buffer take a binding of {size} bytes, but the device binds at most {limit} at once: start the data at a multiple of {alignment} bytes, keep the ranges of a shared buffer close together, or use a smaller batch",
            range.bytes
        );
        Ok(wgpu::BufferBinding { buffer: range.buffer, offset, size: wgpu::BufferSize::new(size) })
    }
}
