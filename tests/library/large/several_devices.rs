//! Tests of plans that are split over several contexts.

use std::sync::{Arc, Mutex};

use wgfft::ErrorKind::{InvalidArgument, Unsupported};
use wgfft::{Callbacks, Complex32, Context, ContextOptions, GpuFamily, Mode, Norm, Transform};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{Case, KINDS, Placement, run_on_slices};
use wgfft_testkit::convolution::Filter;
use wgfft_testkit::devices::{gpu, limited, tiny};
use wgfft_testkit::oracle::{Kind, noise_in, relative_error};

use super::small;
use crate::running::sources_and_sinks::{Array, samples};

/// Returns three devices with different limits and profiles.
fn unlike_devices() -> [Context; 3] {
    [small(), limited(tiny()).with_memory_limit(1 << 16), gpu().with_gpu_family(GpuFamily::Kepler)]
}

#[test]
fn a_batch_and_a_single_transform_are_right_on_unlike_devices() {
    let gpus = unlike_devices();
    let mut filtering = Case::whole(Kind::C2c, &[9001]);
    filtering.extras.filter =
        Some(Filter { shape: vec![12], mode: Mode::Same, is_real: false, correlates: false });
    let volumes = KINDS.map(|kind| Case::whole(kind, &[21, 16, 30]));
    let others = [
        Case::packed(Kind::R2c, &[301, 30], &[1]),
        Case::whole(Kind::C2c, &[4099]),
        filtering,
        volumes[0].clone().in_place(),
    ];
    for case in volumes.into_iter().chain(others) {
        let plan = Context::plan_across(&gpus, &case.transform())
            .unwrap()
            .with_shares(&[3.0, 1.0, 2.0])
            .unwrap();
        let (plan, _) = Case { on_the_host: true, ..case.clone() }.supplied(&gpus[0], &plan);
        let [inputs, outputs] =
            [plan.input(), plan.output()].map(|side| side.span_bytes() as usize / 4);
        let start = (case.placement != Placement::InPlace).then_some(inputs.next_multiple_of(2));
        let memory =
            noise_in(case.precision, (start.unwrap_or(0) + outputs).next_multiple_of(2), 1);
        let after = run_on_slices(&plan, &memory, start).split_off(start.unwrap_or(0));
        let error = relative_error(after.into_iter().zip(case.expected(memory[..inputs].to_vec())));
        assert!(error <= case.tolerance(), "error {error:.2e} in {plan}");
    }
}

#[test]
#[ignore = "needs two different adapters: run scripts/test-rigs several-adapters"]
fn different_adapters_get_measured_shares() {
    let open = |adapter| Context::open(&ContextOptions::default().adapter(adapter)).unwrap();
    let gpus = Vec::from_iter(Context::adapters().iter().map(open));
    let transform = Transform::c2c(&[512, 512]);
    let plan = Context::plan_across(&gpus, &transform).unwrap();
    let &[first, second] = plan.shares() else { panic!("there are {} adapters", gpus.len()) };
    assert!(first > 0.0 && second > 0.0 && first != second && (first + second - 1.0).abs() < 1e-9);

    let input = samples(512 * 512);
    let [found, expected] = [plan, gpus[0].plan(&transform).unwrap()].map(|plan| {
        let bins = plan.run::<_, Complex32>(&input).unwrap();
        bins.into_iter().flat_map(|bin| [f64::from(bin.re), f64::from(bin.im)])
    });
    assert!(relative_error(found.zip(expected)) < 1e-6);
}

#[test]
fn each_device_takes_its_share_and_no_other() {
    let gpus = [small(), small()];
    let plan = Context::plan_across(&gpus, &Transform::c2c(&[96, 96])).unwrap();
    assert_eq!(plan.shares(), [0.5, 0.5]);
    let (input, only_first) = (samples(96 * 96), plan.with_shares(&[1.0, 0.0]).unwrap());
    let expected: Vec<Complex32> = plan.run(&input).unwrap();
    gpus[1].device().destroy();
    assert!(only_first.run::<_, Complex32>(&input).unwrap() == expected);
    assert!(plan.run::<_, Complex32>(&input).is_err());
}

#[test]
fn the_inverse_a_sink_and_the_progress_work_across_devices() {
    let fractions = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&fractions);
    let plan = Context::plan_across(
        &unlike_devices(),
        &Transform::c2c(&[96, 96]).normalize(Norm::Backward),
    )
    .unwrap();
    let (plan, data) = (plan.with_shares(&[1.0, 1.0, 2.0]).unwrap(), Array::new(samples(96 * 96)));
    plan.with_progress(move |done| seen.lock().unwrap().push(done)).run_with(&data, &data).unwrap();
    let all = fractions.lock().unwrap();
    assert!(all.len() > 8 && all.is_sorted() && all.last() == Some(&1.0), "{all:?}");

    let inverse = plan.inverse().unwrap();
    assert_eq!(inverse.shares(), [0.25, 0.25, 0.5]);
    let restored: Vec<Complex32> = inverse.run(&data.to_vec()).unwrap();
    assert!(restored.iter().zip(samples(96 * 96)).all(|(a, b)| (a - b).norm() < 1e-5));
}

#[test]
fn what_belongs_to_one_device_is_refused() {
    let (gpus, line) = ([small(), small()], Transform::c2c(&[8]));
    assert_error(Context::plan_across(&[], &line), InvalidArgument, &["empty"]);
    let source = "@group(1) @binding(0) var<uniform> gain: vec4<Real>;
        fn load(z: vec2<Real>, index: array<u32, 1>) -> vec2<Real> { return z * gain.x; }";
    let with_buffer = line.clone().callbacks(Callbacks::new(source).load("load"));
    assert_error(
        Context::plan_across(&gpus, &with_buffer),
        Unsupported,
        &["one device", "`Callbacks::constant`"],
    );

    let (plan, buffer) =
        (Context::plan_across(&gpus, &line).unwrap(), gpus[0].buffer::<u8>(64).unwrap());
    assert_error(plan.submit(&buffer, &buffer), Unsupported, &["several devices"]);
    for shares in [&[1.0][..], &[0.0, 0.0], &[2.0, -1.0], &[f64::NAN, 1.0]] {
        assert_error(plan.with_shares(shares), InvalidArgument, &["2 devices"]);
    }
}
