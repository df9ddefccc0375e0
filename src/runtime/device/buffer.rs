//! Allocates buffers.

use std::fmt::Display;

use wgpu::{Buffer, BufferUsages, COPY_BUFFER_ALIGNMENT, MapMode};

use super::commands::Commands;
use super::gpu::Gpu;
use super::wait;
use crate::error::ensure;
use crate::runtime::primitives::error_scope::catch_now;
use crate::runtime::primitives::mapping::write_and_unmap;
use crate::{ErrorKind, Result};

pub const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
/// The usage of the buffers that the user gets. They can also hold the uniforms of a callback.
pub const GENERAL: BufferUsages = STORAGE.union(BufferUsages::UNIFORM);
pub const UPLOAD: BufferUsages = BufferUsages::MAP_WRITE.union(BufferUsages::COPY_SRC);
pub const READ_BACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);
// On unified memory, kernels use these two in place of a staging buffer and its copy.
pub const MAPPED_INPUT: BufferUsages = UPLOAD.union(BufferUsages::STORAGE);
pub const MAPPED_OUTPUT: BufferUsages = READ_BACK.union(BufferUsages::STORAGE);

/// The largest initial contents that wgpu may stage itself. The limit is small because wgpu loses
/// the device if it cannot allocate its own staging buffer.
const MAX_BYTES_STAGED_BY_WGPU: u64 = 1 << 20;

/// The most staging memory that [`with_contents_in_parts`] holds at one time.
const PART_BYTES: usize = 16 << 20;

/// Returns a buffer of zeros. Its size is rounded up to a multiple of 4 bytes.
pub fn allocate(gpu: &Gpu, label: &str, bytes: u64, usage: BufferUsages) -> Result<Buffer> {
    create(gpu, label, bytes, usage, false)
}

/// Like [`allocate`], but the buffer starts out mapped.
pub fn allocate_mapped(gpu: &Gpu, label: &str, bytes: u64, usage: BufferUsages) -> Result<Buffer> {
    create(gpu, label, bytes, usage, true)
}

/// Returns a storage buffer of zeros that the host can also map in this `mode`.
pub fn allocate_mappable(gpu: &Gpu, label: &str, bytes: u64, mode: MapMode) -> Result<Buffer> {
    ensure!(
        gpu.device().features().contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS),
        Unsupported,
        "the device lacks MAPPABLE_PRIMARY_BUFFERS: ask for it with `ContextOptions::features`, or use `Context::buffer`"
    );
    let usage = if mode == MapMode::Write { MAPPED_INPUT } else { MAPPED_OUTPUT };
    allocate(gpu, label, bytes, usage | BufferUsages::UNIFORM)
}

/// Returns a buffer of at least `bytes` from the pool, or a new one to put there later. A buffer
/// that the host can write is mapped, and has to be mapped again before it is put back.
pub fn from_pool(gpu: &Gpu, bytes: u64, usage: BufferUsages) -> Result<Buffer> {
    if let Some(buffer) = gpu.pool().take(bytes, usage) {
        return Ok(buffer);
    }
    match usage {
        UPLOAD => allocate_mapped(gpu, "wgfft pool: upload staging", bytes, usage),
        READ_BACK => allocate(gpu, "wgfft pool: read-back staging", bytes, usage),
        MAPPED_INPUT => allocate_mapped(gpu, "wgfft pool: mapped input", bytes, usage),
        MAPPED_OUTPUT => allocate(gpu, "wgfft pool: mapped output", bytes, usage),
        _ => allocate(gpu, "wgfft pool: input or output of a host run", bytes, usage),
    }
}

