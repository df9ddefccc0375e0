//! Collects work on device arrays, and submits it together.
//!
//! A submit takes the host several times as long as a small transform, and leaves the GPU idle for
//! tens of microseconds. So work waits here while it is small or the GPU is busy, until there is enough
//! of it, or until something else is submitted or read.

use std::sync::Arc;
use std::time::Duration;

use wgfft::{BoundPlan, Context, wgpu};

/// The limit on the estimated time of one submit, which is far below any system's timeout.
pub const MAX_SUBMIT_TIME: Duration = Duration::from_millis(100);

/// If the GPU is idle, work with at least this estimated time is submitted immediately.
const TIME_WORTH_A_SUBMIT: Duration = Duration::from_micros(50);

const MAX_PENDING: usize = 64;

/// At these limits the host waits, so that it does not run arbitrarily far ahead of the GPU, and so that
/// unfinished work does not hold on to much memory.
const MAX_UNAWAITED_SUBMITS: usize = 256;
const MAX_UNAWAITED_FREED_BYTES: u64 = 1 << 30;

/// Dispatches that are bound to their buffers.
pub enum Work {
    Transform(BoundPlan),
    Elementwise { pipeline: wgpu::ComputePipeline, bind_group: wgpu::BindGroup, workgroups: u32 },
}

#[derive(Default)]
pub struct Queue {
    pending: Vec<Arc<Work>>,
    pending_time: Duration,
    /// The number of submits since the host last waited.
    unawaited_submits: usize,
}

impl Queue {
    /// Adds work with its estimated time, and submits if that is due. If a submit fails, its work is lost.
    pub fn push(
        &mut self,
        context: &Context,
        work: Arc<Work>,
        time: Duration,
    ) -> wgfft::Result<()> {
        if self.pending_time + time > MAX_SUBMIT_TIME {
            self.flush(context)?;
        }
        self.pending.push(work);
        self.pending_time += time;
        let is_due = self.pending.len() >= MAX_PENDING
            || (time >= TIME_WORTH_A_SUBMIT && context.wait_for(Duration::ZERO)?);
        if is_due { self.flush(context) } else { Ok(()) }
    }

    pub fn flush(&mut self, context: &Context) -> wgfft::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        self.pending_time = Duration::ZERO;
        self.count_submit();
        let pending = self.pending.drain(..);
        context.submit_pass(|pass| pending.for_each(|work| work.dispatch(pass)))
    }

    pub fn count_submit(&mut self) {
        self.unawaited_submits += 1;
    }

    pub fn count_wait(&mut self) {
        self.unawaited_submits = 0;
    }

    pub fn has_unawaited_work(&self) -> bool {
        self.unawaited_submits > 0 || !self.pending.is_empty()
    }

    /// `freed_bytes` is the size of the buffers that have been dropped since the host last waited.
    pub fn is_far_ahead(&self, freed_bytes: u64) -> bool {
        self.unawaited_submits >= MAX_UNAWAITED_SUBMITS || freed_bytes >= MAX_UNAWAITED_FREED_BYTES
    }
}

impl Work {
    fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        match self {
            Self::Transform(plan) => plan.dispatch(pass),
            Self::Elementwise { pipeline, bind_group, workgroups } => {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bind_group, &[]);
                pass.dispatch_workgroups(*workgroups, 1, 1);
            }
        }
    }
}
