//! Runs each kind of job with so little device memory that it is cut into parts.

use wgfft_testkit::devices::{gpu, is_available};
use wgfft_testkit::sampling::affordable;

use super::job::{ANY, Draw, Job, NATIVE};
use super::{chirp_z, frames, reductions, resizing, round_trips};

type DrawJob = fn(&mut Draw) -> Job;

pub fn check_partitioned_jobs(seed: u64, count: usize) {
    let kinds: [(DrawJob, _); 10] = [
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
    for number in affordable(3, 0..count, |number| number % kinds.len()) {
        let (random_job, precisions) = kinds[number % kinds.len()];
        let precision = precisions[(number / kinds.len() + number) % precisions.len()];
        if is_available(gpu(), precision) {
            let mut draw = Draw::partitioned(seed << 32 | number as u64, precision);
            random_job(&mut draw).assert_right(gpu(), &mut draw);
        }
    }
}

#[test]
fn random_jobs_follow_their_definitions_with_too_little_memory() {
    check_partitioned_jobs(24, 30);
}
