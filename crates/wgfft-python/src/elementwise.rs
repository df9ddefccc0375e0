//! Runs an [elementwise kernel](crate::elementwise_kernel) on strided arrays of any size.

use std::ops::Range;
use std::time::Duration;

use bytemuck::{bytes_of, cast_slice};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wgfft::wgpu::{self, ErrorFilter};
use wgfft::{Complex32, Complex64};

use crate::buffer::Buffer;
use crate::call::lock;
use crate::elementwise_kernel::{Input, Kernel, MAX_AXES, Operation, WORKGROUP_SIZE};
use crate::errors::Result;
use crate::gpu::{Gpu, Program, WorkKey};
use crate::queue::Work;
use crate::scalar::Dtype;

/// The output and up to two inputs.
const MAX_ARRAYS: usize = 3;

/// Every device allows this many workgroups along one dimension.
const MAX_WORKGROUPS: usize = 65535;

/// The speed that decides how much goes into one submit. The slowest GPUs have a fifth of it.
const BYTES_PER_SECOND: f64 = 50e9;
const INTEGER_F64_SLOWDOWN: f64 = 50.0;

/// A device array as the tuple `(buffer, dtype, offset, strides)`, counted in its elements.
#[derive(FromPyObject)]
pub struct View(Py<Buffer>, Dtype, i64, Vec<i64>);

#[derive(FromPyObject)]
pub enum Operand {
    Array(View),
    Scalar(Complex64),
}

/// A box of indices, and where each array has them. Array 0 is the output.
#[derive(Clone)]
struct Block {
    offsets: [i64; MAX_ARRAYS],
    /// The axes, innermost first. There is at least one.
    axes: Vec<Axis>,
}

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    strides: [i64; MAX_ARRAYS],
}

/// The parts of an operation that all its blocks share.
struct Launch<'a> {
    gpu: &'a Gpu,
    kernel: Kernel,
    scalar: Complex64,
    /// Each array's buffer, and the bytes of its elements.
    arrays: Vec<(&'a wgpu::Buffer, u64)>,
    binding_alignment: u64,
    max_binding_bytes: u64,
}

/// Queues the operation. The output must not be empty, or share its buffer with an input.
pub fn run(
    gpu: &Gpu,
    operation: Operation,
    shape: &[usize],
    output: &View,
    operands: &[Operand],
) -> Result<()> {
    let (mut views, mut inputs, mut scalar) = (vec![output], Vec::new(), Complex64::ZERO);
    for operand in operands {
        inputs.push(match operand {
            Operand::Array(view) => {
                views.push(view);
                Input::Array(view.1.check_is_value()?)
            }
            Operand::Scalar(value) => {
                scalar = *value;
                Input::Scalar { is_complex: value.im != 0.0 }
            }
        });
    }
    if views.len() > MAX_ARRAYS || views.iter().any(|view| view.3.len() != shape.len()) {
        return Err(PyValueError::new_err("the operands do not match the shape").into());
    }
    let arrays = views.iter().map(|view| Ok((view.0.get().on(gpu)?, view.1.bytes as u64)));
    let limits = gpu.context.device().limits();
    let launch = Launch {
        gpu,
        kernel: Kernel { operation, output: output.1.check_is_value()?, inputs },
        scalar,
        arrays: arrays.collect::<Result<_>>()?,
        binding_alignment: u64::from(limits.min_storage_buffer_offset_alignment).max(16),
        max_binding_bytes: limits.max_storage_buffer_binding_size,
    };
    launch.enqueue(Block::new(shape, &views))
}

impl Block {
    /// Sorts the axes into the output's order, so that stores coalesce, and merges those that it can.
    fn new(shape: &[usize], views: &[&View]) -> Self {
        let of_each_array = |get: &dyn Fn(&View) -> i64| {
            std::array::from_fn(|array| views.get(array).map_or(0, |view| get(view)))
        };
        let axis = |i: usize| Axis { length: shape[i], strides: of_each_array(&|view| view.3[i]) };
        let mut sorted = Vec::from_iter((0..shape.len()).filter(|&i| shape[i] > 1).map(axis));
        sorted.sort_by_key(|axis| axis.strides[0].abs());
        let mut axes: Vec<Axis> = Vec::new();
        for axis in sorted {
            match axes.last_mut() {
                Some(inner) if inner.strides.map(|s| s * inner.length as i64) == axis.strides => {
                    inner.length *= axis.length;
                }
                _ => axes.push(axis),
            }
        }
        if axes.is_empty() {
            axes.push(Axis { length: 1, strides: [0; MAX_ARRAYS] });
        }
        Self { offsets: of_each_array(&|view| view.2), axes }
    }

    fn element_count(&self) -> usize {
        self.axes.iter().map(|axis| axis.length).product()
    }

    /// Returns the range from an array's lowest element to its highest.
    fn span(&self, array: usize) -> Range<u64> {
        let reaches = self.axes.iter().map(|axis| (axis.length as i64 - 1) * axis.strides[array]);
        let lowest = self.offsets[array] + reaches.clone().map(|reach| reach.min(0)).sum::<i64>();
        let highest = self.offsets[array] + reaches.map(|reach| reach.max(0)).sum::<i64>();
        lowest as u64..highest as u64 + 1
    }

