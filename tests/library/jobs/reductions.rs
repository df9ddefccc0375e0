//! Tests sums, means and maxima of results, and cross spectra.

use rustfft::FftDirection::Forward;
use wgfft::ErrorKind::{InvalidArgument, InvalidTransform};
use wgfft::{
    Boundary, Callbacks, Complex32, Complex64, Detrend, Form, Mode, Precision, Reduction, Stft,
    Storage, Transform, Window, f16, wgpu,
};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, is_available, limited, narrow, noop_device, tiny};
use wgfft_testkit::oracle::{noise, relative_error};

use super::frames::Framing;
use super::grid::Grid;
use super::job::{ANY, Draw, Job, for_each_draw, set_filter};

fn reduced(grid: &Grid, axis: usize, reduction: Reduction) -> Grid {
    grid.map_lines(axis, |terms| {
        vec![match reduction {
            Reduction::Max => terms.iter().map(|z| z.re).fold(f64::MIN, f64::max).into(),
            Reduction::Mean => terms.iter().sum::<Complex64>() / terms.len() as f64,
            _ => terms.iter().sum(),
        }]
    })
}

/// Adds a random form and reduction to a job, whose cross spectrum has been taken if it has one.
fn with_reduction(
    mut job: Job,
    is_complex: bool,
    axis: usize,
    name: impl Fn(Transform, Reduction) -> Transform,
    draw: &mut Draw,
) -> Job {
    let reduction = draw.random.choice([Reduction::Sum, Reduction::Mean, Reduction::Max]).unwrap();
    if draw.one_in(2) || is_complex && reduction == Reduction::Max {
        job.transform = job.transform.output_form(Form::Power);
        job.expected = job.expected.map(|z, _| z.norm_sqr().into());
    }
    let (transform, expected) =
        (name(job.transform, reduction), reduced(&job.expected, axis, reduction));
    Job { transform, expected, may_run_in_place: false, error_factor: 2.0, ..job }
}

fn cross(spectra: &Grid, axis: usize) -> Grid {
    spectra.map_lines(axis, |pair| vec![pair[0].conj() * pair[1]])
}

/// Returns a count of terms that needs one, two or three levels of sums, and leaves the input small.
fn term_count(points: usize, draw: &mut Draw) -> usize {
    draw.random.choice([1, 3, 40, 150, 2500]).unwrap().min(40_000 / points + 1)
}

pub(super) fn random_fourier(draw: &mut Draw) -> Job {
    let ((mut shape, axes), is_real) = (draw.shape_and_axes(), draw.one_in(2));
    // Two lines of a pass have to fit in one binding of the narrow device.
    let is_cross = draw.one_in(3) && shape.iter().all(|&length| length < 600);
    let axis = (0..).find(|axis| !axes.contains(axis)).unwrap();
    shape[axis] = term_count(axes.iter().map(|&axis| shape[axis]).product(), draw);
    let mut transform =
        [Transform::c2c, Transform::r2c][usize::from(is_real)](&shape).axes(&axes).batch(2);
    let leading = &[2, 2][..1 + usize::from(is_cross)];
    let (input, axes) = (
        draw.noise(&[leading, &shape].concat(), !is_real),
        Vec::from_iter(axes.iter().map(|axis| axis + leading.len())),
    );
    let (mut expected, last) = (input.dft(&axes, Forward), axes[axes.len() - 1]);
    if is_real {
        expected = expected.with_length(last, expected.shape[last] / 2 + 1);
    }
    if is_cross {
        (transform, expected) = (transform.cross_spectrum(), cross(&expected, 1));
    }
    let job =
        Job { may_run_in_place: false, error_factor: 2.0, ..Job::new(transform, input, expected) };
    match draw.random.u8(..4) {
        0 if is_cross => job,
        1 => with_reduction(job, true, 0, Transform::reduce_batch, draw),
        _ => with_reduction(
            job,
            true,
            axis + leading.len(),
            |it, reduction| it.reduce_axis(axis, reduction),
            draw,
        ),
    }
}

pub(super) fn random_stft(draw: &mut Draw) -> Job {
    let framing = Framing::random(draw);
    // Two frames have to fit in one binding of the narrow device.
    let is_cross = draw.one_in(3) && !(100..=1024).contains(&framing.segment);
    let samples = framing.segment + 2 + term_count(2 * framing.segment, draw) * framing.hop;
    let signals = draw.noise(&[1 + usize::from(is_cross), samples], framing.is_complex);
    let job = match is_cross {
        true => Job::new(
            framing.transform(samples).cross_spectrum(),
            signals.clone(),
            cross(&framing.spectra(&signals), 0),
        ),
        false => Job::new(
            framing.transform(samples).batch(1),
            signals.clone(),
            framing.spectra(&signals),
        ),
    };
    with_reduction(job, true, 1, Transform::reduce_frames, draw)
}

