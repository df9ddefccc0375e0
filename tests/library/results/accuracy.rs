//! Tests that results match the f64 oracle at a sample of lengths. The `exhaustive` module tests
//! all of them.

use wgfft::{Norm, Precision, wgpu};
use wgfft_testkit::Side;
use wgfft_testkit::case::{Case, KINDS};
use wgfft_testkit::devices::{gpu, is_available, limited, tiny};
use wgfft_testkit::oracle::{
    Kind, download, is_smooth, noise_in, relative_error, tolerance, upload,
};
use wgfft_testkit::sampling::affordable;

/// Returns a case for every combination of a length and a kind of transform.
fn of_all_kinds(layout: fn(Kind, usize) -> Case, lengths: &[usize]) -> impl Iterator<Item = Case> {
    lengths.iter().flat_map(move |&n| KINDS.map(|kind| layout(kind, n)))
}

/// Checks all the cases on a real GPU, and about one in `one_in` of each kind on a software driver.
fn assert_sample_right(one_in: usize, cases: impl Iterator<Item = Case>) {
    affordable(one_in, cases, |case| case.kind).for_each(|case| case.assert_right(gpu()));
}

#[test]
fn every_butterfly_is_accurate_in_complex_and_real_transforms() {
    let both =
        |n: usize| [Kind::C2c, [Kind::R2c, Kind::C2r][n / 2 % 2]].map(|kind| Case::rows(kind, n));
    assert_sample_right(5, (1..=32).flat_map(both));
}

#[test]
fn powers_of_two_are_accurate() {
    assert_sample_right(5, of_all_kinds(Case::rows, &[64, 128, 256, 512, 1024, 2048, 4096]));
}

#[test]
fn a_sample_of_smooth_lengths_up_to_4096_is_accurate() {
    let lengths = (33..=4096).filter(|&n| is_smooth(n));
    let sample = fastrand::Rng::with_seed(3).choose_multiple(lengths, 18);
    let cases = sample.into_iter().zip(KINDS.iter().cycle()).map(|(n, &kind)| Case::rows(kind, n));
    assert_sample_right(5, cases);
}

#[test]
fn lengths_with_the_most_stages_and_the_largest_radices_are_accurate() {
    for n in [2187, 3125, 2401, 3844, 4095] {
        Case::rows(Kind::C2c, n).assert_right(gpu());
    }
}

#[test]
fn strided_lines_are_accurate() {
    assert_sample_right(5, of_all_kinds(Case::columns, &[2, 15, 64, 210, 1024, 4096]));
}

#[test]
fn a_line_can_fill_workgroup_memory_to_the_last_byte() {
    // A line of 11 × 13 points cannot be exchanged in slices, and wgpu rounds its 572 bytes up to
    // 576.
    let gpu =
        limited(wgpu::Limits { max_compute_workgroup_storage_size: 576, ..Default::default() });
    for case in [Case::rows(Kind::C2c, 143), Case::rows(Kind::R2c, 286), Case::rows(Kind::C2r, 286)]
    {
        assert_eq!(case.plan(&gpu).dispatch_count(), 1);
        case.assert_right(&gpu);
    }
}

#[test]
fn a_line_larger_than_workgroup_memory_is_exchanged_in_slices() {
    let tiny = limited(tiny());
    for (kind, n) in [(Kind::C2c, 96), (Kind::C2c, 81), (Kind::R2c, 160), (Kind::C2r, 150)] {
        let case = Case::rows(kind, n);
        let plan = case.plan(&tiny);
        assert!(plan.dispatch_count() == 1 && plan.to_string().contains("slices"), "{plan}");
        case.assert_right(&tiny);
    }
}

#[test]
fn blocks_and_strided_lines_are_exchanged_in_an_even_number_of_slices() {
    let tiny = limited(tiny());
    let block = |[a, b]: [usize; 2]| Case::packed(Kind::C2c, &[5, a, b], &[1, 2]);
    let is_sliced_evenly = |case: &Case| {
        case.assert_right(&tiny);
        let plan = case.plan(&tiny).to_string();
        plan.contains("in 2 slices") || plan.contains("in 4 slices")
    };
    let blocks = [[4, 16], [8, 8], [16, 4], [8, 12], [10, 8]].map(block);
    assert!(blocks.into_iter().filter(is_sliced_evenly).count() >= 2);
    assert!(of_all_kinds(Case::columns, &[16, 24, 32, 64]).filter(is_sliced_evenly).count() >= 2);
}

