//! Moves host data of any size in a sequence of overlapping submits. While the device works on
//! one submit, the host fills the staging buffer of the next and empties that of the previous.

use std::collections::VecDeque;
use std::ops::Range;

use wgpu::MapMode;

use super::host::{HostData, HostInput};
use super::runs::Runs;
use super::staged_submit::{CopyRegion, PendingSubmit, StagedSubmit, is_mappable};
use crate::runtime::device::commands::Commands;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::device::pool::SUBMITS_IN_FLIGHT;
use crate::runtime::primitives::region::BufferRegion;
use crate::{Layout, Result};

/// A callback that takes the fraction of the work that is done.
pub type Progress<'a> = dyn Fn(f64) + Send + Sync + 'a;

pub struct TransferPipeline<'a> {
    gpu: &'a Gpu,
    /// The label of the encoders.
    label: &'a str,
    host: HostData<'a>,
    progress: Option<&'a Progress<'a>>,
    /// The submit that is being recorded.
    current: Option<StagedSubmit<'a>>,
    /// The submits in flight, oldest first, each with the progress to report when it finishes.
    pending: VecDeque<(PendingSubmit, f64)>,
    /// The progress before and after the current chunk.
    chunk_progress: Range<f64>,
    /// Whether any result has reached the host's output.
    pub has_stored: bool,
}

impl<'a> TransferPipeline<'a> {
    pub fn new(
        gpu: &'a Gpu,
        label: &'a str,
        host: HostData<'a>,
        progress: Option<&'a Progress<'a>>,
    ) -> Self {
        let pending = VecDeque::new();
        Self {
            gpu,
            label,
            host,
            progress,
            current: None,
            pending,
            chunk_progress: 0.0..1.0,
            has_stored: false,
        }
    }

    /// Starts a chunk that covers this range of the overall progress.
    pub async fn begin_chunk(&mut self, progress: Range<f64>) -> Result<()> {
        self.submit(progress.start).await?;
        self.chunk_progress = progress;
        Ok(())
    }

    /// Fills these `bytes` of `target` from the host's input.
    pub async fn upload(
        &mut self,
        target: &BufferRegion<'_>,
        bytes: Range<u64>,
        runs: &Runs,
    ) -> Result<()> {
        self.upload_from(None, target, bytes, runs).await
    }

    /// Copies an array from its layout on the host to its layout in `target`. It is read from `other`, or
    /// else from the host's input.
    pub async fn upload_array(
        &mut self,
        other: Option<HostInput<'_>>,
        target: &BufferRegion<'_>,
        on_host: &Layout,
        on_device: &Layout,
    ) -> Result<()> {
        self.upload_from(
            other,
            target,
            on_device.word_range(),
            &Runs::allowing_gaps(on_host, on_device),
        )
        .await
    }

    /// Copies an array from its layout in `source` to its layout in the host's output.
    pub async fn download_array(
        &mut self,
        source: &BufferRegion<'_>,
        on_host: &Layout,
        on_device: &Layout,
    ) -> Result<()> {
        self.download(source, on_device.word_range(), &Runs::without_gaps(on_host, on_device)).await
    }

    async fn upload_from(
        &mut self,
        other: Option<HostInput<'_>>,
        target: &BufferRegion<'_>,
        bytes: Range<u64>,
        runs: &Runs,
    ) -> Result<()> {
        for region in self.split(bytes, runs, is_mappable(target, MapMode::Write)) {
            if self.current.as_ref().is_some_and(StagedSubmit::has_upload) {
                self.submit(self.chunk_progress.start).await?;
            }
            let current =
                self.current.get_or_insert_with(|| StagedSubmit::new(self.gpu, self.label));
            current.upload(other.unwrap_or(self.host.input()), region, target)?;
        }
        Ok(())
    }

    /// Returns the commands into which to record the work between an upload and a download.
    pub fn commands(&mut self) -> &mut Commands<'a> {
        &mut self.current().commands
    }

    /// Copies these `bytes` of `source` to the host's output. The data is there once
    /// [`finish`](Self::finish) returns.
    pub async fn download(
        &mut self,
        source: &BufferRegion<'_>,
        bytes: Range<u64>,
        runs: &Runs,
    ) -> Result<()> {
        let Range { start, end } = self.chunk_progress;
        for region in self.split(bytes.clone(), runs, is_mappable(source, MapMode::Read)) {
            let left = (bytes.end - region.bytes.end) as f64 / (bytes.end - bytes.start) as f64;
            self.current().read_back(source, region)?;
            self.submit(end - left * (end - start)).await?;
        }
        Ok(())
    }

    /// Submits what is left, and waits for everything.
    pub async fn finish(&mut self) -> Result<()> {
        self.submit(self.chunk_progress.end).await?;
        self.finish_all_but(0).await
    }

    fn current(&mut self) -> &mut StagedSubmit<'a> {
        self.current.get_or_insert_with(|| StagedSubmit::new(self.gpu, self.label))
    }

    /// Splits a byte range into regions that each fit one staging buffer. A mappable array is
    /// one region, because the host and the device cannot use its buffer at the same time.
    fn split<'r>(
        &self,
        bytes: Range<u64>,
        runs: &'r Runs,
        is_mappable: bool,
    ) -> impl Iterator<Item = CopyRegion> + use<'r> {
        let max_bytes = if is_mappable { u64::MAX } else { self.gpu.budget().transfer_bytes };
        let staging_bytes = max_bytes.min(bytes.end - bytes.start).max(1);
        bytes.clone().step_by(staging_bytes as usize).map(move |start| CopyRegion {
            bytes: start..bytes.end.min(start + staging_bytes),
            runs: runs.clone(),
            staging_bytes,
        })
    }

    /// Submits the current commands, if any, and waits until there is room for the next submit.
    async fn submit(&mut self, progress: f64) -> Result<()> {
        if let Some(current) = self.current.take() {
            self.pending.push_back((current.submit()?, progress));
        }
        self.finish_all_but(SUBMITS_IN_FLIGHT - 1).await
    }

    /// Waits for the oldest submits and copies their results out, until `count` are left.
    async fn finish_all_but(&mut self, count: usize) -> Result<()> {
        for (submit, progress) in self.pending.drain(..self.pending.len().saturating_sub(count)) {
            submit.wait(self.gpu).await?;
            self.has_stored |= submit.has_read_back();
            submit.finish(self.gpu, self.host.output())?;
            if let Some(report) = self.progress {
                report(progress);
            }
        }
        Ok(())
    }
}
