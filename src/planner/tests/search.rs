//! Tests the measuring planner's search with simulated timings.

use std::time::Duration;

use super::*;

/// Searches until no candidate is left, with `cost` as the time of each plan in seconds. Returns the
/// best plan, the wisdom and the number of rounds.
fn search(
    transform: &Transform,
    known: Wisdom,
    cost: impl Fn(&ExecPlan) -> f64,
) -> (ExecPlan, Wisdom, usize) {
    let (problem, cost_model) = (transform.check().unwrap(), cost_model_for(NVIDIA));
    let mut search = Search::new(&problem, &cost_model, known).unwrap();
    let time = |exec_plan: &ExecPlan| Duration::from_secs_f64(cost(exec_plan));
    for rounds in 0.. {
        let candidates = search.next_round(8);
        if candidates.is_empty() {
            return (search.best, search.wisdom, rounds);
        }
        let times = Vec::from_iter(candidates.iter().map(|candidate| time(&candidate.exec_plan)));
        search.record_times(time(&search.best), candidates.into_iter().zip(times).collect());
    }
    unreachable!()
}

#[test]
fn the_search_combines_the_gains_of_all_passes() {
    // This simulates a GPU that is fastest with four lines in every workgroup.
    let cost = |exec_plan: &ExecPlan| {
        exec_plan
            .passes
            .iter()
            .map(|pass| 1.0 + pass.kernel.tile.lines.ilog2().abs_diff(2) as f64)
            .sum()
    };
    let planes = Transform::c2c(&[1024, 2048]).batch(4).in_place();
    let lines = |exec_plan: &ExecPlan| {
        Vec::from_iter(exec_plan.passes.iter().map(|pass| pass.kernel.tile.lines))
    };
    assert!(!lines(&exec_plan(&planes, NVIDIA)).contains(&4));
    assert_eq!(lines(&search(&planes, Wisdom::default(), cost).0), [4, 4]);
}

#[test]
fn the_search_can_change_the_passes_and_the_algorithm() {
    let more_passes = |exec_plan: &ExecPlan| 1.0 / exec_plan.passes.len() as f64;
    for (transform, passes) in
        [(Transform::c2c(&[16384]).batch(64), 2), (Transform::r2c(&[32, 32]), 2)]
    {
        assert_eq!(dispatches(&transform, NVIDIA), 1);
        assert!(search(&transform, Wisdom::default(), more_passes).0.passes.len() >= passes);
    }
    let has = |exec_plan: &ExecPlan, step: &str| exec_plan.to_string().contains(step);
    for step in ["Rader", "chirp"] {
        let cost = |exec_plan: &ExecPlan| if has(exec_plan, step) { 1.0 } else { 2.0 };
        assert!(has(&search(&Transform::c2c(&[127]), Wisdom::default(), cost).0, step));
    }
}

#[test]
fn noise_changes_nothing_and_no_candidate_is_tried_twice() {
    let rows = Transform::c2c(&[1000]).batch(8);
    let noise =
        |exec_plan: &ExecPlan| 1.0 + 0.001 * (exec_plan.passes[0].kernel.tile.threads % 7) as f64;
    let (best, wisdom, rounds) = search(&rows, Wisdom::default(), noise);
    assert!(rounds > 1 && best == exec_plan(&rows, NVIDIA), "{wisdom:#}");
    assert_eq!(search(&rows, wisdom, noise).2, 0);
}

#[test]
fn a_time_of_zero_never_wins() {
    let rows = Transform::c2c(&[1000]).batch(8);
    let models_plan = exec_plan(&rows, NVIDIA);
    let coarse_clock = |exec_plan: &ExecPlan| if *exec_plan == models_plan { 1.0 } else { 0.0 };
    assert!(search(&rows, Wisdom::default(), coarse_clock).0 == models_plan);
}