/// Returns a batch of decimating filters. Sometimes their results are combined, as in a beamformer.
pub(super) fn random_filter(draw: &mut Draw) -> Job {
    // A filter has to fit the narrow device, unless it exceeds a buffer.
    let m = Some(draw.length()).filter(|m| !(135..=1024).contains(m)).unwrap_or(135);
    let (factor, is_complex) = (draw.random.choice([1, 2, 3, 8]).unwrap(), draw.one_in(2));
    let (channels, n) = (draw.random.usize(1..=3), m + draw.random.choice([0, 30, 2500]).unwrap());
    // A short signal can have a single result. With a positive mean, the terms of its sum do not cancel.
    let mean = if n == m { 2.0 } else { 0.0 };
    let [signals, taps] =
        [&[channels, n][..], &[m]].map(|shape| draw.noise(shape, is_complex).map(|z, _| z + mean));
    let (mode, kept) = [
        (Mode::Full, 0..n + m - 1),
        (Mode::Same, (m - 1) / 2..(m - 1) / 2 + n),
        (Mode::Valid, m - 1..n),
    ][draw.random.usize(..3)]
    .clone();
    let correlates = draw.one_in(3);
    let tap = |i: usize| if correlates { taps.values[m - 1 - i].conj() } else { taps.values[i] };
    let result = |x: &[Complex64], k: usize| {
        (k.saturating_sub(n - 1)..m.min(k + 1)).map(|i| tap(i) * x[k - i]).sum()
    };
    let expected =
        signals.map_lines(1, |x| kept.clone().step_by(factor).map(|k| result(&x, k)).collect());
    let describe = [
        [Transform::convolve_real, Transform::correlate_real],
        [Transform::convolve_complex, Transform::correlate_complex],
    ];
    let transform = describe[usize::from(is_complex)][usize::from(correlates)](&[n], &[m], mode)
        .decimate(factor)
        .batch(channels);
    let job = Job { taps: Some(taps), error_factor: 2.0, ..Job::new(transform, signals, expected) };
    if n > m && draw.one_in(3) {
        with_reduction(job, is_complex, 0, Transform::reduce_batch, draw)
    } else {
        job
    }
}

/// The two signals are further apart than a binding, so a copy gathers their frames.
#[test]
fn gathered_frames_are_detrended_before_they_are_windowed() {
    let (gpu, mut draw) = (limited(narrow()), Draw::single(1));
    for (segment, fft_length) in [(6, 12), (64, 65)] {
        let framing = Framing::with_gaps(segment, fft_length);
        let signals = draw.noise(&[2, 1200], false);
        let expected = cross(&framing.spectra(&signals), 0);
        let job = Job::new(framing.transform(1200).cross_spectrum(), signals, expected);
        with_reduction(job, true, 1, Transform::reduce_frames, &mut draw)
            .assert_right(&gpu, &mut draw);
    }
}

/// In place, a copy stores the results, and its lines are single points.
#[test]
fn a_copy_decimates_as_a_kernel_does() {
    let mut draw = Draw::single(2);
    let (signal, taps) = (draw.noise(&[2564], false), draw.noise(&[64], false));
    let result = |x: &[Complex64], k: usize| (0..64).map(|i| taps.values[i] * x[k + 63 - i]).sum();
    let expected = signal.map_lines(0, |x| (0..2501).step_by(2).map(|k| result(&x, k)).collect());
    let filter = Transform::convolve_real(&[2564], &[64], Mode::Valid).decimate(2);
    let plan = limited(tiny()).plan(&filter.in_place()).unwrap();
    set_filter(&taps, &plan);
    let mut data = Vec::from_iter(signal.values.iter().map(|z| z.re as f32));
    plan.run_in_place(&mut data).unwrap();
    assert!(relative_error(data.into_iter().zip(expected.values.iter().map(|z| z.re))) < 1e-6);
}

