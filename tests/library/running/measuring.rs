//! Tests of the measuring planner. Timing decides which candidate wins, so no test here depends on
//! the winner.

use std::time::Duration;

use wgfft::{Callbacks, Context, GpuFamily, Mode, Plan, Transform, wgpu};
use wgfft_testkit::case::Case;
use wgfft_testkit::devices::{device_with, limited, tiny};
use wgfft_testkit::oracle::Kind;

/// Returns a context with such low limits that the planner runs out of candidates long before it
/// runs out of time.
fn small_device() -> Context {
    limited(tiny())
}

const UNLIMITED: Duration = Duration::MAX;

/// Returns the printed plan's `measured:` line, and the table of trials below it.
fn trials(plan: &Plan) -> Vec<String> {
    let text = format!("{plan:#}");
    text.lines().skip_while(|line| !line.starts_with("measured: ")).map(str::to_owned).collect()
}

#[test]
fn a_measured_plan_is_right_and_only_measuring_contexts_reuse_its_wisdom() {
    let (gpu, case) = (small_device(), Case::rows(Kind::R2c, 12));
    let unmeasured = case.plan(&gpu).to_string();
    let measured = case.plan(&gpu.measuring(UNLIMITED));
    assert!(trials(&measured).len() > 4, "{measured:#}");

    let from_wisdom = gpu.measuring(Duration::ZERO);
    case.assert_right(&from_wisdom);
    assert_eq!(trials(&case.plan(&from_wisdom)), trials(&measured));
    assert_eq!(trials(&measured.inverse().unwrap()), trials(&measured));
    assert_eq!(case.plan(&gpu).to_string(), unmeasured);

    let much_smaller = from_wisdom.plan(&Transform::r2c(&[12]).batch(3)).unwrap();
    assert!(trials(&much_smaller)[0].starts_with("measured: 0 trials"), "{much_smaller}");
}

#[test]
fn a_tiny_budget_gives_the_cost_models_plan_and_a_larger_one_resumes_the_search() {
    let (gpu, rows) = (small_device(), Transform::c2c(&[6]).batch(50).in_place());
    let out_of_time = gpu.measuring(Duration::from_nanos(1)).plan(&rows).unwrap();
    assert!(trials(&out_of_time)[0].starts_with("measured: 0 trials"), "{out_of_time}");
    assert!(out_of_time.to_string().starts_with(&gpu.plan(&rows).unwrap().to_string()));
    assert!(trials(&gpu.measuring(UNLIMITED).plan(&rows).unwrap()).len() > 2);
}

#[test]
fn filters_callbacks_and_empty_batches_can_be_measured_without_their_data() {
    let (device, queue) = device_with(wgpu::Features::empty(), tiny());
    let without_timestamps = Context::from_device(device, queue).unwrap().measuring(UNLIMITED);
    let source = "@group(1) @binding(0) var<storage> gains: array<f32>;
        fn gain(value: vec2<f32>, index: array<u32, 2>) -> vec2<f32> { return value * gains[index[0]]; }";
    let with_callback =
        Transform::c2c(&[4]).batch(9).callbacks(Callbacks::new(source).load("gain"));
    for transform in
        [with_callback, Transform::convolve_complex(&[4], &[2], Mode::Circular).batch(9)]
    {
        assert!(trials(&without_timestamps.plan(&transform).unwrap()).len() > 2);
    }
    assert_eq!(
        without_timestamps.plan(&Transform::c2c(&[4]).batch(0)).unwrap().dispatch_count(),
        0
    );
}

#[test]
fn imported_wisdom_gives_any_plan_the_measured_kernels() {
    let kernels = |plan: Plan| plan.to_string().split("\nmeasured: ").next().map(str::to_owned);
    let (first_run, case) = (small_device(), Case::rows(Kind::C2c, 12));
    let measured = kernels(case.plan(&first_run.measuring(UNLIMITED)));
    let text = first_run.export_wisdom();

    let later_run = small_device();
    assert!(later_run.import_wisdom(&text.replace("12", "13")).is_err());
    assert!(trials(&case.plan(&later_run)).is_empty());
    let before_the_import = later_run.with_own_wisdom();
    assert_eq!(later_run.import_wisdom(&text).unwrap(), 1);
    assert!(trials(&case.plan(&before_the_import)).is_empty());
    assert_eq!(kernels(case.plan(&later_run.with_own_wisdom())), measured);
    for gpu in [later_run.clone(), later_run.measuring(UNLIMITED)] {
        assert_eq!(
            trials(&case.plan(&gpu))[0],
            "measured: 0 trials, 1.00 of the stored wisdom's time"
        );
        assert_eq!(kernels(case.plan(&gpu)), measured);
    }
    case.assert_right(&later_run);
    assert_eq!(later_run.export_wisdom(), text);

    let other = GpuFamily::ALL.iter().find(|&&family| family != later_run.gpu_family()).unwrap();
    assert_eq!(later_run.with_gpu_family(*other).import_wisdom(&text).unwrap(), 0);
}

#[test]
fn further_measuring_replaces_the_wisdom_of_all_problems_that_share_it() {
    let (gpu, rows) = (small_device(), |batch| Transform::c2c(&[12]).batch(batch));
    let _ = gpu.measuring(Duration::from_nanos(1)).plan(&rows(50)).unwrap();
    let _ = gpu.measuring(UNLIMITED).plan(&rows(51)).unwrap();
    let later_run = small_device();
    later_run.import_wisdom(&gpu.export_wisdom()).unwrap();
    let plans = [gpu.measuring(Duration::ZERO), later_run].map(|gpu| gpu.plan(&rows(50)).unwrap());
    assert_eq!(plans[0].to_string(), plans[1].to_string());
}
