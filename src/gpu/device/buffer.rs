//! Makes buffers.

use bytemuck::Pod;
use wgpu::{BufferUsages, COPY_BUFFER_ALIGNMENT, MapMode};

use super::scope::catching_now;
use crate::error::ensure;
use crate::{Context, ErrorKind, Result};

pub const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
pub const UPLOAD: BufferUsages = BufferUsages::MAP_WRITE.union(BufferUsages::COPY_SRC);
pub const READ_BACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

/// wgpu loses the device if it has no room for a staging buffer of its own, so it gets only small ones.
const STAGED_BY_WGPU: u64 = 1 << 20;

impl Context {
    /// A buffer of `length` zeros, which plans can use and which can be copied to and from.
    pub fn buffer<T: Pod>(&self, length: usize) -> Result<wgpu::Buffer> {
        self.allocate("wgfft buffer", bytes_of::<T>(length), STORAGE)
    }

    /// The same, holding a copy of `data`. Either is padded with zeros to a multiple of 4 bytes.
    ///
    /// It never waits, but allocates. To fill a buffer again and again, [`write`](Self::write) is faster.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<wgpu::Buffer> {
        self.filled("wgfft buffer", bytemuck::cast_slice(data), STORAGE)
    }

    /// A buffer of zeros that plans can use, and that the host can write or else read without a
    /// copy on the device. [`write`](Self::write) and [`read`](Self::read) map it for you.
    ///
    /// The device needs `MAPPABLE_PRIMARY_BUFFERS`: see [`ContextOptions`](crate::ContextOptions). On a
    /// discrete card, one to read lies in host memory, where transforms are many times slower.
    pub fn mappable_buffer<T: Pod>(&self, length: usize, mode: MapMode) -> Result<wgpu::Buffer> {
        ensure!(
            self.device().features().contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS),
            Unsupported,
            "the device lacks MAPPABLE_PRIMARY_BUFFERS: ask for it with `ContextOptions::features`, or use `Context::buffer`"
        );
        let usage = if mode == MapMode::Write { UPLOAD } else { READ_BACK };
        self.allocate("wgfft mappable", bytes_of::<T>(length), usage | BufferUsages::STORAGE)
    }

    /// A buffer of at least `bytes` from the pool, or a new one to put there later. One for uploads
    /// is mapped whenever it is idle.
    pub(crate) fn borrow(&self, bytes: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        let idle = self.shared.pool.take(bytes, usage);
        idle.map_or_else(|| self.create("wgfft transfer", bytes, usage, usage == UPLOAD), Ok)
    }

    pub(crate) fn allocate(
        &self,
        label: &str,
        bytes: u64,
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer> {
        self.create(label, bytes, usage, false)
    }

    pub(crate) fn filled(
        &self,
        label: &str,
        contents: &[u8],
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let bytes = contents.len() as u64;
        if bytes <= STAGED_BY_WGPU {
            return self.mapped_with(label, contents, usage);
        }
        let buffer = self.allocate(label, bytes, usage | BufferUsages::COPY_DST)?;
        let (staging, mut commands) = (self.mapped_with(label, contents, UPLOAD)?, self.commands());
        commands.encoder().copy_buffer_to_buffer(&staging, 0, &buffer, 0, buffer.size());
        commands.submit().map(|_| buffer)
    }

    fn mapped_with(
        &self,
        label: &str,
        contents: &[u8],
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let buffer = self.create(label, contents.len() as u64, usage, !contents.is_empty())?;
        if !contents.is_empty() {
            self.write_mapped(&buffer, 0..buffer.size(), |mut view| {
                view.slice(..contents.len()).copy_from_slice(contents)
            })?;
        }
        Ok(buffer)
    }

    fn create(
        &self,
        label: &str,
        bytes: u64,
        usage: BufferUsages,
        mapped_at_creation: bool,
    ) -> Result<wgpu::Buffer> {
        let largest = self.limits().buffer_bytes / COPY_BUFFER_ALIGNMENT * COPY_BUFFER_ALIGNMENT;
        ensure!(
            bytes <= largest,
            Unsupported,
            "a buffer of {bytes} bytes is needed, but the device's largest is {largest}: split the data over several"
        );
        let size = bytes.next_multiple_of(COPY_BUFFER_ALIGNMENT);
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation };
        let create = || self.device().create_buffer(&descriptor);
        let attempt =
            || catching_now(self.device(), format_args!("allocating {size} bytes"), create);
        match attempt() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                // These are kept only for speed.
                self.shared.pool.clear();
                self.shared.tables.forget_large();
                attempt()
            }
            outcome => outcome,
        }
    }
}

fn bytes_of<T>(length: usize) -> u64 {
    (length as u64).saturating_mul(size_of::<T>() as u64)
}
