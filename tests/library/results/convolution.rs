//! Tests that compare convolutions and correlations with the direct sum.

use wgfft::ErrorKind::{InvalidArgument, InvalidTransform, Unsupported};
use wgfft::{Complex32, Mode, Norm, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{Case, Placement, packed_strides};
use wgfft_testkit::convolution::Filter;
use wgfft_testkit::devices::{gpu, limited, narrow, tiny};
use wgfft_testkit::oracle::Kind;

const MODES: [Mode; 4] = [Mode::Circular, Mode::Full, Mode::Same, Mode::Valid];

/// Returns a case with a batch of three signals that share one filter.
fn case(shape: &[usize], taps: &[usize], mode: Mode, [is_real, correlates]: [bool; 2]) -> Case {
    let mut case =
        Case::packed(Kind::C2c, &[&[3], shape].concat(), &Vec::from_iter(1..=shape.len()));
    case.extras.filter = Some(Filter { shape: [&[1], taps].concat(), mode, is_real, correlates });
    Case { strides: case.shapes().map(|shape| packed_strides(&shape)), ..case }
}

fn every_kind(shape: &[usize], taps: &[usize]) -> impl Iterator<Item = Case> {
    let kinds = [[true, false], [false, false], [true, true], [false, true]];
    MODES.into_iter().flat_map(move |mode| kinds.map(|kind| case(shape, taps, mode, kind)))
}

fn rounded(values: Vec<f32>) -> Vec<i32> {
    values.into_iter().map(|x| x.round() as i32).collect()
}

#[test]
fn the_modes_match_scipy() {
    let run = |transform| {
        let plan = gpu().plan(&transform).unwrap();
        plan.set_filter(&[1.0_f32, 10.0, 100.0, 1000.0]).unwrap();
        rounded(plan.run(&[1.0_f32, 2.0, 3.0, 4.0, 5.0]).unwrap())
    };
    let convolved = MODES.map(|mode| run(Transform::convolve_real(&[5], &[4], mode)));
    let full = [1, 12, 123, 1234, 2345, 3450, 4500, 5000];
    assert_eq!(convolved, [&[3451, 4512, 5123, 1234, 2345], &full[..], &full[1..6], &full[3..5]]);
    let correlated = MODES.map(|mode| run(Transform::correlate_real(&[5], &[4], mode)));
    let full = [1000, 2100, 3210, 4321, 5432, 543, 54, 5];
    assert_eq!(correlated, [&[4321, 5432, 1543, 2154, 3215], &full[..], &full[1..6], &full[3..5]]);
}

#[test]
fn a_line_that_fits_takes_one_dispatch() {
    for case in every_kind(&[50], &[11]).step_by(3).chain(every_kind(&[37], &[4]).take(4)) {
        let plan = case.plan(gpu());
        assert_eq!((plan.dispatch_count(), plan.scratch_bytes()), (1, 0), "{plan}");
        case.assert_right(gpu());
    }
}

#[test]
fn a_long_line_or_a_plane_takes_three_dispatches() {
    let gpu = limited(tiny());
    for case in
        every_kind(&[200], &[151]).step_by(3).chain(every_kind(&[20, 15], &[4, 5]).step_by(3))
    {
        assert_eq!(case.plan(&gpu).dispatch_count(), 3, "{}", case.plan(&gpu));
        case.assert_right(&gpu);
    }
}

#[test]
fn a_long_signal_with_a_short_filter_uses_overlap_save() {
    let narrow = limited(narrow());
    for case in every_kind(&[20_001], &[12]).skip(4).step_by(3) {
        let plan = case.plan(gpu());
        assert_eq!((plan.dispatch_count(), plan.scratch_bytes()), (1, 0), "{plan}");
        case.assert_right(gpu());
    }
    for case in every_kind(&[701], &[6]).skip(5).step_by(3) {
        Case { placement: Placement::InPlace, ..case }.assert_right(&narrow);
    }
}

#[test]
fn overlap_save_on_a_plane_works_in_place_and_under_a_scratch_limit() {
    let (gpu, plane) = (limited(tiny()), case(&[300, 6], &[5, 3], Mode::Same, [true, false]));
    Case { placement: Placement::InPlace, ..plane.clone() }.assert_right(&gpu);
    let capped = Case { max_scratch_bytes: 4096, ..plane };
    assert!(capped.plan(&gpu).dispatch_count() > 9, "{}", capped.plan(&gpu));
    capped.assert_right(&gpu);
}

#[test]
fn an_in_place_convolution_needs_scratch_only_if_the_output_is_shifted() {
    let (gpu, lines) = (limited(tiny()), case(&[200], &[151], Mode::Circular, [false; 2]));
    for shift in [0, 7] {
        let case = Case { placement: Placement::InPlace, offsets: [0, shift], ..lines.clone() };
        assert_eq!(case.plan(&gpu).scratch_bytes() > 0, shift > 0);
        case.assert_right(&gpu);
    }
}

#[test]
fn a_filter_may_be_longer_than_the_signal() {
    every_kind(&[5], &[12]).skip(4).step_by(2).for_each(|case| case.assert_right(gpu()));
}

#[test]
fn a_new_filter_takes_effect_in_order_even_within_a_submit() {
    let plan = gpu().plan(&Transform::convolve_real(&[4], &[2], Mode::Circular)).unwrap();
    let signal = gpu().upload(&[1.0_f32, 2.0, 3.0, 4.0]).unwrap();
    let outputs = [(); 3].map(|()| gpu().buffer::<f32>(4).unwrap());
    plan.set_filter(&[1.0_f32, 0.0]).unwrap();
    let bound = outputs.each_ref().map(|output| plan.bind(&signal, output).unwrap());

    let mut encoder = gpu().device().create_command_encoder(&Default::default());
    bound[0].encode(&mut encoder);
    plan.encode_filter(&mut encoder, &gpu().upload(&[0.0_f32, 1.0]).unwrap()).unwrap();
    bound[1].encode(&mut encoder);
    gpu().queue().submit([encoder.finish()]);
    plan.set_filter(&[1.0_f32, 1.0]).unwrap();
    bound[2].submit().unwrap();

    let results = outputs.map(|output| rounded(gpu().download(&output).unwrap()));
    assert_eq!(results, [[1, 2, 3, 4], [4, 1, 2, 3], [5, 3, 5, 7]]);
}

#[test]
fn a_filters_shape_lines_up_with_the_last_axes() {
    let channels = Transform::convolve_real(&[2, 3], &[2, 1], Mode::Same).axes(&[1]).batch(2);
    let plan = gpu().plan(&channels).unwrap();
    plan.set_filter(&[2.0_f32, 5.0]).unwrap();
    assert_eq!(rounded(plan.run(&[1.0_f32; 12]).unwrap()), [2, 2, 2, 5, 5, 5, 2, 2, 2, 5, 5, 5]);
}

/// Reported in SciPy #21876 and CuPy #10292.
#[test]
fn a_bank_of_filters_reads_one_signal_without_copying_it() {
    let bank = |mode| Transform::convolve_real(&[1, 100], &[8, 5], mode).axes(&[1]);
    for (mode, results) in [(Mode::Full, 104), (Mode::Same, 100), (Mode::Valid, 96)] {
        let plan = gpu().plan(&bank(mode)).unwrap();
        assert_eq!((plan.input().shape(), plan.input().span()), (&[1, 100][..], 100));
        assert_eq!(plan.output().shape(), [8, results]);
        assert_eq!((plan.dispatch_count(), plan.scratch_bytes()), (1, 0));
        assert_error(plan.with_batch(1), InvalidArgument, &["bank of 8"]);
    }

    let banked = |points: usize, filters: usize, mode, kind| {
        let mut case = case(&[points], &[5], mode, kind);
        (case.shape[0], case.extras.filter.as_mut().unwrap().shape[0]) = (1, filters);
        Case { strides: case.shapes().map(|shape| packed_strides(&shape)), ..case }
    };
    banked(100, 8, Mode::Full, [true, false]).assert_right(gpu());
    let mut loading = banked(100, 8, Mode::Same, [false, true]);
    loading.extras.loads = true;
    Case { placement: Placement::InPlace, ..loading }.assert_right(gpu());
    banked(200, 8, Mode::Circular, [true, false]).assert_right(&limited(tiny()));

    // The first case below is read back in chunks of several rows, and the second in chunks of one
    // row.
    let (max_buffer_size, max_storage_buffer_binding_size) = (1 << 18, 1 << 18);
    for limits in [wgpu::Limits::default(), wgpu::Limits::downlevel_webgl2_defaults()] {
        let small =
            limited(wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..limits });
        Case { on_the_host: true, ..banked(100, 99, Mode::Valid, [true; 2]) }.assert_right(&small);
        let mut long = banked(3000, 3, Mode::Full, [true, false]);
        long.extras.loads = small.can_compute();
        Case { on_the_host: true, ..long }.assert_right(&small);
        let too_many = small.plan(&banked(3000, 99, Mode::Full, [true; 2]).transform());
        match small.can_compute() {
            true => assert!(too_many.unwrap().trips().is_some()),
            false => assert_error(too_many, Unsupported, &["filter's spectrum", "largest buffer"]),
        }
    }
}

