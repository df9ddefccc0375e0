//! Compares partitioned transforms with the f64 oracle.

use fastrand::Rng;
use wgfft::{Context, Mode};
use wgfft_testkit::case::{Case, KINDS};
use wgfft_testkit::convolution::Filter;
use wgfft_testkit::cosine::BASES;
use wgfft_testkit::devices::{gpu, shared_with_buffers_of, with_least_memory};
use wgfft_testkit::generate::RandomCase;
use wgfft_testkit::oracle::Kind;
use wgfft_testkit::sampling::affordable;

use super::{SMALL_BYTES, small};
use crate::results::stft::StftCase;

#[track_caller]
fn assert_right_in(trips: usize, gpu: &Context, case: Case) {
    if let Some(case) = (Case { on_the_host: true, ..case }).suited_to(gpu) {
        assert_eq!(case.plan(gpu).trips(), Some(trips), "{}", case.plan(gpu));
        case.assert_right(gpu);
    }
}

fn convolution(
    shape: &[usize],
    taps: &[usize],
    mode: Mode,
    [is_real, correlates]: [bool; 2],
) -> Case {
    let mut case = Case::whole(Kind::C2c, shape);
    case.extras.filter = Some(Filter { shape: taps.to_vec(), mode, is_real, correlates });
    case.repacked()
}

#[test]
fn a_volume_takes_two_trips() {
    let gpu = small();
    for kind in KINDS {
        assert_right_in(2, &gpu, Case::whole(kind, &[35, 16, 30]));
        assert_right_in(2, &gpu, Case::whole(kind, &[35, 16, 30]).in_place());
    }
}

#[test]
fn a_long_line_takes_two_trips() {
    let gpu = small();
    for kind in KINDS {
        assert_right_in(2, &gpu, Case::whole(kind, &[96 * 96]));
        assert_right_in(2, &gpu, Case::whole(kind, &[75 * 75]).in_place());
    }
    assert_right_in(2, &gpu, Case::whole(Kind::InverseC2c, &[75 * 75]).centered().in_f64());
    assert_right_in(2, &gpu, Case::whole(Kind::R2c, &[75 * 75]).emulated());
    assert_right_in(2, &gpu, Case::whole(Kind::C2c, &[1, 96 * 96]));
}

#[test]
fn a_long_line_of_prime_length_takes_five_trips() {
    let gpu = small();
    KINDS.into_iter().for_each(|kind| assert_right_in(5, &gpu, Case::whole(kind, &[4099])));
}

#[test]
fn a_long_line_may_be_padded_and_cropped_to_any_length() {
    let (gpu, line) = (small(), Case::whole(Kind::C2c, &[96 * 96]));
    for (inputs, outputs) in [(5000, 9216), (50, 9216), (9216, 5000), (9216, 50)] {
        assert_right_in(
            2,
            &gpu,
            line.clone().with_input_shape(&[inputs]).with_output_shape(&[outputs]),
        );
    }
}

#[test]
fn every_cosine_and_sine_transform_may_be_a_long_line() {
    let gpu = small();
    for (index, basis) in BASES.into_iter().enumerate() {
        // All of these become a DFT of 96² points.
        let length = match basis {
            wgfft::Basis::Dct1 => 4609,
            wgfft::Basis::Dst1 => 4607,
            _ => 4608,
        };
        for is_ortho in [false, true] {
            let mut case = Case::whole(Kind::C2c, &[length]).with_bases(&[basis]);
            case.extras.is_ortho = is_ortho;
            case.extras.windows.extend((index % 2 == 0).then_some(0));
            assert_right_in(2, &gpu, case);
        }
    }
}

#[test]
fn a_long_signal_with_a_short_filter_takes_one_trip() {
    let gpu = small();
    for (mode, kind) in
        [(Mode::Full, [true, false]), (Mode::Same, [false, true]), (Mode::Valid, [true, true])]
    {
        let mut case = convolution(&[9001], &[12], mode, kind);
        (case.extras.loads, case.extras.stores) = (mode == Mode::Full, mode == Mode::Full);
        assert_right_in(1, &gpu, case);
    }
    assert_right_in(1, &gpu, convolution(&[9001], &[12], Mode::Same, [false, true]).in_place());
    assert_right_in(1, &gpu, convolution(&[70, 90], &[3, 4], Mode::Same, [true, false]));
}

#[test]
fn a_filter_may_be_as_large_as_its_signal() {
    let gpu = small();
    for (mode, kind) in
        [(Mode::Circular, [true, true]), (Mode::Same, [false, true]), (Mode::Full, [true, false])]
    {
        assert_right_in(6, &gpu, convolution(&[64, 72], &[64, 65], mode, kind));
    }
    assert_right_in(6, &gpu, convolution(&[4500], &[4200], Mode::Valid, [false, false]));
}

#[test]
fn one_signal_may_go_through_a_bank_of_large_filters() {
    let mut case =
        Case { axes: vec![1], ..convolution(&[1, 4500], &[2, 4200], Mode::Valid, [false; 2]) }
            .repacked();
    case.extras.loads = true;
    assert_right_in(6, &small(), case);
}

#[test]
fn an_stft_and_its_inverse_take_a_signal_of_any_length() {
    check_partitioned_stfts(5, 12);
}

#[test]
fn random_transforms_are_right_with_too_little_memory() {
    check_partitioned_cases(6, 40);
}

pub fn check_partitioned_stfts(seed: u64, count: usize) {
    let (gpu, mut random) = (shared_with_buffers_of(SMALL_BYTES), Rng::with_seed(seed));
    let cases = (0..count).map(|_| StftCase::random(&mut random, &[9, 16, 64]).lengthened_by(4500));
    affordable(3, cases, |_| ()).for_each(|case| case.assert_right(&gpu));
}

/// Checks random cases with any extras. Their lengths include ones that have to be cut in two factors.
pub fn check_partitioned_cases(seed: u64, count: usize) {
    let mut random = Rng::with_seed(seed);
    let length =
        |random: &mut Rng| random.choice([1, 2, 7, 12, 16, 35, 48, 100, 211, 576, 675]).unwrap();
    let cases = (0..count).map(|_| {
        let mut case = Case::random(&mut random, length, 6000).with_random_extras(&mut random);
        case.on_the_host = true;
        (case, 1024 << random.u8(..6))
    });
    for (case, bytes) in affordable(4, cases, |(case, _)| case.kind) {
        if let Some(case) = case.suited_to(gpu()) {
            case.assert_right(&with_least_memory(gpu(), &case.transform(), bytes));
        }
    }
}