    /// Cuts the block in two, along the axis that reaches furthest in this array.
    fn halves(&self, array: usize) -> [Self; 2] {
        let reach =
            |&i: &usize| (self.axes[i].length as i64 - 1) * self.axes[i].strides[array].abs();
        let index = (0..self.axes.len()).max_by_key(reach).expect("a block has an axis");
        let Axis { length, strides } = self.axes[index];
        [0..length / 2, length / 2..length].map(|part| {
            let mut half = self.clone();
            half.axes[index].length = part.len();
            for (offset, stride) in half.offsets.iter_mut().zip(strides) {
                *offset += part.start as i64 * stride;
            }
            if part.len() == 1 && half.axes.len() > 1 {
                half.axes.remove(index);
            }
            half
        })
    }
}

impl Launch<'_> {
    /// Queues one dispatch for the block, or several if it exceeds the device's limits.
    fn enqueue(&self, block: Block) -> Result<()> {
        let bindings = Vec::from_iter((0..self.arrays.len()).map(|i| self.binding(&block, i)));
        let workgroups = block.element_count().div_ceil(WORKGROUP_SIZE);
        let too_wide =
            bindings.iter().position(|(_, bytes)| bytes.end - bytes.start > self.max_binding_bytes);
        if let Some(array) = too_wide.or((workgroups > MAX_WORKGROUPS).then_some(0)) {
            return block.halves(array).into_iter().try_for_each(|half| self.enqueue(half));
        }
        let arguments = self.arguments(&block, &bindings);
        let program =
            Program::Elementwise { kernel: self.kernel.clone(), arguments: arguments.clone() };
        let time = self.estimated_time(&block);
        self.gpu.enqueue(WorkKey { program, bindings }, time, |key| {
            let pipeline = self.pipeline()?;
            let bind_group = self.bind_group(&pipeline, &arguments, &key.bindings)?;
            Ok(Work::Elementwise { pipeline, bind_group, workgroups: workgroups as u32 })
        })
    }

    fn estimated_time(&self, block: &Block) -> Duration {
        let has_f64 = self.gpu.context.device().features().contains(wgpu::Features::SHADER_F64);
        let slowdown = if self.kernel.is_double() && !has_f64 { INTEGER_F64_SLOWDOWN } else { 1.0 };
        let element_bytes: u64 = self.arrays.iter().map(|(_, bytes)| bytes).sum();
        let bytes = element_bytes as f64 * block.element_count() as f64;
        Duration::from_secs_f64(slowdown * bytes / BYTES_PER_SECOND)
    }

    fn binding(&self, block: &Block, array: usize) -> (wgpu::Buffer, Range<u64>) {
        let ((buffer, element_bytes), span) = (self.arrays[array], block.span(array));
        let start = span.start * element_bytes / self.binding_alignment * self.binding_alignment;
        (buffer.clone(), start..span.end * element_bytes)
    }

    /// Returns the bytes of the struct `Arguments` in `elementwise.wgsl`.
    fn arguments(&self, block: &Block, bindings: &[(wgpu::Buffer, Range<u64>)]) -> Vec<u8> {
        let mut words = [[0_i32; 4]; 2 + MAX_AXES];
        for (array, ((_, bytes), (_, element_bytes))) in
            bindings.iter().zip(&self.arrays).enumerate()
        {
            words[0][array] = (block.offsets[array] - (bytes.start / element_bytes) as i64) as i32;
        }
        words[1] = [block.element_count() as i32, block.axes.len() as i32, 0, 0];
        for (entry, Axis { length, strides: [x, y, z] }) in words[2..].iter_mut().zip(&block.axes) {
            *entry = [*x as i32, *y as i32, *z as i32, *length as i32];
        }
        let single =
            [Complex32::new(self.scalar.re as f32, self.scalar.im as f32), Complex32::ZERO];
        let scalar =
            if self.kernel.is_double() { bytes_of(&self.scalar) } else { bytes_of(&single) };
        [cast_slice(&words), scalar].concat()
    }

    fn pipeline(&self) -> Result<wgpu::ComputePipeline> {
        if let Some(pipeline) = lock(&self.gpu.pipelines).get(&self.kernel) {
            return Ok(pipeline.clone());
        }
        let device = self.gpu.context.device();
        let label = format!("wgfft elementwise {:?}", self.kernel.operation);
        let wgsl = self.kernel.wgsl(device.features().contains(wgpu::Features::SHADER_F64));
        let pipeline = catch_errors(device, || {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            let module = wgpu::ShaderModuleDescriptor { label: Some(&label), source };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&label),
                layout: None,
                module: &device.create_shader_module(module),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        })?;
        lock(&self.gpu.pipelines).insert(self.kernel.clone(), pipeline.clone());
        Ok(pipeline)
    }

    fn bind_group(
        &self,
        pipeline: &wgpu::ComputePipeline,
        arguments: &[u8],
        arrays: &[(wgpu::Buffer, Range<u64>)],
    ) -> Result<wgpu::BindGroup> {
        let arguments = self.gpu.context.upload(arguments)?;
        let arrays = arrays.iter().map(|(buffer, bytes)| {
            let size = wgpu::BufferSize::new(bytes.end - bytes.start);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: bytes.start, size })
        });
        let resources = [arguments.as_entire_binding()].into_iter().chain(arrays);
        let entries = (0..).zip(resources);
        let entries = entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let device = self.gpu.context.device();
        catch_errors(device, || {
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("wgfft elementwise"),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &Vec::from_iter(entries),
            })
        })
    }
}

/// Returns the errors that wgpu would otherwise pass to its handler, which panics.
fn catch_errors<T>(device: &wgpu::Device, create: impl FnOnce() -> T) -> Result<T> {
    let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
    let scopes = filters.map(|filter| device.push_error_scope(filter));
    let created = create();
    // The scopes have to be closed in reverse order, and all of them.
    let errors = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
    Vec::from_iter(errors).into_iter().next().map_or(Ok(created), |error| Err(error.into()))
}
