//! Times calls by the host's clock.

use std::time::{Duration, Instant};

use anyhow::Result;

/// What `work` gives, and how long it took.
pub fn timed<T>(work: impl FnOnce() -> wgfft::Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

/// Of what so many calls of `measure` give.
pub fn median(count: usize, measure: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut times = std::iter::repeat_with(measure).take(count).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[count / 2])
}

pub fn median_time(count: usize, mut work: impl FnMut() -> wgfft::Result<()>) -> Result<Duration> {
    median(count, || Ok(timed(&mut work)?.1))
}
