//! Any strides, offsets and placement give the right outputs, and write nothing else.

use fastrand::Rng;
use wgfft::cufft::{PlanMany, Type};
use wgfft::{Complex32, Transform, wgpu};

use crate::case::{Case, KINDS, Placement, SMALL_SAMPLE_TOLERANCE};
use crate::devices::{gpu, limited};
use crate::oracle::{Kind, Oracle, noise, relative_error};

impl Case {
    /// One of `lengths` along any axis of an array of rank 1 to 4, laid out at random.
    pub fn random(random: &mut Rng, lengths: &[usize], most_per_batch_axis: usize) -> Self {
        let kind = random.choice(KINDS).unwrap();
        let mut shape: Vec<_> =
            (0..random.usize(1..=4)).map(|_| random.usize(1..=most_per_batch_axis)).collect();
        let axis = random.usize(..shape.len());
        shape[axis] = *random.choice(lengths).unwrap();

        let mut strides = kind.lengths(shape[axis]).map(|length| {
            let mut shape = shape.clone();
            shape[axis] = length;
            nested_strides(random, &shape)
        });
        let mut offsets = [random.usize(..4), random.usize(..4)];
        match random.u8(..4) {
            // Inputs that overlap or repeat.
            0 => strides[0][random.usize(..shape.len())] = random.usize(..3),
            1 if kind.widths() == [2, 2] => {
                (strides[0], offsets[0]) = (strides[1].clone(), offsets[1])
            }
            _ => {}
        }
        let placement =
            random.choice([Placement::TwoBuffers, Placement::SharedBuffer, Placement::InPlace]);
        Self { kind, shape, axis, strides, offsets, placement: placement.unwrap() }
    }
}

/// The axes nest in a random order, some with gaps.
fn nested_strides(random: &mut Rng, shape: &[usize]) -> Vec<usize> {
    let mut order: Vec<_> = (0..shape.len()).collect();
    random.shuffle(&mut order);
    let mut strides = vec![0; shape.len()];
    let mut next = 1;
    for axis in order {
        strides[axis] = next + random.choice([0, 0, 1, 2]).unwrap();
        next = strides[axis] * shape[axis];
    }
    strides
}

#[test]
fn random_layouts() {
    let mut random = Rng::with_seed(5);
    for _ in 0..300 {
        Case::random(&mut random, &[1, 2, 3, 4, 6, 7, 12, 16, 35, 48, 100], 6).assert_right(gpu());
    }
}

#[test]
fn random_layouts_on_a_tiny_device() {
    let tiny = limited(wgpu::Limits {
        max_compute_workgroup_storage_size: 512,
        max_compute_invocations_per_workgroup: 8,
        max_compute_workgroups_per_dimension: 64,
        ..wgpu::Limits::downlevel_defaults()
    });
    let mut random = Rng::with_seed(6);
    for _ in 0..100 {
        Case::random(&mut random, &[1, 2, 5, 8, 18, 64, 105, 128], 5).assert_right(&tiny);
    }
}

#[test]
fn real_rows_in_place_need_no_scratch_when_padded() {
    for (kind, n) in
        [(Kind::R2c, 512), (Kind::C2r, 512), (Kind::R2c, 45), (Kind::C2r, 45), (Kind::R2c, 6)]
    {
        let strides = kind.widths().map(|width| vec![(n / 2 + 1) * 2 / width, 1]);
        let case = Case { strides, placement: Placement::InPlace, ..Case::rows(kind, n) };
        case.assert_right(gpu());

        let by_default = gpu().plan(&kind.transform(&[n]).batch(case.shape[0]).in_place()).unwrap();
        assert_eq!([by_default.input().strides(), by_default.output().strides()], case.strides);
        assert_eq!((by_default.dispatches(), by_default.scratch_bytes()), (1, 0));
    }
}

#[test]
fn outputs_may_interleave_without_nesting() {
    let strides = [vec![3, 1], vec![3, 2]];
    Case { shape: vec![2, 3], strides, ..Case::rows(Kind::C2c, 3) }.assert_right(gpu());
}

#[test]
fn a_batch_can_exceed_the_workgroups_of_one_dimension() {
    let few =
        limited(wgpu::Limits { max_compute_workgroups_per_dimension: 50, ..Default::default() });
    for gpu in [gpu(), &few] {
        Case { shape: vec![65536, 2], ..Case::rows(Kind::C2c, 2) }.assert_right(gpu);
    }
    let rows = Case { shape: vec![1001, 512], ..Case::rows(Kind::C2c, 512) };
    Case { placement: Placement::InPlace, ..rows }.assert_right(&few);
}

/// Columns become rows in place, so nearly every workgroup's output is some other's input.
pub fn check_columns_to_rows_in_place(columns: usize) {
    let call = PlanMany::new(Type::C2C, &[1024], columns).input(&[1024], columns, 1).output(
        &[1024],
        1,
        1024,
    );
    let plan = gpu().plan(&call.in_place().forward().unwrap()).unwrap();
    assert_eq!((plan.dispatches(), plan.scratch_bytes()), (2, 8 * 1024 * columns as u64));

    let case = Case {
        shape: vec![columns, 1024],
        strides: [vec![1, columns], vec![1024, 1]],
        placement: Placement::InPlace,
        ..Case::rows(Kind::C2c, 1024)
    };
    assert_eq!(gpu().plan(&case.transform()).unwrap().to_string(), plan.to_string());
    case.assert_right(gpu());
}

#[test]
fn columns_become_rows_in_place() {
    check_columns_to_rows_in_place(600);
}

#[test]
fn run_returns_the_span_with_zeros_in_the_gaps_whatever_the_placement() {
    let apart = Transform::r2c(&[6]).batch(2).input_strides(&[7, 1]).output_strides(&[9, 2]);
    let apart = apart.input_offset(1).output_offset(3);
    let input = noise(20, 7);
    for transform in [apart.clone(), apart.clone().shared_buffer(), apart.in_place()] {
        let plan = gpu().plan(&transform).unwrap();
        assert_eq!((plan.input().span(), plan.output().span()), (14, 19));
        assert_eq!(plan.output().shape(), [2, 4]);

        let mut output: Vec<Complex32> = plan.run(&input).unwrap();
        for row in 0..2 {
            let bins = (0..4).map(|k| std::mem::take(&mut output[3 + 9 * row + 2 * k]));
            let expected = Oracle::new(Kind::R2c, 6).line(&input[1 + 7 * row..][..6]);
            assert!(
                relative_error(bins.flat_map(|bin| [bin.re, bin.im]).zip(expected))
                    <= SMALL_SAMPLE_TOLERANCE
            );
        }
        assert_eq!(output, [Complex32::ZERO; 19]);
    }
}
