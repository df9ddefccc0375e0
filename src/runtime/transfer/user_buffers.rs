//! Moves data between host memory and the user's buffers.

use std::any::type_name;
use std::ops::Range;

use bytemuck::{Pod, cast_slice_mut};
use wgpu::{BufferUsages, COPY_BUFFER_ALIGNMENT, MAP_ALIGNMENT, MapMode};

use super::host::{HostData, HostInput, HostOutput};
use super::locked_bytes::LockedBytes;
use super::memcpy;
use super::new_output::while_preparing;
use super::pipeline::TransferPipeline;
use super::runs::Runs;
use super::staged_submit::is_mappable;
use crate::error::ensure;
use crate::host_memory::zeros;
use crate::runtime::device::commands::Commands;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::device::receipt::check_completion;
use crate::runtime::device::wait;
use crate::runtime::primitives::mapping::{Mapping, read_and_unmap, write_and_unmap};
use crate::runtime::primitives::region::BufferRegion;
use crate::{Result, Sink};

/// Copies `data` to the start of `target`, and waits. A mappable buffer is written directly.
pub async fn write(gpu: &Gpu, target: BufferRegion<'_>, data: HostInput<'_>) -> Result<()> {
    let target = checked_prefix(target, data.bytes(), MapMode::Write)?;
    let runs = Runs::contiguous(data.bytes());
    if is_mappable(&target, MapMode::Write) && data.bytes() > 0 {
        let mapped = map(gpu, &target, MapMode::Write).await?;
        let padding = (target.bytes.start - mapped.start) as usize;
        return write_and_unmap(gpu.device(), target.buffer, mapped, |view| {
            let view = view.into_slice(padding..);
            memcpy::to_mapped(gpu.copy_threads(), data, &runs, 0..target.size(), view)
        });
    }
    let host = HostData::Separate { input: data, output: HostOutput::Slice(&mut []) };
    let mut pipeline = TransferPipeline::new(gpu, "wgfft write to a buffer", host, None);
    pipeline.upload(&target, 0..target.size(), &runs).await?;
    pipeline.finish().await
}

/// Fills `data` from the start of `source`. A mappable buffer is read directly.
pub async fn read(gpu: &Gpu, source: BufferRegion<'_>, data: HostOutput<'_>) -> Result<()> {
    let source = checked_prefix(source, data.bytes(), MapMode::Read)?;
    let runs = Runs::contiguous(data.bytes());
    if is_mappable(&source, MapMode::Read) && data.bytes() > 0 {
        let mapped = map(gpu, &source, MapMode::Read).await?;
        let padding = (source.bytes.start - mapped.start) as usize;
        return read_and_unmap(gpu.device(), source.buffer, mapped, |view| {
            memcpy::from_mapped(gpu.copy_threads(), data, &runs, 0..source.size(), &view[padding..])
        });
    }
    let host = HostData::Separate { input: HostInput::Slice(&[]), output: data };
    let mut pipeline = TransferPipeline::new(gpu, "wgfft read from a buffer", host, None);
    pipeline.download(&source, 0..source.size(), &runs).await?;
    pipeline.finish().await
}

/// Like [`read`], but other threads prepare the sink meanwhile.
pub async fn read_to_sink(gpu: &Gpu, source: BufferRegion<'_>, sink: &dyn Sink<u8>) -> Result<()> {
    while_preparing(gpu, sink, read(gpu, source, HostOutput::Sink(sink))).await
}

/// Reads all of `source` into a new vector.
pub async fn download<T: Pod>(gpu: &Gpu, source: BufferRegion<'_>) -> Result<Vec<T>> {
    ensure!(
        source.size().checked_rem(size_of::<T>() as u64) == Some(0),
        InvalidArgument,
        "{} bytes are no whole number of {}, at {} bytes each: download a slice that is",
        source.size(),
        type_name::<T>(),
        size_of::<T>()
    );
    let length = usize::try_from(source.size() / size_of::<T>() as u64).unwrap_or(usize::MAX);
    let mut data = zeros(length, "the download")?;
    read_to_sink(gpu, source, &LockedBytes::new(cast_slice_mut(&mut data))).await?;
    Ok(data)
}

/// Maps the region, and returns the mapped bytes. Alignment may make them start before the region.
async fn map(gpu: &Gpu, region: &BufferRegion<'_>, mode: MapMode) -> Result<Range<u64>> {
    let bytes = region.bytes.start / MAP_ALIGNMENT * MAP_ALIGNMENT..region.bytes.end;
    // Writes through the queue do not start until the next submit.
    Commands::new(gpu, "wgfft flush before mapping").submit()?;
    check_completion(gpu).await?;
    let mapping = Mapping::new(gpu.device(), region.buffer.clone(), mode, bytes.clone())?;
    // This waits for the latest submit, because another thread may have used the buffer since.
    wait::poll_until(gpu, None, || mapping.is_done())?;
    mapping.done().await;
    mapping.into_buffer()?;
    Ok(bytes)
}

/// Returns the first `bytes` of a region, or an error if the host cannot access them in this `mode`.
fn checked_prefix(
    region: BufferRegion<'_>,
    bytes: usize,
    mode: MapMode,
) -> Result<BufferRegion<'_>> {
    let (verb, usage_name, usages) = match mode {
        MapMode::Write => ("written", "COPY_DST", BufferUsages::COPY_DST | BufferUsages::MAP_WRITE),
        MapMode::Read => ("read", "COPY_SRC", BufferUsages::COPY_SRC | BufferUsages::MAP_READ),
    };
    ensure!(
        region.buffer.usage().intersects(usages),
        InvalidArgument,
        "the buffer lacks the {usage_name} usage, which it needs to be {verb}: add it, or use `Context::buffer`"
    );
    ensure!(
        bytes as u64 <= region.size(),
        InvalidArgument,
        "{bytes} bytes cannot be {verb}, because the buffer holds {}",
        region.size()
    );
    // A read may copy the whole of its last word, and discard the extra bytes.
    let rounded = (bytes as u64).next_multiple_of(COPY_BUFFER_ALIGNMENT);
    let may_round = mode == MapMode::Read && region.bytes.start + rounded <= region.buffer.size();
    let prefix = region.slice(&(0..if may_round { rounded } else { bytes as u64 }));
    ensure!(
        [prefix.bytes.start, prefix.bytes.end].iter().all(|end| end % COPY_BUFFER_ALIGNMENT == 0),
        InvalidArgument,
        "bytes {:?} cannot be {verb}: both ends must be multiples of {COPY_BUFFER_ALIGNMENT}",
        prefix.bytes
    );
    Ok(prefix)
}
