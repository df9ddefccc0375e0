//! Tests of emulated f64, on devices without `SHADER_F64`. Its kernels are long, so the cases that a
//! software driver runs are small.

use fastrand::Rng;
use wgfft::ErrorKind::Unsupported;
use wgfft::{
    Basis, Boundary, Callbacks, Complex64, Context, Form, Mode, Norm, Plan, Planes, Precision,
    Stft, Storage, Transform, Window, wgpu,
};
use wgfft_testkit::case::{Case, run_on_slices};
use wgfft_testkit::convolution::Filter;
use wgfft_testkit::devices::{device_with, gpu, limited, tiny};
use wgfft_testkit::generate::{RandomCase, on_ever_smaller_devices};
use wgfft_testkit::oracle::{Kind, MAX_EMULATED_ERROR, noise_in, relative_error};
use wgfft_testkit::sampling::affordable;
use wgfft_testkit::storage_case::StorageCase;
use wgfft_testkit::{Side, assert_error};

use super::stft::StftCase;

const EMULATED: Precision = Precision::EmulatedDouble;

/// The size of the input in each row of [`assert_right_at_every_size`]. Very different rows are adjacent,
/// so that they share a workgroup.
const SIZES: [f64; ROWS] = [1.0, 1e300, 1e-35, f64::NAN, 1e-300, f64::INFINITY, 0.0, 1e40, 1e-200];
const ROWS: usize = 9;

fn without_f64(limits: wgpu::Limits) -> Context {
    let (device, queue) = device_with(wgpu::Features::empty(), limits);
    Context::from_device(device, queue).unwrap()
}

fn webgpu() -> Context {
    without_f64(wgpu::Limits::default())
}

fn plan(gpu: &Context, transform: Transform) -> Plan {
    gpu.plan(&transform.precision(EMULATED)).unwrap()
}

/// Runs a plan whose input and output are complex, on their real and imaginary parts.
fn run_complex(plan: &Plan, numbers: &[f64]) -> Vec<f64> {
    let results: Vec<Complex64> = plan.run::<Complex64, _>(bytemuck::cast_slice(numbers)).unwrap();
    bytemuck::cast_slice(&results).to_vec()
}

fn times(numbers: &[f64], factor: f64) -> Vec<f64> {
    numbers.iter().map(|x| x * factor).collect()
}

/// Asserts that `actual` is `size` times `expected`. It divides first, so that no square overflows.
#[track_caller]
fn assert_close(actual: &[f64], size: f64, expected: &[f64]) {
    assert_eq!(actual.len(), expected.len());
    let error = relative_error(actual.iter().map(|x| x / size).zip(expected.iter().copied()));
    assert!(error <= MAX_EMULATED_ERROR, "error {error:.2e} at a size of {size:e}: {actual:?}");
}

/// Returns a case of [`ROWS`] packed transforms.
fn batch_of(kind: Kind, lengths: &[usize]) -> Case {
    let shape = [&[ROWS], lengths].concat();
    Case::packed(kind, &shape, &Vec::from_iter(1..shape.len())).emulated()
}

fn convolution(lengths: &[usize], taps: &[usize], mode: Mode, is_real: bool) -> Case {
    let mut case = batch_of(Kind::C2c, lengths);
    let shape = [&[1], taps].concat();
    case.extras.filter = Some(Filter { shape, mode, is_real, correlates: !is_real });
    case.repacked()
}

