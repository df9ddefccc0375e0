//! Cuts the library's own work into submits that a slow card finishes soon, so that it can draw its
//! display between them.

use super::scope::catching_now;
use super::version;
use crate::{Context, Result};

/// A browser has no indices.
pub type Submission = Option<version::Index>;

/// Commands for as many submits as their traffic takes.
pub struct Commands {
    context: Context,
    full: Vec<wgpu::CommandEncoder>,
    open: wgpu::CommandEncoder,
    /// The traffic of what is in the open encoder.
    bytes: u64,
}

/// Work for one compute pass or render pass. It is never cut, and is timed as one.
pub trait Lap {
    /// The index of the plan's pass that it starts with.
    fn pass(&self) -> usize;

    /// What it reads and writes.
    fn bytes(&self) -> u64;

    /// `stamps` are a set of queries, and those in it for its start and its end.
    fn record(&self, encoder: &mut wgpu::CommandEncoder, stamps: Option<Stamps<'_>>);
}

pub type Stamps<'a> = (&'a wgpu::QuerySet, [Option<u32>; 2]);

impl Context {
    pub(crate) fn commands(&self) -> Commands {
        Commands { context: self.clone(), full: Vec::new(), open: self.encoder(), bytes: 0 }
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("wgfft") };
        self.device().create_command_encoder(&descriptor)
    }
}

impl Commands {
    /// For commands that take little time.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.open
    }

    pub fn add(&mut self, lap: &impl Lap, stamps: Option<Stamps<'_>>) {
        if self.bytes > 0 && self.bytes + lap.bytes() > self.context.limits().submit_bytes() {
            self.full.push(std::mem::replace(&mut self.open, self.context.encoder()));
            self.bytes = 0;
        }
        self.bytes += lap.bytes();
        lap.record(&mut self.open, stamps);
    }

    #[cfg(test)]
    pub fn submits(&self) -> usize {
        self.full.len() + 1
    }

    /// No other commands of this context come between its submits, so they can leave results for
    /// each other in memory that only the library records commands for.
    ///
    /// Fails if wgpu refused any, so that what a buffer held before is never taken for a result.
    pub fn submit(self) -> Result<Submission> {
        let Self { context, full, open, .. } = self;
        let (device, doing) = (context.device(), "taking commands");
        let finish = || Vec::from_iter(full.into_iter().chain([open]).map(|it| it.finish()));
        let buffers = catching_now(device, doing, finish)?;
        context.shared.turn.take(buffers, |buffer| {
            catching_now(device, doing, || version::submit(context.queue(), buffer))
        })
    }
}
