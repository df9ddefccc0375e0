//! Tests which passes are fused, and that the search can choose otherwise.

use std::time::Duration;

use super::*;
use crate::planner::saved::{choice_names, restore};
use crate::{Callbacks, Mode};

const FUSING: Limits = Limits { can_fuse: true, storage_buffers: 32, ..NVIDIA };

/// Returns the first and the last of the fused passes, counted from 1.
fn fused(transform: &Transform) -> Option<[usize; 2]> {
    exec_plan(transform, FUSING).fusion.map(|fusion| [fusion.passes.start + 1, fusion.passes.end])
}

fn long_lines() -> Transform {
    Transform::c2c(&[1 << 16]).batch(512)
}

#[test]
fn large_batches_are_fused_and_keep_their_radices() {
    let columns = [1, 8192];
    let transforms = [
        long_lines(),
        long_lines().in_place(),
        Transform::c2c(&[256, 256]).batch(512).precision(Precision::Double),
        Transform::c2c(&[32, 32, 32]).batch(1024),
        Transform::c2c(&[1 << 24]),
        Transform::c2c(&[65537]).batch(500),
        Transform::c2c(&[4096]).batch(8192).input_strides(&columns).output_strides(&columns),
        Transform::r2c(&[240, 320]).batch(900),
        Transform::c2r(&[1 << 16]).batch(1024),
        Transform::convolve_complex(&[256, 256], &[256, 256], Mode::Circular).batch(512),
    ];
    let cost_model = cost_model_for(FUSING);
    for transform in transforms {
        let problem = transform.check().unwrap();
        let [plan, separate] = [&[][..], &[Choice::Fusion(None)]]
            .map(|overrides| PlanSet::new(&problem, &cost_model, overrides).unwrap().into_main());
        assert!(plan.fusion.is_some() && separate.fusion.is_none(), "{plan}");
        let tables = |plan: &ExecPlan| Vec::from_iter(plan.kernels().map(|kernel| kernel.tables()));
        assert_eq!(tables(&plan), tables(&separate));
        plan.shaders().for_each(|shader| assert_valid_shader(&shader, FUSING));
    }
}

#[test]
fn data_that_fits_the_cache_and_slabs_that_do_not_are_not_fused() {
    assert_eq!(fused(&long_lines()), Some([1, 2]));
    assert_eq!(fused(&long_lines().batch(32)), None);
    assert_eq!(fused(&Transform::c2c(&[4096, 4096]).batch(8)), None);
}

#[test]
fn passes_are_not_fused_if_one_could_overwrite_the_input_of_another_slab() {
    let in_place = |input: usize, output: usize| {
        long_lines().input_strides(&[input, 1]).output_strides(&[output, 1]).in_place()
    };
    assert_eq!(fused(&in_place(70_000, 70_000)), Some([1, 2]));
    assert_eq!(fused(&in_place(65_536, 70_000)), None);
    assert_eq!(fused(&in_place(70_000, 70_000).input_offset(0).output_offset(4464)), Some([1, 2]));
    assert_eq!(fused(&in_place(70_000, 70_000).input_offset(0).output_offset(4465)), None);
}

#[test]
fn a_distant_input_and_output_do_not_share_a_binding() {
    let primes = Transform::c2c(&[65537]).batch(500).in_place();
    assert_eq!(fused(&primes), Some([1, 3]));
    assert_ne!(fused(&primes.input_offset(0).output_offset(65537 * 500)), Some([1, 3]));
}

#[test]
fn callbacks_shared_buffers_batch_invariance_and_emulated_f64_are_not_fused() {
    let source = "fn load(x: vec2<f32>, index: array<u32, 2>) -> vec2<f32> { return x; }";
    assert_eq!(fused(&long_lines().callbacks(Callbacks::new(source).load("load"))), None);
    assert_eq!(fused(&long_lines().shared_buffer()), None);
    assert_eq!(fused(&long_lines().batch_invariant()), None);
    assert_eq!(fused(&long_lines().precision(Precision::EmulatedDouble)), None);
}

#[test]
fn batch_invariance_does_not_change_the_decomposition_that_fusion_allows() {
    let pass_count = |transform: &Transform| exec_plan(transform, FUSING).kernels().count();
    let columns = Transform::c2c(&[6000, 64]).axes(&[0]);
    let merged = columns.clone().batch(50).batch_invariant();
    assert_eq!([pass_count(&columns), pass_count(&merged)], [2, 2]);
}

#[test]
fn only_the_h100_fuses_by_default_and_only_if_the_device_can() {
    for &family in GpuFamily::ALL {
        let plan = planned(&long_lines(), &CostModel::new(DeviceProfile::new(family, FUSING)));
        assert_eq!(plan.unwrap().fusion.is_some(), family == GpuFamily::H100, "{family}");
    }
    assert!(exec_plan(&long_lines(), Limits { is_vulkan: false, ..FUSING }).fusion.is_none());
    let plan = exec_plan(&long_lines(), NVIDIA);
    assert!(plan.choices.iter().all(|choice| choice.as_fusion().is_none()));
}

#[test]
fn a_search_fuses_on_another_gpu_and_its_choice_can_be_stored_for_both_directions() {
    let cost_model = CostModel::new(DeviceProfile::new(GpuFamily::Turing, FUSING));
    let transform = Transform::r2c(&[200, 240]).batch(512);
    let problem = transform.check().unwrap();
    let mut search = Search::new(&problem, &cost_model, Wisdom::default()).unwrap();
    let time = |plan: &ExecPlan| Duration::from_millis(if plan.fusion.is_some() { 1 } else { 2 });
    let round = search.next_round(16).into_iter();
    let times = round.map(|candidate| (time(&candidate.exec_plan), candidate));
    search.record_times(
        time(&search.best),
        times.map(|(time, candidate)| (candidate, time)).collect(),
    );
    assert!(search.best.fusion.is_some());

    let names = choice_names(&search.best);
    for problem in [problem.clone(), transform.inverse().check().unwrap()] {
        let wisdom = restore(&problem, &cost_model, &names).unwrap();
        let plan = PlanSet::new(&problem, &cost_model, &wisdom.overrides).unwrap().into_main();
        assert_eq!(choice_names(&plan).last(), names.last());
    }

    search.reject_fusion().unwrap();
    assert!(search.best.fusion.is_none());
    assert_eq!(choice_names(&search.best).last().unwrap(), "fusion: none");
}