/// Checks a case from [`batch_of`] on noise, and then with one of the [`SIZES`] in each row. A size that
/// is not finite replaces only the row's first number.
fn assert_right_at_every_size(gpu: &Context, case: &Case) {
    case.assert_right(gpu);
    let noise = noise_in(EMULATED, case.addresses(Side::Input).len(), 4);
    let expected = case.expected(noise.clone());
    let resized = |(row, size): (&[f64], f64)| match size.is_finite() {
        true => times(row, size),
        false => [&[size], &row[1..]].concat(),
    };
    let mut memory = Vec::from_iter(noise.chunks(noise.len() / ROWS).zip(SIZES).flat_map(resized));
    let output_start = memory.len().next_multiple_of(2);
    memory.resize(output_start + expected.len() + 1, 0.0);

    let (plan, _) = case.supplied(gpu, &case.plan(gpu));
    let output = run_on_slices(&plan, &memory, Some(output_start)).split_off(output_start);
    let length = expected.len() / ROWS;
    for ((row, expected), size) in output.chunks(length).zip(expected.chunks(length)).zip(SIZES) {
        match size {
            0.0 => assert_eq!(row, vec![0.0; length], "{case:?}"),
            _ if size.is_finite() => assert_close(row, size, expected),
            _ => assert!(row[0].is_nan(), "{row:?} for {size} in {case:?}"),
        }
    }
}

/// Checks `count` random problems with any extras, planes and conversion, and a quarter as many STFTs.
pub fn check_emulated(seed: u64, count: usize) {
    on_ever_smaller_devices(seed, count, |case, random, gpu| {
        let case = if random.u8(..4) > 0 { case.with_random_extras(random) } else { case };
        if random.u8(..3) > 0 {
            return case.emulated().assert_right(gpu);
        }
        let conversion = random.bool().then_some([0.3, 0.1]);
        StorageCase { conversion, ..StorageCase::random(case.emulated(), random) }
            .assert_right(gpu);
    });
    let mut random = Rng::with_seed(seed);
    for (gpu, segments) in [(gpu(), [2, 9, 37, 64]), (&limited(tiny()), [12, 16, 135, 200])] {
        (0..count / 8)
            .for_each(|_| StftCase::random(&mut random, &segments).emulated().assert_right(gpu));
    }
}

/// Checks rows of `n` equal points. All their butterflies have the same rounding errors, which add up.
pub fn check_constant_rows(n: usize) {
    let constants = noise_in(EMULATED, 1000, 6);
    let input = Vec::from_iter(constants.iter().flat_map(|&x| vec![x; 2 * n]));
    let output = run_complex(&plan(&webgpu(), Transform::c2c(&[n]).batch(constants.len())), &input);
    let expected = [vec![n as f64; 2], vec![0.0; 2 * n - 2]].concat();
    output.chunks(2 * n).zip(constants).for_each(|(row, x)| assert_close(row, x, &expected));
}

#[test]
fn each_kind_of_kernel_is_right_at_every_size() {
    let mut windowed = batch_of(Kind::R2c, &[3, 4]).with_input_shape(&[ROWS, 2, 4]).centered();
    windowed.extras.windows = vec![1, 2];
    let mut orthonormal = batch_of(Kind::C2c, &[4, 3]).with_bases(&[Basis::Dct2, Basis::Dst1]);
    orthonormal.extras.is_ortho = true;
    let cases = [
        batch_of(Kind::C2c, &[256]),
        batch_of(Kind::R2c, &[24]),
        batch_of(Kind::C2r, &[15]).with_output_shape(&[ROWS, 11]),
        batch_of(Kind::C2r, &[3, 2, 8]),
        windowed,
        orthonormal,
        batch_of(Kind::C2c, &[36]).with_bases(&[Basis::Dst4]),
        convolution(&[14], &[3], Mode::Full, false),
    ];
    let gpu = webgpu();
    affordable(2, cases, |_| ()).for_each(|case| assert_right_at_every_size(&gpu, &case));
}

#[test]
fn large_primes_are_right_at_every_size() {
    let primes = [(Kind::InverseC2c, 37, "Rader"), (Kind::C2c, 83, "chirp")];
    for (kind, prime, step) in affordable(2, primes, |_| ()) {
        let (gpu, case) = (webgpu(), batch_of(kind, &[prime]));
        assert!(case.plan(&gpu).to_string().contains(step), "{case:?}");
        assert_right_at_every_size(&gpu, &case);
    }
}

