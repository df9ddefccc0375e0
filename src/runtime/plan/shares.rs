//! Plans for several devices, and divides the work among them by their speeds.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::caches::PlanCaches;
use super::engine::Strategy;
use super::host_run::run_into;
use super::runtime_plan::RuntimePlan;
use crate::error::error;
use crate::problem::{Description, FourierKind, Kind};
use crate::runtime::device::gpu::Gpu;
use crate::{Complex32, Result};

/// The length of the transforms that are timed.
const PROBE_LENGTH: usize = 256;

/// The first run allocates its buffers, so only the fastest of this many counts.
const PROBE_RUNS: usize = 3;

pub async fn plan_across(
    devices: &[(&Gpu, &Arc<PlanCaches>)],
    description: &Description,
) -> Result<RuntimePlan> {
    let &(gpu, caches) = devices.first().ok_or_else(|| {
        error!(InvalidArgument, "the list of contexts is empty: give at least one")
    })?;
    let all = Vec::from_iter(devices.iter().map(|(gpu, caches)| caches.with_gpu(gpu)));
    let strategy = if devices.len() > 1 { Strategy::Across(&all) } else { Strategy::Estimate };
    let plan = RuntimePlan::new(gpu, caches, description, strategy).await?;
    let model = |gpu: &Gpu| {
        let info = gpu.device().adapter_info();
        (info.name, info.backend)
    };
    if devices.iter().all(|(other, _)| model(other) == model(gpu)) {
        return Ok(plan);
    }
    let mut speeds = Vec::new();
    for (gpu, caches) in devices {
        speeds.push(points_per_second(gpu, caches).await?);
    }
    plan.with_shares(&speeds)
}

/// Times a batch that fills one transfer, from host memory to host memory.
async fn points_per_second(gpu: &Gpu, caches: &Arc<PlanCaches>) -> Result<f64> {
    let rows =
        (gpu.budget().transfer_bytes as usize).div_ceil(PROBE_LENGTH * size_of::<Complex32>());
    let rows =
        Description::new(Kind::Fourier(FourierKind::C2c { inverse: false }), &[PROBE_LENGTH])
            .with_batch(rows);
    let plan = RuntimePlan::new(gpu, caches, &rows, Strategy::Estimate).await?;
    let input = vec![Complex32::ONE; plan.problem.input.span()];
    let (mut output, mut fastest) = (input.clone(), Duration::MAX);
    for _ in 0..PROBE_RUNS {
        let start = Instant::now();
        run_into(&plan, &input, &mut output).await?;
        fastest = fastest.min(start.elapsed());
    }
    Ok(input.len() as f64 / fastest.as_secs_f64())
}
