//! Tests a forward transform, a callback on each bin and the inverse, as one plan.

use rustfft::FftDirection::{Forward, Inverse};
use wgfft::ErrorKind::InvalidTransform;
use wgfft::{Basis, Callbacks, Complex64, Mode, Norm, Transform, Window, wgpu};
use wgfft_testkit::cosine::BASES;
use wgfft_testkit::devices::{gpu, limited, noop_device, tiny};
use wgfft_testkit::{assert_error, cosine};

use super::grid::Grid;
use super::job::{ANY, Draw, Job, NATIVE, for_each_draw};
use super::resizing::{other_lengths, resized};

/// Returns a callback that is not linear, and that depends on every entry of the index.
fn callback(rank: usize, is_complex: bool) -> Callbacks {
    let sum =
        Vec::from_iter((0..rank).map(|axis| format!("{}u * index[{axis}]", axis + 1))).join(" + ");
    let (element, result) = match is_complex {
        true => ("vec2<Real>", "complex_multiply(bin, vec2(1.0, weight)) + vec2(abs(bin.y), 0.5)"),
        false => ("Real", "bin * (1.0 + weight) + 0.5 * abs(bin) + 0.5"),
    };
    let source = format!(
        "fn change(bin: {element}, index: array<u32, {rank}>) -> {element} {{
            let weight = Real(({sum}) % 7u) * STEP;
            return {result};
        }}"
    );
    Callbacks::new(&source).spectrum("change").constant("STEP", 0.25)
}

fn apply_callback(spectrum: &Grid, is_complex: bool) -> Grid {
    spectrum.map(|bin, index| {
        let weight =
            (index.iter().zip(1..).map(|(i, factor)| i * factor).sum::<usize>() % 7) as f64 * 0.25;
        match is_complex {
            true => bin * Complex64::new(1.0, weight) + Complex64::new(bin.im.abs(), 0.5),
            false => bin * (1.0 + weight) + 0.5 * bin.re.abs() + 0.5,
        }
    })
}

/// Sometimes pads the input, crops the output or adds a window. `middle` computes the round trip itself.
fn job_around(
    mut transform: Transform,
    shape: &[usize],
    axis: usize,
    is_complex: bool,
    draw: &mut Draw,
    middle: impl Fn(&Grid) -> Grid,
) -> Job {
    let mut input = draw.noise(shape, is_complex);
    if draw.one_in(4) {
        input = input.with_length(axis, draw.random.usize(1..=shape[axis]));
        transform = transform.input_shape(&input.shape);
    }
    let mut windowed = input.clone();
    if draw.one_in(4) && draw.allows_window(shape[axis]) {
        (transform, windowed) = (transform.window(axis, Window::HAMMING), input.with_hamming(axis));
    }
    let mut expected = middle(&windowed.with_length(axis, shape[axis])).times(-3.0);
    if draw.one_in(4) {
        expected = expected.with_length(axis, expected.shape[axis] - expected.shape[axis] / 3);
        transform = transform.output_shape(&expected.shape);
    }
    Job { error_factor: 2.0, ..Job::new(transform.scale(-3.0), input, expected) }
}

pub(super) fn random_fourier(draw: &mut Draw, has_callback: bool, is_resampled: bool) -> Job {
    let ((shape, axes), is_real) = (draw.shape_and_axes(), draw.one_in(2));
    let (last, points) =
        (axes[axes.len() - 1], axes.iter().map(|&axis| shape[axis] as f64).product::<f64>());
    let (norm, factor) =
        draw.random.choice([(Norm::None, 1.0), (Norm::Ortho, points.sqrt().recip())]).unwrap();
    let lengths = if is_resampled { other_lengths(&shape, &axes, draw) } else { shape.clone() };
    let mut transform = [Transform::c2c, Transform::r2c][usize::from(is_real)](&shape)
        .axes(&axes)
        .normalize(norm)
        .resample(&lengths);
    if has_callback {
        transform = transform.callbacks(callback(shape.len(), true));
    }
    job_around(transform, &shape, axes[0], !is_real, draw, |signal| {
        let mut spectrum = signal.dft(&axes, Forward).times(factor);
        if has_callback && is_real {
            let (n, m) = (shape[last], shape[last].max(lengths[last]));
            let changed = apply_callback(&spectrum.with_length(last, n / 2 + 1), true);
            // Padding keeps half of the Nyquist bin, with its imaginary part.
            let is_split = |k: usize| m > n && 2 * k == n;
            let padded =
                changed.map(|bin, index| if is_split(index[last]) { bin / 2.0 } else { bin });
            // The inverse ignores what is not symmetric.
            let signal = padded.with_length(last, m / 2 + 1).c2r(&axes, m);
            spectrum = signal.dft(&axes, Forward).times(n as f64 / (m as f64 * points));
        } else if has_callback {
            spectrum = apply_callback(&spectrum, true);
        }
        resized(&spectrum, &axes, &lengths).dft(&axes, Inverse).times(1.0 / (factor * points))
    })
}

