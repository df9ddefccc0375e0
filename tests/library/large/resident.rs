//! Tests of host runs that keep their intermediate results on the device.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use wgfft::{Context, Plan, Precision, Transform};
use wgfft_testkit::case::{Case, KINDS, run_on_slices};
use wgfft_testkit::devices::{gpu, shared_with_buffers_of, with_buffers_of};
use wgfft_testkit::generate::RandomCase;
use wgfft_testkit::oracle::{Kind, noise_in, relative_error};
use wgfft_testkit::sampling::affordable;

use super::{SMALL_BYTES, small, solver};
use crate::running::sources_and_sinks::{Array, samples};

/// A software driver keeps data only under a limit on memory.
fn with_room(gpu: Context) -> Context {
    gpu.with_memory_limit(1 << 26)
}

/// Returns the number of stages of a run that stays on the device, if the plan has such runs.
fn stage_count(plan: &Plan) -> Option<usize> {
    let text = plan.to_string();
    text.split_once("stays on it instead\nstages: ")?.1.split_once(',')?.0.parse().ok()
}

#[track_caller]
fn assert_right_in(stages: usize, gpu: &Context, case: Case) {
    let case = Case { on_the_host: true, ..case };
    assert_eq!(stage_count(&case.plan(gpu)), Some(stages), "{}", case.plan(gpu));
    case.assert_right(gpu);
}

#[test]
fn a_volume_takes_two_transforms_and_a_copy() {
    let gpu = with_room(small());
    for kind in KINDS {
        assert_right_in(3, &gpu, Case::whole(kind, &[21, 16, 30]));
        assert_right_in(3, &gpu, Case::whole(kind, &[21, 16, 30]).in_place());
    }
}

#[test]
fn a_side_whose_lines_are_scattered_on_the_host_is_copied_on_the_device() {
    let gpu = with_room(with_buffers_of(1 << 20));
    for (kind, stages) in [(Kind::C2c, 4), (Kind::C2r, 5)] {
        assert_right_in(stages, &gpu, Case::whole(kind, &[16384, 30]));
    }
}

pub fn check_resident_runs(seed: u64, count: usize) {
    let (gpu, mut random) = (with_room(shared_with_buffers_of(SMALL_BYTES)), Rng::with_seed(seed));
    let length = |random: &mut Rng| random.choice([1, 7, 12, 16, 35, 37, 48]).unwrap();
    let cases = std::iter::repeat_with(|| {
        let drawn = Case::random(&mut random, length, 30_000).with_random_extras(&mut random);
        let packed = Case::packed(drawn.kind, &drawn.shape, &drawn.axes);
        let case = Case { extras: drawn.extras, on_the_host: true, ..packed }.repacked();
        if random.u8(..4) == 0 { case.in_f64() } else { case }
    });
    let is_large =
        |case: &Case| case.axes.iter().map(|&it| case.shape[it]).product::<usize>() > 4096;
    let suitable = cases.filter(|case| case.extras.filter.is_none() && is_large(case));
    let mut resident = 0;
    for case in affordable(4, suitable.take(count), |case| case.kind) {
        if let Some(case) = case.suited_to(&gpu) {
            resident += usize::from(stage_count(&case.plan(&gpu)).is_some());
            case.assert_right(&gpu);
        }
    }
    assert!(resident > 0, "no case stayed on the device");
}

#[test]
fn random_transforms_are_right() {
    check_resident_runs(8, 24);
}

#[test]
fn spectral_jobs_give_the_results_of_one_buffer() {
    let (small, volume) = (with_room(small()), Transform::r2c(&[21, 16, 30]));
    for transform in [
        solver([21, 16, 30]),
        volume.clone().resample(&[30, 12, 20]),
        volume.resize_spectrum(&[14, 20, 16]).batch(2),
        Transform::c2c(&[75, 90]).input_shape(&[40, 50]),
    ] {
        let plan = small.plan(&transform).unwrap();
        assert!(stage_count(&plan).is_some(), "{plan}");
        let [inputs, outputs] =
            [plan.input(), plan.output()].map(|it| it.span_bytes() as usize / 4);
        let memory = noise_in(Precision::Single, inputs + outputs, 1);
        let run = |plan: &Plan| run_on_slices(plan, &memory, Some(inputs)).split_off(inputs);
        let error =
            relative_error(run(&plan).into_iter().zip(run(&gpu().plan(&transform).unwrap())));
        assert!(error <= 6e-7, "error {error:.2e} in {plan}");
    }
}

#[test]
fn a_run_that_stays_on_the_device_writes_its_output_once() {
    let (gpu, points) = (small(), 21 * 16 * 30);
    for (limit, trips) in [(1 << 20, 1), (1 << 16, 2)] {
        let fractions = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&fractions);
        let plan = gpu.with_memory_limit(limit).plan(&Transform::c2c(&[21, 16, 30])).unwrap();
        let plan = plan.with_progress(move |done| seen.lock().unwrap().push(done));
        let mut data = Array::new(samples(points));
        data.is_readable = true;
        plan.run_with(&data, &data).unwrap();
        assert_eq!(data.written.into_inner(), trips * points, "{plan}");
        let all = fractions.lock().unwrap();
        assert!(
            all.is_sorted() && all.last() == Some(&1.0) && plan.host_run_bytes() <= limit,
            "{all:?}"
        );
    }
}
