//! Tests the shapes, the named constants and the helper functions that callbacks can use.

use std::f64::consts::TAU;

use wgfft::ErrorKind::InvalidTransform;
use wgfft::{Callbacks, Complex32, Complex64, Precision, Transform};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, is_available};

/// Describes `count` transforms of one point, whose inputs are `expression` at the index `i`.
fn evaluating(
    expression: &str,
    declarations: &str,
    count: usize,
    change: fn(Callbacks) -> Callbacks,
) -> Transform {
    let source = format!(
        "{declarations} fn value(index: array<u32, 2>) -> vec2<Real> {{ let i = index[0]; return {expression}; }}"
    );
    Transform::c2c(&[1])
        .batch(count)
        .callbacks(change(Callbacks::new(&source).replace_input("value")))
}

fn evaluate(transform: Transform) -> Vec<Complex32> {
    gpu().plan(&transform).unwrap().run::<Complex32, _>(&[]).unwrap()
}

#[test]
fn shapes_and_constants_have_their_values() {
    let constants = |callbacks: Callbacks| {
        callbacks.constant("GAIN", -0.5).constant("SKIP", 3_usize).constant("DOWN", -7)
    };
    let expression = "vec2(GAIN * Real(input_shape[0] * output_shape[1] + SKIP), Real(DOWN) + signed_frequency(i, input_shape[0]))";
    let expected = [0.0, 1.0, -2.0, -1.0].map(|k| Complex32::new(-3.5, k - 7.0));
    assert_eq!(evaluate(evaluating(expression, "", 4, constants)), expected);
}

#[test]
fn the_helpers_do_complex_arithmetic() {
    let (a, b) = (Complex32::new(1.0, 2.0), Complex32::new(3e20, -4e20));
    let expression = "array(complex_multiply(a, b), complex_divide(a, b), complex_conjugate(a), complex_times_i(a), vec2(complex_norm_squared(a)))[i]";
    let results = evaluate(evaluating(
        expression,
        "const a = vec2(1.0, 2.0); const b = vec2(3e20, -4e20);",
        5,
        |it| it,
    ));
    let expected =
        [a * b, a / (b / 1e20) / 1e20, a.conj(), a * Complex32::I, Complex32::new(5.0, 5.0)];
    for (result, expected) in results.into_iter().zip(expected) {
        assert!(
            (result - expected).l1_norm() <= 3e-7 * expected.l1_norm(),
            "{result} for {expected}"
        );
    }
}

#[test]
fn a_phase_has_the_full_precision() {
    let transform = evaluating("complex_from_turns(Real(i) / 128.0 - 3.0)", "", 768, |it| it);
    let worst = |results: Vec<Complex64>| {
        let errors = (0..).zip(results).map(|(i, z)| {
            (z - Complex64::cis(TAU * f64::from((i + 64) % 128 - 64) / 128.0)).norm()
        });
        errors.fold(0.0, f64::max)
    };
    let singles =
        evaluate(transform.clone()).into_iter().map(|z| Complex64::new(z.re.into(), z.im.into()));
    assert!(worst(singles.collect()) < 2e-7);
    if is_available(gpu(), Precision::Double) {
        let plan = gpu().plan(&transform.precision(Precision::Double)).unwrap();
        assert!(worst(plan.run::<Complex64, _>(&[]).unwrap()) < 1e-15);
    }
}

#[test]
fn a_source_may_declare_the_names_itself() {
    let declarations =
        "const input_shape = 6.0; fn complex_multiply(x: Real) -> vec2<Real> { return vec2(x); }";
    let results = evaluate(evaluating(
        "complex_times_i(complex_multiply(input_shape))",
        declarations,
        1,
        |it| it,
    ));
    assert_eq!(results, [Complex32::new(-6.0, 6.0)]);
}

#[test]
fn an_unusable_constant_is_refused() {
    let refused = |change, words: &[&str]| {
        assert_error(
            gpu().plan(&evaluating("vec2(1.0)", "const TAKEN = 1;", 1, change)),
            InvalidTransform,
            words,
        )
    };
    refused(|it| it.constant("two words", 1), &["\"two words\"", "letters"]);
    refused(|it| it.constant("HUGE", f64::INFINITY), &["`HUGE`", "finite"]);
    refused(|it| it.constant("TAKEN", 2), &["redefinition", "TAKEN"]);
    refused(|it| it.constant("sqrt", 2), &["sqrt", "rename"]);
}
