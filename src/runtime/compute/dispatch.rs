//! Binds each dispatch to the ranges of its buffers that it accesses.

use std::collections::HashMap;
use std::time::Duration;

use super::bound_side::BoundSide;
use super::compiled::CompiledPlan;
use super::program::Program;
use crate::Result;
use crate::ir::{Binding, Kernel, Sharing};
use crate::planner::{Dispatch, PerPort, Port, ValueId};
use crate::problem::WORD_BYTES;
use crate::runtime::device::buffer;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::bind_group::{self, GroupEntries};
use crate::runtime::primitives::region::BufferRegion;
use crate::side::{Io, Side};

/// A compiled plan with the buffers that it runs on. The buffers have already been checked.
pub struct Binder<'a> {
    pub gpu: &'a Gpu,
    pub compiled: &'a CompiledPlan,
    pub sides: Io<BoundSide<'a>>,
    pub scratch: Option<wgpu::Buffer>,
    /// The spectrum of a convolution's filter.
    pub filter: Option<&'a wgpu::Buffer>,
    /// The buffers of the callbacks, with their binding numbers.
    pub callback_buffers: Vec<(BufferRegion<'a>, u32)>,
}

/// Uniform buffers by their pass and their contents. Dispatches that are bound together share equal ones, which
/// matters because wgpu scans all buffers of the device whenever it drops one.
pub(super) type Uniforms = HashMap<(usize, Vec<u8>), wgpu::Buffer>;

/// A dispatch that is ready to be recorded.
#[derive(Clone, Debug)]
pub struct BoundDispatch {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) groups: Vec<wgpu::BindGroup>,
    /// The entries of group 0. They are kept only if the plan has scratch or a filter, because
    /// those buffers can be replaced later.
    pub(super) entries: Option<GroupEntries>,
    pub(super) grid: [u32; 2],
    /// The index of the pass in the execution plan.
    pub pass: usize,
    /// The number of bytes that the dispatch reads and writes.
    pub bytes: u64,
    pub estimated_time: Duration,
    /// Whether this completes the fused dispatch before it. No other work may come between the two.
    pub is_clean_up: bool,
}

/// The range of a buffer that is bound for one port.
pub struct BindingRange<'a> {
    pub region: BufferRegion<'a>,
    /// The byte of the buffer at which the port's value starts. It may be before the bound range.
    base: u64,
}

/// The binding range of each port. It is `None` for a texture, and for a side that a callback
/// replaces.
pub type BindingRanges<'a> = PerPort<Option<BindingRange<'a>>>;

/// Selects one of the two bindings that a port can have.
#[derive(Clone, Copy, PartialEq)]
pub enum Plane {
    /// The real parts of planar data, or all of any other data.
    Main,
    /// The imaginary parts of planar data, if they have their own binding.
    Imaginary,
}

impl BoundDispatch {
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        for (index, group) in (0..).zip(&self.groups) {
            pass.set_bind_group(index, group, &[]);
        }
        pass.dispatch_workgroups(self.grid[0], self.grid[1], 1);
    }

    /// Returns this dispatch with another buffer as its scratch or its filter. This opens no error
    /// scope.
    pub fn with_buffer_replaced(
        &self,
        device: &wgpu::Device,
        old: &wgpu::Buffer,
        new: &wgpu::Buffer,
    ) -> Self {
        let mut dispatch = self.clone();
        if let Some(entries) = &mut dispatch.entries
            && entries.replace(old, new)
        {
            dispatch.groups[0] = entries.bind_group(device);
        }
        dispatch
    }
}

