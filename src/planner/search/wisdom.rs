//! The results of benchmarking one problem.

use std::fmt;
use std::time::Duration;

use crate::planner::choice::Choice;

/// A candidate must take less than this fraction of the best time. A smaller gain is noise.
const WINNING_FRACTION: f64 = 0.99;

/// What a search has found so far. A later search can continue from it.
#[derive(Clone, Debug, Default)]
pub struct Wisdom {
    /// The choices that replace the cost model's.
    pub overrides: Vec<Choice>,
    trials: Vec<Trial>,
    /// Whether the search started from stored choices, whose own trials are not known.
    is_restored: bool,
}

/// One benchmark of a candidate against the best plan.
#[derive(Clone, Debug)]
pub struct Trial {
    pub choice: Choice,
    /// The cost model's estimate for the choice.
    pub cost: f64,
    pub times: Times,
    pub became_best: bool,
}

/// The times of a candidate and of the best plan, in the same round.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub candidate: Duration,
    pub best: Duration,
}

impl Times {
    /// Returns whether the candidate was clearly faster. A time of zero does not count, because it
    /// only means that the clock was too coarse.
    pub fn is_gain(self) -> bool {
        !self.candidate.is_zero() && self.candidate < self.best.mul_f64(WINNING_FRACTION)
    }
}

impl Wisdom {
    pub fn restored() -> Self {
        Self { is_restored: true, ..Self::default() }
    }

    /// Returns the overrides with `choice` added, and without any that conflicts with it.
    pub fn overrides_with(&self, choice: &Choice) -> Vec<Choice> {
        let others = self.overrides.iter().filter(|other| !other.excludes(choice));
        others.chain([choice]).cloned().collect()
    }

    pub(super) fn record(&mut self, trial: Trial) {
        if trial.became_best {
            self.overrides = self.overrides_with(&trial.choice);
        }
        self.trials.push(trial);
    }

    /// Returns whether `choice` needs no further trial. A choice that beat the best plan, but lost
    /// to another candidate, is tried again, because the two gains may add up.
    pub(super) fn has_settled(&self, choice: &Choice) -> bool {
        let is_final = |trial: &Trial| trial.became_best || !trial.times.is_gain();
        self.trials.iter().any(|trial| trial.choice == *choice && is_final(trial))
    }
}

/// Prints a summary. With `{:#}`, it also lists the trials, and marks the winners with a star.
impl fmt::Display for Wisdom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wins = self.trials.iter().filter(|trial| trial.became_best).map(|trial| trial.times);
        let share: f64 = wins.map(|times| times.candidate.div_duration_f64(times.best)).product();
        let start = if self.is_restored { "stored wisdom" } else { "cost model" };
        write!(f, "measured: {} trials, {share:.2} of the {start}'s time", self.trials.len())?;
        if f.alternate() {
            write!(f, "\n{:>10} {:>10} {:>6}  choice", "µs", "best µs", "cost")?;
            for Trial { choice, cost, times, became_best } in &self.trials {
                let candidate = times.candidate.as_secs_f64() * 1e6;
                let best = times.best.as_secs_f64() * 1e6;
                let mark = if *became_best { '*' } else { ' ' };
                write!(f, "\n{candidate:10.1} {best:10.1} {cost:6.2} {mark}{choice}")?;
            }
        }
        Ok(())
    }
}