#[test]
fn lengths_with_a_large_prime_factor_take_one_dispatch() {
    let lengths = [37, 2 * 41, 127, 3 * 67, 509, 1009, 2039, 2 * 2039];
    for case in affordable(7, of_all_kinds(Case::rows, &lengths), |case| case.kind) {
        assert_eq!(case.plan(gpu()).dispatch_count(), 1);
        case.assert_right(gpu());
    }
}

#[test]
fn a_large_prime_factor_p_uses_raders_algorithm_if_p_minus_1_is_smooth() {
    let of_length = |(i, n)| {
        let layouts = [Case::rows, Case::columns].into_iter().cycle().skip(i).zip(KINDS);
        layouts.map(move |(layout, kind)| (n, layout(kind, n)))
    };
    let lengths = [37, 3 * 43, 8 * 61, 17 * 71, 2 * 1009, 36 * 41];
    for (n, case) in
        affordable(7, lengths.into_iter().enumerate().flat_map(of_length), |(_, case)| case.kind)
    {
        let plan = case.plan(gpu());
        assert!(plan.to_string().contains("Rader") || n < 200, "{plan}");
        case.assert_right(gpu());
    }
}

/// Only half of the bins are stored, but all of them pass through the last exchange.
#[test]
fn a_prime_r2c_is_accurate_with_a_contiguous_store() {
    let case = Case::rows(Kind::R2c, 271);
    let plan = case.plan(gpu()).to_string();
    assert!(plan.contains("Rader") && plan.contains("in memory order, store"), "{plan}");
    case.assert_right(gpu());
}

#[test]
fn an_odd_real_line_is_padded_only_for_the_bins_that_it_has() {
    for case in [Kind::R2c, Kind::C2r].map(|kind| Case::rows(kind, 167)) {
        assert!(case.plan(gpu()).to_string().contains(" × 256 points"), "{}", case.plan(gpu()));
        case.assert_right(gpu());
    }
}

#[test]
fn long_lines_are_accurate() {
    assert_sample_right(5, of_all_kinds(Case::rows, &[19683, 48000, 65537, 4 * 10007, 151 * 157]));
}

#[test]
fn even_real_lines_are_accurate_with_bluesteins_algorithm() {
    for case in [Kind::R2c, Kind::C2r].map(|kind| Case::rows(kind, 2 * 83)) {
        assert!(case.plan(gpu()).to_string().contains("chirp"), "{}", case.plan(gpu()));
        case.assert_right(gpu());
    }
}

#[test]
fn bluesteins_algorithm_can_split_its_padded_length_into_three_factors() {
    let (small, case) = (limited(tiny()), Case::rows(Kind::C2c, 5003));
    assert_eq!(case.plan(&small).dispatch_count(), 5);
    case.assert_right(&small);
}

#[test]
fn every_algorithm_is_accurate_in_f64() {
    let cases = of_all_kinds(Case::rows, &[16, 31, 1000, 127, 65536, 10007]);
    assert_sample_right(5, cases.map(Case::in_f64));
}

