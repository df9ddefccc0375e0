//! Measures the time at which a device reaches a point in its queue.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use wgfft::wgpu::{self, BufferUsages, QUERY_RESOLVE_BUFFER_ALIGNMENT, QuerySet};

use crate::error::{Result, ensure};
use crate::gpu::Gpu;
use crate::recorder::{Recorder, Work};

pub struct TimeMark {
    called_at: Instant,
    /// Whether the device had no unfinished work at the call.
    was_idle: bool,
    /// Holds the device's timestamp, if the device has them.
    query_set: Option<QuerySet>,
    /// Otherwise the host waits for the device, and reads its own clock.
    reached_at: OnceLock<Instant>,
}

impl TimeMark {
    /// Returns a set of one timestamp, if the device can write it between two dispatches.
    pub fn create_query_set(gpu: &Gpu) -> Option<QuerySet> {
        let features =
            wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES;
        let label = Some("wgfft event");
        let descriptor =
            wgpu::QuerySetDescriptor { label, ty: wgpu::QueryType::Timestamp, count: 1 };
        gpu.device()
            .features()
            .contains(features)
            .then(|| gpu.device().create_query_set(&descriptor))
    }

    pub fn new(query_set: Option<QuerySet>, was_idle: bool) -> Self {
        Self { called_at: Instant::now(), was_idle, query_set, reached_at: OnceLock::new() }
    }

    pub fn record(&self, recorder: &mut Recorder) -> Result<()> {
        match &self.query_set {
            Some(query_set) => recorder.push(Work::Timestamp(query_set.clone()), Duration::ZERO),
            None => recorder.finish().map(|()| _ = self.reached_at.set(Instant::now())),
        }
    }

    /// Returns the seconds from this mark to `end`, which may be earlier. The device must have
    /// reached both.
    pub fn seconds_until(&self, end: &Self, gpu: &Gpu) -> Result<f64> {
        if end.called_at < self.called_at {
            return end.seconds_until(self, gpu).map(|seconds| -seconds);
        }
        let measured = match (&self.query_set, &end.query_set) {
            (Some(start), Some(end)) => seconds_between_timestamps(gpu, [start, end])?,
            _ => {
                let times = self.reached_at.get().zip(end.reached_at.get());
                times.map_or(0.0, |(start, end)| end.duration_since(*start).as_secs_f64())
            }
        };
        // An idle device would have reached the first mark at once, had the queue not held it back.
        let between_calls = end.called_at.duration_since(self.called_at).as_secs_f64();
        Ok(if self.was_idle { measured.max(between_calls) } else { measured })
    }
}

fn seconds_between_timestamps(gpu: &Gpu, query_sets: [&QuerySet; 2]) -> Result<f64> {
    let (context, label) = (gpu.context(), Some("wgfft event times"));
    let resolved = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label,
        size: QUERY_RESOLVE_BUFFER_ALIGNMENT + u64::from(wgpu::QUERY_SIZE),
        usage: BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let mut encoder =
        gpu.device().create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
    for (query_set, offset) in query_sets.into_iter().zip([0, QUERY_RESOLVE_BUFFER_ALIGNMENT]) {
        encoder.resolve_query_set(query_set, 0..1, &resolved, offset);
    }
    context.queue().submit([encoder.finish()]);
    let ticks: Vec<u64> = context.download(&resolved)?;
    let (start, end) = (ticks[0], ticks[ticks.len() - 1]);
    ensure!(start != 0 && end != 0, NotSupported, "the GPU's driver returned no timestamps");
    Ok(end.saturating_sub(start) as f64 * f64::from(context.queue().get_timestamp_period()) * 1e-9)
}
