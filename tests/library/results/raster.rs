//! Tests that a device without compute shaders gives the same results on host slices.

use fastrand::Rng;
use wgfft::ErrorKind::{InvalidArgument, Unsupported};
use wgfft::{
    Boundary, Callbacks, Complex32, Context, Detrend, Mode, Norm, Precision, Reduction, Stft,
    Transform, wgpu,
};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{Case, KINDS};
use wgfft_testkit::convolution::Filter;
use wgfft_testkit::devices::limited;
use wgfft_testkit::extras::Extras;
use wgfft_testkit::generate::{LENGTHS, RandomCase, cases};
use wgfft_testkit::oracle::{Kind, noise, relative_error};

use crate::results::cufft::assert_recorded_calls_match;
use crate::results::stft::StftCase;

/// Returns a context with the limits of OpenGL ES 3.0, on any adapter.
fn raster_device() -> Context {
    limited(wgpu::Limits::downlevel_webgl2_defaults())
}

/// Returns a context with such small textures and buffers that an array spans many rows of a
/// texture, and a batch takes many chunks and submits.
fn tiny_raster_device() -> Context {
    limited(wgpu::Limits {
        max_texture_dimension_2d: 256,
        max_buffer_size: 1 << 18,
        ..wgpu::Limits::downlevel_webgl2_defaults()
    })
}

fn check_extras(gpu: &Context, seed: u64, count: usize, length: impl Fn(&mut Rng) -> usize) {
    let mut random = Rng::with_seed(seed);
    for _ in 0..count {
        let case = Case::random(&mut random, &length, 1500).with_random_extras(&mut random);
        let extras = Extras { loads: false, stores: false, replaces_input: false, ..case.extras };
        Case { extras, ..case }.assert_right(gpu);
    }
}

#[test]
fn a_sample_of_the_recorded_calls_match() {
    assert_recorded_calls_match(&raster_device(), 4);
}

#[test]
fn every_radix_and_large_primes_are_accurate() {
    let gpu = raster_device();
    let lengths = [1, 2, 30, 7 * 11 * 13, 31 * 29, 4096, 37, 2 * 509, 10007, 65536];
    for (n, &kind) in lengths.into_iter().zip(KINDS.iter().cycle()) {
        Case::rows(kind, n).assert_right(&gpu);
    }
}

#[test]
fn random_problems_are_accurate() {
    let gpu = tiny_raster_device();
    cases(21, 16).for_each(|case| case.assert_right(&gpu));
    check_extras(&gpu, 22, 16, |random| random.choice(LENGTHS).unwrap());
}

#[test]
#[ignore = "takes minutes on a software driver"]
fn many_lengths_and_random_problems_are_accurate() {
    let (gpu, mut random) = (raster_device(), Rng::with_seed(23));
    assert_recorded_calls_match(&gpu, 1);
    for (n, &kind) in (1..=256).chain([1 << 20, 1_000_000, 250_007]).zip(KINDS.iter().cycle()) {
        Case::rows(kind, n).assert_right(&gpu);
    }
    let length = |random: &mut Rng| (14.0 * random.f64()).exp2() as usize;
    (0..100).for_each(|_| Case::random(&mut random, length, 1 << 17).assert_right(&gpu));
    check_extras(&gpu, 24, 100, |random| random.usize(1..=80));
}

#[test]
fn cosine_transforms_centring_padding_and_stfts_are_accurate() {
    let (gpu, mut random) = (raster_device(), Rng::with_seed(27));
    for _ in 0..24 {
        let case = Case::random(&mut random, |random| random.choice(LENGTHS).unwrap(), 1500);
        case.with_random_index_maps(&mut random).laid_out_at_random(&mut random).assert_right(&gpu);
    }
    (0..8).for_each(|_| StftCase::random(&mut random, &[1, 2, 9, 16, 37]).assert_right(&gpu));
    let dense = Transform::stft_real(Stft::new(600, 512).hop(1)).inverse();
    assert_error(gpu.plan(&dense), Unsupported, &["512 frames overlap", "longer hop"]);
}

#[test]
fn each_chunk_of_a_batch_uses_its_own_rows_of_the_filter() {
    let (gpu, shape) = (tiny_raster_device(), [70, 3, 50]);
    let filter =
        Filter { shape: vec![70, 1, 5], mode: Mode::Same, is_real: true, correlates: true };
    let mut case = Case::packed(Kind::C2c, &shape, &[2]);
    case.extras.filter = Some(filter);
    assert!(!case.plan(&gpu).to_string().contains("chunks: 1,"), "{}", case.plan(&gpu));
    case.assert_right(&gpu);
}

#[test]
fn a_nan_affects_neither_other_rows_nor_later_runs() {
    let plan = raster_device().plan(&Transform::r2c(&[37]).batch(3)).unwrap();
    let mut samples = noise(3 * 37, 1);
    let clean: Vec<Complex32> = plan.run(&samples).unwrap();
    samples[37..74].fill(f32::NAN);
    let dirty: Vec<Complex32> = plan.run(&samples).unwrap();
    assert!(dirty[..19] == clean[..19] && dirty[19].is_nan() && dirty[38..] == clean[38..]);
    assert_eq!(plan.run::<_, Complex32>(&noise(3 * 37, 1)).unwrap(), clean);
}

