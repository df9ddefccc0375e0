//! Runs each kind of job with so little device memory that it is cut into parts.

use wgfft::{Context, Precision, wgpu};
use wgfft_testkit::devices::{gpu, is_available, limited};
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
    let gpu = limited(wgpu::Limits {
        max_buffer_size: SMALL_BUFFER_BYTES,
        max_storage_buffer_binding_size: SMALL_BUFFER_BYTES,
        ..Default::default()
    });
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
