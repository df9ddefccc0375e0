//! Tests that are too large for a software driver. `scripts/sweep` runs them on a real GPU.

use std::panic::catch_unwind;
use std::time::Duration;

use fastrand::Rng;
use wgfft::Transform;
use wgfft_testkit::case::Case;
use wgfft_testkit::cosine::BASES;
use wgfft_testkit::devices::gpu;
use wgfft_testkit::generate::{RandomCase, check_extras, check_index_maps};
use wgfft_testkit::on_all_cores;
use wgfft_testkit::oracle::{Kind, is_smooth, noise, relative_error};

use crate::jobs::{chirp_z, frames, partitioned, reductions, resizing, round_trips, streams};
use crate::large::arrays::check_arrays;
use crate::large::resident::check_resident_runs;
use crate::large::results::{check_partitioned_cases, check_partitioned_stfts};
use crate::results::cropping::check_cropping;
use crate::results::emulated::{check_constant_rows, check_emulated};
use crate::results::layouts::check_columns_to_rows_in_place;
use crate::results::reports::assert_same_bits_twice;
use crate::results::stft::check_stfts;
use crate::results::storage_formats::check_storage_formats;
use crate::results::textures::check_textures;

const KINDS: [Kind; 3] = [Kind::C2c, Kind::R2c, Kind::C2r];

/// Groups the cases by their error bound, and prints each group's median and worst error. Fails if
/// any case exceeds its bound.
fn assert_all_right(cases: impl IntoIterator<Item = Case>) {
    let cases = Vec::from_iter(cases.into_iter().filter_map(|case| case.suited_to(gpu())));
    let mut results =
        on_all_cores(&cases, |case| (case.tolerance(), case.error(gpu()), case.clone()));
    results.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.abs().total_cmp(&b.1.abs())));
    for group in results.chunk_by(|a, b| a.0 == b.0) {
        let (median, (bound, worst, case)) = (group[group.len() / 2].1, &group[group.len() - 1]);
        let (count, Case { kind, shape, axes, .. }) = (group.len(), case);
        println!(
            "bound {bound:.1e}: {count} cases, median {median:.2e}, worst {worst:.2e} ({kind:?} {shape:?} along {axes:?})"
        );
    }
    results.retain(|(bound, error, _)| error.is_nan() || error > bound);
    assert!(results.is_empty(), "{} are beyond their bounds: {results:?}", results.len());
}

#[test]
#[ignore = "needs a real GPU"]
fn every_c2c_length_up_to_2048_is_accurate() {
    assert_all_right((1..=2048).map(|n| Case::rows(Kind::C2c, n)));
}

#[test]
#[ignore = "needs a real GPU"]
fn every_r2c_length_up_to_2048_is_accurate() {
    assert_all_right((1..=2048).map(|n| Case::rows(Kind::R2c, n)));
}

#[test]
#[ignore = "needs a real GPU"]
fn every_c2r_length_up_to_2048_is_accurate() {
    assert_all_right((1..=2048).map(|n| Case::rows(Kind::C2r, n)));
}

#[test]
#[ignore = "needs a real GPU"]
fn every_smooth_length_from_2049_to_4096_is_accurate() {
    let lengths = (2049..=4096).filter(|&n| is_smooth(n));
    assert_all_right(lengths.flat_map(|n| KINDS.map(|kind| Case::rows(kind, n))));
}

#[test]
#[ignore = "needs a real GPU"]
fn long_lines_of_up_to_2_to_the_24_points_are_accurate() {
    let powers = [14, 16, 20, 24].map(|power| 1 << power);
    let (smooth, prime) = ([48000, 1_000_000, 14_348_907], [4099, 65537, 1_000_003, 16_777_213]);
    let mut lengths = [&powers[..], &smooth, &prime].concat();
    lengths.sort();
    let cases = lengths.into_iter().flat_map(|n| KINDS.map(|kind| Case::whole(kind, &[n])));
    assert_all_right(cases.flat_map(|case| [case.clone(), case.clone().in_f64(), case.emulated()]));
}

#[test]
#[ignore = "needs a real GPU"]
fn a_thousand_random_problems_are_accurate() {
    let mut random = Rng::with_seed(13);
    // The lengths are log-uniform, so every octave is equally likely.
    let length = |random: &mut Rng| (17.0 * random.f64()).exp2() as usize;
    assert_all_right((0..1000).map(|_| Case::random(&mut random, length, 1 << 18)));
}

#[test]
#[ignore = "needs a real GPU"]
fn measured_plans_of_random_problems_are_accurate() {
    let mut random = Rng::with_seed(19);
    let length = |random: &mut Rng| (14.0 * random.f64()).exp2() as usize;
    let cases = Vec::from_iter((0..16).map(|_| Case::random(&mut random, length, 1 << 18)));
    on_all_cores(&cases, |case| case.assert_right(&gpu().measuring(Duration::from_secs(3))));
}

#[test]
#[ignore = "needs a real GPU"]
fn a_thousand_problems_with_filters_windows_forms_and_callbacks_are_accurate() {
    on_all_cores(&Vec::from_iter(100..125), |&seed| check_extras(seed, 40));
}

#[test]
#[ignore = "needs a real GPU"]
fn every_basis_is_accurate_at_every_length_up_to_200_and_on_long_lines() {
    let lengths = (2..=200).chain([1000, 1024, 4096, 4099, 48000, 65537, 1 << 20]);
    assert_all_right(
        lengths.flat_map(|n| BASES.map(|basis| Case::rows(Kind::C2c, n).with_bases(&[basis]))),
    );
}

