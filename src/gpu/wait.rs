//! Waits for work.

use super::commands::Submission;
use super::signal::Signal;
use crate::error::error;
use crate::{Context, Result};

impl Context {
    /// This context, but it and its plans wait by spinning where they would sleep. That keeps a
    /// core busy, and saves the tens of microseconds that waking takes. A browser never spins.
    pub fn spinning(&self) -> Self {
        Self { spins: true, ..self.clone() }
    }

    /// The async form of [`wait`](Self::wait).
    pub async fn wait_async(&self) -> Result<()> {
        let (done, callback) = Signal::with_callback();
        self.queue().on_submitted_work_done(|| callback(()));
        self.drive(None, || done.peek().is_some())?;
        done.value().await;
        Ok(())
    }

    /// Lets wgpu run the callbacks of a submission, or of all so far, which make `is_done` true.
    pub(super) fn drive(
        &self,
        submission_index: Submission,
        is_done: impl Fn() -> bool,
    ) -> Result<()> {
        if !self.spins || cfg!(target_family = "wasm") {
            return self.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        }
        while !is_done() {
            self.poll(wgpu::PollType::Poll)?;
        }
        Ok(())
    }

    /// A browser runs callbacks by itself.
    pub(super) fn poll(&self, how: wgpu::PollType) -> Result<()> {
        if cfg!(not(target_family = "wasm")) {
            let polled = self.device().poll(how);
            polled.map_err(|cause| error!(Device, "waiting for the device failed: {cause}"))?;
        }
        Ok(())
    }
}
