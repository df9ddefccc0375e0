//! Tests of which descriptions are valid, and of the problems that they become.

use super::*;
use crate::ErrorKind;
use crate::storage::Conversion;

fn is_too_large(transform: Transform) -> bool {
    let checked = transform.check().and_then(|problem| check_is_indexable(&problem));
    checked.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Unsupported)).is_err()
}

#[test]
fn each_limit_admits_its_own_value_and_no_more() {
    let cosines = |basis| move |n| Transform::r2r(&[n], &[basis]);
    let strided = |rank: usize| {
        Transform::c2c(&[1; 32][..rank.min(32)]).batch(1).input_strides(&vec![1; rank + 1])
    };
    let limits: [(&dyn Fn(usize) -> Transform, usize); 7] = [
        (&|rank| Transform::c2c(&vec![1; rank]).batch(1), 32),
        (&strided, 32),
        (&|n| Transform::c2c(&[n]), 1 << 30),
        (&cosines(Basis::Dct2), 1 << 30),
        (&cosines(Basis::Dct1), (1 << 29) + 1),
        (&cosines(Basis::Dst1), (1 << 29) - 1),
        (&|count| Transform::c2c(&[1 << 20]).batch(count), 1 << 20),
    ];
    for (transform, limit) in limits {
        assert!(!is_too_large(transform(limit)) && is_too_large(transform(limit + 1)), "{limit}");
    }
}

#[test]
fn a_side_that_a_callback_replaces_has_no_storage_format() {
    let source = Transform::c2c(&[8]).callbacks(Callbacks::new("").replace_input("source"));
    let sink = Transform::c2c(&[8]).callbacks(Callbacks::new("").replace_output("sink"));
    let formats: [fn(Transform) -> Transform; 4] = [
        |transform| transform.input_storage(Storage::F16),
        |transform| transform.input_conversion(2.0, 0.0),
        |transform| transform.input_planes(Planes::Buffers),
        |transform| transform.with_texture(Side::Input, texels(2)),
    ];
    for with_format in formats {
        let refusal = with_format(source.clone()).check().unwrap_err().to_string();
        assert!(refusal.contains("`source` replaces a buffer"), "{refusal}");
        assert_eq!(checked(with_format(sink.clone())).output.span(), 0);
    }
}

#[test]
fn the_variant_for_benchmarks_has_single_buffers_and_no_callbacks() {
    let rows = || Transform::c2c(&[8]).batch(3);
    let special = rows().with_texture(Side::Input, texels(2)).output_planes(Planes::Buffers);
    let special = special.callbacks(Callbacks::new("").load("weigh"));
    assert_eq!(special.description.on_plain_buffers(), rows().description);
    let halves = rows().input_planes(Planes::Offset(24)).description;
    assert_eq!(halves.clone().on_plain_buffers(), halves);
}

#[test]
fn only_a_packed_transform_has_a_counterpart_with_another_batch() {
    let line = || Transform::c2c(&[8]);
    let counterpart = |transform: Transform| transform.description.with_other_batch(2);
    assert_eq!(counterpart(line()), Some(line().batch(2).description));
    assert_eq!(counterpart(line().batch(9)), Some(line().batch(2).description));
    let others = [
        line().input_strides(&[2]),
        line().output_strides(&[2]),
        line().with_texture(Side::Input, texels(2)),
        line().with_texture(Side::Output, texels(2)),
        line().callbacks(Callbacks::new("").load("weigh")),
    ];
    for other in others {
        assert_eq!(counterpart(other.clone()), None, "{other:?}");
    }
}

#[test]
fn an_stft_is_scaled_by_its_window_or_as_a_density() {
    let stft = Stft::new(100, 2).fft_length(4).window(Window::table(&[0.75, 1.0]));
    let scales = |stft| {
        let forward = Transform::stft_real(stft);
        [checked(forward.clone()).scale, checked(forward.inverse()).scale]
    };
    assert_eq!(scales(stft.clone()), [1.0 / 1.75, 1.75 / 4.0]);
    assert_eq!(scales(stft.density(9.0)), [1.0 / 3.75, 3.75 / 4.0]);
}

#[test]
fn a_problem_displays_its_kind_and_size() {
    let names = [
        (Transform::c2c(&[4, 8]), "C2C of 4 × 8 points"),
        (Transform::c2r(&[4, 8]).axes(&[1]).batch(3), "C2R of 8 points in a batch of 3 × 4"),
        (Transform::r2c(&[8]).precision(Precision::Double), "R2C of 8 points of f64"),
        (
            Transform::correlate_real(&[9], &[2], Mode::Same),
            "real correlation of 9 points with 2 taps",
        ),
    ];
    for (transform, name) in names {
        assert_eq!(checked(transform).to_string(), name);
    }
}

#[test]
fn windows_conversions_and_orthogonality_reach_the_problem() {
    let plane = Transform::r2r(&[4, 8], &[Basis::Dct2]).batch(3).window(1, Window::HANN);
    let problem = checked(plane.clone().input_conversion(2.0, 1.0).normalize(Norm::Ortho));
    assert_eq!([1, 2].map(|axis| problem.operation.window(axis)), [None, Some(&Window::HANN)]);
    assert_eq!(problem.formats.input.conversion, Some(Conversion { scale: 2.0, offset: 1.0 }));
    let is_orthogonal =
        |problem: Problem| matches!(problem.operation, Operation::Trig { is_orthogonal: true, .. });
    assert!(is_orthogonal(problem) && !is_orthogonal(checked(plane)));
}

#[test]
fn a_filter_needs_a_tap_and_must_broadcast_with_the_batch() {
    let rows = |taps: [usize; 2]| Transform::convolve_real(&[3, 8], &taps, Mode::Same).axes(&[1]);
    let are_valid = [[1, 1], [3, 20], [2, 4], [1, 0]].map(|taps| rows(taps).check().is_ok());
    assert_eq!(are_valid, [true, true, false, false]);

    let filter = checked(rows([1, 4])).operation.convolution().cloned().unwrap();
    assert_eq!(filter.kept(1, 8), 1..9);
    let copy = filter_arrays(&filter, Io::new(&[1, 4], &[1, 12]), Precision::Single).unwrap();
    assert_eq!((copy.input.span(), copy.output.span()), (4, 12));
    assert!(copy.operation.broadcast_axes().is_empty());
}

#[test]
fn a_filter_given_as_a_spectrum_is_transformed_back_to_its_taps() {
    let rows = Transform::convolve_real(&[3, 8], &[3, 6], Mode::Same).axes(&[1]);
    assert_eq!(spectrum_to_taps(&checked(rows.clone())), None);

    let problem = checked(rows.filter_as_spectrum());
    let inverse = checked(Transform::c2r(&[3, 6]).axes(&[1]).normalize(Norm::Backward));
    assert_eq!(problem.operation.convolution().unwrap().filter_layout(), &inverse.input);
    assert_eq!(spectrum_to_taps(&problem), Some(inverse));
}
