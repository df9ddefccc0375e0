//! Hides the cost of a newly allocated output.
//!
//! A large allocation gets its pages from the system on first use, which takes longer than filling
//! them. So other threads touch the pages while the input is uploaded, ahead of the download. A
//! smaller one is usually memory that the allocator reuses, and several threads fill that with zeros.

use bytemuck::Pod;

use crate::host_memory::{with_capacity, zeros};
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
