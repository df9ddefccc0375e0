use super::*;

#[test]
fn default_strides_are_packed_and_real_rows_are_padded_in_place() {
    let strides = |transform: Transform| {
        let Problem { input, output, .. } = transform.check().unwrap();
        [input.strides().to_vec(), output.strides().to_vec()]
    };
    assert_eq!(strides(Transform::r2c(&[4, 7]).batch(2)), [[28, 7, 1], [16, 4, 1]]);
    assert_eq!(strides(Transform::r2c(&[4, 7]).batch(2).in_place()), [[32, 8, 1], [16, 4, 1]]);
    assert_eq!(strides(Transform::c2r(&[4, 6]).in_place()), [[4, 1], [8, 1]]);
}

#[test]
fn the_last_axis_listed_is_the_halved_one() {
    let problem = Transform::r2c(&[10, 20, 30]).axes(&[2, 0]).batch(5).check().unwrap();
    assert_eq!(problem.output.shape(), [5, 6, 20, 30]);
}
