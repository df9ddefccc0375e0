//! Times each dispatch of one execution.

use std::fmt;
use std::time::Duration;

use super::clock::{Clock, Timing, time_each};
use crate::Result;
use crate::runtime::compute::batch::DispatchBatch;
use crate::runtime::compute::dispatch::BoundDispatch;
use crate::runtime::device::commands::GpuPass;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::capabilities::has_timestamps;
use crate::runtime::primitives::label::Label;

/// The time that each dispatch of one execution took. It prints as a table.
#[derive(Clone, Debug)]
pub struct Profile {
    dispatches: Vec<DispatchTime>,
    has_timestamps: bool,
}

/// One row of a [`Profile`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DispatchTime {
    /// The number of the dispatch's pass in the printed plan.
    pub pass: usize,
    /// The time that the dispatch took.
    pub time: Duration,
    /// The bytes that the dispatch read from its input and wrote to its output. Tables and filters
    /// do not count.
    pub bytes: u64,
}

impl Profile {
    /// Returns the dispatches in the order in which they ran. A fused dispatch includes its clean-up.
    pub fn dispatches(&self) -> &[DispatchTime] {
        &self.dispatches
    }

    /// Returns the sum of the dispatches' times.
    pub fn time(&self) -> Duration {
        self.dispatches.iter().map(|dispatch| dispatch.time).sum()
    }

    /// Returns whether the times come from GPU timestamps.
    ///
    /// Without `TIMESTAMP_QUERY`, or if the GPU gives no time for some dispatch, all the times come
    /// from the host's clock, and each includes a submit and a wait.
    pub fn has_timestamps(&self) -> bool {
        self.has_timestamps
    }
}

impl DispatchTime {
    /// Returns the bytes divided by the time. The result is infinite if the dispatch was too short
    /// for the clock.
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

/// Runs and times each dispatch in a compute pass of its own. A clean-up stays with its fused dispatch,
/// because another execution between the two would find the counters of this one.
pub async fn profile_dispatches(
    gpu: &Gpu,
    plan: &Label,
    dispatches: &[BoundDispatch],
) -> Result<Profile> {
    let groups = dispatches.chunk_by(|_, next| next.is_clean_up);
    let passes = Vec::from_iter(groups.map(|group| DispatchBatch::new(plan, group)));
    profile_passes(gpu, plan, &passes).await
}

pub async fn profile_passes(gpu: &Gpu, plan: &Label, passes: &[impl GpuPass]) -> Result<Profile> {
    let (times, clock) = Timing::on_one_clock(&time_each(gpu, plan, passes).await?);
    let rows = passes.iter().zip(times).map(|(pass, time)| DispatchTime {
        pass: pass.pass_index() + 1,
        time,
        bytes: pass.bytes(),
    });
    // An empty list counts as being on the device's clock, even if there are no timestamps.
    let has_timestamps = clock == Clock::Device && has_timestamps(gpu.device());
    Ok(Profile { dispatches: rows.collect(), has_timestamps })
}
