//! Runs each kind of job with so little device memory that it is cut into parts.

use wgfft::{Boundary, Complex32, Context, Detrend, Mode, Precision, Stft, Transform};
use wgfft_testkit::devices::{gpu, is_available, shared_with_buffers_of};
use wgfft_testkit::oracle::{noise, relative_error};
use wgfft_testkit::sampling::affordable;

use super::job::{ANY, Draw, Job, NATIVE, SMALL_BUFFER_BYTES};
use super::{chirp_z, frames, reductions, resizing, round_trips};

type DrawJob = fn(&mut Draw) -> Job;

const KINDS: [(DrawJob, &[Precision]); 10] = [
    (chirp_z::random_chirp_z, ANY),
    (frames::random_framing, ANY),
    (reductions::random_fourier, ANY),
    (reductions::random_stft, ANY),
    (reductions::random_filter, ANY),
    (resizing::random_resizing, ANY),
    (|draw| round_trips::random_fourier(draw, true, false), NATIVE),
    (|draw| round_trips::random_fourier(draw, true, true), NATIVE),
    (|draw| round_trips::random_fourier(draw, false, true), ANY),
    (round_trips::random_trig, NATIVE),
];

fn check_jobs(gpu: &Context, new_draw: fn(u64, Precision) -> Draw, seed: u64, count: usize) {
    for number in affordable(3, 0..count, |number| number % KINDS.len()) {
        let (random_job, precisions) = KINDS[number % KINDS.len()];
        let precision = precisions[(number / KINDS.len() + number) % precisions.len()];
        if is_available(gpu, precision) {
            let mut draw = new_draw(seed << 32 | number as u64, precision);
            random_job(&mut draw).assert_right(gpu, &mut draw);
        }
    }
}

pub fn check_partitioned_jobs(seed: u64, count: usize) {
    check_jobs(gpu(), Draw::partitioned, seed, count);
}

pub fn check_jobs_on_long_lines(seed: u64, count: usize) {
    let gpu = shared_with_buffers_of(SMALL_BUFFER_BYTES);
    check_jobs(&gpu, Draw::long_lines, seed, count);
}

#[test]
fn random_jobs_follow_their_definitions_with_too_little_memory() {
    check_partitioned_jobs(24, 30);
}

#[test]
fn random_jobs_follow_their_definitions_on_lines_that_exceed_a_buffer() {
    check_jobs_on_long_lines(25, 30);
}

/// Returns the error of a partitioned STFT against the unpartitioned one, leaving out the bins before `first_bin`.
fn error_of_parts(stft: Stft, signal: &[f32], first_bin: usize) -> f64 {
    let transform = Transform::stft_real(stft);
    let [whole, parts] =
        [gpu(), &gpu().with_memory_limit(1 << 16)].map(|gpu| gpu.plan(&transform).unwrap());
    assert!(parts.trips().is_some());
    let [whole, parts] = [whole, parts].map(|plan| plan.run::<_, Complex32>(signal).unwrap());
    let pairs = parts.iter().zip(&whole).skip(first_bin);
    relative_error(pairs.flat_map(|(a, b)| [(a.re, f64::from(b.re)), (a.im, f64::from(b.im))]))
}

#[test]
fn a_large_mean_does_not_hide_the_slope_of_a_long_frame() {
    let signal = Vec::from_iter(noise(16384, 1).iter().map(|x| x + 30_000.0));
    let frame = Stft::new(16384, 16384).boundary(Boundary::None).detrend(Detrend::Linear);
    // The rounding error of the mean reaches the first two bins, through the Hann window.
    assert!(error_of_parts(frame, &signal, 2) < 1e-6);
}

#[test]
fn a_single_result_needs_only_its_own_part_of_a_long_signal() {
    let signal = noise(100_000, 1);
    assert!(error_of_parts(Stft::new(100_000, 64).hop(200_000).padded(false), &signal, 0) < 1e-6);

    let first_sum = Transform::convolve_real(&[100_000], &[3], Mode::Valid).decimate(200_000);
    let plan = gpu().with_memory_limit(1 << 16).plan(&first_sum).unwrap();
    plan.set_filter(&[1.0_f32; 3]).unwrap();
    assert_eq!(plan.trips(), Some(1));
    let sum: Vec<f32> = plan.run(&signal).unwrap();
    assert!((sum[0] - signal[..3].iter().sum::<f32>()).abs() < 1e-6, "{sum:?}");
}
