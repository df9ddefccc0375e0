//! A pool of reusable buffers for transfers between the host and the device.
//!
//! A host run owns its buffers until it puts them back, so runs on different threads never share
//! one. A run that is abandoned drops its buffers.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::lock::lock;

const MAX_BUFFERS: usize = 32;
const MAX_BYTES: u64 = 256 << 20;

/// The idle buffers. The one that has been idle for longest comes first.
#[derive(Default)]
pub struct BufferPool(Mutex<VecDeque<wgpu::Buffer>>);

impl BufferPool {
    /// Removes and returns an idle buffer of `bytes` to twice that size. It holds stale data.
    pub fn take(&self, bytes: u64, usage: wgpu::BufferUsages) -> Option<wgpu::Buffer> {
        let mut idle = lock(&self.0);
        let index = idle.iter().rposition(|buffer| suits(buffer, bytes, usage))?;
        idle.remove(index)
    }

    pub fn has(&self, bytes: u64, usage: wgpu::BufferUsages) -> bool {
        lock(&self.0).iter().any(|buffer| suits(buffer, bytes, usage))
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    pub fn put_back(&self, buffer: wgpu::Buffer) {
        let mut idle = lock(&self.0);
        if buffer.size() <= MAX_BYTES {
            idle.push_back(buffer);
        }
        while idle.len() > MAX_BUFFERS
            || idle.iter().map(wgpu::Buffer::size).sum::<u64>() > MAX_BYTES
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
