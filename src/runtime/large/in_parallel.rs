//! Runs one step of a partition on several devices at once.

use std::sync::Mutex;

use super::step_run::{RunState, StepRun};
use crate::Result;
use crate::lock::lock;
use crate::runtime::transfer::host::HostData;
use crate::runtime::transfer::pipeline::Progress;
use crate::runtime::transfer::shared::SharedHostData;

/// Gives each device a thread. The shares are fixed, so a chunk's result never depends on timing.
pub fn run_in_parallel(
    steps: &[StepRun<'_>],
    shares: &[f64],
    host: HostData<'_>,
    report: &Progress<'_>,
    state: &mut RunState,
) -> Result<()> {
    let (host, fractions) = (SharedHostData::new(host), Mutex::new(vec![0.0; steps.len()]));
    let run_one = |index: usize| {
        let report = |fraction: f64| {
            let mut fractions = lock(&fractions);
            fractions[index] = fraction;
            report(
                fractions
                    .iter()
                    .zip(shares)
                    .map(|(fraction, share)| fraction * share)
                    .sum::<f64>()
                    .min(1.0),
            );
        };
        let share = shares[..index].iter().sum()..shares[..=index].iter().sum();
        let mut state = RunState::default();
        (pollster::block_on(steps[index].run(host.get(), share, &report, &mut state)), state)
    };
    let outcomes = std::thread::scope(|scope| {
        let threads =
            Vec::from_iter((0..steps.len()).map(|index| scope.spawn(move || run_one(index))));
        Vec::from_iter(
            threads
                .into_iter()
                .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        )
    });
    state.has_started = outcomes.iter().any(|(_, state)| state.has_started);
    state.has_stored = outcomes.iter().any(|(_, state)| state.has_stored);
    // A device may have had no chunk, and so have reported nothing.
    outcomes.into_iter().try_for_each(|(outcome, _)| outcome).map(|()| report(1.0))
}