#[test]
fn feeds_inverses_and_profiles_work() {
    let transform = Transform::r2c(&[48]).batch(9).output_strides(&[1, 11]).normalize(Norm::Ortho);
    let plan = raster_device().plan(&transform).unwrap();
    let (inverse, mut feed) = (plan.inverse().unwrap(), plan.feed::<f32, Complex32>(1).unwrap());
    for rows in [9, 0, 4] {
        let samples = noise(48 * rows, 2);
        feed.push(rows, &samples).unwrap();
        let bins = feed.pop().unwrap().unwrap();
        let restored: Vec<f32> = inverse.with_batch(rows).unwrap().run(&bins).unwrap();
        assert_eq!(restored.len(), samples.len());
        assert!(
            relative_error(restored.into_iter().zip(samples.into_iter().map(f64::from))) <= 6e-7
        );
    }
    let passes =
        Vec::from_iter(plan.profile().unwrap().dispatches().iter().map(|dispatch| dispatch.pass));
    assert_eq!((passes, plan.dispatch_count()), (vec![1, 2], 2));
}

#[test]
fn a_profile_times_the_draws_of_one_chunk() {
    let plan = tiny_raster_device().plan(&Transform::c2c(&[8]).batch(1024)).unwrap();
    let (profile, chunk) = (plan.profile().unwrap(), 8 * 1024 / plan.dispatch_count() as u64);
    assert!(plan.dispatch_count() > 1, "{plan}");
    assert_eq!(
        Vec::from_iter(profile.dispatches().iter().map(|dispatch| dispatch.bytes)),
        [chunk * 9 * 8]
    );
}

#[test]
fn threads_share_a_plan_whose_executions_take_several_submits() {
    let plan = tiny_raster_device().plan(&Transform::r2c(&[8192])).unwrap();
    let run = |seed| plan.run::<_, Complex32>(&noise(8192, seed)).unwrap();
    std::thread::scope(|scope| {
        for (seed, alone) in Vec::from_iter((0..4).map(|seed| (seed, run(seed)))) {
            scope.spawn(move || (0..10).for_each(|_| assert!(run(seed) == alone)));
        }
    });
}

#[test]
fn the_context_and_the_plan_print_that_they_use_no_compute_shaders() {
    let gpu = raster_device();
    assert!(!gpu.can_compute() && gpu.to_string().ends_with("without compute shaders"), "{gpu}");
    let text = gpu.plan(&Transform::c2r(&[12])).unwrap().to_string();
    let passes =
        "dispatches: 2\n  1. 12 fragments: fetch, conjugate, Hermitian symmetry, radix 6\n";
    assert!(text.contains("in render passes") && text.contains(passes), "{text}");
    assert!(text.ends_with(&format!("profile: {}", gpu.gpu_family())), "{text}");
}

#[test]
fn spectral_jobs_are_errors_that_name_the_feature() {
    let (gpu, line, frames) = (raster_device(), Transform::c2c(&[8]), Stft::new(64, 16));
    let filter = Transform::convolve_real(&[64], &[5], Mode::Full);
    for (transform, feature) in [
        (line.clone().batch(3).reduce_batch(Reduction::Sum), "reduction"),
        (line.clone().cross_spectrum(), "cross spectrum"),
        (line.clone().resample(&[6]), "round trip"),
        (line.clone().resize_spectrum(&[6]), "resize_spectrum"),
        (line.clone().centered_signal(), "centered_signal"),
        (line.real_input(), "real_input"),
        (Transform::zoom_fft(&[8], 4, 0.1..0.2), "chirp-z"),
        (filter.clone().decimate(2), "decimate"),
        (Transform::stft_real(frames.clone().detrend(Detrend::Constant)), "detrend"),
        (Transform::stft_real(frames.boundary(Boundary::Odd)), "odd boundary"),
        (Transform::stft_real(Stft::torch(5, 16)), "reflection"),
    ] {
        assert_error(gpu.plan(&transform), Unsupported, &[feature, "compute shaders"]);
    }
    assert_error(gpu.stream(&filter), Unsupported, &["stream", "compute shaders"]);
}

#[test]
fn unsupported_features_are_errors() {
    let (gpu, line) = (raster_device(), Transform::c2c(&[8]));
    let callbacks = Callbacks::new("").load("f");
    let why = ["compute shaders", "slices"];
    for precision in [Precision::Double, Precision::EmulatedDouble] {
        assert_error(gpu.plan(&line.clone().precision(precision)), Unsupported, &["f64"]);
    }
    assert_error(gpu.plan(&line.clone().callbacks(callbacks)), Unsupported, &["callback"]);
    assert_error(gpu.plan(&line.clone().output_shape(&[4])), Unsupported, &["output_shape"]);
    assert_error(gpu.plan(&Transform::c2c(&[1 << 23])), Unsupported, &["texture", "4194304"]);
    assert_error(gpu.plan(&line.clone().max_scratch_bytes(8)), InvalidArgument, &["128 bytes"]);

    let channels = Transform::convolve_real(&[4096, 2048], &[4096, 9], Mode::Same).axes(&[1]);
    assert_error(gpu.plan(&channels), Unsupported, &["the filter of", "texture"]);

    let [a, b] = [(); 2].map(|()| gpu.buffer::<Complex32>(8).unwrap());
    let plan = gpu.plan(&line).unwrap();
    assert_error(plan.submit(&a, &b), Unsupported, &why);
    assert_error(plan.with_scratch(&a), Unsupported, &why);
    assert_error(gpu.plan(&line.in_place()).unwrap().bind_in_place(&a), Unsupported, &why);

    let plan = gpu.plan(&Transform::convolve_real(&[8], &[3], Mode::Same)).unwrap();
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    assert_error(plan.encode_filter(&mut encoder, &a), Unsupported, &why);
    assert_error(plan.run::<f32, f32>(&[0.0; 8]), InvalidArgument, &["no filter"]);
}
