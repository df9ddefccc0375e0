//! Hides the cost of a newly allocated output.
//!
//! A large allocation gets its pages from the system on first use, which takes longer than filling
//! them. So other threads touch the pages while the input is uploaded, ahead of the download. A
//! smaller one is usually memory that the allocator reuses, and several threads fill that with zeros.

use std::io;
use std::ops::Range;
use std::sync::Mutex;

use bytemuck::Pod;

use crate::host_memory::{with_capacity, zeros};
use crate::lock::lock;
use crate::runtime::device::gpu::Gpu;
use crate::{Result, Sink};

/// A thread prepares this much at a time. It is the size of a huge page, and of the memory that one
/// page table maps, so the threads seldom wait for each other in the kernel.
#[cfg(not(target_family = "wasm"))]
const PREPARED_BYTES: usize = 2 << 20;

/// From this size on, glibc's allocator always takes new pages from the system.
pub const LARGE_BYTES: usize = 32 << 20;

/// Clearing fewer bytes than this takes less time than waking a thread.
const CLEARED_BYTES_PER_THREAD: usize = 1 << 20;

/// Each part has its own lock. The parts are small, so that a copy seldom waits for one.
const PART_BYTES: usize = 256 << 10;

/// The smallest page of any supported system.
pub const PAGE_BYTES: usize = 4096;

/// New memory that several threads can prepare and write at the same time.
pub struct NewOutput<'a> {
    parts: Vec<Mutex<Part<'a>>>,
    length: usize,
}

struct Part<'a> {
    bytes: &'a mut [u8],
    has_results: bool,
}

impl<'a> NewOutput<'a> {
    pub fn new(zeros: &'a mut [u8]) -> Self {
        let length = zeros.len();
        let part = |bytes| Mutex::new(Part { bytes, has_results: false });
        Self { parts: zeros.chunks_mut(PART_BYTES).map(part).collect(), length }
    }
}

impl Sink<u8> for NewOutput<'_> {
    fn length(&self) -> usize {
        self.length
    }

    fn write(&self, mut start: usize, mut values: &[u8]) -> io::Result<()> {
        while !values.is_empty() {
            let (mut part, offset) = (lock(&self.parts[start / PART_BYTES]), start % PART_BYTES);
            let (fitting, rest) = values.split_at(values.len().min(PART_BYTES - offset));
            part.bytes[offset..offset + fitting.len()].copy_from_slice(fitting);
            part.has_results = true;
            (start, values) = (start + fitting.len(), rest);
        }
        Ok(())
    }

    fn prepare(&self, bytes: Range<usize>) {
        for part in &self.parts[bytes.start / PART_BYTES..bytes.end.div_ceil(PART_BYTES)] {
            let mut part = lock(part);
            if !part.has_results {
                part.bytes.iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = 0);
            }
        }
    }
}

/// Allocates an output of zeros. `purpose` names it in the error.
pub fn allocate<T: Pod + Send>(gpu: &Gpu, length: usize, purpose: &str) -> Result<Vec<T>> {
    if !(2 * CLEARED_BYTES_PER_THREAD..LARGE_BYTES).contains(&length.saturating_mul(size_of::<T>()))
    {
        return zeros(length, purpose);
    }
    let mut output = with_capacity(length, purpose)?;
    gpu.copy_threads().fill(
        &mut output,
        T::zeroed(),
        length,
        CLEARED_BYTES_PER_THREAD / size_of::<T>(),
    );
    Ok(output)
}

/// Runs a transfer to `sink`, while other threads prepare the sink from its start to its end.
#[cfg(not(target_family = "wasm"))]
pub async fn while_preparing<R>(
    gpu: &Gpu,
    sink: &dyn Sink<u8>,
    transfer: impl Future<Output = R>,
) -> R {
    let length = sink.length();
    if length < LARGE_BYTES {
        return transfer.await;
    }
    let starts = (0..length).step_by(PREPARED_BYTES);
    let prepare = |start: usize| sink.prepare(start..length.min(start + PREPARED_BYTES));
    // On native targets the transfer blocks its thread anyway.
    gpu.copy_threads().alongside(starts, prepare, || pollster::block_on(transfer))
}

/// A browser has no other threads.
#[cfg(target_family = "wasm")]
pub async fn while_preparing<R>(_: &Gpu, _: &dyn Sink<u8>, transfer: impl Future<Output = R>) -> R {
    transfer.await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn preparing_keeps_what_has_been_written_across_parts() {
        let mut memory = vec![0; 2 * PART_BYTES + 5];
        let output = NewOutput::new(&mut memory);
        output.write(PART_BYTES - 1, &vec![7; PART_BYTES + 3]).unwrap();
        output.prepare(0..output.length());
        assert!(memory == [vec![0; PART_BYTES - 1], vec![7; PART_BYTES + 3], vec![0; 3]].concat());
    }
}
