//! Lists the choices that might beat a plan's own, if the cost model is wrong about the GPU.

use std::collections::HashSet;

use crate::planner::choice::{Choice, FusionChoice};
use crate::planner::exec_plan::{ExecPlan, FusablePasses};
use crate::planner::model::{CostModel, KernelConfig, SearchWidth, WithCost};

/// The cost model is seldom wrong by more than this factor, so costlier options are not tried.
const MAX_MODEL_ERROR: f64 = 2.5;

/// The number of alternatives that are tried for one parameter, apart from its current value.
const ALTERNATIVES_TRIED: usize = 8;

/// Choices that could replace one of the plan's, and that differ in one tuning parameter.
type Alternatives = Vec<WithCost<Choice>>;

/// Returns a number that identifies a kernel's value of one tuning parameter.
type Parameter = fn(&KernelConfig) -> usize;

const KERNEL_PARAMETERS: [Parameter; 5] = [
    // The tile's length tells the algorithms and the padded lengths apart.
    |config| config.tile.length,
    hash_of_radices,
    KernelConfig::threads_per_transform,
    |config| config.tile.lines,
    // The word and the slices make up the kind of exchange.
    |config| config.word as usize + 2 * config.slices,
];

fn hash_of_radices(config: &KernelConfig) -> usize {
    config.radices.iter().fold(0, |hash, &radix| hash.wrapping_mul(37).wrapping_add(radix))
}

/// Returns the choices to try in place of the plan's own, in the order in which to try them.
///
/// The cheapest alternative of every parameter comes first, then the second cheapest of each, and so
/// on. Even a short search then varies every parameter.
pub fn candidate_choices(exec_plan: &ExecPlan, cost_model: &CostModel) -> Vec<WithCost<Choice>> {
    let choices = &exec_plan.choices;
    let mut lists = Vec::new();
    for (i, choice) in choices.iter().enumerate() {
        if !choices[..i].contains(choice) {
            lists.extend(alternatives_to(choice, exec_plan, cost_model).into_iter().map(promising));
        }
    }
    let mut candidates = Vec::new();
    for rank in 0..=ALTERNATIVES_TRIED {
        let of_rank = lists.iter().filter_map(|alternatives| alternatives.get(rank));
        candidates.extend(of_rank.filter(|(_, choice)| !choices.contains(choice)).cloned());
    }
    candidates
}

/// Returns the alternatives for each parameter of `choice`.
fn alternatives_to(
    choice: &Choice,
    exec_plan: &ExecPlan,
    cost_model: &CostModel,
) -> Vec<Alternatives> {
    match choice {
        Choice::Grouping(_) => vec![as_choices(&exec_plan.groupings, Choice::Grouping)],
        // All candidates share one spectrum of the filter, whose size depends on the padding.
        Choice::Padding(_) => Vec::new(),
        Choice::Decomposition(line, _) => {
            let all = cost_model.decompositions(*line, SearchWidth::WIDE);
            vec![as_choices(&all, |decomposition| Choice::Decomposition(*line, decomposition))]
        }
        Choice::KernelConfig(current) => kernel_alternatives(current, cost_model),
        Choice::Fusion(current) => fusion_alternatives(current.as_ref(), exec_plan, cost_model),
    }
}

/// Returns a list of the other workgroups and passes, one of other lags, and the choice not to fuse.
fn fusion_alternatives(
    current: Option<&FusionChoice>,
    exec_plan: &ExecPlan,
    cost_model: &CostModel,
) -> Vec<Alternatives> {
    let profile = &cost_model.profile;
    let to_choice = |fusion| Choice::Fusion(Some(fusion));
    let lag_bytes = current.map_or(profile.fusion.lag_bytes, |fusion| fusion.lag_bytes);
    let workgroups =
        |passes: &FusablePasses| as_choices(&passes.all_choices(lag_bytes, profile), to_choice);
    let mut lists = Vec::from_iter(exec_plan.fusable.iter().map(workgroups));
    if let Some(current) = current {
        let with_lag = |lag_bytes| (1.0, to_choice(FusionChoice { lag_bytes, ..current.clone() }));
        lists.push(profile.fusion.lags_to_try().map(with_lag).collect());
        lists.push(vec![(1.0, Choice::Fusion(None))]);
    }
    lists
}

/// Returns a list for each kernel parameter, and last a list of the cheapest kernels overall.
fn kernel_alternatives(current: &KernelConfig, cost_model: &CostModel) -> Vec<Alternatives> {
    let mut kernels = cost_model.all_kernels(current.spec.line);
    sort_by_cost(&mut kernels);
    let cheapest = as_choices(kernels.iter().take(ALTERNATIVES_TRIED), Choice::KernelConfig);
    kernels.retain(|(cost, _)| *cost <= MAX_MODEL_ERROR * cheapest[0].0);

    // For each value of a parameter, take the kernel that changes the fewest other parameters. That
    // keeps what the search has gained so far.
    kernels.sort_by_cached_key(|(_, config)| {
        KERNEL_PARAMETERS.iter().filter(|value| value(config) != value(current)).count()
    });
    let one_for_each_value = |parameter: Parameter| {
        let mut seen = HashSet::new();
        let firsts = kernels.iter().filter(|(_, config)| seen.insert(parameter(config)));
        as_choices(firsts, Choice::KernelConfig)
    };
    KERNEL_PARAMETERS.into_iter().map(one_for_each_value).chain([cheapest]).collect()
}

fn as_choices<'a, T: Clone + 'a>(
    options: impl IntoIterator<Item = &'a WithCost<T>>,
    to_choice: impl Fn(T) -> Choice,
) -> Alternatives {
    options.into_iter().map(|(cost, option)| (*cost, to_choice(option.clone()))).collect()
}

/// Sorts the alternatives by cost, and drops those that are too costly to win.
fn promising(mut alternatives: Alternatives) -> Alternatives {
    sort_by_cost(&mut alternatives);
    let max_cost = alternatives.first().map_or(0.0, |(lowest, _)| MAX_MODEL_ERROR * lowest);
    alternatives.retain(|(cost, _)| cost.is_finite() && *cost <= max_cost);
    alternatives
}

fn sort_by_cost<T>(options: &mut [WithCost<T>]) {
    options.sort_by(|a, b| a.0.total_cmp(&b.0));
}