#[test]
fn plans_of_several_passes_are_right_at_every_size() {
    let cases = [
        batch_of(Kind::R2c, &[256]),
        batch_of(Kind::C2c, &[107]),
        batch_of(Kind::C2c, &[256]).with_bases(&[Basis::Dct3]),
        convolution(&[16, 8], &[3, 2], Mode::Circular, true),
    ];
    let gpu = without_f64(tiny());
    for case in affordable(2, cases, |_| ()) {
        assert!(case.plan(&gpu).dispatch_count() > 1, "{case:?}");
        assert_right_at_every_size(&gpu, &case);
    }
}

#[test]
fn columns_and_transforms_in_place_are_accurate() {
    for case in [Case::columns(Kind::R2c, 9), Case::rows(Kind::C2r, 12).in_place()] {
        case.emulated().assert_right(&webgpu());
    }
}

#[test]
fn each_normalization_is_accurate() {
    let (gpu, noise) = (webgpu(), noise_in(EMULATED, 12, 5));
    for (norm, size) in [(Norm::Backward, 1.0), (Norm::Ortho, 6_f64.sqrt()), (Norm::Forward, 6.0)] {
        let forward = plan(&gpu, Transform::c2c(&[6]).normalize(norm));
        let bins = run_complex(&forward, &noise);
        assert_close(&bins, 1.0 / size, &Kind::C2c.of_rows(6, &noise));
        assert_close(&run_complex(&forward.inverse().unwrap(), &bins), 1.0, &noise);
    }
}

#[test]
fn an_stft_and_its_inverse_are_accurate() {
    StftCase::random(&mut Rng::with_seed(1), &[4]).emulated().assert_right(&webgpu());
}

#[test]
fn the_error_of_an_inverse_stft_does_not_grow_with_the_overlap() {
    // The sums of these frames repeat the same rounding errors, and so do those of the squared weights.
    let stft =
        Stft::new(1024, 512).hop(1).window(Window::table(&[0.3; 512])).boundary(Boundary::None);
    let inverse = plan(&webgpu(), Transform::stft_complex(stft).inverse());
    let (mut spectrum, sample) = (vec![0.0; 2 * 512], [0.7, -1.0 / 3.0]);
    spectrum[..2].copy_from_slice(&sample);
    assert_close(&run_complex(&inverse, &spectrum.repeat(513)), 1.0, &sample.repeat(1024));
}

#[test]
fn planes_and_a_conversion_are_accurate() {
    let stored = StorageCase::new(Case::columns(Kind::C2c, 3).emulated(), [Storage::Full; 2]);
    let planes = [Some(Planes::Buffers); 2];
    StorageCase { planes, conversion: Some([0.3, 0.1]), ..stored }.assert_right(&webgpu());
}

#[test]
fn rows_may_be_subnormal_or_mix_sizes_in_one_pass_and_in_several() {
    const N: usize = 108;
    let noise = noise_in(EMULATED, 2 * N, 1);
    let among_tiny = |x| [&[x], &times(&noise, 1e-300)[1..]].concat();
    // The last of these rows is subnormal.
    let sizes = [1.0, 1e-35, 1e305, 1e-200, 1e-309];
    let others =
        [among_tiny(1.0), vec![0.0; 2 * N], among_tiny(f64::NAN), among_tiny(f64::INFINITY)];
    let input = [sizes.map(|size| times(&noise, size)).concat(), others.concat()].concat();

    for (gpu, has_one_pass) in [(&webgpu(), true), (&without_f64(tiny()), false)] {
        let plan = plan(gpu, Transform::c2c(&[N]).batch(sizes.len() + others.len()));
        assert_eq!(plan.dispatch_count() == 1, has_one_pass, "{plan}");
        let output = run_complex(&plan, &input);
        let rows = Vec::from_iter(output.chunks(2 * N));
        for (row, size) in rows.iter().zip(sizes) {
            assert_close(row, size, &Kind::C2c.of_rows(N, &noise));
        }
        let [impulse, zeros, nan, infinite] = rows[sizes.len()..].try_into().unwrap();
        assert_close(impulse, 1.0, &[1.0, 0.0].repeat(N));
        assert_eq!(zeros, [0.0; 2 * N]);
        assert!(nan.iter().chain(infinite).all(|x| x.is_nan()), "{nan:?} {infinite:?}");
    }
}

