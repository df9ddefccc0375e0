//! Plans random combinations of jobs and options. Each has to give valid shaders, or an error that refuses it.

use fastrand::Rng;
use wgfft::ErrorKind::{InvalidArgument, InvalidTransform, Unsupported};
use wgfft::{
    Basis, Boundary, Callbacks, Context, Detrend, ElementType, Form, Layout, Mode, Planes,
    Precision, Reduction, Stft, Storage, Transform, Window, wgpu,
};
use wgfft_testkit::devices::{noop_device, tiny};

fn random_job(random: &mut Rng) -> Transform {
    let n = random.choice([8, 30, 101, 256]).unwrap();
    let boundary = random.choice([Boundary::None, Boundary::Zeros, Boundary::Odd]).unwrap();
    let frames = Stft::new(9 * n, n).boundary(boundary).window(Window::HAMMING);
    let stft = random.choice([Transform::stft_real, Transform::stft_complex]).unwrap();
    let fourier = random.choice([Transform::r2c, Transform::c2c]).unwrap();
    let convolve = random.choice([Transform::convolve_real, Transform::convolve_complex]).unwrap();
    match random.u8(..10) {
        0 => stft(frames),
        1 => stft(frames.detrend(Detrend::Linear)).reduce_frames(Reduction::Mean),
        2 => stft(frames).inverse(),
        3 => convolve(&[40 * n], &[n], Mode::Same).decimate(3),
        4 => convolve(&[6, n], &[6, n], Mode::Circular),
        5 => fourier(&[n]).resample(&[n * 3 / 2]),
        6 => fourier(&[6, n]).resize_spectrum(&[4, n / 2]),
        7 => Transform::c2r(&[n]).resize_spectrum(&[2 * n]),
        8 => Transform::zoom_fft(&[n], 20, 0.1..0.2),
        _ => Transform::r2r(&[n], &[Basis::Dct2]),
    }
}

/// Returns a callback that changes nothing.
fn identity(name: &str, layout: &Layout) -> String {
    let is_complex = [ElementType::Complex32, ElementType::Complex64].contains(&layout.element());
    let (element, rank) = (if is_complex { "vec2<Real>" } else { "Real" }, layout.shape().len());
    format!("fn {name}(x: {element}, index: array<u32, {rank}>) -> {element} {{ return x; }}\n")
}

/// Returns `transform` with one more option, which may make no sense for it.
fn with_option(transform: Transform, sides: [&Layout; 2], random: &mut Rng) -> Transform {
    let storage = random.choice([Storage::F16, Storage::Bf16, Storage::I16]).unwrap();
    let reduction = random.choice([Reduction::Sum, Reduction::Mean, Reduction::Max]).unwrap();
    match random.u8(..16) {
        0..3 => transform.reduce_batch(reduction),
        3 => transform.cross_spectrum(),
        4 | 5 => transform.output_form(random.choice([Form::Power, Form::Decibels]).unwrap()),
        6 => transform.input_storage(storage),
        7 => transform.output_storage(storage),
        8 => transform.input_planes(Planes::Buffers),
        9 => transform.output_planes(Planes::Offset(sides[1].span())),
        10 => transform.shared_buffer().output_offset(4 * sides[0].span()),
        11 => transform.in_place(),
        12 => transform.real_input(),
        13 => transform.precision(Precision::EmulatedDouble),
        14 => transform.centered(),
        _ => {
            let source = identity("load", sides[0]) + &identity("store", sides[1]);
            transform.callbacks(Callbacks::new(&source).load("load").store("store"))
        }
    }
}

/// Adds options to a job one by one, and leaves out those that are refused. Returns how many were accepted.
fn accepted_options(gpu: &Context, random: &mut Rng) -> usize {
    let mut transform = random_job(random).batch(random.choice([1, 2, 600]).unwrap());
    let (mut plan, mut accepted) = (gpu.plan(&transform).unwrap(), 0);
    for _ in 0..4 {
        let next = with_option(transform.clone(), [plan.input(), plan.output()], random);
        match gpu.plan(&next) {
            Ok(next_plan) => (transform, plan, accepted) = (next, next_plan, accepted + 1),
            Err(error) => assert!(
                [InvalidArgument, InvalidTransform, Unsupported].contains(&error.kind()),
                "{error}\n{next:?}"
            ),
        }
    }
    accepted
}

/// The no-op device validates each shader, and takes no time to compile it.
fn check_combinations(seed: u64, count: usize) {
    let (devices, mut random) =
        ([wgpu::Limits::default(), tiny()].map(noop_device), Rng::with_seed(seed));
    let accepted: usize =
        (0..count).map(|case| accepted_options(&devices[case % 2], &mut random)).sum();
    assert!(accepted > count, "only {accepted} options were accepted");
}

#[test]
fn options_combine_with_each_job_or_are_refused() {
    check_combinations(1, 200);
}
