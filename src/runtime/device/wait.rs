//! Waits for submitted work.

use std::thread;
use std::time::Duration;

use wgpu::wgt::PollType;

use super::commands::Submission;
use super::gpu::Gpu;
use crate::Result;
use crate::error::error;
use crate::runtime::primitives::capabilities::is_opengl;
use crate::runtime::primitives::error_scope::{check_is_alive, device_lost};
use crate::runtime::primitives::version;
use crate::runtime::util::signal::Signal;

/// The timeout of one blocking poll. On OpenGL such a poll holds a lock, and wgpu panics in any
/// other thread that waits a second for that lock.
const POLL_TIMEOUT: Duration = Duration::from_millis(100);

/// The sleep between non-blocking polls, which OpenGL uses if a poll cannot have a timeout.
const POLL_INTERVAL: Duration = Duration::from_micros(100);

/// Waits for the work submitted so far. This skips the completion check, which costs a submit.
pub async fn until_idle(gpu: &Gpu) -> Result<()> {
    block_until_idle(gpu)?.value().await;
    check_is_alive(gpu.device())
}

/// Blocks until the work submitted so far has finished. A browser cannot block, so there the
/// caller has to await the returned signal.
pub fn block_until_idle(gpu: &Gpu) -> Result<Signal<()>> {
    let (done, callback) = Signal::with_callback(());
    gpu.queue().on_submitted_work_done(|| callback(()));
    poll_until(gpu, None, || done.peek().is_some())?;
    Ok(done)
}

/// Returns whether the work submitted so far finishes within `timeout`. This skips the completion check.
#[cfg(not(target_family = "wasm"))]
pub fn is_idle_within(gpu: &Gpu, timeout: Duration) -> Result<bool> {
    let (done, callback) = Signal::with_callback(());
    gpu.queue().on_submitted_work_done(|| callback(()));
    let start = std::time::Instant::now();
    poll_once(gpu)?;
    while done.peek().is_none() && start.elapsed() < timeout {
        if gpu.spins {
            poll_once(gpu)?;
        } else if version::MAY_TIME_OUT {
            let timeout = Some(timeout.saturating_sub(start.elapsed()).min(POLL_TIMEOUT));
            poll(gpu, PollType::Wait { submission_index: None, timeout })?;
        } else {
            thread::sleep(POLL_INTERVAL);
            poll_once(gpu)?;
        }
    }
    check_is_alive(gpu.device()).map(|()| done.peek().is_some())
}

/// Polls until `is_done` returns true or the submission has finished. `None` stands for the latest
/// submission. In a browser, which runs callbacks by itself, this returns immediately.
pub fn poll_until(gpu: &Gpu, submission: Submission, is_done: impl Fn() -> bool) -> Result<()> {
    if cfg!(target_family = "wasm") {
        return Ok(());
    }
    if gpu.spins || (!version::MAY_TIME_OUT && is_opengl(gpu.device())) {
        while !is_done() {
            poll_once(gpu)?;
            if !gpu.spins {
                thread::sleep(POLL_INTERVAL);
            }
        }
        return Ok(());
    }
    let timeout = version::MAY_TIME_OUT.then_some(POLL_TIMEOUT);
    let wait = PollType::Wait { submission_index: submission, timeout };
    while !poll(gpu, wait.clone())? && !is_done() {}
    Ok(())
}

/// Runs the callbacks of the work that has finished, without blocking.
pub fn poll_once(gpu: &Gpu) -> Result<()> {
    poll(gpu, PollType::Poll).map(drop)
}

/// Returns false if the poll timed out.
fn poll(gpu: &Gpu, how: PollType<version::Index>) -> Result<bool> {
    if cfg!(target_family = "wasm") {
        return Ok(true);
    }
    match version::poll(gpu.device(), how).ok_or_else(device_lost)? {
        Ok(()) => Ok(true),
        Err(wgpu::PollError::Timeout) => Ok(false),
        Err(cause) => {
            Err(error!(Device, "waiting for the device failed: {cause}").with_source(cause))
        }
    }
}
