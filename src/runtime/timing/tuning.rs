//! Tunes a plan by timing candidates on the device, or by what was stored from earlier timings.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::benchmark::Benchmark;
use super::wisdom_store::WisdomStore;
use crate::parallel;
use crate::planner::saved::problem_name;
use crate::planner::{CostModel, PlanSet, Search, Wisdom};
use crate::problem::{Description, Problem, validate};
use crate::runtime::device::gpu::Gpu;
use crate::{ErrorKind, Result};

/// The most candidates that are timed in one round. All of them derive from the best plan so far,
/// so a larger round would spend more time on variants of a plan that has already been beaten.
const MAX_CANDIDATES_PER_ROUND: usize = 16;

/// Returns the wisdom for a transform, after spending on it the part of `budget` that earlier calls
/// have not spent. Returns `None` if the transform cannot be timed.
pub async fn tune(
    gpu: &Gpu,
    cost_model: &CostModel,
    store: &WisdomStore,
    description: &Description,
    budget: Duration,
) -> Result<Option<Arc<Wisdom>>> {
    let Some((name, problem)) = timed_problem(description, cost_model) else {
        log::info!("planning without measuring, because there is nothing to time on plain buffers");
        return Ok(None);
    };
    let (known, spent) = store.get(&name, &problem, cost_model)?;
    if budget <= spent {
        log::debug!("cache hit for the wisdom of {problem}");
        return Ok(Some(known));
    }
    let mut search = Search::new(&problem, cost_model, Wisdom::clone(&known))?;
    match run_search(gpu, &mut search, budget - spent).await {
        // A device without room for the dummy buffers may still have room for the plan.
        Err(error) if error.kind() == ErrorKind::OutOfMemory => {
            log::warn!("stopped measuring {problem}: {error}");
            if search.has_unproven_fusion() {
                search.reject_fusion()?;
            }
        }
        outcome => outcome?,
    }
    Ok(Some(store.insert(name, search, budget)))
}

/// Returns the wisdom for a plan that does not measure, if the user has imported any for it.
pub fn imported_wisdom(
    cost_model: &CostModel,
    store: &WisdomStore,
    description: &Description,
) -> Result<Option<Arc<Wisdom>>> {
    let timed = store.has_imports().then(|| timed_problem(description, cost_model)).flatten();
    let Some((name, problem)) = timed.filter(|(name, _)| store.is_imported(name)) else {
        return Ok(None);
    };
    log::debug!("using the imported wisdom of {name}");
    Ok(Some(store.get(&name, &problem, cost_model)?.0))
}

/// Returns the problem that is timed in place of a transform, with its name. Returns `None` if that is
/// empty or cannot be planned.
fn timed_problem(description: &Description, cost_model: &CostModel) -> Option<(String, Problem)> {
    // A transform with callbacks may be valid although its data would fit in no buffer.
    let problem = validate(&description.clone().on_plain_buffers()).ok()?;
    PlanSet::new(&problem, cost_model, &[]).ok()?;
    Some((problem_name(&problem)?, problem))
}

/// Times rounds of candidates until there are no more, or the budget is spent.
async fn run_search(gpu: &Gpu, search: &mut Search<'_>, budget: Duration) -> Result<()> {
    let start = Instant::now();
    let mut benchmark = Benchmark::new(gpu, &search.best, budget).await?;
    loop {
        let affordable = benchmark.candidates_within(budget.saturating_sub(start.elapsed()));
        let count = affordable.min(parallel::at_most(MAX_CANDIDATES_PER_ROUND));
        let candidates = search.next_round(count);
        if candidates.is_empty() {
            return check_fusion(&mut benchmark, search).await;
        }
        let mut exec_plans = vec![&search.best];
        exec_plans.extend(candidates.iter().map(|candidate| &candidate.exec_plan));
        let mut times = benchmark.time_all(&exec_plans).await?;
        let time_of_best = times.remove(0);
        search.record_times(time_of_best, candidates.into_iter().zip(times).collect());
    }
}

/// Rejects a fusion that the GPU's profile does not vouch for, unless it gives the bits of separate
/// passes. That has to hold both if its waits succeed and if its clean-up does the work.
async fn check_fusion(benchmark: &mut Benchmark, search: &mut Search<'_>) -> Result<()> {
    if !search.has_unproven_fusion() {
        return Ok(());
    }
    let (separate, failing_waits) =
        (search.without_fusion()?, search.best.clone().with_failing_waits());
    if !benchmark.have_equal_results(&[&separate, &search.best, &failing_waits]).await? {
        log::warn!("not fusing {}, because that changes its results on this GPU", separate.problem);
        search.reject_fusion()?;
    }
    Ok(())
}
