//! Commands with at most one upload before them and one read-back after them.
//!
//! Both copies go through staging buffers from the pool, because filling or reading a buffer that
//! has been used before is several times faster than with a new one. An array in a mappable
//! buffer serves as its own staging buffer. That buffer must come from the pool too, and the
//! submit puts it back.

use std::ops::Range;

use wgpu::{BufferUsages, MapMode};

use super::host::{HostInput, HostOutput};
use super::memcpy;
use super::runs::Runs;
use crate::Result;
use crate::runtime::device::buffer::{self, READ_BACK, UPLOAD};
use crate::runtime::device::commands::{Commands, Submission};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::device::receipt::Receipt;
use crate::runtime::device::wait;
use crate::runtime::primitives::error_scope::DeferredError;
use crate::runtime::primitives::mapping::{Mapping, read_and_unmap, write_and_unmap};
use crate::runtime::primitives::region::BufferRegion;

/// Commands that are being recorded, with their staging buffers.
pub struct StagedSubmit<'a> {
    gpu: &'a Gpu,
    pub commands: Commands<'a>,
    upload: Option<wgpu::Buffer>,
    read_back: Option<(wgpu::Buffer, ReadBack)>,
}

/// A [`StagedSubmit`] that has been submitted. It is done once its staging buffers are mapped.
pub struct PendingSubmit {
    submission: Submission,
    error: DeferredError,
    receipt: Receipt,
    upload: Option<Mapping>,
    read_back: Option<(Mapping, ReadBack)>,
}

/// The part of an array that goes through one staging buffer.
pub struct CopyRegion {
    /// The bytes to copy, in the array's layout on the device.
    pub bytes: Range<u64>,
    /// Where each byte of the array is on the host.
    pub runs: Runs,
    /// The size of the staging buffer. It is the same for each submit, so that buffers are reused.
    pub staging_bytes: u64,
}

/// The part of an array to copy to the host once a buffer is mapped.
struct ReadBack {
    region: CopyRegion,
    /// The byte of that buffer at which the region starts.
    offset: u64,
}

impl<'a> StagedSubmit<'a> {
    pub fn new(gpu: &'a Gpu, label: &'a str) -> Self {
        Self { gpu, commands: Commands::new(gpu, label), upload: None, read_back: None }
    }

    pub fn has_upload(&self) -> bool {
        self.upload.is_some()
    }

    /// Fills the device's `array` from `host`: directly if it is mappable, and otherwise by
    /// recording a copy from a staging buffer.
    pub fn upload(
        &mut self,
        host: HostInput<'_>,
        region: CopyRegion,
        array: &BufferRegion<'_>,
    ) -> Result<()> {
        let target = array.slice(&region.bytes);
        let (offset, size) = (target.bytes.start, target.size());
        let fill = |buffer: &wgpu::Buffer, start: u64| {
            write_and_unmap(self.gpu.device(), buffer, 0..start + size, |view| {
                let view = view.into_slice(start as usize..);
                memcpy::to_mapped(
                    self.gpu.copy_threads(),
                    host,
                    &region.runs,
                    region.bytes.clone(),
                    view,
                )
            })
        };
        if is_mappable(array, MapMode::Write) {
            fill(array.buffer, offset)?;
            self.upload = Some(array.buffer.clone());
            return Ok(());
        }
        let staging = buffer::from_pool(self.gpu, region.staging_bytes, UPLOAD)?;
        fill(&staging, 0)?;
        self.commands.encoder().copy_buffer_to_buffer(&staging, 0, target.buffer, offset, size);
        self.commands.count_copies_and_draws();
        self.upload = Some(staging);
        Ok(())
    }

    /// Records a copy from the device's `array` to a staging buffer, unless the array is mappable.
    pub fn read_back(&mut self, array: &BufferRegion<'_>, region: CopyRegion) -> Result<()> {
        let source = array.slice(&region.bytes);
        let (offset, size) = (source.bytes.start, source.size());
        if is_mappable(array, MapMode::Read) {
            self.read_back = Some((array.buffer.clone(), ReadBack { region, offset }));
            return Ok(());
        }
        let staging = buffer::from_pool(self.gpu, region.staging_bytes, READ_BACK)?;
        self.commands.encoder().copy_buffer_to_buffer(source.buffer, offset, &staging, 0, size);
        self.read_back = Some((staging, ReadBack { region, offset: 0 }));
        Ok(())
    }

    /// Submits the commands, and starts mapping the staging buffers.
    pub fn submit(self) -> Result<PendingSubmit> {
        let Self { gpu, commands, upload, read_back } = self;
        let (submitted, error) =
            DeferredError::capture(gpu.device(), "moving data", || Receipt::submit(gpu, commands));
        let (submission, receipt) = submitted?;
        let map = |staging: wgpu::Buffer, mode| {
            let all = 0..staging.size();
            Mapping::new(gpu.device(), staging, mode, all)
        };
        let upload = upload.map(|staging| map(staging, MapMode::Write)).transpose()?;
        let read_back = match read_back {
            Some((staging, part)) => Some((map(staging, MapMode::Read)?, part)),
            None => None,
        };
        Ok(PendingSubmit { submission, error, receipt, upload, read_back })
    }
}

impl PendingSubmit {
    pub fn is_done(&self) -> bool {
        self.mappings().all(Mapping::is_done)
    }

    pub fn has_read_back(&self) -> bool {
        self.read_back.is_some()
    }

    pub async fn wait(&self, gpu: &Gpu) -> Result<()> {
        // A `Submission` is `Copy` only with some versions of wgpu.
        wait::poll_until(gpu, Clone::clone(&self.submission), || self.is_done())?;
        for mapping in Vec::from_iter(self.mappings()) {
            mapping.done().await;
        }
        Ok(())
    }

    /// Copies the read-back data to its place in `host`, and puts the staging buffers back into
    /// the pool. Call this once the submit is done.
    pub fn finish(self, gpu: &Gpu, host: HostOutput<'_>) -> Result<()> {
        self.error.into_result()?;
        self.receipt.check(gpu)?;
        if let Some((mapping, ReadBack { region, offset })) = self.read_back {
            let staging = mapping.into_buffer()?;
            read_and_unmap(gpu.device(), &staging, 0..staging.size(), |view| {
                let view = &view[offset as usize..];
                memcpy::from_mapped(gpu.copy_threads(), host, &region.runs, region.bytes, view)
            })?;
            gpu.pool().put_back(staging);
        }
        if let Some(mapping) = self.upload {
            gpu.pool().put_back(mapping.into_buffer()?);
        }
        Ok(())
    }

    fn mappings(&self) -> impl Iterator<Item = &Mapping> {
        let read_back = self.read_back.as_ref().map(|(mapping, _)| mapping);
        self.upload.iter().chain(read_back).chain(self.receipt.mapping())
    }
}

/// Returns whether the host can access an array in this `mode` without a staging buffer.
pub fn is_mappable(array: &BufferRegion<'_>, mode: MapMode) -> bool {
    array.buffer.usage().contains(match mode {
        MapMode::Write => BufferUsages::MAP_WRITE,
        MapMode::Read => BufferUsages::MAP_READ,
    })
}
