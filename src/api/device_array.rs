//! An array on the device that may exceed one buffer.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};
#[cfg(not(target_family = "wasm"))]
use pollster::block_on;

use crate::error::ensure;
use crate::host_memory::zeros;
use crate::planner::Distribution;
use crate::problem::check_rank;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::large::array::ArrayBuffers;
use crate::runtime::transfer::host::HostData;
use crate::runtime::transfer::pipeline::TransferPipeline;
use crate::side::Side;
use crate::{Element, Region, Result};

const LABEL: &str = "wgfft DeviceArray";

/// A row-major array on the device, which spans as many buffers as it needs.
/// [`Context::array`](crate::Context::array) creates one, and an [`ArrayPlan`](crate::ArrayPlan) transforms it.
///
/// Like a buffer, it is a handle: clones refer to the same memory.
#[derive(Clone)]
pub struct DeviceArray<T> {
    pub(super) gpu: Gpu,
    pub(super) array: ArrayBuffers,
    element: PhantomData<T>,
}

impl<T: Element> DeviceArray<T> {
    pub(super) fn new(gpu: &Gpu, shape: &[usize]) -> Result<Self> {
        check_rank("the shape", shape.len(), 1)?;
        let array =
            ArrayBuffers::new(gpu, LABEL, Distribution::of_array(T::TYPE, shape, gpu.limits())?)?;
        Ok(Self { gpu: gpu.clone(), array, element: PhantomData })
    }

    /// Returns the number of elements along each axis, outermost first.
    pub fn shape(&self) -> &[usize] {
        &self.array.distribution.shape
    }

    /// Returns each part of the array with the buffer that holds it, for your own shaders and copies.
    ///
    /// A part is packed in row-major order from the start of its buffer, and the parts follow one another in
    /// that order too. An array that fits the device's largest buffer has one part. Any other has parts that
    /// each fit one storage binding. Their buffers have some spare room at the end, which plans may overwrite.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = (&Region, &wgpu::Buffer)> {
        self.array.distribution.parts.iter().zip(&self.array.buffers)
    }

    /// Replaces all elements, after the work submitted so far, and waits until the copy has finished.
    #[cfg(not(target_family = "wasm"))]
    pub fn write(&self, data: &[T]) -> Result<()> {
        block_on(self.write_async(data))
    }

    /// The async version of [`write`](Self::write).
    pub async fn write_async(&self, data: &[T]) -> Result<()> {
        self.transfer(Side::Input, data.len(), HostData::slices(cast_slice(data), &mut [])).await
    }

    /// Copies all elements to `data`, once the work submitted so far has finished.
    #[cfg(not(target_family = "wasm"))]
    pub fn read(&self, data: &mut [T]) -> Result<()> {
        block_on(self.read_async(data))
    }

    /// The async version of [`read`](Self::read).
    pub async fn read_async(&self, data: &mut [T]) -> Result<()> {
        self.transfer(Side::Output, data.len(), HostData::slices(&[], cast_slice_mut(data))).await
    }

    /// [Reads](Self::read) the array into a new vector.
    #[cfg(not(target_family = "wasm"))]
    pub fn download(&self) -> Result<Vec<T>> {
        block_on(self.download_async())
    }

    /// The async version of [`download`](Self::download).
    pub async fn download_async(&self) -> Result<Vec<T>> {
        let mut data = zeros(Region::whole(self.shape()).len(), "the download")?;
        self.read_async(&mut data).await.map(|()| data)
    }

    async fn transfer(&self, side: Side, length: usize, host: HostData<'_>) -> Result<()> {
        let (shape, needed) = (self.shape(), Region::whole(self.shape()).len());
        ensure!(
            length == needed,
            InvalidArgument,
            "the slice holds {length} elements, but an array of shape {shape:?} has {needed}"
        );
        if length == 0 {
            return Ok(());
        }
        let mut pipeline = TransferPipeline::new(&self.gpu, LABEL, host, None);
        self.array.transfer(&mut pipeline, side).await
    }
}

impl<T: Element> fmt::Debug for DeviceArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceArray")
            .field("shape", &self.shape())
            .field("parts", &self.parts().len())
            .finish()
    }
}
