//! Times each dispatch of a plan.

use std::fmt;
use std::time::{Duration, Instant};

use super::host::Berth;
use super::window::BoundDispatch;
use crate::error::ensure;
use crate::{BoundPlan, Context, Plan, Result};

/// Two queries for each, which is as many as a set may have.
const DISPATCHES_PER_SUBMIT: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;

/// Where the time of one execution went. It prints as a table.
#[derive(Clone, Debug)]
pub struct Profile {
    dispatches: Vec<DispatchTime>,
    has_timestamps: bool,
}

/// One line of a [`Profile`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DispatchTime {
    /// The number of its pass in the printed plan.
    pub pass: usize,
    /// How long it took.
    pub time: Duration,
    /// What it read from its input and wrote to its output. Tables and filters do not count.
    pub bytes: u64,
}

impl Profile {
    /// In the order in which they ran.
    pub fn dispatches(&self) -> &[DispatchTime] {
        &self.dispatches
    }

    /// The sum of their times.
    pub fn time(&self) -> Duration {
        self.dispatches.iter().map(|dispatch| dispatch.time).sum()
    }

    /// Whether the times are the GPU's own. Without `TIMESTAMP_QUERY` they are the host's, and each
    /// includes a submit and a wait.
    pub fn has_timestamps(&self) -> bool {
        self.has_timestamps
    }
}

impl DispatchTime {
    /// Its bytes over its time. That is infinite if the clock is too coarse to see it.
    pub fn gigabytes_per_second(&self) -> f64 {
        self.bytes as f64 / self.time.as_nanos() as f64
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clock = if self.has_timestamps { "GPU µs" } else { "host µs" };
        write!(f, "dispatch  pass {clock:>10} {:>12} {:>8}", "bytes", "GB/s")?;
        for (number, dispatch) in (1..).zip(&self.dispatches) {
            let DispatchTime { pass, time, bytes } = dispatch;
            let (time, speed) = (time.as_secs_f64() * 1e6, dispatch.gigabytes_per_second());
            write!(f, "\n{number:8} {pass:5} {time:10.1} {bytes:12} {speed:8.2}")?;
        }
        Ok(())
    }
}

impl Plan {
    /// The async form of [`profile`](Self::profile).
    pub async fn profile_async(&self) -> Result<Profile> {
        let (compiled, problem) = match self.for_buffers() {
            Ok(whole) => (whole, &self.problem),
            Err(_) => self.for_host().map(|piece| (piece, &piece.recipe.problem))?,
        };
        let berth = Berth::new(&self.context, problem)?;
        let bound = self.bind_to(compiled, problem, berth.sides().map(Some))?;
        bound.submit()?;
        let profile = bound.profile_async().await;
        berth.release(&self.context);
        profile
    }
}

impl BoundPlan {
    /// The async form of [`profile`](Self::profile).
    pub async fn profile_async(&self) -> Result<Profile> {
        let context = &self.context;
        let has_timestamps = context.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let mut times = Vec::new();
        for dispatches in self.dispatches.chunks(DISPATCHES_PER_SUBMIT) {
            times.extend(match has_timestamps {
                true => by_timestamps(context, dispatches).await?,
                false => by_the_host(context, dispatches).await?,
            });
        }
        let line = |(dispatch, time): (&BoundDispatch, _)| DispatchTime {
            pass: dispatch.pass + 1,
            time,
            bytes: dispatch.bytes,
        };
        Ok(Profile {
            dispatches: self.dispatches.iter().zip(times).map(line).collect(),
            has_timestamps,
        })
    }
}

async fn by_timestamps(context: &Context, dispatches: &[BoundDispatch]) -> Result<Vec<Duration>> {
    let count = 2 * dispatches.len() as u32;
    let descriptor =
        wgpu::QuerySetDescriptor { label: Some("wgfft"), ty: wgpu::QueryType::Timestamp, count };
    let query_set = &context.device().create_query_set(&descriptor);
    let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
    let resolved =
        context.allocate("wgfft timestamps", (count * wgpu::QUERY_SIZE).into(), usage)?;

    let mut encoder = context.encoder();
    for (first, dispatch) in (0..).step_by(2).zip(dispatches) {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some("wgfft"), timestamp_writes };
        dispatch.record(&mut encoder.begin_compute_pass(&descriptor));
    }
    encoder.resolve_query_set(query_set, 0..count, &resolved, 0);
    context.submit(encoder)?;

    let nanoseconds = f64::from(context.queue().get_timestamp_period());
    let time = |[start, end]: [u64; 2]| (end.saturating_sub(start) as f64 * nanoseconds) as u64;
    let ticks = context.download_async(&resolved).await?;
    Ok(ticks.into_iter().map(time).map(Duration::from_nanos).collect())
}

async fn by_the_host(context: &Context, dispatches: &[BoundDispatch]) -> Result<Vec<Duration>> {
    ensure!(
        cfg!(not(target_family = "wasm")),
        Unsupported,
        "in a browser, a profile needs a device with TIMESTAMP_QUERY"
    );
    let mut times = Vec::new();
    context.wait_async().await?;
    for dispatch in dispatches {
        let mut encoder = context.encoder();
        dispatch.record(&mut encoder.begin_compute_pass(&Default::default()));
        let start = Instant::now();
        context.submit(encoder)?;
        context.wait_async().await?;
        times.push(start.elapsed());
    }
    Ok(times)
}
