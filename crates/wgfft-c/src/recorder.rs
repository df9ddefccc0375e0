//! Collects dispatches, and submits them together.
//!
//! A submit takes the host several times as long as a small transform, and leaves the GPU idle for
//! tens of microseconds.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use wgfft::{BoundPlan, wgpu};

use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::Region;
use crate::timestamp::Timestamp;

/// The limit on the estimated time of one submit, which is far below any system's timeout.
pub const MAX_SUBMIT_TIME: Duration = Duration::from_millis(100);

/// The GPU starts on this many dispatches while the host prepares the next ones.
const MAX_WORK_PER_SUBMIT: usize = 256;

/// At this limit the host waits, so that it does not run arbitrarily far ahead of the GPU.
const MAX_UNFINISHED_SUBMITS: usize = 64;

/// A thread that waits for the GPU checks this often whether its own work has finished.
pub const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Something to record into a compute pass.
pub enum Work {
    Transform(BoundPlan),
    Copy { pipeline: wgpu::ComputePipeline, bind_group: wgpu::BindGroup, workgroups: u32 },
    Timestamp(Arc<Timestamp>),
}

/// How far the GPU has got. wgpu's callbacks update it.
#[derive(Default)]
pub struct Progress {
    /// The number of the last command that has finished.
    finished: AtomicU64,
    unfinished_submits: AtomicUsize,
}

pub struct Recorder {
    pub gpu: Arc<Gpu>,
    progress: Arc<Progress>,
    work: Vec<Work>,
    estimated_time: Duration,
    /// The arrays of `work`. Their buffers must not be destroyed before the submit.
    arrays: Vec<Region>,
    /// The buffers in host memory that `work` writes.
    written_on_host: Vec<wgpu::Buffer>,
    /// The number of the last command that has been recorded completely.
    recorded: u64,
}

impl Progress {
    pub fn has_finished(&self, command: u64) -> bool {
        self.finished.load(Acquire) >= command
    }

    pub fn set_finished(&self, command: u64) {
        self.finished.fetch_max(command, AcqRel);
    }
}

impl Recorder {
    pub fn new(gpu: Arc<Gpu>, progress: Arc<Progress>) -> Self {
        let (work, arrays, written_on_host) = Default::default();
        Self {
            gpu,
            progress,
            work,
            estimated_time: Duration::ZERO,
            arrays,
            written_on_host,
            recorded: 0,
        }
    }

    /// Adds work that accesses no array, or whose arrays the caller [declares](Self::declare) first.
    pub fn push(&mut self, work: Work, estimated_time: Duration) -> Result<()> {
        self.work.push(work);
        self.estimated_time += estimated_time;
        let is_full =
            self.work.len() >= MAX_WORK_PER_SUBMIT || self.estimated_time >= MAX_SUBMIT_TIME;
        if is_full { self.flush() } else { Ok(()) }
    }

    /// Declares an array of the next work. The array must lie in one buffer.
    pub fn declare(&mut self, array: &Region, is_written: bool) {
        if is_written
            && array.start.is_on_host()
            && let Some((buffer, _)) = array.buffer(&self.gpu)
            && !self.written_on_host.contains(buffer)
        {
            self.written_on_host.push(buffer.clone());
        }
        self.arrays.push(array.clone());
    }

    /// Notes that all the work of this command has been pushed.
    pub fn end_command(&mut self, command: u64) {
        self.recorded = command;
    }

    /// Submits the collected work. Call this before anything else uses the device's arrays.
    pub fn flush(&mut self) -> Result<()> {
        let (work, written_on_host) =
            (mem::take(&mut self.work), mem::take(&mut self.written_on_host));
        let _arrays = mem::take(&mut self.arrays);
        self.estimated_time = Duration::ZERO;
        if !work.is_empty() || !written_on_host.is_empty() {
            self.gpu.context().submit_pass(|pass| {
                work.iter().for_each(|work| work.record(pass));
                make_visible_to_host(pass, &written_on_host);
            })?;
        }
        let timestamps = Vec::from_iter(work.into_iter().filter_map(Work::into_timestamp));
        if !timestamps.is_empty() {
            Timestamp::read_back(&self.gpu, timestamps);
        }
        self.report_when_finished()
    }

    /// Submits the collected work, and waits for the GPU, so that the host can access any array.
    pub fn finish(&mut self) -> Result<()> {
        self.flush()?;
        Ok(self.gpu.context().wait()?)
    }

    fn report_when_finished(&self) -> Result<()> {
        let (context, progress, recorded) =
            (self.gpu.context(), self.progress.clone(), self.recorded);
        progress.unfinished_submits.fetch_add(1, AcqRel);
        context.queue().on_submitted_work_done(move || {
            progress.set_finished(recorded);
            progress.unfinished_submits.fetch_sub(1, AcqRel);
        });
        while self.progress.unfinished_submits.load(Acquire) > MAX_UNFINISHED_SUBMITS {
            context.wait_for(POLL_INTERVAL)?;
        }
        Ok(())
    }
}

impl Work {
    fn into_timestamp(self) -> Option<Arc<Timestamp>> {
        if let Self::Timestamp(timestamp) = self { Some(timestamp) } else { None }
    }

    fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        match self {
            Self::Transform(plan) => plan.dispatch(pass),
            Self::Copy { pipeline, bind_group, workgroups } => {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bind_group, &[]);
                pass.dispatch_workgroups(*workgroups, 1, 1);
            }
            Self::Timestamp(timestamp) => timestamp.write(pass),
        }
    }
}

/// Records the barrier that Vulkan requires between a kernel's writes and the host's reads.
fn make_visible_to_host(pass: &mut wgpu::ComputePass<'_>, buffers: &[wgpu::Buffer]) {
    if !buffers.is_empty() {
        let state = wgpu::BufferUses::MAP_READ;
        let transitions = buffers.iter().map(|buffer| wgpu::BufferTransition { buffer, state });
        pass.transition_resources(transitions, [].into_iter());
    }
}