#[test]
fn each_norm_scales_the_same_direction_as_in_numpy() {
    // These cover one kernel, several passes, Bluestein's algorithm in one kernel and in several
    // passes, and two axes.
    let tiny = limited(tiny());
    let shapes: [(_, &[usize]); 5] =
        [(gpu(), &[60]), (&tiny, &[300]), (gpu(), &[74]), (&tiny, &[67]), (gpu(), &[6, 7])];
    let cases = shapes.into_iter().flat_map(|shape| KINDS.map(|kind| (shape, kind)));
    for ((gpu, lengths), kind) in affordable(3, cases, |&(_, kind)| kind) {
        let n = lengths.iter().product::<usize>() as f64;
        let modes = [
            (Norm::None, [1., 1.], Precision::Single),
            (Norm::Backward, [1., n], Precision::Single),
            (Norm::Ortho, [n.sqrt(); 2], Precision::Double),
            (Norm::Forward, [n, 1.], Precision::Single),
        ];
        for (norm, divisors, precision) in
            modes.into_iter().filter(|&(.., precision)| is_available(gpu, precision))
        {
            let transform = kind.transform(lengths).batch(100).precision(precision);
            let plan = gpu.plan(&transform.normalize(norm).scale(-3.0)).unwrap();
            let input = noise_in(precision, plan.input().span() * kind.widths()[Side::Input], 4);
            let output = gpu.buffer::<u8>(plan.output().span_bytes() as usize).unwrap();
            plan.submit(&upload(gpu, precision, &input), &output).unwrap();

            let (shape, axes) = ([&[100], lengths].concat(), Vec::from_iter(1..=lengths.len()));
            let factor = -3.0 / divisors[usize::from(kind.is_inverse())];
            let expected = kind.of_array(&shape, &axes, &input).into_iter().map(|x| x * factor);
            let error = relative_error(download(gpu, precision, &output).into_iter().zip(expected));
            assert!(
                error <= tolerance(precision, lengths),
                "error {error:.2e} with {norm:?} in {plan}"
            );
        }
    }
}

#[test]
fn small_axes_share_a_kernel() {
    let blocks = [
        (Case::packed(Kind::C2c, &[3, 64, 64], &[1, 2]), 1),
        (Case::packed(Kind::InverseC2c, &[301, 3, 5], &[2, 1]).in_place(), 1),
        (Case::packed(Kind::C2c, &[7, 6, 10, 12], &[1, 2, 3]).in_f64(), 1),
        // The first case has strided blocks, and the second has a fourth axis that needs its own
        // pass.
        (Case::packed(Kind::C2c, &[12, 8, 50], &[0, 1]), 1),
        (Case::packed(Kind::C2c, &[9, 4, 5, 6, 4], &[1, 2, 3, 4]), 2),
        // This case has gaps between its rows.
        (
            Case {
                strides: [vec![700, 21, 1], vec![16, 144, 1]],
                ..Case::packed(Kind::C2c, &[9, 30, 16], &[1, 2])
            },
            1,
        ),
    ];
    for (case, dispatches) in
        blocks.into_iter().filter(|(case, _)| is_available(gpu(), case.precision))
    {
        assert_eq!(case.plan(gpu()).dispatch_count(), dispatches, "{}", case.plan(gpu()));
        case.assert_right(gpu());
    }
    let (tiny, sliced) = (limited(tiny()), Case::packed(Kind::C2c, &[51, 6, 16], &[1, 2]));
    let plan = sliced.plan(&tiny).to_string();
    assert!(plan.contains("2 axes, with") && plan.contains("slices"), "{plan}");
    sliced.assert_right(&tiny);
    // The rows of this case are too short to load directly.
    let strides = [vec![1, 360, 30, 10], vec![1152, 36, 3, 1]];
    Case { strides, ..Case::whole(Kind::C2c, &[10, 32, 12, 3]) }.in_f64().assert_right(&tiny);
}

#[test]
fn a_real_axis_shares_a_kernel_too() {
    let shapes: [&[usize]; 5] =
        [&[3, 32, 64], &[99, 9, 15], &[301, 8, 6], &[3, 12, 10, 30], &[9, 6, 8, 21]];
    let cases = shapes.into_iter().flat_map(|shape| [(shape, Kind::R2c), (shape, Kind::C2r)]);
    for (shape, kind) in affordable(3, cases, |&(_, kind)| kind) {
        let out_of_place = Case::packed(kind, shape, &Vec::from_iter(1..shape.len()));
        for case in [out_of_place.clone(), out_of_place.in_place()] {
            let plan = case.plan(gpu());
            assert_eq!((plan.dispatch_count(), plan.scratch_bytes()), (1, 0), "{plan}");
            case.assert_right(gpu());
        }
    }
}

#[test]
fn three_axes_take_two_passes_where_the_middle_one_can_be_split() {
    for case in KINDS.map(|kind| Case::whole(kind, &[24, 192, 128])) {
        assert_eq!(case.plan(gpu()).dispatch_count(), 2, "{}", case.plan(gpu()));
        case.assert_right(gpu());
    }
}
