//! Copies between buffers with a kernel. Unlike wgpu's own copies, that takes strides and single
//! bytes, works within one buffer, and goes into the same compute pass as the transforms.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::time::Duration;

use wgfft::wgpu;

use super::strided::StridedCopy;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::Region;
use crate::recorder::{Recorder, Work};

/// The sizes in bytes that one thread can move, largest first.
const UNITS: [usize; 3] = [16, 4, 1];

/// These two are the same as in copy.wgsl.
const WORKGROUP_THREADS: usize = 256;
const MAX_AXES: usize = 6;

/// Every device allows this many workgroups along one dimension.
const MAX_WORKGROUPS: usize = 65535;

/// Every device allows a binding to start at a multiple of this.
const BINDING_ALIGNMENT: u64 = 256;

/// The speed of a copy on a slow GPU, for its estimated time.
const BYTES_PER_NANOSECOND: u64 = 10;

/// The pipeline for each unit.
pub struct CopyKernels(HashMap<usize, wgpu::ComputePipeline>);

/// The bytes of a buffer that a kernel accesses.
struct Binding<'a> {
    buffer: &'a wgpu::Buffer,
    offset: u64,
    bytes: usize,
}

impl CopyKernels {
    /// Compiles the kernels now, so that no copy waits for the compiler. A GPU without compute shaders
    /// needs none, because all of its arrays are in host memory.
    pub fn new(gpu: &Gpu) -> Self {
        let units = UNITS.into_iter().filter(|_| gpu.context().can_compute());
        Self(units.map(|unit| (unit, compile(gpu.device(), unit))).collect())
    }

    /// Records a copy whose destination is in buffers. The source is either in buffers too, or is a
    /// layout at address 0 of `inline_source`.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        copy: StridedCopy,
        inline_source: Option<&wgpu::Buffer>,
    ) -> Result<()> {
        let gpu = recorder.gpu.clone();
        let unit = UNITS.into_iter().find(|&unit| copy.has_unit(unit)).unwrap_or(1);
        let pipeline = &self.0[&unit];
        let fits = |piece: &StridedCopy| {
            piece.bytes() / unit <= MAX_WORKGROUPS * WORKGROUP_THREADS
                && bindings(&gpu, piece, inline_source).is_some()
        };
        for piece in copy.in_units(unit).pieces(&fits) {
            let bindings = bindings(&gpu, &piece, inline_source).expect("the piece fits");
            let arguments = gpu.context().upload(&arguments(&piece, &bindings, unit))?;
            let work = Work::Copy {
                pipeline: pipeline.clone(),
                bind_group: bind_group(gpu.device(), pipeline, &arguments, &bindings),
                workgroups: (piece.bytes() / unit).div_ceil(WORKGROUP_THREADS) as u32,
            };
            recorder.declare(&piece.source, false);
            recorder.declare(&piece.destination, true);
            recorder
                .push(work, Duration::from_nanos(piece.bytes() as u64 / BYTES_PER_NANOSECOND))?;
        }
        Ok(())
    }
}

impl<'a> Binding<'a> {
    /// Returns `None` unless the region lies in one buffer and fits one binding.
    fn new(gpu: &Gpu, region: &'a Region, inline: Option<&'a wgpu::Buffer>) -> Option<Self> {
        let inline = inline.map(|buffer| (buffer, region.start.address as u64));
        let (buffer, offset) = inline.or_else(|| region.buffer(gpu))?;
        let bytes = region.span();
        let fits = bytes + 2 * BINDING_ALIGNMENT as usize <= gpu.limits.binding;
        fits.then_some(Self { buffer, offset, bytes })
    }

    /// Returns the number of bytes that are bound before the first that is accessed.
    fn lead(&self) -> u64 {
        self.offset % BINDING_ALIGNMENT
    }

    fn resource(&self) -> wgpu::BindingResource<'a> {
        let size = (self.lead() + self.bytes as u64).next_multiple_of(UNITS[0] as u64);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: self.buffer,
            offset: self.offset - self.lead(),
            size: NonZeroU64::new(size),
        })
    }
}

fn bindings<'a>(
    gpu: &Gpu,
    copy: &'a StridedCopy,
    inline_source: Option<&'a wgpu::Buffer>,
) -> Option<[Binding<'a>; 2]> {
    Some([
        Binding::new(gpu, &copy.source, inline_source)?,
        Binding::new(gpu, &copy.destination, None)?,
    ])
}

/// Returns the contents of the kernel's `Arguments`, for a copy that is split into units.
fn arguments(
    copy: &StridedCopy,
    bindings: &[Binding<'_>; 2],
    unit: usize,
) -> [[u32; 4]; 1 + MAX_AXES] {
    let in_units = |bytes: usize| (bytes / unit) as u32;
    let mut words = [[0; 4]; 1 + MAX_AXES];
    let axes = copy.source.axes.iter().zip(&copy.destination.axes).rev().skip(1);
    let [source, destination] =
        bindings.each_ref().map(|binding| in_units(binding.lead() as usize));
    words[0] = [source, destination, in_units(copy.bytes()), axes.len() as u32 - 1];
    for (i, (source, destination)) in axes.enumerate() {
        words[1 + i] =
            [in_units(source.stride), in_units(destination.stride), source.length as u32, 0];
    }
    words
}

fn bind_group(
    device: &wgpu::Device,
    pipeline: &wgpu::ComputePipeline,
    arguments: &wgpu::Buffer,
    [source, destination]: &[Binding<'_>; 2],
) -> wgpu::BindGroup {
    let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("wgfft copy"),
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            entry(0, arguments.as_entire_binding()),
            entry(1, source.resource()),
            entry(2, destination.resource()),
        ],
    })
}

fn compile(device: &wgpu::Device, unit: usize) -> wgpu::ComputePipeline {
    let (word, copy_unit) = match unit {
        1 => ("atomic<u32>", include_str!("../../shaders/copy_byte.wgsl")),
        4 => ("u32", include_str!("../../shaders/copy_word.wgsl")),
        _ => ("vec4<u32>", include_str!("../../shaders/copy_word.wgsl")),
    };
    let wgsl =
        format!("alias Word = {word};\n{}{copy_unit}", include_str!("../../shaders/copy.wgsl"));
    let label = Some("wgfft copy");
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        module,
        layout: None,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}
