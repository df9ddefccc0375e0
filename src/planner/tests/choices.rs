//! Tests the planner's choices of passes, kernels and scratch.

use super::*;
use crate::{Basis, Mode, Planes};

#[test]
fn every_smooth_length_that_fits_a_workgroup_is_one_dispatch() {
    for limits in CARDS {
        let longest = limits.workgroup_bytes / 4;
        for n in smooth_lengths(longest) {
            for transform in [Transform::c2c(&[n]), Transform::r2c(&[n]), Transform::c2r(&[2 * n])]
            {
                let Kernel { tile, workgroup_memory, .. } = kernel(&transform, limits);
                assert!(tile.threads <= limits.workgroup_threads, "{transform:?}");
                assert!(
                    workgroup_memory.capacity * workgroup_memory.word.bytes(Precision::Single)
                        <= limits.workgroup_bytes,
                    "{transform:?}"
                );
            }
        }
    }
}

#[test]
fn a_long_strided_line_takes_two_passes_unless_a_tile_holds_all_the_interleaved_lines() {
    let interleaved = |lines| Transform::c2c(&[100, 8192, lines]).axes(&[1]);
    assert_eq!([2, 64].map(|lines| dispatches(&interleaved(lines), NVIDIA)), [1, 2]);
    assert_eq!(dispatches(&interleaved(64).max_scratch_bytes(0), NVIDIA), 1);
}

#[test]
fn on_a_strided_side_adjacent_threads_take_at_least_eight_adjacent_lines() {
    use ThreadOrder::{LinesFirst, PointsFirst};
    let expected = [
        [PointsFirst, PointsFirst],
        [PointsFirst, LinesFirst],
        [LinesFirst, PointsFirst],
        [LinesFirst, LinesFirst],
    ];
    for (transform, expected) in layouts(Transform::c2c(&[256])).iter().zip(expected) {
        let Kernel { steps, tile, .. } = kernel(transform, NVIDIA);
        let order = |step: &Step| match *step {
            Step::Load(ThreadLayout { order, .. }) | Step::Exchange(ThreadLayout { order, .. }) => {
                Some(order)
            }
            _ => None,
        };
        assert_eq!(
            [steps.iter().find_map(order), steps.iter().rev().find_map(order)],
            expected.map(Some)
        );
        assert!(tile.lines >= 8 || !expected.contains(&LinesFirst), "{transform:?}");
    }
}

#[test]
fn a_tile_takes_its_lines_along_the_batch_axis_with_the_smallest_stride() {
    let cube = Transform::c2c(&[1024, 96, 256]).axes(&[0]);
    let doppler = cube.input_strides(&[49152, 512, 1]).output_strides(&[1, 1024, 98304]);
    let (_, batch) = exec_plan(&doppler, NVIDIA).passes[0].subproblem.kernel_axes(&[]);
    assert_eq!(
        (batch[0].strides.addresses, batch[0].length),
        (PerPort { input: 1, output: 98304, filter: 0 }, 256)
    );
}

#[test]
fn a_batch_invariant_plan_has_the_steps_of_one_entry() {
    let steps = |transform: &Transform| {
        Vec::from_iter(exec_plan(transform, NVIDIA).kernels().map(|kernel| kernel.steps))
    };
    let shapes: [&[usize]; 7] =
        [&[60], &[1 << 16], &[100_003], &[84, 1680], &[64, 64], &[30, 1009], &[32, 48, 64]];
    for shape in shapes {
        let taps = vec![5; shape.len()];
        let kinds = [
            Transform::c2c(shape),
            Transform::c2c(shape).in_place(),
            Transform::r2c(shape),
            Transform::c2r(shape),
            Transform::r2r(shape, &[Basis::Dct2]),
            Transform::convolve_real(shape, &taps, Mode::Same),
        ];
        for one in kinds {
            assert_eq!(steps(&one.clone().batch(37).batch_invariant()), steps(&one), "{one:?}");
        }
    }
    let columns = Transform::c2c(&[512]).input_strides(&[1, 300]).output_strides(&[1, 300]);
    let one_column = steps(&columns.clone().batch(1));
    assert_eq!(steps(&columns.clone().batch(300).batch_invariant()), one_column);
    assert_ne!(steps(&columns.batch(300)), one_column);
}

#[test]
fn batch_counts_offsets_strides_scale_and_direction_do_not_change_the_kernel() {
    let rows = Transform::c2c(&[240]);
    let others = [
        rows.clone().batch(1000),
        rows.clone().batch(7).input_strides(&[300, 1]).output_strides(&[241, 1]),
        rows.clone().input_offset(3).output_offset(8),
        rows.clone().inverse().scale(0.5),
        Transform::c2c(&[3, 5, 240]).axes(&[2]),
    ];
    others
        .iter()
        .for_each(|other| assert_eq!(kernel(other, NVIDIA), kernel(&rows, NVIDIA), "{other:?}"));
    let columns = |count| rows.clone().batch(count).input_strides(&[1, count]);
    assert_eq!(kernel(&columns(64), NVIDIA), kernel(&columns(1001), NVIDIA));
}

