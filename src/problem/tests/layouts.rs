//! Tests of the layout of each side.

use super::*;

#[test]
fn default_strides_are_packed_and_real_rows_are_padded_in_place() {
    let strides = |transform: Transform| {
        let Problem { input, output, .. } = checked(transform);
        [input.strides().to_vec(), output.strides().to_vec()]
    };
    assert_eq!(strides(Transform::r2c(&[4, 7]).batch(2)), [[28, 7, 1], [16, 4, 1]]);
    assert_eq!(strides(Transform::r2c(&[4, 7]).batch(2).in_place()), [[32, 8, 1], [16, 4, 1]]);
    assert_eq!(strides(Transform::c2r(&[4, 6]).in_place()), [[4, 1], [8, 1]]);
}

#[test]
fn the_last_axis_listed_is_the_halved_one() {
    let problem = checked(Transform::r2c(&[10, 20, 30]).axes(&[2, 0]).batch(5));
    assert_eq!(problem.output.shape(), [5, 6, 20, 30]);
}

#[test]
fn only_a_centred_spectrum_is_cropped_around_its_middle() {
    let crop = |transform: Transform| {
        let input = checked(transform.input_strides(&[3]).input_offset(5)).input;
        (input.offset(), input.span())
    };
    let four_of_nine = Transform::c2c(&[4]).input_shape(&[9]);
    assert_eq!(crop(four_of_nine.clone().centered()), (5, 15));
    assert_eq!(crop(four_of_nine.clone().inverse()), (5, 15));
    assert_eq!(crop(four_of_nine.inverse().centered()), (11, 21));
    assert_eq!(crop(Transform::c2c(&[3]).input_shape(&[10]).inverse().centered()), (17, 24));

    // The halved axis starts at frequency 0.
    let image = checked(Transform::c2r(&[4, 4]).input_shape(&[7, 5]).centered()).input;
    assert_eq!((image.shape(), image.offset()), (&[4, 3][..], 5));
}

#[test]
fn a_cropped_input_keeps_the_shape_that_its_caller_has() {
    let planes = Transform::c2c(&[3, 4, 5]).axes(&[1, 2]).input_shape(&[3, 9, 2]);
    let batch = planes.batch(6).input_offset(7);
    let array = arrays::uncropped_array(&batch.description, &checked(batch.clone()), Side::Input);
    assert_eq!((array.shape, array.offset), (vec![6, 3, 9, 2], 7));
}

#[test]
fn an_axis_is_padded_if_the_input_has_fewer_than_its_points() {
    let padded = |transform| {
        let problem = checked(transform);
        [0, 1, 2].map(|axis| problem.is_resized(Side::Input, axis))
    };
    assert_eq!(padded(Transform::c2r(&[6, 8])), [false; 3]);
    assert_eq!(padded(Transform::c2r(&[6, 8]).input_shape(&[4, 5])), [true, false, false]);
    assert_eq!(padded(Transform::c2r(&[6, 8]).input_shape(&[6, 4])), [false, true, false]);
    assert_eq!(padded(Transform::r2c(&[6, 8]).input_shape(&[6, 7])), [false, true, false]);
    assert_eq!(padded(Transform::stft_real(Stft::new(4, 8).hop(1))), [false; 3]);

    let real = checked(Transform::r2c(&[6, 9]));
    assert_eq!(
        [real.points(Side::Input, 1), real.points(Side::Output, 1), real.points(Side::Output, 0)],
        [9, 5, 6]
    );
}

fn four_by_three(strides: [usize; 2]) -> Transform {
    Transform::c2c(&[4, 3]).input_strides(&strides).input_offset(7)
}

#[test]
fn a_truncated_layout_ends_with_its_last_element() {
    let whole = checked(four_by_three([10, 2])).input;
    let cuts = [(0, 4), (0, 2), (1, 1), (0, 0)];
    assert_eq!(cuts.map(|(axis, length)| whole.truncated(axis, length).span()), [42, 22, 38, 0]);
    assert_eq!(whole.without_memory().truncated(0, 2).span(), 0);
}

#[test]
fn a_dense_layout_keeps_the_axis_order_zero_strides_and_planes() {
    let dense = |transform| {
        let layout = checked(transform).input.dense();
        assert_eq!(layout.offset(), 0);
        (layout.strides().to_vec(), layout.planes(), layout.span())
    };
    assert_eq!(dense(four_by_three([2, 50])), (vec![1, 4], None, 12));
    assert_eq!(dense(four_by_three([0, 5])), (vec![0, 1], None, 3));
    let split = |planes| dense(four_by_three([2, 50]).input_planes(planes));
    assert_eq!(split(Planes::Offset(1000)), (vec![1, 4], Some(Planes::Offset(12)), 24));
    assert_eq!(split(Planes::Offset(20)), (vec![1, 8], Some(Planes::Offset(4)), 24));
    assert_eq!(split(Planes::Buffers), (vec![1, 4], Some(Planes::Buffers), 12));
}

#[test]
fn gaps_are_copied_unless_they_are_most_of_the_data_or_do_not_fit() {
    let span = |pitch, bytes| checked(four_by_three([pitch, 1])).input.compact(bytes).span();
    assert_eq!(span(7, 24 * 8), 24);
    assert_eq!(span(7, 24 * 8 - 1), 12);
    assert_eq!(span(8, u64::MAX), 12);
}

#[test]
fn small_elements_are_moved_in_whole_words() {
    let bytes = checked(Transform::r2c(&[6]).input_storage(Storage::U8).input_offset(9)).input;
    assert_eq!([bytes.byte_range(), bytes.word_range()], [9..15, 8..16]);
}

#[test]
fn a_texture_has_layers_only_if_there_are_several() {
    let texture = |count| {
        let images = Transform::c2c(&[4, 8]).batch(count).with_texture(Side::Input, texels(2));
        let texels = checked(images).formats.input.texels?;
        Some(([texels.per_texel, texels.width, texels.height], texels.is_layered))
    };
    assert_eq!([texture(1), texture(2)], [Some(([1, 8, 4], false)), Some(([1, 8, 4], true))]);
}

#[test]
fn the_samples_of_an_stft_cannot_be_the_channels_of_an_output_texture() {
    let stft = Transform::stft_real(Stft::new(4, 2)).batch(3);
    let Problem { input, output, .. } = checked(stft.clone());
    assert_eq!([input.shape(), output.shape()], [&[3, 4][..], &[3, 5, 2]]);
    let refusal =
        stft.inverse().with_texture(Side::Output, texels(4)).check().unwrap_err().to_string();
    assert!(refusal.contains("has to be a batch axis"), "{refusal}");
}
