//! Times work on the device: by its timestamps, or else by the host's clock.

use std::time::Duration;

use web_time::Instant;

use crate::gpu::device::commands::Lap;
use crate::gpu::device::scope::catching_now;
use crate::{Context, Result};

/// Two queries for each, which is as many as a set may have.
const LAPS_PER_SET: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;

impl Context {
    pub(crate) fn has_timestamps(&self) -> bool {
        self.device().features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// Runs the laps in order, and gives the time of each.
    pub(crate) async fn time(&self, laps: &[impl Lap]) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        for laps in laps.chunks(LAPS_PER_SET) {
            times.extend(match self.has_timestamps() {
                true => self.by_timestamps(laps).await?,
                false => self.by_the_host(laps).await?,
            });
        }
        Ok(times)
    }

    async fn by_timestamps(&self, laps: &[impl Lap]) -> Result<Vec<Duration>> {
        let count = 2 * laps.len() as u32;
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("wgfft"),
            ty: wgpu::QueryType::Timestamp,
            count,
        };
        let create = || self.device().create_query_set(&descriptor);
        let query_set = &catching_now(self.device(), "making timestamps", create)?;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved =
            self.allocate("wgfft timestamps", (count * wgpu::QUERY_SIZE).into(), usage)?;

        let mut commands = self.commands();
        for (first, lap) in (0..).step_by(2).zip(laps) {
            commands.add(lap, Some((query_set, [Some(first), Some(first + 1)])));
        }
        commands.encoder().resolve_query_set(query_set, 0..count, &resolved, 0);
        commands.submit()?;

        let nanoseconds = f64::from(self.queue().get_timestamp_period());
        let time = |[start, end]: [u64; 2]| (end.saturating_sub(start) as f64 * nanoseconds) as u64;
        let ticks = self.download_async(&resolved).await?;
        Ok(ticks.into_iter().map(time).map(Duration::from_nanos).collect())
    }

    async fn by_the_host(&self, laps: &[impl Lap]) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        self.wait_async().await?;
        for lap in laps {
            let mut commands = self.commands();
            commands.add(lap, None);
            let start = Instant::now();
            commands.submit()?;
            self.wait_async().await?;
            times.push(start.elapsed());
        }
        Ok(times)
    }
}
