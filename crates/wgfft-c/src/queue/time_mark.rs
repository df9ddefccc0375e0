//! Measures the time at which a device reaches a point in its queue.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use wgfft::wgpu::QuerySet;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::recorder::{Recorder, Work};
use crate::timestamp::Timestamp;

pub struct TimeMark {
    called_at: Instant,
    /// Whether the device had no unfinished work at the call.
    was_idle: bool,
    /// The device's own timestamp, if the device has them.
    timestamp: Option<Arc<Timestamp>>,
    /// Otherwise the host waits for the device, and reads its own clock.
    reached_at: OnceLock<Instant>,
}

impl TimeMark {
    pub fn new(query_set: Option<QuerySet>, was_idle: bool) -> Self {
        let timestamp = query_set.map(|query_set| Arc::new(Timestamp::new(query_set)));
        Self { called_at: Instant::now(), was_idle, timestamp, reached_at: OnceLock::new() }
    }

    pub fn record(&self, recorder: &mut Recorder) -> Result<()> {
        match &self.timestamp {
            Some(timestamp) => recorder.push(Work::Timestamp(timestamp.clone()), Duration::ZERO),
            None => recorder.finish().map(|()| _ = self.reached_at.set(Instant::now())),
        }
    }

    /// Returns the seconds from this mark to `end`, which may be earlier. The device must have
    /// reached both.
    pub fn seconds_until(&self, end: &Self, gpu: &Gpu) -> Result<f64> {
        if end.called_at < self.called_at {
            return end.seconds_until(self, gpu).map(|seconds| -seconds);
        }
        let measured = match (&self.timestamp, &end.timestamp) {
            (Some(start), Some(end)) => start.seconds_until(end, gpu)?,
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
