//! The buffers of an array that may exceed one buffer, and its transfers.

use std::ops::Range;

use wgpu::Buffer;

use crate::planner::Distribution;
use crate::runtime::device::buffer::{self, STORAGE};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::region::BufferRegion;
use crate::runtime::transfer::pipeline::TransferPipeline;
use crate::side::Side;
use crate::{Layout, Result};

#[derive(Clone)]
pub struct ArrayBuffers {
    pub distribution: Distribution,
    /// The buffer of each part.
    pub buffers: Vec<Buffer>,
}

impl ArrayBuffers {
    /// Allocates an array of zeros.
    pub fn new(gpu: &Gpu, label: &str, distribution: Distribution) -> Result<Self> {
        Ok(Self { buffers: allocate_all(gpu, label, distribution.bytes())?, distribution })
    }

    /// Uploads the host's input to this array, or downloads this array to the host's output. The data has
    /// the layout `on_host` there, and the transfer covers this range of the overall progress.
    pub async fn transfer(
        &self,
        pipeline: &mut TransferPipeline<'_>,
        side: Side,
        on_host: &Layout,
        progress: Range<f64>,
    ) -> Result<()> {
        let count = self.buffers.len();
        let at = |done: usize| {
            progress.end - (count - done) as f64 / count as f64 * (progress.end - progress.start)
        };
        for (index, (part, buffer)) in self.distribution.parts.iter().zip(&self.buffers).enumerate()
        {
            let (shape, buffer) = (part.shape(), BufferRegion::whole(buffer));
            let (on_host, on_device) =
                (on_host.part(&part.start(), &shape), Layout::packed(on_host.element(), &shape));
            pipeline.begin_chunk(at(index)..at(index + 1)).await?;
            match side {
                Side::Input => pipeline.upload_array(None, &buffer, &on_host, &on_device).await?,
                Side::Output => pipeline.download_array(&buffer, &on_host, &on_device).await?,
            }
        }
        pipeline.finish().await
    }
}

pub fn allocate_all(
    gpu: &Gpu,
    label: &str,
    sizes: impl IntoIterator<Item = u64>,
) -> Result<Vec<Buffer>> {
    sizes.into_iter().map(|bytes| buffer::allocate(gpu, label, bytes, STORAGE)).collect()
}