#[test]
#[ignore = "needs a real GPU"]
fn long_random_cosine_centered_and_padded_problems_are_accurate() {
    let mut random = Rng::with_seed(26);
    let length = |random: &mut Rng| (17.0 * random.f64()).exp2() as usize;
    assert_all_right((0..400).map(|_| {
        Case::random(&mut random, length, 1 << 18)
            .with_random_index_maps(&mut random)
            .laid_out_at_random(&mut random)
    }));
}

#[test]
#[ignore = "needs a real GPU"]
fn problems_with_index_maps_storage_formats_textures_and_frames_are_accurate() {
    let checks =
        [check_index_maps, check_cropping, check_storage_formats, check_textures, check_stfts];
    let jobs = Vec::from_iter((200..216).flat_map(|seed| checks.map(|check| (check, seed))));
    on_all_cores(&jobs, |(check, seed)| check(*seed, 36));
}

#[test]
#[ignore = "needs a real GPU"]
fn emulated_f64_is_accurate_at_every_length_up_to_64_and_some_longer_ones() {
    let lengths = (1..=64).chain([127, 256, 1000, 1009, 1024, 2039, 4096, 8192]);
    assert_all_right(lengths.flat_map(|n| KINDS.map(|kind| Case::rows(kind, n).emulated())));
}

#[test]
#[ignore = "needs a real GPU"]
fn constant_rows_are_accurate_in_emulated_f64() {
    on_all_cores(&[31 * 31, 13 * 13 * 13, 1000, 1009], |&n| check_constant_rows(n));
}

#[test]
#[ignore = "needs a real GPU"]
fn random_problems_in_emulated_f64_are_accurate() {
    on_all_cores(&Vec::from_iter(300..316), |&seed| check_emulated(seed, 24));
}

#[test]
#[ignore = "needs a real GPU"]
fn a_radar_cubes_columns_become_rows_in_place() {
    check_columns_to_rows_in_place(24576);
}

/// Reported in PyTorch #58724.
#[test]
#[ignore = "needs a real GPU"]
fn a_large_plane_of_awkward_lengths_gives_the_same_bits_twice() {
    assert_same_bits_twice(gpu(), &[5999, 5999]);
}

/// Reported in JAX #18453 and MLX #2161.
#[test]
#[ignore = "needs a real GPU"]
fn arrays_that_fill_the_largest_buffer_work_and_larger_ones_are_refused() {
    let largest = gpu().device().limits().max_buffer_size;
    let huge =
        [Transform::c2c(&[1 << 16]).batch((1 << 15) + 1), Transform::r2c(&[800]).batch(5524996)];
    for transform in huge {
        let error = gpu().plan(&transform).unwrap().submit((), ()).unwrap_err();
        assert!(error.to_string().contains(&largest.to_string()), "{error}");
    }

    // The rows overlap in the same noise: each starts one sample after the previous one.
    let rows = largest.min(1 << 32) as usize / (401 * 8);
    let input = noise(rows + 799, 4);
    let output = gpu().buffer::<u8>(rows * 401 * 8).unwrap();
    let plan = gpu().plan(&Transform::r2c(&[800]).batch(rows).input_strides(&[1, 1])).unwrap();
    plan.submit(&gpu().upload(&input).unwrap(), &output).unwrap();
    // Each column spans more than one binding, so this plan has to gather it. The transform and its
    // inverse together leave the data unchanged.
    let columns = Transform::c2c(&[rows / 4096, 4096 * 401]).axes(&[0]).in_place();
    let forward =
        gpu().plan(&columns.normalize(wgfft::Norm::Ortho).max_scratch_bytes(1 << 30)).unwrap();
    forward.submit_in_place(&output).unwrap();
    forward.inverse().unwrap().submit_in_place(&output).unwrap();

    for row in (0..rows).step_by(rows / 97).chain([rows - 1]) {
        let bins = gpu().download::<f32>(output.slice(row as u64 * 3208..).slice(..3208)).unwrap();
        let error =
            relative_error(bins.into_iter().zip(Kind::R2c.of_rows(800, &input[row..][..800])));
        assert!(error <= 1e-6, "error {error:.2e} in row {row} of\n{plan}\nand\n{forward}");
    }
}

#[test]
#[ignore = "needs a real GPU"]
fn a_thousand_spectral_jobs_follow_their_definitions() {
    let checks: [fn(u64, usize); 8] = [
        chirp_z::check_chirp_z,
        frames::check_framing,
        reductions::check_decimation,
        reductions::check_reductions,
        resizing::check_resizing,
        round_trips::check_resampling,
        round_trips::check_round_trips,
        streams::check_streams,
    ];
    assert_all_pass(&checks);
}

#[test]
#[ignore = "needs a real GPU"]
fn hundreds_of_partitioned_transforms_follow_their_definitions() {
    assert_all_pass(&[
        check_arrays,
        check_partitioned_cases,
        check_partitioned_stfts,
        check_resident_runs,
        partitioned::check_jobs_on_long_lines,
        partitioned::check_partitioned_jobs,
    ]);
}

/// Calls each check with three seeds, for 45 cases each.
fn assert_all_pass(checks: &[fn(u64, usize)]) {
    let cases =
        Vec::from_iter((100..103).flat_map(|seed| checks.iter().map(move |&check| (check, seed))));
    let outcomes = on_all_cores(&cases, |&(check, seed)| catch_unwind(|| check(seed, 45)).is_ok());
    assert_eq!(
        outcomes.iter().filter(|&&passed| !passed).count(),
        0,
        "the failures are printed above"
    );
}
