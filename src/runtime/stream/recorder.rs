//! Records the steps of one block in few compute passes, because a pass costs more than a small dispatch.

use wgpu::Buffer;

use crate::Result;
use crate::runtime::compute::batch::{DispatchBatch, add_dispatches};
use crate::runtime::compute::dispatch::BoundDispatch;
use crate::runtime::compute::engine::BoundExecution;
use crate::runtime::device::commands::Commands;
use crate::runtime::device::gpu::Gpu;
use crate::side::Io;

const LABEL: &str = "wgfft stream";

pub struct Recorder<'a> {
    commands: Commands<'a>,
    /// The dispatches that follow the commands. A submit may end after any of them.
    pending: Vec<BoundDispatch>,
}

impl<'a> Recorder<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { commands: Commands::new(gpu, LABEL), pending: Vec::new() }
    }

    pub fn add(&mut self, execution: BoundExecution) {
        if execution.may_split {
            return self.pending.extend(execution.dispatches);
        }
        self.record_pending();
        add_dispatches(&mut self.commands, DispatchBatch::new(LABEL, &execution.dispatches), false);
    }

    /// Writes zeros to the first `bytes` of a buffer.
    pub fn clear(&mut self, buffer: &Buffer, bytes: u64) {
        self.record_pending();
        self.commands.encoder().clear_buffer(buffer, 0, Some(bytes));
    }

    /// Copies `bytes` between two buffers, each from its own offset.
    pub fn copy(&mut self, starts: Io<(&Buffer, u64)>, bytes: u64) {
        self.record_pending();
        let Io { input: (source, from), output: (target, to) } = starts;
        self.commands.encoder().copy_buffer_to_buffer(source, from, target, to, bytes);
    }

    pub fn submit(mut self) -> Result<()> {
        self.record_pending();
        self.commands.submit().map(drop)
    }

    fn record_pending(&mut self) {
        add_dispatches(&mut self.commands, DispatchBatch::new(LABEL, &self.pending), true);
        self.pending.clear();
    }
}