#[test]
fn wisdom_prints_its_gain_and_its_trials() {
    let (problem, cost_model) =
        (Transform::c2c(&[64]).batch(8).check().unwrap(), cost_model_for(NVIDIA));
    let mut search = Search::new(&problem, &cost_model, Wisdom::default()).unwrap();
    let times = [99, 50, 80].map(Duration::from_micros);
    let candidates = search.next_round(3);
    assert_eq!(candidates.len(), 3);
    let round = Vec::from_iter(candidates.into_iter().zip(times));
    let winner = round[1].0.exec_plan.clone();
    search.record_times(Duration::from_micros(100), round);
    assert_eq!(search.best, winner);

    let text = format!("{:#}", search.wisdom);
    let lines = Vec::from_iter(text.lines());
    assert_eq!(lines[0], "measured: 3 trials, 0.50 of the cost model's time");
    assert!(lines[2].starts_with("      50.0      100.0") && lines[2].contains('*'), "{text}");
    assert_eq!((lines.len(), text.matches('*').count()), (5, 1), "{text}");
}

#[test]
fn only_a_runner_up_is_tried_again() {
    let (problem, cost_model) =
        (Transform::c2c(&[64]).batch(8).check().unwrap(), cost_model_for(NVIDIA));
    let start = |wisdom: Wisdom| Search::new(&problem, &cost_model, wisdom).unwrap();
    let mut search = start(Wisdom::default());
    let candidates = search.next_round(3);
    let [winner, runner_up, noise] = [0, 1, 2].map(|i| candidates[i].exec_plan.clone());
    let times = [50, 80, 99].map(Duration::from_micros);
    search.record_times(Duration::from_micros(100), candidates.into_iter().zip(times).collect());

    // Without the overrides, the search starts from the cost model's plan and lists all three again.
    search.wisdom.overrides.clear();
    let again = start(search.wisdom).next_round(usize::MAX);
    let is_tried_again =
        |exec_plan: ExecPlan| again.iter().any(|candidate| candidate.exec_plan == exec_plan);
    assert_eq!([winner, runner_up, noise].map(is_tried_again), [false, true, false]);
}

#[test]
fn one_grouping_excludes_another() {
    let groupings = exec_plan(&Transform::c2c(&[8, 8]), NVIDIA).groupings;
    let [apart, together] = [0, 1].map(|i| Choice::Grouping(groupings[i].1.clone()));
    assert!(apart != together && apart.excludes(&together));
}

#[test]
fn no_candidate_exceeds_the_scratch_limit() {
    let capped = Transform::c2c(&[16384]).batch(4).in_place().max_scratch_bytes(0);
    let cost = |exec_plan: &ExecPlan| {
        assert_eq!(exec_plan.scratch_bytes(), 0);
        1.0 / exec_plan.passes.len() as f64
    };
    assert!(search(&capped, Wisdom::default(), cost).2 > 0);
}

#[test]
fn no_kernel_of_the_model_or_of_a_candidate_has_a_data_race() {
    let mut random = fastrand::Rng::with_seed(20);
    let cost_models = CARDS.map(cost_model_for);
    let primes = [37, 271, 307].map(|prime| vec![prime]);
    let shapes = (0..30).map(|i| {
        let octaves = [11.0, 7.0, 4.5][i % 3];
        Vec::from_iter((0..=i % 3).map(|_| (1.0 + octaves * random.f64()).exp2() as usize))
    });
    for (shape, cost_model) in primes.into_iter().chain(shapes).zip(cost_models.iter().cycle()) {
        for kind in KINDS {
            let problem = kind(&shape).batch(50).check().unwrap();
            let mut search = Search::new(&problem, cost_model, Wisdom::default()).unwrap();
            let candidates = search.next_round(6).into_iter().map(|candidate| candidate.exec_plan);
            for exec_plan in candidates.chain([search.best]) {
                assert!(
                    !exec_plan.kernels().any(|kernel| codegen::has_data_race(&kernel)),
                    "{exec_plan}"
                );
            }
        }
    }
}
