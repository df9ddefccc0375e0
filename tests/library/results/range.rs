//! Tests that intermediate values do not overflow when the result fits in f32.

use wgfft::ErrorKind::InvalidTransform;
use wgfft::{Complex32, Context, Form, Mode, Transform, Window, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, limited, tiny};

/// A value that overflows f32 if it is doubled.
const HUGE: f32 = 2e38;

fn impulse(length: usize, at: usize) -> Vec<f32> {
    (0..length).map(|i| if i == at { HUGE } else { 0.0 }).collect()
}

#[track_caller]
fn assert_flat_spectrum(gpu: &Context, shape: &[usize]) {
    let plan = gpu.plan(&Transform::r2c(shape)).unwrap();
    for at in [0, 1] {
        let bins: Vec<Complex32> = plan.run(&impulse(plan.input().span(), at)).unwrap();
        let is_right =
            |bin: &Complex32| ((bin / HUGE.sqrt()).norm() / HUGE.sqrt() - 1.0).abs() < 1e-5;
        assert!(bins.iter().all(is_right), "{bins:?} from sample {at} in\n{plan}");
    }
}

#[test]
fn a_huge_real_impulse_has_a_flat_spectrum() {
    let shapes: [&[usize]; 8] = [&[2], &[4], &[8], &[15], &[74], &[166], &[1024], &[6, 8]];
    shapes.iter().for_each(|shape| assert_flat_spectrum(gpu(), shape));
    assert_flat_spectrum(&limited(tiny()), &[512]);
    assert_flat_spectrum(&limited(wgpu::Limits::downlevel_webgl2_defaults()), &[8]);
}

#[test]
fn a_huge_impulse_passes_through_a_real_convolution() {
    for (gpu, length) in [(gpu(), 16), (&limited(tiny()), 512)] {
        let plan = gpu.plan(&Transform::convolve_real(&[length], &[2], Mode::Circular)).unwrap();
        plan.set_filter(&[0.0_f32, 1.0]).unwrap();
        let results: Vec<f32> = plan.run(&impulse(length, 0)).unwrap();
        let errors = results.iter().zip(impulse(length, 1)).map(|(y, x)| (y - x).abs() / HUGE);
        assert!(errors.into_iter().all(|error| error < 1e-6), "{results:?} in\n{plan}");
    }
}

#[test]
fn factors_that_f32_would_turn_into_zero_or_infinity_are_refused() {
    let line = || Transform::r2c(&[2]);
    for factor in [1e-50, 1e50] {
        let windowed = line().window(0, Window::table(&[factor; 2]));
        for transform in [line().scale(factor), line().input_conversion(factor, 0.0), windowed] {
            assert_error(gpu().plan(&transform), InvalidTransform, &["normal range of f32"]);
        }
    }
}

#[test]
fn a_form_applies_to_the_scaled_result() {
    // The square of each value overflows or underflows, and so does that of its scale.
    for size in [1e30_f32, 1e-30] {
        let scaled = Transform::c2c(&[1]).scale(1.0 / f64::from(size));
        for (form, expected) in
            [(Form::Power, 100.0), (Form::Magnitude, 10.0), (Form::Decibels, 20.0)]
        {
            let plan = gpu().plan(&scaled.clone().output_form(form)).unwrap();
            let results: Vec<f32> = plan.run(&[Complex32::new(6.0, -8.0) * size]).unwrap();
            assert!((results[0] / expected - 1.0).abs() < 1e-6, "{results:?} for {form:?}");
        }
    }
}

#[test]
fn a_magnitude_is_right_at_both_ends_of_the_range_and_beyond() {
    let plan = gpu().plan(&Transform::c2c(&[1]).batch(5).output_form(Form::Magnitude)).unwrap();
    let (least, most) = (f32::MIN_POSITIVE, f32::MAX);
    let points = [
        (3.0 * least, 4.0 * least),
        (0.3 * most, -0.4 * most),
        (most, most),
        (1.0, -f32::INFINITY),
        (most, -f32::NAN),
    ];
    let sizes: Vec<f32> = plan.run(&points.map(|(re, im)| Complex32::new(re, im))).unwrap();
    for (size, expected) in sizes.iter().zip([5.0 * least, 0.5 * most]) {
        assert!((size / expected - 1.0).abs() < 4e-7, "{sizes:?}");
    }
    assert!(sizes[2..4] == [f32::INFINITY; 2] && sizes[4].is_nan(), "{sizes:?}");
}