#[test]
fn reals_move_in_pairs_only_where_every_pair_is_aligned() {
    let rows = Transform::r2c(&[64]).batch(4);
    let word = |transform: Transform| kernel(&transform, NVIDIA).input.word;
    assert_eq!(word(rows.clone()), Word::Pair);
    assert_eq!(word(rows.clone().input_offset(2)), Word::Pair);
    assert_eq!(word(rows.clone().input_offset(1)), Word::Scalar);
    assert_eq!(word(rows.clone().input_strides(&[65, 1])), Word::Scalar);
    assert_eq!(word(rows.input_strides(&[128, 2])), Word::Scalar);
}

#[test]
fn a_real_transform_and_its_inverse_need_the_same_tables() {
    for transform in smooth_lengths(300).flat_map(|n| layouts(Transform::r2c(&[n]))) {
        assert_eq!(
            kernel(&transform, NVIDIA).tables(),
            kernel(&transform.inverse(), NVIDIA).tables()
        );
    }
}

#[test]
fn in_place_takes_scratch_only_where_lines_could_overlap() {
    let scratch = |from: [usize; 2], to: [usize; 2], offset| {
        let rows = Transform::c2c(&[8]).batch(4).in_place().input_offset(0).output_offset(offset);
        exec_plan(&rows.input_strides(&from).output_strides(&to), NVIDIA).scratch_bytes()
    };
    assert_eq!(scratch([1, 4], [1, 4], 0), 0);
    assert_eq!(scratch([16, 2], [16, 1], 3), 0);
    assert_eq!(scratch([1, 4], [8, 1], 32), 0);
    assert_eq!(scratch([1, 4], [8, 1], 31), 256);
    assert_eq!(scratch([8, 1], [8, 1], 1), 256);
    assert_eq!(scratch([8, 1], [100, 1], 0), 256);
    assert_eq!(scratch([0, 1], [8, 1], 0), 256);
}

#[test]
fn in_place_a_distant_plane_is_read_before_another_line_overwrites_it() {
    let rows = Transform::c2c(&[8]).batch(1 << 20).in_place().output_strides(&[8, 1]);
    let split = rows.input_strides(&[16, 1]).input_planes(Planes::Offset((1 << 23) + 8));
    assert_eq!(exec_plan(&split, WEBGPU).scratch_bytes(), 64 << 20);
}

#[test]
fn each_chunk_of_a_batch_binds_its_own_lines() {
    let (exec_plan, mut starts) =
        (exec_plan(&Transform::c2c(&[1024]).batch(1 << 14), WEBGPU), Vec::new());
    exec_plan.for_each_dispatch(&exec_plan.problem, |dispatch| {
        starts.push(dispatch.byte_range(Port::Output).start);
    });
    assert_eq!(starts, [0, 64 << 20]);
}

#[test]
fn axes_share_a_pass_only_if_it_coalesces_and_one_pass_takes_no_scratch() {
    let planes = |n| Transform::c2c(&[n, n]).batch(100);
    assert_eq!(dispatches(&planes(128), NVIDIA), 1);
    assert_eq!(dispatches(&planes(128).input_strides(&[1, 12800, 100]), NVIDIA), 2);
    for n in [8, 32, 64, 96, 128] {
        let power = planes(n).output_strides(&[1, 100 * n, 100]).output_form(Form::Power);
        let exec_plan = exec_plan(&power, NVIDIA);
        assert_eq!(exec_plan.passes.len() == 1, exec_plan.scratch_bytes() == 0, "{exec_plan}");
    }
}

#[test]
fn a_batch_shares_one_filter() {
    let lines = Transform::convolve_real(&[64], &[64], Mode::Circular).batch(100);
    assert_eq!(exec_plan(&lines, NVIDIA).filter_bytes(), 8 * 33);
}

#[test]
fn a_filter_spectrum_has_the_axis_order_of_the_signal_unless_its_lines_would_exceed_a_binding() {
    let strides = |side, limits| {
        let image = Transform::convolve_real(&[side, side], &[side, side], Mode::Circular);
        let exec_plan = exec_plan(&image, limits);
        assert_eq!(exec_plan.filter_bytes() as usize, 8 * side * (side / 2 + 1));
        let filter = exec_plan.passes.iter().find_map(|pass| pass.subproblem.filter.as_ref());
        filter.map(|filter| [0, 1].map(|axis| filter.stride(axis) == 1))
    };
    let small = card(49152, 1024, 1 << 20);
    assert_eq!(strides(128, small), Some([false, true]));
    assert_eq!(strides(256, small), Some([true, false]));
}