#[test]
fn numbers_of_every_size_survive_loading_scaling_and_storing() {
    // The last four lie just below or above a power of two, where the two f32 have opposite signs.
    let mantissas =
        [1.0, -1.234567891234567, 2.0 - f64::EPSILON, 1e-9 - 2.0, 1.0 + 1e-9, -1.0 - f64::EPSILON];
    let powers =
        std::iter::successors(Some(f64::from_bits(1)), |x| Some(x * 2.0)).take(1074 + 1024);
    let input = Vec::from_iter(powers.flat_map(|power| mantissas.map(|mantissa| mantissa * power)));
    for scale in [1.0, -3e200, 7e-200] {
        let plan = plan(&webgpu(), Transform::c2c(&[1]).batch(input.len() / 2).scale(scale));
        for (y, x) in run_complex(&plan, &input).into_iter().zip(&input) {
            let tolerance = 2e-14 * (x * scale).abs() + f64::from_bits(1);
            let is_close = tolerance.is_finite() && (y - x * scale).abs() <= tolerance;
            assert!(y == x * scale || is_close, "{y:e} for {x:e} times {scale:e}");
        }
    }
}

#[test]
fn the_smallest_numbers_keep_their_precision_when_they_are_scaled_up() {
    // Bin 1 is a billionth of bin 0, and would round to zero without the scale.
    let (least, weights) = (f64::from_bits(1), [1.0, 1.0 - 1e-9]);
    let transform = Transform::c2c(&[2]).window(0, Window::table(&weights)).scale(1e300);
    let bins = run_complex(&plan(&webgpu(), transform), &[least, 0.0, least, 0.0]);
    assert_close(&bins, least * 1e300, &[2.0 - 1e-9, 0.0, 1e-9, 0.0]);
}

#[test]
fn each_form_is_right_over_the_whole_range() {
    let points = Vec::from_iter(
        (-600..=600).map(|i| Complex64::from_polar(10_f64.powf(f64::from(i) / 2.01), f64::from(i))),
    );
    for form in [Form::Magnitude, Form::Power, Form::Decibels] {
        let exact = |z: &Complex64| match form {
            Form::Magnitude => z.norm(),
            Form::Power => z.norm_sqr(),
            _ => 20.0 * z.norm().max(f64::MIN_POSITIVE).log10(),
        };
        let input = [&[f64::NAN.into(), Complex64::ZERO], &points[..]].concat();
        let plan = plan(&webgpu(), Transform::c2c(&[1]).batch(input.len()).output_form(form));
        let results: Vec<f64> = plan.run(&input).unwrap();
        assert!(results[0].is_nan(), "{} as {form:?}", results[0]);
        let floor = if form == Form::Decibels { 10.0 } else { f64::MIN_POSITIVE };
        for (z, &y) in input.iter().zip(&results).skip(1) {
            let is_close =
                (y / exact(z) - 1.0).abs() <= 3e-14 || (y - exact(z)).abs() <= 3e-14 * floor;
            assert!(y == exact(z) || is_close, "{y:e} for {z:e} as {form:?}");
        }
    }
}