/// With many signals, the kernel that adds up the frames reads the scratch and also writes to it.
#[test]
fn the_signals_of_an_inverse_stft_can_be_reduced() {
    let precisions = [Precision::Single, Precision::EmulatedDouble];
    for precision in precisions.into_iter().filter(|&it| is_available(gpu(), it)) {
        for (is_complex, form) in [(false, Form::Value), (true, Form::Value), (true, Form::Power)] {
            let mut draw = Draw::single(3);
            draw.precision = precision;
            let mut framing = Framing::with_gaps(8, 8).invertible();
            (framing.is_complex, framing.hop) = (is_complex, 4);
            let signals = draw.noise(&[600, 24], is_complex);
            let terms = signals
                .clone()
                .map(|z, _| if form == Form::Power { z.norm_sqr().into() } else { z });
            let inverse = framing.transform(24).inverse().batch(600).output_form(form);
            let (transform, sums) =
                (inverse.reduce_batch(Reduction::Sum), reduced(&terms, 0, Reduction::Sum));
            let job = Job::new(transform, framing.spectra(&signals), sums);
            Job { may_run_in_place: false, error_factor: 2.0, ..job }
                .assert_right(gpu(), &mut draw);
        }
    }
}

pub fn check_reductions(seed: u64, count: usize) {
    for_each_draw(seed, count, ANY, |gpu, draw| {
        let draw_job = draw.random.choice([random_fourier, random_stft]).unwrap();
        draw_job(draw).assert_right(gpu, draw);
    });
}

pub fn check_decimation(seed: u64, count: usize) {
    for_each_draw(seed, count, ANY, |gpu, draw| random_filter(draw).assert_right(gpu, draw));
}

#[test]
fn random_reductions_and_cross_spectra_follow_the_definition() {
    check_reductions(6, 30);
}

#[test]
fn random_decimating_filters_follow_the_definition() {
    check_decimation(7, 18);
}

fn welch(samples: usize, segment: usize) -> Transform {
    let stft = Stft::new(samples, segment)
        .boundary(Boundary::None)
        .padded(false)
        .detrend(Detrend::Constant);
    Transform::stft_real(stft).output_form(Form::Power).reduce_frames(Reduction::Mean)
}

/// Equal terms are the worst case, because their rounding errors do not cancel.
#[test]
fn a_mean_of_a_million_frames_is_as_accurate_as_one_frame_and_the_same_on_every_run() {
    let period = noise(4, 8);
    let one: Vec<f32> = gpu().plan(&welch(8, 8)).unwrap().run(&period.repeat(2)).unwrap();
    let (plan, signal) = (gpu().plan(&welch(4_000_004, 8)).unwrap(), period.repeat(1_000_001));
    let mean: Vec<f32> = plan.run(&signal).unwrap();
    for (mean, one) in mean.iter().zip(&one) {
        assert!(
            (mean - one).abs() <= 1.5e-6 * one,
            "the mean is {mean}, and one frame gives {one}"
        );
    }
    assert_eq!(mean, plan.run::<_, f32>(&signal).unwrap());
}

#[test]
fn welchs_method_stores_no_frames() {
    let gpu = noop_device(wgpu::Limits::default());
    for (samples, segment) in
        [(1 << 24, 1024), (1 << 24, 256), (5_000_011, 1000), (70_000, 1024), (1 << 24, 4096)]
    {
        let plan = gpu.plan(&welch(samples, segment)).unwrap();
        assert!(plan.scratch_bytes() * 50 <= plan.input().span_bytes(), "{plan}");
    }
    // Frames of several passes go through scratch in chunks, whose size a cap limits.
    for segment in [1021, 48_000] {
        let capped = welch(1 << 24, segment).max_scratch_bytes((1 << 26) / 50);
        assert!(gpu.plan(&capped).unwrap().scratch_bytes() * 50 <= 1 << 26);
    }
}

#[test]
fn a_maximum_may_be_negative_and_keeps_a_nan() {
    for precision in [Precision::Double, Precision::EmulatedDouble]
        .into_iter()
        .filter(|&it| is_available(gpu(), it))
    {
        let transform = Transform::convolve_real(&[40, 3, 1], &[1], Mode::Same)
            .axes(&[2])
            .reduce_axis(0, Reduction::Max);
        let terms = Vec::from_iter(
            (0..120).map(|i| if i == 52 { f64::NAN } else { -f64::from(1 + (i + 60) % 120) }),
        );
        let plan = gpu().plan(&transform.clone().precision(precision)).unwrap();
        plan.set_filter(&[1.0_f64]).unwrap();
        let single = gpu().plan(&transform).unwrap();
        single.set_filter(&[1.0_f32]).unwrap();
        let of_single: Vec<f32> =
            single.run(&Vec::from_iter(terms.iter().map(|&x| x as f32))).unwrap();
        for largest in
            [plan.run(&terms).unwrap(), Vec::from_iter(of_single.into_iter().map(f64::from))]
        {
            assert!(
                largest[0].round() == -1.0 && largest[1].is_nan() && largest[2].round() == -3.0,
                "{largest:?}"
            );
        }
    }
}