fn inverse_of(basis: Basis) -> Basis {
    let pairs = [[Basis::Dct2, Basis::Dct3], [Basis::Dst2, Basis::Dst3]];
    pairs
        .into_iter()
        .find(|pair| pair.contains(&basis))
        .map_or(basis, |[a, b]| if a == basis { b } else { a })
}

pub(super) fn random_trig(draw: &mut Draw) -> Job {
    let ((shape, axes), is_ortho) = (draw.shape_and_axes(), draw.one_in(2));
    let basis_for = |&axis: &usize| {
        let is_possible = |&basis: &Basis| basis != Basis::Dct1 || shape[axis] > 1;
        draw.random.choice(Vec::from_iter(BASES.into_iter().filter(is_possible))).unwrap()
    };
    let bases = Vec::from_iter(axes.iter().map(basis_for));
    let norm = if is_ortho { Norm::Ortho } else { Norm::Backward };
    let transform = Transform::r2r(&shape, &bases).axes(&axes).normalize(norm).round_trip();
    let along_all = |grid: &Grid, is_inverse: bool| {
        let mut reals = Vec::from_iter(grid.values.iter().map(|z| z.re));
        for (&axis, &basis) in axes.iter().zip(&bases) {
            cosine::along(
                if is_inverse { inverse_of(basis) } else { basis },
                is_ortho,
                &shape,
                axis,
                &mut reals,
            );
            let gain = if is_inverse && !is_ortho { cosine::period(basis, shape[axis]) } else { 1 };
            reals.iter_mut().for_each(|x| *x /= gain as f64);
        }
        Grid { shape: shape.clone(), values: reals.into_iter().map(Complex64::from).collect() }
    };
    job_around(
        transform.callbacks(callback(shape.len(), false)),
        &shape,
        axes[0],
        false,
        draw,
        |signal| along_all(&apply_callback(&along_all(signal, false), false), true),
    )
}

pub fn check_round_trips(seed: u64, count: usize) {
    for_each_draw(seed, count, NATIVE, |gpu, draw| {
        let job = match draw.random.u8(..7) {
            0..3 => random_fourier(draw, true, false),
            3 => random_fourier(draw, true, true),
            _ => random_trig(draw),
        };
        job.assert_right(gpu, draw);
    });
}

pub fn check_resampling(seed: u64, count: usize) {
    for_each_draw(seed, count, ANY, |gpu, draw| {
        random_fourier(draw, false, true).assert_right(gpu, draw)
    });
}

#[test]
fn random_round_trips_follow_the_definition() {
    check_round_trips(2, 36);
}

#[test]
fn random_resampling_follows_the_definition() {
    check_resampling(3, 12);
}

#[test]
fn a_round_trip_takes_as_many_passes_as_a_convolution() {
    let gpu = noop_device(wgpu::Limits::default());
    for shape in [&[1024][..], &[1 << 18], &[512, 384], &[64, 96, 128]] {
        let dispatches = |transform: Transform| gpu.plan(&transform).unwrap().dispatch_count();
        let with_callback = |transform: Transform, is_complex| {
            dispatches(transform.round_trip().callbacks(callback(shape.len(), is_complex)))
        };
        let convolution = dispatches(Transform::convolve_real(shape, shape, Mode::Circular));
        assert!(with_callback(Transform::r2c(shape), true) <= convolution, "{shape:?}");
        assert!(with_callback(Transform::c2c(shape), true) <= convolution, "{shape:?}");
        for basis in [Basis::Dct2, Basis::Dst3, Basis::Dct4] {
            assert!(
                with_callback(Transform::r2r(shape, &[basis]), false) <= convolution,
                "{basis} of {shape:?}"
            );
        }
    }
}

#[test]
fn a_round_trip_that_makes_no_sense_is_refused() {
    let refused = |transform: Transform, words: &[&str]| {
        assert_error(gpu().plan(&transform), InvalidTransform, words)
    };
    refused(Transform::c2r(&[8]).round_trip(), &["starts with a forward"]);
    refused(Transform::c2c(&[8]).round_trip().inverse(), &["no inverse"]);
    refused(Transform::c2c(&[8]).round_trip().centered(), &["`signed_frequency`"]);
    refused(Transform::c2c(&[8]).callbacks(callback(1, true)), &["`Transform::round_trip`"]);
    refused(
        Transform::r2c(&[8]).round_trip().callbacks(callback(1, false)),
        &["`change`", "value: vec2<Real>"],
    );
}

/// The inverse along the first axis still has all the bins of the second, which the output has no room for.
#[test]
fn resampling_may_lengthen_one_axis_and_shorten_another() {
    let mut draw = Draw::single(1);
    for (shape, lengths) in [([40, 12], [60, 8]), ([6, 40], [4, 41])] {
        let signal = draw.noise(&shape, true);
        let spectrum = resized(&signal.dft(&[0, 1], Forward), &[0, 1], &lengths);
        let expected = spectrum.dft(&[0, 1], Inverse).times(1.0 / (shape[0] * shape[1]) as f64);
        let job = Job::new(Transform::c2c(&shape).resample(&lengths), signal, expected);
        Job { error_factor: 2.0, ..job }.assert_right(&limited(tiny()), &mut draw);
    }
}
