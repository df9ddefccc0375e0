//! Fills the buffer pool during planning, so that the first host run is as fast as later ones.

use super::chunk_buffers::ChunkBuffers;
use super::device_buffers::BufferSizes;
use super::host::HostData;
use super::method::TransferMethod;
use super::pipeline::TransferPipeline;
use super::runs::Runs;
use crate::Result;
use crate::problem::Problem;
use crate::runtime::device::buffer::{MAPPED_INPUT, MAPPED_OUTPUT, READ_BACK, UPLOAD};
use crate::runtime::device::gpu::Gpu;
use crate::side::Io;

/// Above this size, allocation is a small part of a host run, and is too costly to do in advance
/// for a run that may never happen.
const MAX_BYTES: u64 = 1 << 20;

/// Leaves in the pool the buffers that a host run of a small problem needs.
///
/// New buffers are slow until they have been cleared and mapped once, so this sends zeros through
/// them.
pub async fn warm_up_pool(gpu: &Gpu, problem: &Problem, methods: Io<TransferMethod>) -> Result<()> {
    let layouts = Io::new(&problem.input, &problem.output);
    let limit = MAX_BYTES.min(gpu.budget().transfer_bytes);
    if !layouts.iter().all(|layout| (1..=limit).contains(&layout.span_bytes())) {
        return Ok(());
    }
    let buffers = ChunkBuffers::new(gpu, problem, methods)?;
    let bytes = layouts.map(|layout| layout.word_range().end - layout.word_range().start);
    let (pool, sizes) = (gpu.pool(), BufferSizes::new(problem));
    let has_input = match methods.input {
        TransferMethod::Staged => pool.has(bytes.input, UPLOAD),
        TransferMethod::Mapped => pool.has(sizes.first, MAPPED_INPUT),
    };
    let has_output = match (methods.output, sizes.second) {
        (TransferMethod::Mapped, Some(size)) => pool.has(size, MAPPED_OUTPUT),
        _ => pool.has(bytes.output, READ_BACK),
    };
    if !has_input || !has_output {
        let Io { input, mut output } = bytes.map(|bytes| vec![0; bytes as usize]);
        let runs = bytes.map(|bytes| Runs::contiguous(bytes as usize));
        let chunk = buffers.next_chunk(gpu)?;
        let sides = chunk.sides();
        let host = HostData::slices(&input, &mut output);
        let mut pipeline = TransferPipeline::new(gpu, "wgfft pool: warm-up", host, None);
        pipeline.upload(&sides.input, 0..bytes.input, &runs.input).await?;
        pipeline.download(&sides.output, 0..bytes.output, &runs.output).await?;
        pipeline.finish().await?;
    }
    buffers.release(gpu);
    Ok(())
}
