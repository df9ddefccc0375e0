//! What a plan says of itself, and its inverse.

use wgfft::{Complex32, Context, Norm, Transform, wgpu};

use crate::support::devices::{device_with, gpu};
use crate::support::oracle::{noise, relative_error};

#[track_caller]
fn assert_round_trip(after: &[f32], before: &[f32]) {
    assert_eq!(after.len(), before.len());
    let error = relative_error(after.iter().zip(before).map(|(&a, &b)| (a, b.into())));
    assert!(error <= 6e-7, "error {error:.2e}");
}

#[test]
fn a_complex_plans_inverse_undoes_it() {
    let plan = gpu().plan(&Transform::c2c(&[360]).batch(12).normalize(Norm::Backward)).unwrap();
    let input = noise(2 * 360 * 12, 11);
    let spectrum: Vec<Complex32> = plan.run::<Complex32, _>(bytemuck::cast_slice(&input)).unwrap();
    let back: Vec<Complex32> = plan.inverse().unwrap().run(&spectrum).unwrap();
    assert_round_trip(bytemuck::cast_slice(&back), &input);
}

#[test]
fn a_real_plans_inverse_reads_where_it_wrote() {
    for n in [360, 375, 74, 32768] {
        let transposing = Transform::r2c(&[n]).batch(12).output_strides(&[1, 13]).output_offset(5);
        let plan = gpu().plan(&transposing.normalize(Norm::Ortho)).unwrap().with_batch(11).unwrap();
        let inverse = plan.inverse().unwrap();
        assert_eq!((inverse.input(), inverse.output()), (plan.output(), plan.input()));

        let input = noise(n * 11, 12);
        let spectrum: Vec<Complex32> = plan.run(&input).unwrap();
        assert_round_trip(&inverse.run(&spectrum).unwrap(), &input);
    }
}

#[test]
fn a_plan_prints_its_dispatches_radices_scratch_and_traffic() {
    let text = gpu().plan(&Transform::r2c(&[578]).batch(10)).unwrap().to_string();
    let moved = format!("moved: {} bytes", 10 * (578 * 4 + 290 * 8));
    for line in [
        "R2C of 578 points in a batch of 10, out of place",
        "dispatches: 1",
        "scratch: 0 bytes",
        &moved,
    ] {
        assert!(text.lines().any(|found| found == line), "{line:?} is not in\n{text}");
    }
    assert!(
        text.contains("load, radix 17, exchange, radix 17, exchange, mirror, scale, store"),
        "{text}"
    );
}

#[test]
fn a_profile_lists_each_dispatch_with_or_without_timestamps() {
    let (device, queue) = device_with(wgpu::Features::empty(), wgpu::Limits::default());
    for gpu in [gpu().clone(), Context::from_device(device, queue).unwrap()] {
        let has_timestamps = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let profile =
            gpu.plan(&Transform::r2c(&[64, 1000]).in_place().batch(8)).unwrap().profile().unwrap();
        let lines = profile.dispatches().iter().map(|it| (it.pass, it.bytes));
        assert_eq!(Vec::from_iter(lines), [(1, 512 * (4000 + 501 * 8)), (2, 512 * 2 * 501 * 8)]);
        assert_eq!(profile.has_timestamps(), has_timestamps);
        assert!(
            profile.dispatches().iter().all(|it| it.gigabytes_per_second().is_finite()),
            "{profile}"
        );
        assert_eq!(profile.to_string().lines().count(), 3);
    }
}
