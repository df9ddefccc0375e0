//! Records and submits the library's own work.
//!
//! Long work is split into several short submits, so that a slow card can update its display
//! between them.

use std::mem;
use std::time::Duration;

use super::completion::{Counts, Increments};
use super::counter::CountingDispatch;
use super::gpu::Gpu;
use crate::Result;
use crate::error::ensure;
use crate::runtime::primitives::error_scope::catch_now;
use crate::runtime::primitives::version;

/// The index of a submit, to wait for. It is `None` in a browser.
pub type Submission = Option<version::Index>;

/// The party that submits an execution.
#[derive(Clone, Copy, PartialEq)]
pub enum Submitter {
    /// The library submits the execution immediately.
    Library,
    /// The execution can be recorded into the user's encoder, and submitted at any later time.
    User,
}

/// Commands that are being recorded for one or more submits.
pub struct Commands<'a> {
    gpu: &'a Gpu,
    /// The label of each encoder.
    label: &'a str,
    /// The submits that have reached the limit on time.
    full: Vec<Submit>,
    current: Submit,
}

/// The commands of one submit.
struct Submit {
    encoder: wgpu::CommandEncoder,
    /// The estimated time of the passes.
    time: Duration,
    increments: Increments,
}

/// The work of one wgpu compute pass or render pass. It is never split, and is timed as a whole.
pub trait GpuPass {
    /// Returns the index, in the execution plan, of the first pass that this runs.
    fn pass_index(&self) -> usize;

    /// Returns the number of bytes that this reads and writes.
    fn bytes(&self) -> u64;

    /// Estimates how long this takes on the GPU of the device's profile.
    fn estimated_time(&self) -> Duration;

    /// Records the pass. A compute pass ends with the `counter` of the completion check, if any.
    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timestamps: Option<Timestamps<'_>>,
        counter: Option<&CountingDispatch>,
    );
}

/// The two queries to which a pass writes its start time and its end time.
#[derive(Clone, Copy)]
pub struct Timestamps<'a> {
    pub query_set: &'a wgpu::QuerySet,
    pub start: u32,
    pub end: u32,
}

impl Submit {
    fn new(gpu: &Gpu, label: &str) -> Self {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some(label) };
        let encoder = gpu.device().create_command_encoder(&descriptor);
        Self { encoder, time: Duration::ZERO, increments: Increments::default() }
    }
}

impl<'a> Commands<'a> {
    pub fn new(gpu: &'a Gpu, label: &'a str) -> Self {
        Self { gpu, label, full: Vec::new(), current: Submit::new(gpu, label) }
    }

    /// Returns the current encoder, for commands that are too short to count towards the limit.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.current.encoder
    }

    /// Returns the limit on the estimated time of one submit.
    pub fn max_submit_time(&self) -> Duration {
        self.gpu.profile().max_submit_time()
    }

    /// Records a pass. It starts a new submit if the current one would exceed the limit.
    pub fn add(&mut self, pass: &impl GpuPass) {
        self.add_timed(pass, None);
    }

    pub fn add_timed(&mut self, pass: &impl GpuPass, timestamps: Option<Timestamps<'_>>) {
        let time = pass.estimated_time();
        if !self.current.time.is_zero() && self.current.time + time > self.max_submit_time() {
            self.full.push(mem::replace(&mut self.current, Submit::new(self.gpu, self.label)));
        }
        let counter = self.gpu.completion_check().and_then(|check| check.counting_dispatch());
        pass.record(&mut self.current.encoder, timestamps, counter);
        self.current.time += time;
        self.current.increments.passes += u32::from(counter.is_some());
    }

    /// Includes the copies and the draws recorded so far in the completion check, if there is one.
    pub fn count_copies_and_draws(&mut self) {
        if let Some(check) = self.gpu.completion_check() {
            check.count_copies_and_draws(&mut self.current.encoder, &mut self.current.increments);
        }
    }

    #[cfg(test)]
    pub fn submit_count(&self) -> usize {
        self.full.len() + 1
    }

    /// Submits everything, and returns the index of the last submit.
    ///
    /// No other `Commands` of this `Gpu` come between the submits. So one submit can leave results
    /// for the next in a buffer that the user's own commands never touch.
    ///
    /// This fails if wgpu refuses any submit, so that stale data is never taken for a result.
    pub fn submit(self) -> Result<Submission> {
        self.submit_counted().map(|(submission, _)| submission)
    }

    /// Like [`submit`](Self::submit), but also returns what the completion check should find.
    pub fn submit_counted(self) -> Result<(Submission, Counts)> {
        let Self { gpu, full, current, .. } = self;
        let (device, activity) = (gpu.device(), "taking commands");
        let finish = |submit: Submit| (submit.encoder.finish(), submit.increments);
        let finish_all = || full.into_iter().chain([current]).map(finish).collect();
        let submits = catch_now(device, activity, finish_all)?;
        gpu.submit_lock().submit_all(submits, |(buffer, increments)| {
            let submit = || catch_now(device, activity, || version::submit(gpu.queue(), buffer));
            match gpu.completion_check() {
                Some(check) => check.submit(device, gpu.queue(), increments, submit),
                None => Ok((submit()?, Counts::default())),
            }
        })
    }
}

/// Submits one compute pass that the user records.
pub fn submit_user_pass(gpu: &Gpu, record: impl FnOnce(&mut wgpu::ComputePass<'_>)) -> Result<()> {
    ensure!(
        gpu.can_compute(),
        Unsupported,
        "a compute pass needs compute shaders, but {}: use `Plan::run`",
        gpu.no_compute_reason().unwrap_or_default()
    );
    let label = "wgfft Context::submit_pass";
    let mut commands = Commands::new(gpu, label);
    let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None };
    let mut pass = commands.current.encoder.begin_compute_pass(&descriptor);
    record(&mut pass);
    if let Some(counter) = gpu.completion_check().and_then(|check| check.counting_dispatch()) {
        counter.dispatch(&mut pass);
        commands.current.increments.passes += 1;
    }
    drop(pass);
    commands.submit().map(drop)
}
