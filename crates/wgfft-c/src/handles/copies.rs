//! Gives a copy or a fill to the right device, and waits for it wherever CUDA would.

use std::sync::Arc;

use super::devices;
use super::streams::Stream;
use crate::copy::{MAX_INLINE_BYTES, StridedCopy, gather};
use crate::error::Result;
use crate::memory::{Pointer, Region};
use crate::queue::Command;

/// Whether the program used the function with the suffix `Async`.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Sync,
    Async,
}

pub fn copy(stream: &Arc<Stream>, source: Region, destination: Region, mode: Mode) -> Result<()> {
    let sides = [&source.start, &destination.start];
    if sides.iter().any(|side| is_on_another_device(stream, side)) {
        return copy_through_host(stream, StridedCopy::new(&source, &destination));
    }
    let is_upload = destination.start.is_device_memory() && !source.start.is_device_memory();
    let must_wait =
        |side: &&Pointer| side.is_pageable() || (mode == Mode::Sync && !side.is_device_memory());
    if is_upload && source.start.is_pageable() && source.packed_bytes() <= MAX_INLINE_BYTES {
        // The program may reuse its array at once, and a copy of a small one is faster than a wait.
        let snapshot = gather(&source);
        let source = source.packed_at(Pointer::pageable(snapshot.as_ptr() as usize));
        stream.push(Command::Copy { source, destination, _snapshot: snapshot }).map(drop)
    } else if sides.iter().any(must_wait) || !sides.iter().any(|side| side.is_device_memory()) {
        stream.run(Command::copy(source, destination))
    } else {
        stream.push(Command::copy(source, destination)).map(drop)
    }
}

/// The destination must be in an allocation.
pub fn fill(stream: &Arc<Stream>, destination: Region, value: u8, mode: Mode) -> Result<()> {
    if is_on_another_device(stream, &destination.start) {
        stream.synchronize()?;
        stream_for(stream, &destination.start)?.run(Command::Fill { destination, value })
    } else if mode == Mode::Sync && !destination.start.is_device_memory() {
        stream.run(Command::Fill { destination, value })
    } else {
        stream.push(Command::Fill { destination, value }).map(drop)
    }
}

pub fn is_on_another_device(stream: &Stream, pointer: &Pointer) -> bool {
    pointer.device_memory_gpu().is_some_and(|gpu| !Arc::ptr_eq(gpu, &stream.device.gpu))
}

fn copy_through_host(stream: &Arc<Stream>, copy: StridedCopy) -> Result<()> {
    stream.synchronize()?;
    let (from, to) =
        (stream_for(stream, &copy.source.start)?, stream_for(stream, &copy.destination.start)?);
    let max_bytes = stream.device.gpu.limits.staging;
    let mut bytes = vec![0_u8; copy.bytes().min(max_bytes)];
    for StridedCopy { source, destination } in copy.pieces(&|piece| piece.bytes() <= max_bytes) {
        let on_host = source.packed_at(Pointer::pageable(bytes.as_mut_ptr() as usize));
        from.run(Command::copy(source, on_host.clone()))?;
        to.run(Command::copy(on_host, destination))?;
    }
    Ok(())
}

/// Returns a stream that can access the pointer's memory.
fn stream_for(stream: &Arc<Stream>, pointer: &Pointer) -> Result<Arc<Stream>> {
    match pointer.device_memory_gpu() {
        Some(gpu) => devices::device_of(gpu).map(Stream::default_of),
        None => Ok(stream.clone()),
    }
}
