//! Times work on the device: by its timestamps, or else by the host's clock.

use std::time::Duration;

use web_time::Instant;

use super::window::BoundDispatch;
use crate::{Context, Result};

/// Two queries for each, which is as many as a set may have.
const LAPS_PER_SUBMIT: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;

/// What is timed as one.
#[derive(Clone, Copy)]
pub struct Lap<'a> {
    pub dispatches: &'a [BoundDispatch],
    pub repeats: u32,
}

impl Lap<'_> {
    fn record(
        self,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) {
        let descriptor = wgpu::ComputePassDescriptor { label: Some("wgfft"), timestamp_writes };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        (0..self.repeats).flat_map(|_| self.dispatches).for_each(|it| it.record(&mut pass));
    }
}

impl Context {
    pub(super) fn has_timestamps(&self) -> bool {
        self.device().features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// Runs the laps in order, and gives the time of each.
    pub(super) async fn time(&self, laps: &[Lap<'_>]) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        for laps in laps.chunks(LAPS_PER_SUBMIT) {
            times.extend(match self.has_timestamps() {
                true => self.by_timestamps(laps).await?,
                false => self.by_the_host(laps).await?,
            });
        }
        Ok(times)
    }

    async fn by_timestamps(&self, laps: &[Lap<'_>]) -> Result<Vec<Duration>> {
        let count = 2 * laps.len() as u32;
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("wgfft"),
            ty: wgpu::QueryType::Timestamp,
            count,
        };
        let query_set = &self.device().create_query_set(&descriptor);
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved =
            self.allocate("wgfft timestamps", (count * wgpu::QUERY_SIZE).into(), usage)?;

        let mut encoder = self.encoder();
        for (first, lap) in (0..).step_by(2).zip(laps) {
            let writes = wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            };
            lap.record(&mut encoder, Some(writes));
        }
        encoder.resolve_query_set(query_set, 0..count, &resolved, 0);
        self.submit(encoder)?;

        let nanoseconds = f64::from(self.queue().get_timestamp_period());
        let time = |[start, end]: [u64; 2]| (end.saturating_sub(start) as f64 * nanoseconds) as u64;
        let ticks = self.download_async(&resolved).await?;
        Ok(ticks.into_iter().map(time).map(Duration::from_nanos).collect())
    }

    async fn by_the_host(&self, laps: &[Lap<'_>]) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        self.wait_async().await?;
        for lap in laps {
            let mut encoder = self.encoder();
            lap.record(&mut encoder, None);
            let start = Instant::now();
            self.submit(encoder)?;
            self.wait_async().await?;
            times.push(start.elapsed());
        }
        Ok(times)
    }
}