#[test]
fn a_reduction_combines_with_types_windows_callbacks_and_a_shorter_batch() {
    let callbacks = Callbacks::new(
        "fn ramp(x: Real, index: array<u32, 3>) -> Real { return x * Real(index[1] * (index[0] + 1u)); }
        fn marked(sum: Real, index: array<u32, 3>) -> Real { return sum / 100.0 + Real(index[2] + 1000u * index[1]); }",
    );
    let transform = Transform::r2c(&[200, 4])
        .axes(&[1])
        .batch(3)
        .window(1, Window::table(&[2.0; 4]))
        .input_storage(Storage::U8);
    let transform = transform
        .output_form(Form::Magnitude)
        .reduce_axis(0, Reduction::Sum)
        .output_storage(Storage::F16);
    let plan = gpu().plan(&transform.callbacks(callbacks.load("ramp").store("marked"))).unwrap();
    let sums: Vec<f16> = plan.with_batch(2).unwrap().run(&[1_u8; 2 * 200 * 4]).unwrap();
    assert_eq!(sums, [1592.0, 1.0, 2.0, 3184.0, 1.0, 2.0].map(f16::from_f32));
}

#[test]
fn a_reduction_takes_a_conversion_and_a_callback_together() {
    let doubled = Callbacks::new("fn f(x: f32, i: array<u32, 2>) -> f32 { return 2.0 * x; }");
    let sum = Transform::r2c(&[8]).batch(4).reduce_batch(Reduction::Sum);
    let plan = gpu().plan(&sum.input_conversion(0.5, -3.0).callbacks(doubled.load("f"))).unwrap();
    assert_eq!(plan.run::<_, Complex32>(&[8.0_f32; 32]).unwrap()[0].re, 64.0);
}

#[test]
fn a_cross_spectrum_has_the_same_elements_in_a_stream_and_in_a_callback() {
    let (cross, signals) =
        (Transform::stft_real(Stft::new(64, 16)).cross_spectrum(), noise(128, 1));
    let run = |transform: &Transform| gpu().plan(transform).unwrap().run::<_, Complex32>(&signals);
    let expected = run(&cross).unwrap();

    let mut stream = gpu().stream(&cross).unwrap();
    let streamed: Vec<Complex32> =
        [stream.push(&signals).unwrap(), stream.finish().unwrap()].concat();
    assert_eq!(streamed.len(), expected.len());
    assert!(streamed.iter().zip(&expected).all(|(a, b)| (a - b).norm() < 1e-6), "{streamed:?}");

    let numbered = Callbacks::new(
        "fn number(z: vec2f, i: array<u32, 3>) -> vec2f { return vec2f(f32(81 * i[0] + 9 * i[1] + i[2])); }",
    );
    let numbers = run(&cross.callbacks(numbered.store("number"))).unwrap();
    assert!(numbers.iter().map(|z| z.re as usize).eq(0..81), "{numbers:?}");
}

#[test]
fn a_reduction_that_makes_no_sense_is_refused() {
    let twice = welch(64, 16).batch(3).reduce_batch(Reduction::Mean);
    assert_error(gpu().plan(&twice), InvalidTransform, &["at most one reduction"]);
    let refused = |transform: Transform, words: &[&str]| {
        assert_error(gpu().plan(&transform), InvalidTransform, words)
    };
    let (fft, sum) = (|| Transform::c2c(&[3, 8]).axes(&[1]), Reduction::Sum);
    refused(fft().reduce_frames(sum), &["only a forward STFT", "`reduce_batch`"]);
    refused(fft().reduce_batch(sum), &["`Transform::batch`"]);
    refused(fft().reduce_axis(1, sum), &["axis 1", "not a batch axis"]);
    refused(fft().reduce_axis(usize::MAX, sum), &["not a batch axis"]);
    refused(fft().reduce_axis(0, Reduction::Max), &["`Form::Magnitude`"]);
    refused(fft().batch(0).reduce_batch(sum), &["length 0"]);
    refused(fft().reduce_axis(0, sum).in_place(), &["`in_place`"]);
    refused(fft().inverse().cross_spectrum(), &["forward"]);
    refused(fft().decimate(2), &["only a convolution"]);
    refused(Transform::convolve_real(&[8], &[2], Mode::Same).decimate(0), &["from 1"]);
    let plan = gpu().plan(&fft().reduce_axis(0, sum)).unwrap();
    assert_error(plan.inverse(), InvalidTransform, &["no inverse"]);
    assert_error(plan.with_batch(2), InvalidArgument, &["reduces its outermost"]);
}
