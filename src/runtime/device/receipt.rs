//! Reads back the words of the [completion check](super::completion), and verifies them.

use wgpu::MapMode;

use super::buffer::{self, READ_BACK};
use super::commands::{Commands, Submission};
use super::completion::Counts;
use super::counter::{STATE_BYTES, STATE_WORDS};
use super::gpu::Gpu;
use super::wait;
use crate::Result;
use crate::error::ensure;
use crate::runtime::primitives::error_scope::DEVICE_LOST_REMEDY;
use crate::runtime::primitives::mapping::{Mapping, read_and_unmap};

/// A pending read-back that shows whether a submit ran, along with all earlier submits of the
/// `Gpu`. It is empty if the back end needs no completion check.
pub struct Receipt(Option<(Mapping, Counts)>);

impl Receipt {
    /// Submits the commands. The words are copied in the same command buffer as the last copy of
    /// data, so that neither copy can run without the other.
    pub fn submit(gpu: &Gpu, mut commands: Commands<'_>) -> Result<(Submission, Self)> {
        let Some(check) = gpu.completion_check() else {
            return Ok((commands.submit()?, Self(None)));
        };
        let staging = buffer::from_pool(gpu, STATE_BYTES, READ_BACK)?;
        commands.encoder().copy_buffer_to_buffer(&check.state, 0, &staging, 0, STATE_BYTES);
        let (submission, expected) = commands.submit_counted()?;
        let mapping = Mapping::new(gpu.device(), staging, MapMode::Read, 0..STATE_BYTES)?;
        Ok((submission, Self(Some((mapping, expected)))))
    }

    pub fn mapping(&self) -> Option<&Mapping> {
        self.0.as_ref().map(|(mapping, _)| mapping)
    }

    /// Fails if any work was lost. Call this once the mapping is done.
    pub fn check(self, gpu: &Gpu) -> Result<()> {
        let (Some((mapping, expected)), Some(check)) = (self.0, gpu.completion_check()) else {
            return Ok(());
        };
        let staging = mapping.into_buffer()?;
        let mut words = [0_u32; STATE_WORDS];
        read_and_unmap(gpu.device(), &staging, 0..STATE_BYTES, |bytes| {
            words = bytemuck::pod_read_unaligned(bytes);
            Ok(())
        })?;
        gpu.pool().put_back(staging);
        let [serial, _, count] = words;
        ensure!(
            check.verify(Counts { serial, count }, expected),
            DeviceLost,
            "the device did not run work that was submitted to it, as happens after a GPU reset, or on OpenGL once another device of the same adapter is dropped: {DEVICE_LOST_REMEDY}"
        );
        Ok(())
    }
}

/// Fails unless all the work submitted so far ran. This submits and waits only if the back end
/// needs the completion check.
pub async fn check_completion(gpu: &Gpu) -> Result<()> {
    if gpu.completion_check().is_none() {
        return Ok(());
    }
    let (submission, receipt) = Receipt::submit(gpu, Commands::new(gpu, "wgfft completion check"))?;
    if let Some(mapping) = receipt.mapping() {
        wait::poll_until(gpu, submission, || mapping.is_done())?;
        mapping.done().await;
    }
    receipt.check(gpu)
}

/// Waits for all the work submitted so far, and fails unless it ran.
pub async fn wait_and_check(gpu: &Gpu) -> Result<()> {
    check_completion(gpu).await?;
    wait::until_idle(gpu).await
}
