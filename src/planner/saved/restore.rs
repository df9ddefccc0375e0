//! Finds the choices that stored names stand for.

use super::names::{choice_name, subject_name};
use crate::Result;
use crate::planner::algorithms::convolution::all_paddings;
use crate::planner::choice::{Choice, FusionChoice};
use crate::planner::exec_plan::ExecPlan;
use crate::planner::model::{CostModel, SearchWidth, WithCost};
use crate::planner::plan_set::PlanSet;
use crate::planner::search::Wisdom;
use crate::problem::Problem;

/// Returns wisdom that gives the problem the named choices. Where the planner does not offer a named
/// choice, as on a device with lower limits, the cost model decides.
pub fn restore(problem: &Problem, cost_model: &CostModel, names: &[String]) -> Result<Wisdom> {
    let mut wisdom = Wisdom::restored();
    let mut unused = Vec::from_iter(names);
    // A choice decides which later ones a plan has, so they are replaced one at a time.
    loop {
        let exec_plan = PlanSet::new(problem, cost_model, &wisdom.overrides)?.into_main();
        let mut differing =
            exec_plan.choices.iter().filter(|&choice| !names.contains(&choice_name(choice)));
        let Some(choice) =
            differing.find_map(|choice| replacement(choice, &unused, &exec_plan, cost_model))
        else {
            return Ok(wisdom);
        };
        unused.retain(|&name| *name != choice_name(&choice));
        wisdom.overrides = wisdom.overrides_with(&choice);
    }
}

/// Returns the alternative to one of the plan's choices that has one of these names.
fn replacement(
    current: &Choice,
    names: &[&String],
    exec_plan: &ExecPlan,
    cost_model: &CostModel,
) -> Option<Choice> {
    let subject = subject_name(current);
    let name = names.iter().find(|name| name.starts_with(&subject))?;
    match current {
        Choice::Grouping(_) => find(exec_plan.groupings.clone(), Choice::Grouping, name),
        Choice::Padding(padding) => {
            find(all_paddings(&exec_plan.problem, cost_model, padding.level), Choice::Padding, name)
        }
        Choice::Decomposition(line, _) => {
            let all = cost_model.decompositions(*line, SearchWidth::WIDE);
            find(all, |decomposition| Choice::Decomposition(*line, decomposition), name)
        }
        Choice::KernelConfig(config) => {
            find(cost_model.all_kernels(config.spec.line), Choice::KernelConfig, name)
        }
        Choice::Fusion(_) => find(all_fusions(exec_plan, cost_model), Choice::Fusion, name),
    }
}

fn all_fusions(
    exec_plan: &ExecPlan,
    cost_model: &CostModel,
) -> Vec<WithCost<Option<FusionChoice>>> {
    let profile = &cost_model.profile;
    let mut all = vec![(0.0, None)];
    for (passes, lag_bytes) in exec_plan
        .fusable
        .iter()
        .flat_map(|passes| profile.fusion.lags_to_try().map(move |lag| (passes, lag)))
    {
        let choices = passes.all_choices(lag_bytes, profile).into_iter();
        all.extend(choices.map(|(cost, choice)| (cost, Some(choice))));
    }
    all
}

fn find<T>(
    options: Vec<WithCost<T>>,
    to_choice: impl Fn(T) -> Choice,
    name: &str,
) -> Option<Choice> {
    let possible = options.into_iter().filter(|(cost, _)| cost.is_finite());
    possible.map(|(_, option)| to_choice(option)).find(|choice| choice_name(choice) == name)
}
