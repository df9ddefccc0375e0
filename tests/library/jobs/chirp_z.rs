//! Tests the chirp-z transform against its sum.

use std::f64::consts::TAU;

use wgfft::ErrorKind::InvalidTransform;
use wgfft::{Complex32, Complex64, Contour, Precision, Transform, Window, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, noop_device};

use super::job::{ANY, Draw, Job, for_each_draw};

pub(super) fn random_chirp_z(draw: &mut Draw) -> Job {
    let (n, m, is_real) = (draw.length(), draw.length(), draw.one_in(2));
    let axis = draw.random.usize(..2);
    let mut shape = vec![draw.random.usize(1..5); 2];
    shape[axis] = n;
    // These frequencies are multiples of a small power of two, so that the sum's angles are exact.
    let [start, width] = [(); 2].map(|()| f64::from(draw.random.i16(-900..900)) / 1024.0);
    let is_spiral = draw.precision == Precision::Single && draw.one_in(3);
    let [first_radius, radius_step] =
        if is_spiral { [0.5 / n as f64, 1.0 / (n.max(m) as f64).powi(2)] } else { [0.0; 2] };
    let contour = match is_spiral {
        true => Contour::spiral(
            m,
            Complex64::new(-radius_step, -TAU * width / m as f64).exp(),
            Complex64::new(first_radius, TAU * start).exp(),
        ),
        false => Contour::arc(m, start..start + width),
    };
    let term = |j: usize, k: usize| {
        let turns =
            (start * j as f64).fract() + (width * (j * k) as f64).rem_euclid(m as f64) / m as f64;
        Complex64::new(-(first_radius + radius_step * k as f64) * j as f64, -TAU * turns).exp()
    };
    let (mut transform, input) =
        (Transform::czt(&shape, contour).axes(&[axis]), draw.noise(&shape, !is_real));
    let mut windowed = input.clone();
    if is_real {
        transform = transform.real_input();
    }
    if draw.allows_window(n) && draw.one_in(3) {
        (transform, windowed) = (transform.window(axis, Window::HAMMING), input.with_hamming(axis));
    }
    let sums =
        |x: Vec<Complex64>| (0..m).map(|k| (0..n).map(|j| x[j] * term(j, k)).sum()).collect();
    Job { error_factor: 2.0, ..Job::new(transform, input, windowed.map_lines(axis, sums)) }
}

pub fn check_chirp_z(seed: u64, count: usize) {
    for_each_draw(seed, count, ANY, |gpu, draw| random_chirp_z(draw).assert_right(gpu, draw));
}

#[test]
fn random_chirp_z_transforms_follow_the_definition() {
    check_chirp_z(4, 18);
}

/// The chirp's angle reaches billions of turns here.
#[test]
fn a_long_zoom_keeps_its_phase() {
    let (n, frequency) = (100_003, 0.3125);
    let tone = Vec::from_iter(
        (0..n).map(|j| Complex32::cis((TAU * (frequency * j as f64).fract()) as f32)),
    );
    let plan = gpu().plan(&Transform::zoom_fft(&[n], 3, 0.0..3.0 * frequency)).unwrap();
    let bins: Vec<Complex32> = plan.run(&tone).unwrap();
    assert!((bins[1] / n as f32 - 1.0).norm() < 1e-6, "{bins:?}");
}

#[test]
fn a_zoom_that_fits_a_workgroup_takes_one_pass() {
    let zoom = Transform::zoom_fft(&[1500], 500, 0.1..0.2).real_input().batch(100);
    let plan = noop_device(wgpu::Limits::default()).plan(&zoom).unwrap();
    assert_eq!((plan.dispatch_count(), plan.scratch_bytes()), (1, 0));
}

#[test]
fn a_contour_that_makes_no_sense_is_refused() {
    let refused = |transform: Transform, words: &[&str]| {
        assert_error(gpu().plan(&transform), InvalidTransform, words)
    };
    let spiral = |w: f64, a: f64| Transform::czt(&[200], Contour::spiral(100, w.into(), a.into()));
    refused(Transform::zoom_fft(&[8], 0, 0.0..1.0), &["at least one point"]);
    refused(Transform::zoom_fft(&[8], 4, 0.0..f64::NAN), &["finite"]);
    refused(Transform::zoom_fft(&[8, 8], 4, 0.0..1.0), &["one axis", "`axes`"]);
    refused(Transform::zoom_fft(&[8], 4, 0.0..1.0).inverse(), &["no inverse"]);
    refused(spiral(0.0, 1.0), &["equal to 0"]);
    refused(spiral(0.999, 1.0), &["lose 9 digits", "`Precision::Double`"]);
    refused(spiral(1.0, 0.5), &["|a| is 0.5", "range of f32"]);
}