#[test]
fn a_signal_and_its_filter_may_both_lie_outside_the_range_of_f32() {
    let signal = noise_in(EMULATED, 8, 2);
    let expected = Vec::from_iter((0..8).map(|i| signal[i] - 0.3 * signal[(i + 7) % 8]));
    let plan = plan(&webgpu(), Transform::convolve_real(&[8], &[2], Mode::Circular));
    for (signal_size, filter_size) in
        [(1.0, 1.0), (1e250, 1e-280), (1e-100, 1e-100), (1e-30, 1e300)]
    {
        plan.set_filter(&times(&[1.0, -0.3], filter_size)).unwrap();
        let results: Vec<f64> = plan.run(&times(&signal, signal_size)).unwrap();
        assert_close(&results, signal_size * filter_size, &expected);
    }
}

#[test]
fn results_in_range_do_not_underflow_between_passes() {
    const N: usize = 108;
    let (gpu, noise) = (without_f64(tiny()), noise_in(EMULATED, 2 * N, 3));
    let (input, expected) = (times(&noise, 1e-250), Kind::C2c.of_rows(N, &noise));
    let scaled = Transform::c2c(&[N]).scale(1e100);
    let window = Window::table(&[1e-100; N]);
    for transform in [scaled.clone().input_conversion(1e-100, 0.0), scaled.window(0, window)] {
        let plan = plan(&gpu, transform);
        assert!(plan.dispatch_count() > 1, "{plan}");
        assert_close(&run_complex(&plan, &input), 1e-250, &expected);
    }
}

#[test]
fn the_spectrum_of_a_tiny_filter_does_not_underflow() {
    let signal = noise_in(EMULATED, 64, 2);
    let plan = plan(&webgpu(), Transform::convolve_real(&[64], &[1], Mode::Circular));
    for tap in [3e-308, 1e-320] {
        plan.set_filter(&[tap]).unwrap();
        let results: Vec<f64> = plan.run(&times(&signal, 1e300)).unwrap();
        assert_close(&results, 1e300 * tap, &signal);
    }
}

#[test]
fn an_stft_with_a_tiny_window_is_inverted_and_its_frames_are_independent() {
    let window = Window::table(&times(&[0.5, 1.0, 0.9, 0.7], 1e-100));
    let forward = plan(&webgpu(), Transform::stft_real(Stft::new(40, 4).hop(2).window(window)));
    let noise = noise_in(EMULATED, 40, 3);
    let signal = [times(&noise[..20], 1e-150), times(&noise[20..], 1e150)].concat();
    let spectra: Vec<Complex64> = forward.run(&signal).unwrap();
    let restored: Vec<f64> = forward.inverse().unwrap().run(&spectra).unwrap();
    // Samples 18 and 19 share a frame with the large ones.
    assert_close(&restored[..18], 1e-150, &noise[..18]);
    assert_close(&restored[20..], 1e150, &noise[20..]);
}

#[test]
fn callbacks_are_refused() {
    let callbacks =
        Callbacks::new("fn same(x: Real, i: array<u32, 1>) -> Real { return x; }").load("same");
    let transform = Transform::r2c(&[8]).precision(EMULATED).callbacks(callbacks);
    assert_error(webgpu().plan(&transform), Unsupported, &["callbacks", "EmulatedDouble"]);
}

#[test]
fn points_that_are_known_to_be_zero_can_be_exchanged_and_stored() {
    let filter = Filter { shape: vec![1, 18], mode: Mode::Valid, is_real: true, correlates: false };
    let mut convolution = Case::packed(Kind::C2c, &[1, 1], &[1]);
    convolution.strides[1] = vec![18, 1];
    convolution.extras.filter = Some(filter);
    let mut padded = Case::packed(Kind::C2c, &[100], &[0]);
    (padded.extras.bases, padded.extras.input_shape) = (vec![Basis::Dst4], Some(vec![6]));
    for gpu in [gpu(), &limited(tiny())] {
        for case in [&convolution, &padded] {
            case.clone().emulated().assert_right(gpu);
        }
    }
}
