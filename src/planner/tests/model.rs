//! Tests the cost model's estimates, and the candidates that follow from them.

use std::collections::HashSet;
use std::fmt::Write;

use super::*;
use crate::planner::search::candidate_choices;
use crate::{Basis, Mode, Storage};

/// Returns transforms that together use every term of the cost model.
fn sample() -> Vec<Transform> {
    let rows = |kind: fn(&[usize]) -> Transform, shape: &[usize]| kind(shape).batch(96);
    let [.., columns] = layouts(Transform::r2c(&[1024]).input_storage(Storage::I16));
    vec![
        rows(Transform::c2c, &[16384]),
        rows(Transform::c2c, &[254]),
        rows(Transform::c2r, &[2 * 509]).precision(Precision::Double),
        rows(Transform::r2c, &[1000]),
        rows(Transform::r2c, &[65537]),
        rows(Transform::r2c, &[256, 12, 20]),
        rows(Transform::c2c, &[128, 128]),
        columns,
        Transform::c2c(&[48000]).precision(Precision::Double),
        Transform::r2c(&[1 << 15]),
        Transform::r2c(&[19683]),
        rows(Transform::r2c, &[12]),
        rows(Transform::r2c, &[148]),
        rows(Transform::c2c, &[8209]),
        Transform::r2r(&[8, 8], &[Basis::Dct2]).batch(96),
        Transform::convolve_real(&[200], &[11], Mode::Same).batch(96),
    ]
}

#[test]
fn the_first_candidates_and_their_costs_match_their_snapshot() {
    let (cost_model, mut text) = (cost_model_for(NVIDIA), String::new());
    for transform in sample() {
        let exec_plan = planned(&transform, &cost_model).unwrap();
        // A candidate can be listed for several parameters, but the search tries it only once.
        let (mut candidates, mut seen) =
            (candidate_choices(&exec_plan, &cost_model), HashSet::new());
        candidates.retain(|(_, candidate)| seen.insert(candidate.to_string()));
        let total: f64 = candidates.iter().map(|(cost, _)| cost).sum();
        writeln!(text, "{}: {} candidates, {total:.3} in all", exec_plan.problem, candidates.len())
            .unwrap();
        for (cost, candidate) in candidates.iter().take(8) {
            writeln!(text, "{cost:7.3} {candidate}").unwrap();
        }
    }
    assert_matches_snapshot(&text, "candidates.txt");
}

#[test]
fn the_lower_bounds_never_prune_the_best_kernel_config() {
    let cost_model = cost_model_for(LAVAPIPE);
    for choice in
        sample().iter().flat_map(|transform| planned(transform, &cost_model).unwrap().choices)
    {
        let Choice::KernelConfig(config) = choice else { continue };
        let costs = cost_model.all_kernels(config.spec.line).into_iter().map(|(cost, _)| cost);
        assert_eq!(cost_model.kernel_cost(config.spec.line), costs.reduce(f64::min), "{config:?}");
    }
}

#[test]
fn only_a_few_smooth_transforms_of_medium_size_are_planned_for_latency() {
    let points = |transform: Transform| match Objective::of(
        &transform.check().unwrap(),
        &DeviceProfile::new(GpuFamily::H100, NVIDIA),
    ) {
        Objective::Latency { points } => Some(points),
        Objective::Throughput => None,
    };
    let lengths = [8000, 8192, 9000, 8209, 1 << 20, (1 << 20) + (1 << 16)];
    let expected = [None, Some(8192), Some(16384), None, Some(1 << 20), None];
    assert_eq!(lengths.map(|n| points(Transform::c2c(&[n]))), expected);
    let batches = [2, 37, 64, 65].map(|batch| points(Transform::c2c(&[8192]).batch(batch)));
    assert_eq!(batches, [Some(8192), Some(8192), Some(8192), None]);
    assert_eq!(points(Transform::c2c(&[4096]).batch(2)), None);
    assert_eq!(points(Transform::r2c(&[1 << 21])), Some(1 << 20));
    assert_eq!(points(Transform::c2c(&[1 << 20]).precision(Precision::Double)), None);
    assert_eq!(points(Transform::convolve_complex(&[8192], &[9], Mode::Same)), None);
}

#[test]
fn the_batch_for_the_other_objective_has_it() {
    let profile = &DeviceProfile::new(GpuFamily::H100, NVIDIA);
    for (length, batch) in
        [8192, 8232, 1 << 18, 1 << 20].into_iter().flat_map(|n| [(n, 1), (n, 99)])
    {
        let problem = |batch| Transform::c2c(&[length]).batch(batch).check().unwrap();
        let other = problem(Objective::batch_for_other(&problem(batch), profile));
        assert_ne!(Objective::of(&other, profile), Objective::of(&problem(batch), profile));
    }
}
