//! Tests bf16, an i16 output, and a real input of a complex transform.

use wgfft::ErrorKind::InvalidTransform;
use wgfft::{Complex, Complex32, Element, Storage, Transform, bf16};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::gpu;

use super::job::{ANY, Job, for_each_draw};

/// Passes the numbers through transforms of one point, which change nothing but their type.
fn converted<I: Element, O: Element>(
    input: &[I],
    storages: [Storage; 2],
    describe: fn(&[usize]) -> Transform,
) -> Vec<O> {
    let transform =
        describe(&[1]).batch(input.len()).input_storage(storages[0]).output_storage(storages[1]);
    gpu().plan(&transform).unwrap().run(input).unwrap()
}

const AWKWARD: [f32; 16] = [
    0.5,
    1.5,
    -2.5,
    0.49,
    32766.5,
    32767.4,
    32767.6,
    -32768.6,
    1e10,
    -3.4e38,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
    1.003_906_3,
    1.011_718_8,
    -1e-30,
];

#[test]
fn an_i16_output_rounds_to_even_and_saturates() {
    let (complex, expected) =
        (AWKWARD.map(|x| Complex32::new(x, -x)), |x: f32| x.round_ties_even() as i16);
    let pairs: Vec<Complex<i16>> =
        converted(&complex, [Storage::Full, Storage::I16], Transform::c2c);
    assert_eq!(pairs, AWKWARD.map(|x| Complex::new(expected(x), expected(-x))));
    let reals: Vec<i16> = converted(&complex[1..], [Storage::Full, Storage::I16], Transform::c2r);
    assert_eq!(reals, AWKWARD.map(expected)[1..]);
}

#[test]
fn bf16_is_read_exactly_and_written_with_rounding_to_even() {
    let is_same = |a: f32, b: bf16| a == b.to_f32() || a.is_nan() && b.is_nan();
    let (complex, rounded) = (AWKWARD.map(|x| Complex32::new(x, -x)), AWKWARD.map(bf16::from_f32));
    let pairs: Vec<Complex<bf16>> =
        converted(&complex, [Storage::Full, Storage::Bf16], Transform::c2c);
    let reals: Vec<bf16> = converted(&complex, [Storage::Full, Storage::Bf16], Transform::c2r);
    let from_pairs: Vec<Complex32> =
        converted(&pairs, [Storage::Bf16, Storage::Full], Transform::c2c);
    let from_reals: Vec<Complex32> =
        converted(&reals, [Storage::Bf16, Storage::Full], Transform::r2c);
    for ((pair, real), expected) in from_pairs.iter().zip(from_reals).zip(rounded) {
        assert!(
            [pair.re, -pair.im, real.re].iter().all(|&x| is_same(x, expected)),
            "{pair} and {real} for {expected}"
        );
    }
}

#[test]
fn a_complex_transform_can_read_reals() {
    for_each_draw(9, 12, ANY, |gpu, draw| {
        let (shape, axes) = draw.shape_and_axes();
        let input = draw.noise(&shape, false);
        let expected = input.dft(&axes, rustfft::FftDirection::Inverse);
        Job::new(Transform::c2c(&shape).axes(&axes).inverse().real_input(), input, expected)
            .assert_right(gpu, draw);
    });
    assert_error(
        gpu().plan(&Transform::c2r(&[8]).real_input()),
        InvalidTransform,
        &["`real_input`"],
    );
}
