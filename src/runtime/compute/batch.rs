//! Groups dispatches into wgpu compute passes.

use std::time::Duration;

use super::dispatch::BoundDispatch;
use crate::runtime::device::commands::{Commands, GpuPass, Timestamps};
use crate::runtime::device::counter::CountingDispatch;

/// Dispatches that are recorded in one compute pass.
#[derive(Clone, Copy)]
pub struct DispatchBatch<'a> {
    /// The label of the compute pass.
    pub label: &'a str,
    pub dispatches: &'a [BoundDispatch],
    /// How many times the sequence is recorded. Only a benchmark repeats it.
    pub repeats: u32,
}

impl<'a> DispatchBatch<'a> {
    pub fn new(label: &'a str, dispatches: &'a [BoundDispatch]) -> Self {
        Self { label, dispatches, repeats: 1 }
    }

    /// Records the batch into the user's encoder.
    pub fn encode(self, encoder: &mut wgpu::CommandEncoder) {
        self.record(encoder, None, None);
    }

    /// Splits this into batches whose dispatches should take at most `max_time` in each repeat. A
    /// dispatch that takes longer gets a batch of its own, together with its clean-up.
    pub fn split(self, max_time: Duration) -> Vec<Self> {
        let mut batches = Vec::new();
        let mut rest = self.dispatches;
        while !rest.is_empty() {
            let mut time = Duration::ZERO;
            let fitting = rest.iter().take_while(|dispatch| {
                time += dispatch.estimated_time;
                time <= max_time
            });
            let count = fitting.count().max(1);
            let has_clean_up = rest.get(count).is_some_and(|next| next.is_clean_up);
            let (dispatches, later) = rest.split_at(count + usize::from(has_clean_up));
            batches.push(Self { dispatches, ..self });
            rest = later;
        }
        batches
    }
}

/// Adds an execution to `commands`: as one compute pass, or else as several short ones.
pub fn add_dispatches(commands: &mut Commands<'_>, batch: DispatchBatch<'_>, may_split: bool) {
    let max_time = if may_split { commands.max_submit_time() } else { Duration::MAX };
    for part in batch.split(max_time) {
        commands.add(&part);
    }
}

impl GpuPass for DispatchBatch<'_> {
    fn pass_index(&self) -> usize {
        self.dispatches.first().map_or(0, |dispatch| dispatch.pass)
    }

    fn bytes(&self) -> u64 {
        self.dispatches.iter().map(|dispatch| dispatch.bytes).sum::<u64>() * u64::from(self.repeats)
    }

    fn estimated_time(&self) -> Duration {
        let once: Duration = self.dispatches.iter().map(|dispatch| dispatch.estimated_time).sum();
        once * self.repeats
    }

    fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timestamps: Option<Timestamps<'_>>,
        counter: Option<&CountingDispatch>,
    ) {
        let timestamp_writes = timestamps.map(|timestamps| wgpu::ComputePassTimestampWrites {
            query_set: timestamps.query_set,
            beginning_of_pass_write_index: Some(timestamps.start),
            end_of_pass_write_index: Some(timestamps.end),
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some(self.label), timestamp_writes };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        for _ in 0..self.repeats {
            for dispatch in self.dispatches {
                dispatch.record(&mut pass);
            }
        }
        if let Some(counter) = counter {
            counter.dispatch(&mut pass);
        }
    }
}