/// Returns a buffer that holds a copy of `contents`. Large contents take a submit.
pub fn with_contents(
    gpu: &Gpu,
    label: &str,
    contents: &[u8],
    usage: BufferUsages,
) -> Result<Buffer> {
    let bytes = contents.len() as u64;
    if bytes <= MAX_BYTES_STAGED_BY_WGPU {
        return fill_at_creation(gpu, label, contents, usage);
    }
    let buffer = allocate(gpu, label, bytes, usage | BufferUsages::COPY_DST)?;
    submit_upload(gpu, label, contents, &buffer, 0)?;
    Ok(buffer)
}

/// Like [`with_contents`], but needs staging memory for only one part of the contents at a time. It
/// waits between two parts.
pub fn with_contents_in_parts(
    gpu: &Gpu,
    label: &str,
    contents: &[u8],
    usage: BufferUsages,
) -> Result<Buffer> {
    if contents.len() <= PART_BYTES {
        return with_contents(gpu, label, contents, usage);
    }
    let buffer = allocate(gpu, label, contents.len() as u64, usage | BufferUsages::COPY_DST)?;
    for (index, part) in contents.chunks(PART_BYTES).enumerate() {
        submit_upload(gpu, label, part, &buffer, (index * PART_BYTES) as u64)?;
        wait::block_until_idle(gpu)?;
    }
    Ok(buffer)
}

fn submit_upload(
    gpu: &Gpu,
    label: &str,
    contents: &[u8],
    buffer: &Buffer,
    offset: u64,
) -> Result<()> {
    let upload_label = format!("{label} (upload)");
    let staging = fill_at_creation(gpu, &upload_label, contents, UPLOAD)?;
    let mut commands = Commands::new(gpu, &upload_label);
    commands.encoder().copy_buffer_to_buffer(&staging, 0, buffer, offset, staging.size());
    commands.count_copies_and_draws();
    commands.submit().map(drop)
}

/// Runs `allocate`. If the device is out of memory, frees unused memory and tries once more.
///
/// Freeing memory can run wgpu's callbacks, so the caller must hold no lock.
pub fn retry_if_full<T>(gpu: &Gpu, activity: impl Display, allocate: impl Fn() -> T) -> Result<T> {
    let attempt = || catch_now(gpu.device(), &activity, &allocate);
    match attempt() {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => {
            log::warn!("the device ran out of memory while {activity}: emptying caches to retry");
            free_unused_memory(gpu)?;
            attempt()
        }
        outcome => outcome,
    }
}

fn fill_at_creation(
    gpu: &Gpu,
    label: &str,
    contents: &[u8],
    usage: BufferUsages,
) -> Result<Buffer> {
    if contents.is_empty() {
        return allocate(gpu, label, 0, usage);
    }
    let buffer = allocate_mapped(gpu, label, contents.len() as u64, usage)?;
    write_and_unmap(gpu.device(), &buffer, 0..buffer.size(), |mut view| {
        view.slice(..contents.len()).copy_from_slice(contents);
        Ok(())
    })?;
    Ok(buffer)
}

fn create(
    gpu: &Gpu,
    label: &str,
    bytes: u64,
    usage: BufferUsages,
    mapped_at_creation: bool,
) -> Result<Buffer> {
    let largest = gpu.limits().buffer_bytes / COPY_BUFFER_ALIGNMENT * COPY_BUFFER_ALIGNMENT;
    ensure!(
        bytes <= largest,
        Unsupported,
        "a buffer of {bytes} bytes is needed, but the device's largest is {largest}: split the data over several"
    );
    let size = bytes.next_multiple_of(COPY_BUFFER_ALIGNMENT);
    let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation };
    let create = || gpu.device().create_buffer(&descriptor);
    retry_if_full(gpu, format_args!("allocating {size} bytes"), create)
}

fn free_unused_memory(gpu: &Gpu) -> Result<()> {
    gpu.empty_caches();
    if gpu.only_records {
        return Ok(());
    }
    // wgpu frees a dropped buffer only once all work on it, and any pending write to it, is done.
    Commands::new(gpu, "wgfft flush to free memory").submit()?;
    wait::block_until_idle(gpu).map(drop)
}
