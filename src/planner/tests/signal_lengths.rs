//! Tests that the kernels of an STFT and of a long convolution do not depend on the signal's length.

use std::collections::HashSet;

use super::{NVIDIA, WEBGPU, cost_model_for};
use crate::ir::Shader;
use crate::planner::PlanSet;
use crate::{Boundary, Callbacks, Detrend, Mode, Stft, Transform};

/// Asserts that the first of the `lengths` gives every shader that the others need.
#[track_caller]
fn assert_compiles_once(lengths: &[usize], describe: impl Fn(usize) -> Transform) {
    for limits in [NVIDIA, WEBGPU] {
        let cost_model = cost_model_for(limits);
        let shaders = |length: usize| -> HashSet<Shader> {
            let plans = PlanSet::new(&describe(length).check().unwrap(), &cost_model, &[]).unwrap();
            plans.exec_plans().into_iter().flat_map(|plan| plan.shaders()).collect()
        };
        let compiled = shaders(lengths[0]);
        for &length in &lengths[1..] {
            assert!(shaders(length).is_subset(&compiled), "{:?}", describe(length));
        }
    }
}

#[test]
fn an_stft_of_a_new_length_compiles_nothing() {
    let lengths = [48_000, 400, 401, 777, 48_001, 1_000_003, 9_000_000];
    for boundary in
        [Boundary::Zeros, Boundary::Even, Boundary::Odd, Boundary::Constant, Boundary::None]
    {
        let stft = |samples| Stft::new(samples, 400).hop(160).fft_length(512).boundary(boundary);
        assert_compiles_once(&lengths, |samples| Transform::stft_real(stft(samples)));
        assert_compiles_once(&lengths, |samples| {
            Transform::stft_real(stft(samples).padded(false).detrend(Detrend::Linear)).batch(2)
        });
    }
    assert_compiles_once(&[48_000, 2, 3, 100], |samples| {
        Transform::stft_complex(Stft::torch(samples, 512))
    });
    assert_compiles_once(&lengths, |samples| {
        Transform::stft_real(Stft::new(samples, 256)).inverse().batch(2)
    });
}

#[test]
fn callbacks_do_not_tie_an_stft_to_its_length() {
    let callbacks = Callbacks::new(
        "fn load(x: Real, index: array<u32, 2>) -> Real { return x; }
        fn store(z: vec2<Real>, index: array<u32, 3>) -> vec2<Real> { return z; }",
    );
    let callbacks = callbacks.load("load").store("store");
    assert_compiles_once(&[48_000, 999, 1_000_003], |samples| {
        Transform::stft_real(Stft::new(samples, 256)).batch(2).callbacks(callbacks.clone())
    });
}

#[test]
fn a_long_convolution_of_a_new_length_compiles_nothing() {
    for mode in [Mode::Full, Mode::Same, Mode::Valid] {
        let lengths = [100_000, 50_001, 1_000_003, 9_000_000];
        assert_compiles_once(&lengths, |n| {
            Transform::convolve_real(&[n], &[129], mode).decimate(8)
        });
        assert_compiles_once(&lengths, |n| {
            Transform::correlate_complex(&[n], &[1000], mode).batch(2)
        });
        assert_compiles_once(&[1_000_003, 600_000, 2_000_000], |n| {
            Transform::convolve_real(&[n], &[48_000], mode)
        });
    }
}

#[test]
fn the_store_of_a_decimating_filter_knows_where_its_segments_start() {
    for (taps, decimation, alignments) in [(129, 8, [1, 8]), (64, 6, [1, 2]), (129, 3, [1, 1])] {
        let filter = Transform::convolve_real(&[1 << 26], &[taps], Mode::Valid);
        let problem = filter.decimate(decimation).check().unwrap();
        let plan = PlanSet::new(&problem, &cost_model_for(NVIDIA), &[]).unwrap().into_main();
        let kernel = &plan.passes[0].kernel;
        let sides = [&kernel.input, &kernel.output];
        assert_eq!(sides.map(|side| side.sub_line.origin_alignment), alignments);
    }
}
