//! A hill-climbing search from the cost model's plan to the fastest plan near it.

use std::collections::VecDeque;
use std::time::Duration;

use super::candidates::candidate_choices;
use super::wisdom::{Times, Trial, Wisdom};
use crate::Result;
use crate::planner::choice::Choice;
use crate::planner::exec_plan::ExecPlan;
use crate::planner::model::{CostModel, WithCost};
use crate::planner::plan_set::PlanSet;
use crate::problem::Problem;

/// A search that runs in rounds. In each round the caller gets candidates from
/// [`next_round`](Self::next_round), times them and the best plan, and passes the times to
/// [`record_times`](Self::record_times).
pub struct Search<'a> {
    pub problem: &'a Problem,
    cost_model: &'a CostModel,
    /// The fastest plan so far.
    pub best: ExecPlan,
    pub wisdom: Wisdom,
    /// The changes to the best plan that are still to be tried.
    untried: VecDeque<WithCost<Choice>>,
}

/// A plan that differs from the best one in one choice.
pub struct Candidate {
    pub exec_plan: ExecPlan,
    choice: Choice,
    /// The cost model's estimate for the choice.
    cost: f64,
}

impl<'a> Search<'a> {
    /// Starts a search, or continues the one that produced `wisdom`.
    pub fn new(problem: &'a Problem, cost_model: &'a CostModel, wisdom: Wisdom) -> Result<Self> {
        let best = PlanSet::new(problem, cost_model, &wisdom.overrides)?.into_main();
        let untried = candidate_choices(&best, cost_model).into();
        Ok(Self { problem, cost_model, best, wisdom, untried })
    }

    /// Returns up to `size` candidates, and none once the best plan has beaten them all.
    pub fn next_round(&mut self, size: usize) -> Vec<Candidate> {
        let mut round: Vec<Candidate> = Vec::new();
        while round.len() < size
            && let Some((cost, choice)) = self.untried.pop_front()
        {
            let is_new = !self.wisdom.has_settled(&choice)
                && round.iter().all(|candidate| candidate.choice != choice);
            if is_new && let Some(exec_plan) = self.plan_with(&choice) {
                round.push(Candidate { exec_plan, choice, cost });
            }
        }
        round
    }

    /// Plans with one more override. Returns `None` if the plan does not use that choice, which
    /// happens when the choice would break a limit.
    fn plan_with(&self, choice: &Choice) -> Option<ExecPlan> {
        let overrides = self.wisdom.overrides_with(choice);
        let exec_plan = PlanSet::new(self.problem, self.cost_model, &overrides).ok()?.into_main();
        exec_plan.choices.contains(choice).then_some(exec_plan)
    }

    /// Returns whether the best plan is fused on a GPU where the planner would not do that by default.
    pub fn has_unproven_fusion(&self) -> bool {
        self.best.fusion.is_some() && !self.cost_model.profile.fusion.is_default
    }

    /// Returns the best plan with separate dispatches.
    pub fn without_fusion(&self) -> Result<ExecPlan> {
        let overrides = self.wisdom.overrides_with(&Choice::Fusion(None));
        Ok(PlanSet::new(self.problem, self.cost_model, &overrides)?.into_main())
    }

    pub fn reject_fusion(&mut self) -> Result<()> {
        self.best = self.without_fusion()?;
        self.wisdom.overrides = self.wisdom.overrides_with(&Choice::Fusion(None));
        Ok(())
    }

    /// Records the times of one round. The fastest candidate becomes the best plan if it clearly
    /// beat `best_time`, which is the time of the best plan in that round.
    pub fn record_times(&mut self, best_time: Duration, mut round: Vec<(Candidate, Duration)>) {
        round.sort_by_key(|(_, time)| (time.is_zero(), *time));
        for (rank, (candidate, time)) in round.into_iter().enumerate() {
            let Candidate { exec_plan, choice, cost } = candidate;
            let times = Times { candidate: time, best: best_time };
            let became_best = rank == 0 && times.is_gain();
            if became_best {
                self.untried = candidate_choices(&exec_plan, self.cost_model).into();
                self.best = exec_plan;
            }
            self.wisdom.record(Trial { choice, cost, times, became_best });
        }
    }
}