#[test]
fn invalid_filters_are_refused() {
    let same = |shape: &[usize], taps: &[usize]| Transform::convolve_real(shape, taps, Mode::Same);
    let cases: Vec<(Transform, &[&str])> = vec![
        (same(&[8], &[2, 3]), &["[2, 3]", "more axes"]),
        (same(&[8], &[2, 3]).batch(4), &["has 2", "1 or 4"]),
        (same(&[8], &[0]), &["at least 1"]),
        (Transform::convolve_real(&[8], &[9], Mode::Circular), &["circular", "1 to 8"]),
        (same(&[8], &[3]).inverse(), &["no inverse"]),
        (same(&[8], &[3]).normalize(Norm::Ortho), &["`scale`"]),
        (Transform::c2c(&[8]).filter_as_spectrum(), &["only a convolution"]),
    ];
    for (transform, phrases) in cases {
        assert_error(gpu().plan(&transform), InvalidTransform, phrases);
    }

    let plan = gpu().plan(&same(&[8], &[3])).unwrap();
    assert_error(plan.run::<_, f32>(&[0.0_f32; 8]), InvalidArgument, &["no filter yet"]);
    assert_error(plan.set_filter(&[0.0_f32; 2]), InvalidArgument, &["2", "3"]);
    assert_error(plan.set_filter(&[0.0_f32; 4]), InvalidArgument, &["4", "3"]);
    assert_error(plan.set_filter(&[Complex32::ZERO; 3]), InvalidArgument, &["Complex32", "f32"]);
    let plain = gpu().plan(&Transform::c2c(&[8])).unwrap();
    assert_error(plain.set_filter(&[0.0_f32; 3]), InvalidArgument, &["has no filter"]);
}
