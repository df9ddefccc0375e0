//! Results match the oracle, at a sample of lengths. `sweep` has all of them.

use wgfft::{Complex32, Norm, Transform, wgpu};

use crate::case::{Case, KINDS, TOLERANCE, is_smooth};
use crate::devices::{gpu, limited};
use crate::oracle::{Kind, Oracle, noise, relative_error};

#[test]
fn every_butterfly_in_every_kind() {
    for n in 1..=32 {
        KINDS.iter().for_each(|&kind| Case::rows(kind, n).assert_right(gpu()));
    }
}

#[test]
fn powers_of_two() {
    for n in (6..=12).map(|power| 1 << power) {
        KINDS.iter().for_each(|&kind| Case::rows(kind, n).assert_right(gpu()));
    }
}

#[test]
fn a_seeded_sample_of_lengths_to_4096() {
    let lengths = (33..=4096).filter(|&n| is_smooth(n));
    let sample = fastrand::Rng::with_seed(3).choose_multiple(lengths, 40);
    for (n, &kind) in sample.into_iter().zip(KINDS.iter().cycle()) {
        Case::rows(kind, n).assert_right(gpu());
    }
}

#[test]
fn the_most_stages_and_the_largest_primes() {
    for n in [2187, 3125, 2401, 3844, 4095] {
        Case::rows(Kind::C2c, n).assert_right(gpu());
    }
}

#[test]
fn strided_lines() {
    for n in [2, 15, 64, 210, 1024, 4096] {
        KINDS.iter().for_each(|&kind| Case::columns(kind, n).assert_right(gpu()));
    }
}

#[test]
fn a_line_can_fill_workgroup_memory_to_the_last_byte() {
    let webgpu = limited(wgpu::Limits::default());
    Case::rows(Kind::C2c, 4096).assert_right(&webgpu);
    Case::rows(Kind::R2c, 8192).assert_right(&webgpu);
    Case::rows(Kind::C2r, 8192).assert_right(&webgpu);
    Case::columns(Kind::C2c, 512).assert_right(&webgpu);
}

#[test]
fn c2r_ignores_the_imaginary_parts_that_a_real_line_cannot_have() {
    for n in [1, 2, 15, 16, 8192] {
        let mut bins = vec![Complex32::ZERO; n / 2 + 1];
        if n % 2 == 0 {
            bins[n / 2].im = f32::NAN;
        }
        bins[0] = Complex32::new(1.0, 100.0);
        let samples: Vec<f32> = gpu().plan(&Transform::c2r(&[n])).unwrap().run(&bins).unwrap();
        assert_eq!(samples, vec![1.0; n]);
    }
}

#[test]
fn each_norm_divides_the_direction_that_numpy_does() {
    const N: usize = 60;
    let (n, root) = (N as f64, (N as f64).sqrt());
    let modes = [
        (Norm::None, 1., 1.),
        (Norm::Backward, 1., n),
        (Norm::Ortho, root, root),
        (Norm::Forward, n, 1.),
    ];
    for (norm, forward_divisor, inverse_divisor) in modes {
        for kind in KINDS {
            let plan =
                gpu().plan(&kind.transform(&[N]).batch(80).normalize(norm).scale(-3.0)).unwrap();
            let line = kind.lengths(N)[0] * kind.widths()[0];
            let input = noise(80 * line, 4);
            let output = gpu().buffer::<u8>(plan.output().span_bytes() as usize).unwrap();
            plan.submit(&gpu().upload(&input).unwrap(), &output).unwrap();

            let divisor = if matches!(kind, Kind::C2c | Kind::R2c) {
                forward_divisor
            } else {
                inverse_divisor
            };
            let oracle = Oracle::new(kind, N);
            let expected =
                input.chunks(line).flat_map(|line| oracle.line(line)).map(|x| x * -3.0 / divisor);
            let error = relative_error(gpu().download(&output).unwrap().into_iter().zip(expected));
            assert!(error <= TOLERANCE, "error {error:.2e} in {kind:?} with {norm:?}");
        }
    }
}
