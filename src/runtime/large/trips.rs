//! Runs a partitioned plan on host data. Each device takes its share of each step's chunks.

use super::engine::PartitionedEngine;
use super::host_arrays::{HostArrays, StepArrays};
use super::resident::ResidentRun;
use super::step_run::{HostRun, RunBuffers, RunState, StepRun};
use crate::Result;
use crate::runtime::transfer::host::HostData;

/// The outer error comes from preparing the host's memory, and the inner one from the run itself.
pub async fn run_partitioned(
    engine: &PartitionedEngine,
    run: &HostRun<'_>,
    host: HostData<'_>,
    state: &mut RunState,
) -> Result<Result<()>> {
    if let Some(resident) =
        engine.resident.as_ref().and_then(|it| ResidentRun::new(it, run.problem))
    {
        return Ok(resident.run(run, host, state).await);
    }
    state.no_room_for_scratch.take().map_or(Ok(()), Err)?;
    let arrays = HostArrays::new(run.problem, &engine.plan.partition, host, run.filter)?;
    Ok(run_trips(engine, run, arrays, state).await)
}

async fn run_trips(
    engine: &PartitionedEngine,
    run: &HostRun<'_>,
    mut arrays: HostArrays<'_>,
    state: &mut RunState,
) -> Result<()> {
    // Allocating first lets the run start again with smaller parts if a device is full.
    #[cfg_attr(target_family = "wasm", expect(unused_variables))]
    let (workers, shares): (Vec<_>, Vec<f64>) =
        engine.workers.iter().zip(&engine.shares).filter(|(_, share)| **share > 0.0).unzip();
    let allocated = workers.iter().map(|it| RunBuffers::new(&it.device.gpu, run.label, it.memory));
    let buffers = allocated.collect::<Result<Vec<_>>>()?;
    // The callback below must be `Sync`. In a browser, the rest of `run` is not.
    let progress = run.progress;
    let (total, mut done) = (engine.plan.step_costs(1).sum::<f64>(), 0.0);
    for (index, (step, cost)) in engine.plan.steps().zip(engine.plan.step_costs(1)).enumerate() {
        let StepArrays { sides, writes_output, temporaries } = arrays.of_step(step.0.places);
        let of_workers = workers.iter().zip(&buffers);
        let step_runs = of_workers.map(|(worker, buffers)| {
            StepRun::new(run, step, &worker.links[index], buffers, &temporaries)
        });
        let report = |fraction: f64| {
            if let Some(report) = progress {
                report((done + fraction * cost) / total);
            }
        };
        let mut of_step = RunState::default();
        let outcome = match &step_runs.collect::<Result<Vec<_>>>()?[..] {
            [only] => only.run(sides, 0.0..1.0, &report, &mut of_step).await,
            #[cfg(not(target_family = "wasm"))]
            several => {
                super::in_parallel::run_in_parallel(several, &shares, sides, &report, &mut of_step)
            }
            #[cfg(target_family = "wasm")]
            _ => unreachable!("a browser cannot plan for several devices"),
        };
        state.has_started |= of_step.has_started;
        state.has_stored |= of_step.has_stored && writes_output;
        outcome?;
        done += cost;
    }
    Ok(())
}
