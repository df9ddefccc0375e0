//! Checks too large for a software driver. `scripts/sweep` runs them on a real GPU.

use std::sync::Mutex;
use std::thread;

use wgfft::Context;

use crate::case::{Case, SMALL_SAMPLE_TOLERANCE, TOLERANCE, is_smooth};
use crate::devices::gpu;
use crate::layouts::check_columns_to_rows_in_place;
use crate::oracle::Kind;

/// Runs the cases on all cores, since compiling them is what takes the time.
fn assert_all_within(tolerance: f64, cases: Vec<Case>) {
    let (waiting, results) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                let gpu = Context::new().unwrap();
                let errors: Vec<_> =
                    std::iter::from_fn(next).map(|case| (case.error(&gpu), case)).collect();
                results.lock().unwrap().extend(errors);
            });
        }
    });
    let mut results = results.into_inner().unwrap();
    results.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let (median, worst) = (results[results.len() / 2].0, results[results.len() - 1]);
    println!(
        "{} cases: median error {median:.2e}, worst {:.2e} in {:?}",
        results.len(),
        worst.0,
        worst.1
    );
    results.retain(|(error, _)| error.is_nan() || *error > tolerance);
    assert!(results.is_empty(), "{} are beyond {tolerance:e}: {results:?}", results.len());
}

/// Every length that this device's workgroup memory holds.
fn assert_every_length(kind: Kind) {
    let points = gpu().device().limits().max_compute_workgroup_storage_size as usize / 4;
    let fits = |&n: &usize| n <= points || kind.widths() != [2, 2] && n % 2 == 0;
    let lengths = (1..=2 * points).filter(fits).filter(|&n| is_smooth(n));
    // The inverse is the same kernel, so it comes straight after and finds that compiled.
    let directions = if kind == Kind::C2c { vec![kind, Kind::InverseC2c] } else { vec![kind] };
    let cases = lengths.flat_map(|n| directions.iter().map(move |&kind| Case::rows(kind, n)));
    assert_all_within(TOLERANCE, cases.collect());
}

#[test]
#[ignore = "needs a real GPU"]
fn every_c2c_length() {
    assert_every_length(Kind::C2c);
}

#[test]
#[ignore = "needs a real GPU"]
fn every_r2c_length() {
    assert_every_length(Kind::R2c);
}

#[test]
#[ignore = "needs a real GPU"]
fn every_c2r_length() {
    assert_every_length(Kind::C2r);
}

#[test]
#[ignore = "needs a real GPU"]
fn random_layouts_of_any_length() {
    let lengths: Vec<_> = (1..=4096).filter(|&n| is_smooth(n)).collect();
    let mut random = fastrand::Rng::with_seed(13);
    let cases =
        (0..500).map(|i| Case::random(&mut random, &lengths[..lengths.len() >> (i % 5)], 9));
    assert_all_within(SMALL_SAMPLE_TOLERANCE, cases.collect());
}

#[test]
#[ignore = "needs a real GPU"]
fn a_radar_cubes_columns_become_rows_in_place() {
    check_columns_to_rows_in_place(24576);
}
