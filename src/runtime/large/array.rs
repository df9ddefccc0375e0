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
        Ok(Self { buffers: allocate_all(gpu, label, distribution.buffer_bytes())?, distribution })
    }

    /// Uploads the host's input to this array, or downloads this array to the host's output. The data is
    /// packed there.
    pub async fn transfer(&self, pipeline: &mut TransferPipeline<'_>, side: Side) -> Result<()> {
        let distribution = &self.distribution;
        let on_host = &Layout::packed(distribution.element, &distribution.shape);
        let transfer = PartTransfer { distribution, side, on_host, progress: 0.0..1.0 };
        for (index, buffer) in self.buffers.iter().enumerate() {
            transfer.start(pipeline, index, buffer).await?;
        }
        pipeline.finish().await
    }
}

/// Moves the parts of an array between their buffers and the host.
pub struct PartTransfer<'a> {
    pub distribution: &'a Distribution,
    /// An input is uploaded, and an output is downloaded.
    pub side: Side,
    pub on_host: &'a Layout,
    /// The range of the overall progress that all parts cover together.
    pub progress: Range<f64>,
}

impl PartTransfer<'_> {
    /// Moves the part with this index. It has arrived once the pipeline has finished.
    pub async fn start(
        &self,
        pipeline: &mut TransferPipeline<'_>,
        index: usize,
        buffer: &Buffer,
    ) -> Result<()> {
        let (part, buffer) = (&self.distribution.parts[index], BufferRegion::whole(buffer));
        let on_host = self.on_host.part(&part.start(), &part.shape());
        let on_device = Layout::packed(on_host.element(), &part.shape());
        pipeline.begin_chunk(self.progress_after(index)..self.progress_after(index + 1)).await?;
        match self.side {
            Side::Input => pipeline.upload_array(None, &buffer, &on_host, &on_device).await,
            Side::Output => pipeline.download_array(&buffer, &on_host, &on_device).await,
        }
    }

    /// Returns the overall progress once this many parts have arrived.
    fn progress_after(&self, done: usize) -> f64 {
        let (count, Range { start, end }) = (self.distribution.parts.len(), &self.progress);
        end - (count - done) as f64 / count as f64 * (end - start)
    }
}

pub fn allocate_all(
    gpu: &Gpu,
    label: &str,
    sizes: impl IntoIterator<Item = u64>,
) -> Result<Vec<Buffer>> {
    sizes.into_iter().map(|bytes| buffer::allocate(gpu, label, bytes, STORAGE)).collect()
}