impl Binder<'_> {
    pub(super) fn bind(
        &self,
        dispatch: &Dispatch<'_>,
        uniforms: &mut Uniforms,
    ) -> Result<BoundDispatch> {
        let resources = &self.compiled.resources[dispatch.number];
        let mut main = self.binding_ranges(dispatch, Plane::Main);
        let mut imaginary = self.binding_ranges(dispatch, Plane::Imaginary);
        let mut kernel = &dispatch.pass.kernel;
        let mut program =
            resources.program.as_ref().expect("a pass that is not fused has a program");
        let distant;
        // The input and the output share one binding, unless they are too far apart for that.
        if kernel.sharing == Sharing::OneBinding {
            let both = hull(&main).map_or(0, |both| both.size());
            match &resources.for_distant_sides {
                Some(other) if both > self.gpu.limits().binding_bytes => {
                    distant = Kernel { sharing: Sharing::TwoBindings, ..kernel.clone() };
                    (kernel, program) = (&distant, other);
                }
                _ => [&mut main, &mut imaginary].into_iter().for_each(join),
            }
        }

        let mut bound = self.bind_kernel(dispatch, kernel, program, &main, &imaginary, uniforms)?;
        if let Some(layout) = &program.callback_layout {
            let label = &self.compiled.labels[dispatch.number].bind_group;
            let buffers =
                self.callback_buffers.iter().map(|(region, number)| (region.binding(), *number));
            bound.groups.push(bind_group::create(self.gpu.device(), label, layout, buffers)?);
        }
        let (bytes, estimated_time) = (dispatch.bytes_moved(), dispatch.estimated_time());
        Ok(BoundDispatch { bytes, estimated_time, ..bound })
    }

    /// Binds group 0, which has every binding but those of the callbacks.
    fn bind_kernel(
        &self,
        dispatch: &Dispatch<'_>,
        kernel: &Kernel,
        program: &Program,
        main: &BindingRanges<'_>,
        imaginary: &BindingRanges<'_>,
        shared: &mut Uniforms,
    ) -> Result<BoundDispatch> {
        let labels = &self.compiled.labels[dispatch.number];
        let conversion = self.compiled.exec_plan.problem.formats.input.conversion;
        // A uniform buffer is never rewritten, because a write through the queue would affect
        // every execution in a submit.
        let uniform = |binding| {
            let bytes = match binding {
                Binding::Arguments => dispatch.arguments(bases(main)).bytes(kernel.precision),
                Binding::Numbering => dispatch.numbering().bytes(kernel.precision),
                Binding::Format => dispatch
                    .format_arguments(bases(main), bases(imaginary), conversion)
                    .bytes(kernel.precision),
                Binding::Terms => dispatch.term_arguments().bytes(kernel.precision),
                _ => return Ok(None),
            };
            let key = (dispatch.number, bytes);
            if let Some(buffer) = shared.get(&key) {
                return Ok(Some(buffer.clone()));
            }
            let buffer = buffer::with_contents(
                self.gpu,
                &labels.arguments,
                &key.1,
                wgpu::BufferUsages::UNIFORM,
            )?;
            shared.insert(key, buffer.clone());
            Ok(Some(buffer))
        };
        let bindings = kernel.bindings();
        let uniforms = bindings.iter().copied().map(uniform).collect::<Result<Vec<_>>>()?;

        let tables = self.compiled.resources[dispatch.number].tables.as_deref();
        let texture = |side: Side| {
            Some(wgpu::BindingResource::TextureView(&self.sides[side].texture.as_ref()?.view))
        };
        let resources =
            bindings.iter().zip(&uniforms).filter_map(|(binding, uniform)| match *binding {
                Binding::Input => resource(&main.input).or_else(|| texture(Side::Input)),
                Binding::Output => resource(&main.output).or_else(|| texture(Side::Output)),
                Binding::Filter => resource(&main.filter),
                Binding::Imaginary(side) => resource(&imaginary[side]),
                Binding::Tables => tables.map(wgpu::Buffer::as_entire_binding),
                _ => uniform.as_ref().map(wgpu::Buffer::as_entire_binding),
            });
        self.bind_program(program, dispatch.number, resources.collect(), dispatch.grid())
    }

    /// Returns a dispatch with these `resources` as its group 0. Its bytes and its time are left at 0.
    pub(super) fn bind_program(
        &self,
        program: &Program,
        pass: usize,
        resources: Vec<wgpu::BindingResource<'_>>,
        grid: [u32; 2],
    ) -> Result<BoundDispatch> {
        let (label, layout) = (&self.compiled.labels[pass].bind_group, &program.layout);
        let is_replaceable = self.scratch.is_some() || self.filter.is_some();
        let entries = is_replaceable.then(|| GroupEntries::new(label, layout, &resources));
        let numbered = resources.into_iter().zip(0..);
        Ok(BoundDispatch {
            pipeline: program.pipeline.clone(),
            groups: vec![bind_group::create(self.gpu.device(), label, layout, numbered)?],
            entries,
            grid,
            pass,
            bytes: 0,
            estimated_time: Duration::ZERO,
            is_clean_up: false,
        })
    }

    /// Returns ranges that cover the bytes that each port accesses, with their starts rounded down
    /// to the device's alignment.
    pub(super) fn binding_ranges(
        &self,
        dispatch: &Dispatch<'_>,
        plane: Plane,
    ) -> BindingRanges<'_> {
        let alignment = self.gpu.limits().binding_alignment;
        let range = |port: Port| {
            let (buffer, start) = self.start(dispatch.number, dispatch.value(port)?, plane)?;
            let base = match plane {
                Plane::Main => start,
                Plane::Imaginary => start + dispatch.imaginary_plane_offset(port)?,
            };
            let bytes = dispatch.byte_range(port);
            let end = (base + bytes.end).next_multiple_of(WORD_BYTES);
            let bytes = (base + bytes.start) / alignment * alignment..end;
            Some(BindingRange { region: BufferRegion { buffer, bytes }, base })
        };
        PerPort::from_fn(range)
    }

    /// Returns the buffer that holds one plane of a value in a pass, and the byte at which it starts.
    fn start(&self, pass: usize, value: ValueId, plane: Plane) -> Option<(&wgpu::Buffer, u64)> {
        let CompiledPlan { exec_plan, resources, .. } = self.compiled;
        let side = |side: Side| {
            let planes = &self.sides[side].planes;
            let region = if plane == Plane::Main { planes.first()? } else { planes.last()? };
            Some((region.buffer, region.bytes.start))
        };
        match value {
            ValueId::Input => side(Side::Input),
            ValueId::Output => side(Side::Output),
            ValueId::Table => Some((resources[pass].filter_table.as_deref()?, 0)),
            ValueId::Filter => Some((self.filter?, 0)),
            ValueId::Temporary(temporary) => {
                Some((self.scratch.as_ref()?, exec_plan.scratch_offset(temporary)))
            }
            ValueId::Registers => None,
        }
    }
}

/// Returns the region that covers the binding ranges of both the input and the output.
fn hull<'a>(ranges: &BindingRanges<'a>) -> Option<BufferRegion<'a>> {
    Some(ranges.input.as_ref()?.region.hull(&ranges.output.as_ref()?.region))
}

/// Widens the binding ranges of the input and the output to one common range.
fn join(ranges: &mut BindingRanges<'_>) {
    if let Some(both) = hull(ranges) {
        ranges
            .input
            .iter_mut()
            .chain(&mut ranges.output)
            .for_each(|range| range.region = both.clone());
    }
}

fn resource<'a>(range: &Option<BindingRange<'a>>) -> Option<wgpu::BindingResource<'a>> {
    Some(range.as_ref()?.region.binding())
}

/// Returns where each port's value starts, in bytes from the start of its binding range.
pub fn bases(ranges: &BindingRanges<'_>) -> PerPort<i64> {
    let base = |range: &BindingRange<'_>| range.base as i64 - range.region.bytes.start as i64;
    PerPort::from_fn(|port| ranges[port].as_ref().map_or(0, base))
}
