//! Tests spectra that are padded or cropped in their middle, centred signals, and resampling.

use rustfft::FftDirection::{Forward, Inverse};
use wgfft::ErrorKind::InvalidTransform;
use wgfft::{Basis, Complex32, Mode, Norm, Transform, Window, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, noop_device};
use wgfft_testkit::oracle::relative_error;

use super::grid::Grid;
use super::job::{ANY, Draw, Job, for_each_draw};

/// Returns the shape with other lengths along the `axes`.
pub fn other_lengths(shape: &[usize], axes: &[usize], draw: &mut Draw) -> Vec<usize> {
    let mut lengths = shape.to_vec();
    for &axis in axes {
        let n = shape[axis];
        lengths[axis] = draw
            .random
            .choice([n - 1, n, n + 1, n / 2, 2 * n / 3, 2 * n / 3 + 1, 3 * n / 2])
            .unwrap()
            .max(1);
    }
    lengths
}

pub fn resized(grid: &Grid, axes: &[usize], lengths: &[usize]) -> Grid {
    let changed = axes.iter().filter(|&&axis| lengths[axis] != grid.shape[axis]);
    changed.fold(grid.clone(), |grid, &axis| grid.resized(axis, lengths[axis]))
}

pub(super) fn random_resizing(draw: &mut Draw) -> Job {
    let (shape, axes) = draw.shape_and_axes();
    let (lengths, last) = (other_lengths(&shape, &axes, draw), axes[axes.len() - 1]);
    let (is_real, is_inverse) = (draw.one_in(2), draw.one_in(2));
    let mut transform = [Transform::c2c, Transform::r2c][usize::from(is_real)](&shape)
        .axes(&axes)
        .resize_spectrum(&lengths);
    let two_sided = &axes[..axes.len() - usize::from(is_real)];
    let centered = if !two_sided.is_empty() && draw.one_in(3) { two_sided } else { &[] };
    let signal_axes = if draw.one_in(3) { &axes[..] } else { &[] };
    if !centered.is_empty() {
        transform = transform.centered();
    }
    if !signal_axes.is_empty() {
        transform = transform.centered_signal();
    }
    let shifted = |grid: Grid, axes: &[usize], to_middle| {
        axes.iter().fold(grid, |grid, &axis| grid.shifted(axis, to_middle))
    };
    let stored = |spectrum: Grid| {
        let bins = if is_real { lengths[last] / 2 + 1 } else { lengths[last] };
        shifted(spectrum.with_length(last, bins), centered, true)
    };
    let is_windowed =
        !is_real && draw.allows_window(lengths[last].max(shape[last])) && draw.one_in(3);
    let windowed = |grid: &Grid| if is_windowed { grid.with_hamming(last) } else { grid.clone() };
    let with_window =
        |it: Transform| if is_windowed { it.window(last, Window::HAMMING) } else { it };
    if !is_inverse {
        let signal = draw.noise(&shape, !is_real);
        let spectrum = shifted(windowed(&signal), signal_axes, false).dft(&axes, Forward);
        return Job::new(
            with_window(transform),
            signal,
            stored(resized(&spectrum, &axes, &lengths)),
        );
    }
    let mut spectrum = draw.noise(&lengths, !is_real).dft(&axes, Forward);
    let input = stored(spectrum.clone());
    if is_windowed {
        spectrum = shifted(windowed(&input), centered, false);
    }
    let signal = shifted(resized(&spectrum, &axes, &shape).dft(&axes, Inverse), signal_axes, true);
    Job::new(with_window(transform.inverse()), input, signal)
}

pub fn check_resizing(seed: u64, count: usize) {
    for_each_draw(seed, count, ANY, |gpu, draw| random_resizing(draw).assert_right(gpu, draw));
}

#[test]
fn random_resized_spectra_follow_the_definition() {
    check_resizing(1, 30);
}

/// The expected values come from `scipy.signal.resample` of `[1, 4, 2, 8, 5, 7]`.
#[test]
fn resampling_matches_scipy() {
    let signal = [1.0_f32, 4.0, 2.0, 8.0, 5.0, 7.0];
    let cases: [&[f64]; 2] = [
        &[2.833333333, 2.767949192, 6.166666667, 6.232050808],
        &[1.0, 3.393106259, 2.767949192, 3.157403998, 8.0, 5.606893741, 6.232050808, 5.842596002],
    ];
    for expected in cases {
        let real = gpu().plan(&Transform::r2c(&[6]).resample(&[expected.len()])).unwrap();
        let complex = gpu().plan(&Transform::c2c(&[6]).resample(&[expected.len()])).unwrap();
        let of_complex: Vec<Complex32> = complex.run(&signal.map(Complex32::from)).unwrap();
        for samples in [real.run(&signal).unwrap(), Vec::from_iter(of_complex.iter().map(|z| z.re))]
        {
            assert!(relative_error(samples.into_iter().zip(expected.iter().copied())) < 3e-7);
        }
    }
}

#[test]
fn the_three_halves_rule_takes_no_extra_pass() {
    let gpu = noop_device(wgpu::Limits::default());
    let forward = Transform::r2c(&[768, 768]).resize_spectrum(&[512, 512]).normalize(Norm::Forward);
    for transform in [forward.clone(), forward.inverse()] {
        assert_eq!(gpu.plan(&transform).unwrap().dispatch_count(), 2);
    }
}

#[test]
fn resizing_that_makes_no_sense_is_refused() {
    let refused = |transform: Transform, words: &[&str]| {
        assert_error(gpu().plan(&transform), InvalidTransform, words)
    };
    let fft = || Transform::c2c(&[3, 8]).axes(&[1]);
    refused(fft().resize_spectrum(&[3, 0]), &["[3, 0]", "at least 1"]);
    refused(fft().resize_spectrum(&[4, 8]), &["the same length along the others"]);
    refused(fft().resample(&[6]), &["`resample` is given [6]"]);
    refused(fft().resize_spectrum(&[3, 4]).output_shape(&[3, 2]), &["call only one"]);
    refused(fft().round_trip().resize_spectrum(&[3, 4]), &["use `resample`"]);
    refused(Transform::r2r(&[8], &[Basis::Dct2]).resample(&[4]), &["a C2C or an R2C"]);
    refused(
        Transform::convolve_real(&[8], &[2], Mode::Same).centered_signal(),
        &["`centered_signal`"],
    );
    let plan = gpu().plan(&fft().resize_spectrum(&[3, 4])).unwrap();
    assert_error(plan.inverse(), InvalidTransform, &["`resize_spectrum`", "`Transform::inverse`"]);
}
