//! A pool of reusable buffers for transfers between the host and the device.
//!
//! A host run owns its buffers until it puts them back, so runs on different threads never share
//! one. A run that is abandoned drops its buffers.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::lock::lock;

const MAX_BUFFERS: usize = 32;
const MAX_BYTES: u64 = 256 << 20;

/// One submit is being filled, one is on the device, and one is being emptied.
pub const SUBMITS_IN_FLIGHT: usize = 3;

pub struct BufferPool {
    /// The buffer that has been idle for longest comes first.
    idle: Mutex<VecDeque<wgpu::Buffer>>,
    max_bytes: u64,
}

impl Default for BufferPool {
    fn default() -> Self {
        Self { idle: Mutex::default(), max_bytes: MAX_BYTES }
    }
}

impl BufferPool {
    /// Returns a pool that has just enough room for the staging buffers of one run.
    pub fn for_transfers_of(bytes: u64) -> Self {
        Self { max_bytes: 2 * SUBMITS_IN_FLIGHT as u64 * bytes, ..Self::default() }
    }

    /// Removes and returns an idle buffer of `bytes` to twice that size. It holds stale data.
    pub fn take(&self, bytes: u64, usage: wgpu::BufferUsages) -> Option<wgpu::Buffer> {
        let mut idle = lock(&self.idle);
        let index = idle.iter().rposition(|buffer| suits(buffer, bytes, usage))?;
        idle.remove(index)
    }

    pub fn has(&self, bytes: u64, usage: wgpu::BufferUsages) -> bool {
        lock(&self.idle).iter().any(|buffer| suits(buffer, bytes, usage))
    }

    pub fn clear(&self) {
        lock(&self.idle).clear();
    }

    pub fn put_back(&self, buffer: wgpu::Buffer) {
        let mut idle = lock(&self.idle);
        if buffer.size() <= self.max_bytes {
            idle.push_back(buffer);
        }
        while idle.len() > MAX_BUFFERS
            || idle.iter().map(wgpu::Buffer::size).sum::<u64>() > self.max_bytes
        {
            idle.pop_front();
        }
    }
}

fn suits(buffer: &wgpu::Buffer, bytes: u64, usage: wgpu::BufferUsages) -> bool {
    buffer.usage() == usage && (bytes..=bytes.saturating_mul(2)).contains(&buffer.size())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::device::buffer::STORAGE;

    #[test]
    fn the_pool_lends_each_buffer_once_and_is_bounded() {
        let (device, _) = wgpu::Device::noop(&Default::default());
        let pool = BufferPool::default();
        for _ in 0..2 * MAX_BUFFERS {
            let descriptor = wgpu::BufferDescriptor {
                label: None,
                size: 64,
                usage: STORAGE,
                mapped_at_creation: false,
            };
            pool.put_back(device.create_buffer(&descriptor));
        }
        assert!(pool.take(65, STORAGE).is_none());
        assert_eq!(std::iter::from_fn(|| pool.take(60, STORAGE)).count(), MAX_BUFFERS);
    }
}
