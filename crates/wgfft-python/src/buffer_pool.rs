//! Keeps the buffers of dropped arrays for new arrays.
//!
//! The device runs its work in order, so a new array can take such a buffer at once. That saves the
//! allocation, and the pass in which wgpu clears a new buffer.

use std::collections::VecDeque;

use wgfft::wgpu::Buffer;

const MAX_BUFFERS: usize = 256;
const MAX_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct BufferPool {
    /// The buffer that has been idle for longest comes first.
    idle: VecDeque<Buffer>,
    bytes: u64,
}

impl BufferPool {
    /// Removes and returns a buffer of exactly this size. It holds stale data.
    pub fn take(&mut self, bytes: u64) -> Option<Buffer> {
        let index = self.idle.iter().rposition(|buffer| buffer.size() == bytes)?;
        self.bytes -= bytes;
        self.idle.remove(index)
    }

    /// Adds a buffer, and returns those for which there is no more room.
    pub fn put_back(&mut self, buffer: Buffer) -> Vec<Buffer> {
        if buffer.size() > MAX_BYTES {
            return vec![buffer];
        }
        self.bytes += buffer.size();
        self.idle.push_back(buffer);
        let mut evicted = Vec::new();
        while self.idle.len() > MAX_BUFFERS || self.bytes > MAX_BYTES {
            let oldest = self.idle.pop_front().expect("an empty pool is within its limits");
            self.bytes -= oldest.size();
            evicted.push(oldest);
        }
        evicted
    }
}
