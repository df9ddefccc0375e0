//! Tests of `Transform::conjugate_spectrum`.

use wgfft::ErrorKind::InvalidTransform;
use wgfft::{Basis, Complex32, Mode, Norm, Stft, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{Case, KINDS};
use wgfft_testkit::devices::{gpu, limited, narrow};
use wgfft_testkit::generate::{RandomCase, on_ever_smaller_devices};
use wgfft_testkit::oracle::Kind;

fn conjugated(mut case: Case) -> Case {
    case.extras.conjugates_spectrum = true;
    case
}

#[test]
fn an_r2c_becomes_ihfft_and_its_inverse_hfft() {
    let ihfft = Transform::r2c(&[4]).conjugate_spectrum().normalize(Norm::Forward);
    let plan = gpu().plan(&ihfft).unwrap();
    let bins: Vec<Complex32> = plan.run(&[0.0_f32, 4.0, 0.0, 0.0]).unwrap();
    assert_eq!(bins, [Complex32::ONE, Complex32::I, -Complex32::ONE]);
    let restored: Vec<f32> = plan.inverse().unwrap().run(&bins).unwrap();
    assert_eq!(restored, [0.0, 4.0, 0.0, 0.0]);
}

#[test]
fn random_transforms_with_every_other_option_are_conjugated() {
    on_ever_smaller_devices(31, 32, |case, random, gpu| {
        let mut draws = std::iter::repeat_with(|| case.clone().with_random_extras(random));
        let is_fourier = |case: &Case| case.extras.filter.is_none() && case.extras.bases.is_empty();
        conjugated(draws.find(is_fourier).unwrap()).assert_right(gpu);
    });
}

#[test]
fn lines_of_several_passes_are_conjugated_once() {
    let gpu = limited(narrow());
    for (kind, n) in [(Kind::R2c, 810), (Kind::C2r, 800), (Kind::R2c, 307), (Kind::C2r, 307)] {
        conjugated(Case::packed(kind, &[2, n], &[1])).assert_right(&gpu);
    }
}

#[test]
fn emulated_f64_and_render_passes_conjugate_too() {
    let raster = limited(wgpu::Limits::downlevel_webgl2_defaults());
    for kind in KINDS {
        let case = conjugated(Case::packed(kind, &[50, 6], &[1]));
        case.assert_right(&raster);
        case.emulated().assert_right(gpu());
    }
}

#[test]
fn other_kinds_of_transform_are_refused() {
    let others = [
        Transform::r2r(&[8], &[Basis::Dct2]),
        Transform::convolve_complex(&[8], &[3], Mode::Same),
        Transform::stft_real(Stft::new(64, 16)),
    ];
    for transform in others {
        let refusal = gpu().plan(&transform.conjugate_spectrum());
        assert_error(refusal, InvalidTransform, &["conjugate_spectrum"]);
    }
}
