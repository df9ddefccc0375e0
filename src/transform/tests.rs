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

#[test]
fn runs_cover_exactly_the_addressed_elements() {
    let runs = |strides: &[usize]| {
        let transform = Transform::c2c(&[2, 3]).output_strides(strides).output_offset(1);
        let mut runs = Vec::new();
        let output = transform.check().unwrap().output;
        let list = |run: std::ops::Range<usize>, _| runs.push((run.start / 8, run.len() / 8));
        Runs::of_elements(&output, &output).for_each(&output.byte_range(), list);
        runs
    };
    assert_eq!(runs(&[1, 2]), [(1, 6)]);
    assert_eq!(runs(&[4, 1]), [(1, 3), (5, 3)]);
    assert_eq!(runs(&[3, 2]), [(1, 1), (3, 1), (5, 1), (4, 1), (6, 1), (8, 1)]);
}

#[test]
fn a_cut_on_the_device_parts_the_runs_on_the_host_too() {
    let layout = |strides: &[usize], offset| {
        let transform = Transform::c2c(&[3, 4, 2]).output_strides(strides).output_offset(offset);
        transform.check().unwrap().output
    };
    let device = layout(&[13, 3, 1], 1);
    let (runs, all) = (Runs::of_elements(&layout(&[50, 7, 1], 9), &device), device.byte_range());
    assert!(runs.keep_their_order());
    for cut in all.clone() {
        runs.for_each(&(all.start..cut), |run, _| assert!(run.end <= runs.on_the_host(cut)));
        runs.for_each(&(cut..all.end), |run, _| assert!(run.start >= runs.on_the_host(cut)));
    }
    assert!(!Runs::of_elements(&layout(&[2, 6, 1], 0), &device).keep_their_order());
}
