//! Makes buffers, and moves data between them and the host.

use bytemuck::Pod;
use wgpu::{BufferUsages, COPY_BUFFER_ALIGNMENT};

use super::scope::catching_now;
use super::signal::signal;
use crate::error::{ensure, error};
use crate::{BufferRange, Context, Result};

pub const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
const READ_BACK: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

impl Context {
    /// A buffer of `length` zeros, which plans can use and which can be copied to and from.
    pub fn buffer<T: Pod>(&self, length: usize) -> Result<wgpu::Buffer> {
        self.allocate(
            "wgfft buffer",
            (length as u64).saturating_mul(size_of::<T>() as u64),
            STORAGE,
        )
    }

    /// The same, holding a copy of `data`. Either is padded with zeros to a multiple of 4 bytes.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<wgpu::Buffer> {
        self.filled("wgfft buffer", bytemuck::cast_slice(data), STORAGE)
    }

    /// The async form of [`download`](Self::download).
    pub async fn download_async<'a, T: Pod>(
        &self,
        source: impl Into<BufferRange<'a>>,
    ) -> Result<Vec<T>> {
        let source = source.into();
        check_downloadable::<T>(&source)?;
        let length = source.size().checked_div(size_of::<T>() as u64).unwrap_or(0);
        let mut data: Vec<T> = zeros(usize::try_from(length).unwrap_or(usize::MAX))?;
        if length > 0 {
            let fill = |bytes: &[u8]| bytemuck::cast_slice_mut(&mut data).copy_from_slice(bytes);
            self.read_back(self.encoder(), source, fill).await?;
        }
        Ok(data)
    }

    /// The async form of [`wait`](Self::wait).
    pub async fn wait_async(&self) -> Result<()> {
        let (send, done) = signal();
        self.queue().on_submitted_work_done(|| send(()));
        self.drive(None)?;
        done.await;
        Ok(())
    }

    /// Submits `encoder`, and shows `read` what `source` holds after it.
    pub(super) async fn read_back(
        &self,
        mut encoder: wgpu::CommandEncoder,
        source: BufferRange<'_>,
        read: impl FnOnce(&[u8]),
    ) -> Result<()> {
        let size = source.size();
        let staging = self.borrow(size, READ_BACK)?;
        let (send, mapped) = signal();
        encoder.copy_buffer_to_buffer(source.buffer, source.bytes.start, &staging, 0, size);
        let submission = self.submit(encoder)?;
        staging.map_async(wgpu::MapMode::Read, ..size, send);
        self.drive(submission)?;

        let failed = |cause: &dyn std::fmt::Display| {
            error!(Device, "{size} bytes could not be read back from the device: {cause}")
        };
        mapped.await.map_err(|cause| failed(&cause))?;
        read(&staging.get_mapped_range(..size).map_err(|cause| failed(&cause))?);
        staging.unmap();
        self.0.pool.put_back(staging);
        Ok(())
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device()
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("wgfft") })
    }

    /// Fails if wgpu refused the commands, so that what a buffer held before is never taken for a
    /// result. A browser gives no index either way.
    pub(super) fn submit(
        &self,
        encoder: wgpu::CommandEncoder,
    ) -> Result<Option<wgpu::SubmissionIndex>> {
        let submission = self.queue().submit([encoder.finish()]);
        ensure!(
            submission.is_some() || cfg!(target_family = "wasm"),
            Device,
            "wgpu refused the commands: the device is lost, or a buffer is mapped, destroyed or another device's"
        );
        Ok(submission)
    }

    /// A buffer of at least `bytes` from the pool, or a new one to put there later.
    pub(super) fn borrow(&self, bytes: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        self.0
            .pool
            .take(bytes, usage)
            .map_or_else(|| self.allocate("wgfft host run", bytes, usage), Ok)
    }

    pub(super) fn allocate(
        &self,
        label: &str,
        bytes: u64,
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer> {
        self.create(label, bytes, usage, false)
    }

    pub(super) fn filled(
        &self,
        label: &str,
        contents: &[u8],
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer> {
        let buffer = self.create(label, contents.len() as u64, usage, !contents.is_empty())?;
        if !contents.is_empty() {
            let view = buffer.get_mapped_range_mut(..);
            let mut view =
                view.map_err(|cause| error!(Device, "a new buffer could not be filled: {cause}"))?;
            view.slice(..contents.len()).copy_from_slice(contents);
            drop(view);
            buffer.unmap();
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
        catching_now(self.device(), format!("allocating {size} bytes"), || {
            self.device().create_buffer(&descriptor)
        })
    }

    /// Lets wgpu run the callbacks of a submission, or of all so far. A browser does so by itself.
    fn drive(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        if cfg!(not(target_family = "wasm")) {
            let polled =
                self.device().poll(wgpu::PollType::Wait { submission_index, timeout: None });
            polled.map_err(|cause| error!(Device, "waiting for the device failed: {cause}"))?;
        }
        Ok(())
    }
}

/// `vec!` would abort the program where this returns an error.
pub fn zeros<T: Pod>(length: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| {
        error!(
            OutOfMemory,
            "the host has no room for a result of {length} elements: use a smaller batch"
        )
    })
}

fn check_downloadable<T>(source: &BufferRange<'_>) -> Result<()> {
    let BufferRange { buffer, bytes } = source;
    ensure!(
        buffer.usage().contains(BufferUsages::COPY_SRC),
        InvalidArgument,
        "the buffer has {:?}, but a download needs COPY_SRC: add it, or use `Context::buffer`",
        buffer.usage()
    );
    ensure!(
        bytes.start % COPY_BUFFER_ALIGNMENT == 0 && bytes.end % COPY_BUFFER_ALIGNMENT == 0,
        InvalidArgument,
        "bytes {bytes:?} cannot be downloaded: both ends must be multiples of {COPY_BUFFER_ALIGNMENT}"
    );
    ensure!(
        source.size().checked_rem(size_of::<T>() as u64) == Some(0),
        InvalidArgument,
        "{} bytes are no whole number of {}, at {} bytes each: download a slice that is",
        source.size(),
        std::any::type_name::<T>(),
        size_of::<T>()
    );
    Ok(())
}
