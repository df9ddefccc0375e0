//! Tests of arrays that span several buffers.

use bytemuck::{cast_slice, cast_vec};
use fastrand::Rng;
use wgfft::ErrorKind::{InvalidArgument, InvalidTransform, Unsupported};
use wgfft::{
    ArrayPlan, Basis, Complex32, Context, Element, ElementType, Mode, Norm, Stft, Transform, f16,
};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{Case, KINDS};
use wgfft_testkit::devices::{gpu, shared_with_buffers_of, with_buffers_of};
use wgfft_testkit::generate::RandomCase;
use wgfft_testkit::oracle::{Kind, noise, relative_error};
use wgfft_testkit::sampling::affordable;

use super::{SMALL_BYTES, small, solver};

/// Runs a plan in f32 on noise, and returns the numbers of its input and of its output.
fn run(gpu: &Context, plan: &ArrayPlan) -> (Vec<f32>, Vec<f32>) {
    match [plan.input(), plan.output()].map(|side| side.element() == ElementType::F32) {
        [true, true] => run_as::<f32, f32>(gpu, plan),
        [true, false] => run_as::<f32, Complex32>(gpu, plan),
        [false, true] => run_as::<Complex32, f32>(gpu, plan),
        [false, false] => run_as::<Complex32, Complex32>(gpu, plan),
    }
}

fn run_as<I: Element, O: Element>(gpu: &Context, plan: &ArrayPlan) -> (Vec<f32>, Vec<f32>) {
    let input = gpu.array::<I>(plan.input().shape()).unwrap();
    let numbers = noise(plan.input().span_bytes() as usize / 4, 1);
    input.write(cast_slice(&numbers)).unwrap();
    if plan.to_string().contains(", in place") {
        plan.submit_in_place(&input).unwrap();
        return (numbers, cast_vec(input.download().unwrap()));
    }
    let output = gpu.array::<O>(plan.output().shape()).unwrap();
    plan.submit(&input, &output).unwrap();
    assert!(
        cast_slice::<_, f32>(&input.download().unwrap()) == numbers,
        "the input was written by {plan}"
    );
    (numbers, cast_vec(output.download().unwrap()))
}

/// The case must be packed, and in f32. Returns the printed plan.
#[track_caller]
fn assert_right(gpu: &Context, case: &Case, is_in_place: bool) -> String {
    let transform = case.transform_without_layout().axes(&case.axes);
    let mut plan =
        gpu.plan_arrays(&if is_in_place { transform.in_place() } else { transform }).unwrap();
    let tally = gpu.buffer::<u32>(2).unwrap();
    if case.extras.stores {
        plan = plan.with_binding("tally", &tally).unwrap();
    }
    let (input, output) = run(gpu, &plan);
    let error = relative_error(
        output.into_iter().zip(case.expected(input.into_iter().map(f64::from).collect())),
    );
    assert!(error <= case.tolerance(), "error {error:.2e} in {case:?}\n{plan}");
    if case.extras.stores {
        case.assert_each_was_stored_once(gpu, &tally);
    }
    plan.to_string()
}

#[test]
fn a_volume_takes_one_pass_for_each_axis_and_no_copy() {
    let gpu = small();
    for kind in KINDS {
        let text = assert_right(&gpu, &Case::whole(kind, &[21, 16, 30]), false);
        assert!(text.contains("stages: 3") && !text.contains("copy"), "{text}");
    }
    assert_right(&gpu, &Case::whole(Kind::C2c, &[21, 16, 30]), true);
}

#[test]
fn intermediate_arrays_with_long_rows_may_have_another_order_of_axes() {
    let gpu = with_buffers_of(1 << 16);
    let with_room = gpu.with_memory_limit(1 << 24);
    for kind in KINDS {
        let case = Case::whole(kind, &[10, 11, 270]);
        assert_right(&gpu, &case, false);
        Case { on_the_host: true, ..case }.assert_right(&with_room);
    }
}

#[test]
fn a_plane_takes_two_copies_and_a_batch_none() {
    let gpu = small();
    for kind in KINDS {
        assert!(assert_right(&gpu, &Case::whole(kind, &[75, 90]), false).contains("stages: 4"));
        assert!(
            assert_right(&gpu, &Case::packed(kind, &[75, 91], &[1]), false).contains("stages: 1")
        );
    }
    assert_right(&gpu, &Case::whole(Kind::C2c, &[75, 90]), true);
    assert_right(&gpu, &Case::packed(Kind::C2c, &[75, 90], &[1]), true);
}

pub fn check_arrays(seed: u64, count: usize) {
    let (gpu, mut random) = (shared_with_buffers_of(SMALL_BYTES), Rng::with_seed(seed));
    let length = |random: &mut Rng| random.choice([1, 7, 12, 16, 35, 37, 48]).unwrap();
    let cases = std::iter::repeat_with(|| {
        let drawn = Case::random(&mut random, length, 30_000).with_random_extras(&mut random);
        let mut case =
            Case { extras: drawn.extras, ..Case::packed(drawn.kind, &drawn.shape, &drawn.axes) };
        case.extras.replaces_input = false;
        case.repacked()
    });
    let suitable = cases
        .filter(|case| case.extras.filter.is_none() && case.shape.iter().product::<usize>() > 4096);
    for case in affordable(4, suitable.take(count), |case| case.kind) {
        assert_right(&gpu, &case, false);
    }
}

#[test]
fn random_transforms_are_right_on_arrays() {
    check_arrays(7, 24);
}

#[test]
fn a_solver_and_an_stft_give_the_results_of_one_buffer() {
    let resampling = Transform::r2c(&[21, 16, 30]).resample(&[30, 12, 20]);
    let (small, frames) = (small(), Transform::stft_real(Stft::new(301, 16)).batch(30));
    for (transform, stages) in [
        (solver([21, 16, 30]), 5),
        (
            solver([21, 16, 30])
                .in_place()
                .input_strides(&[480, 30, 1])
                .output_strides(&[480, 30, 1]),
            5,
        ),
        (resampling, 3),
        // These sides fit one buffer, but the spectrum between them does not.
        (solver([8, 16, 32]), 5),
        (Transform::c2c(&[16, 16, 64]).input_shape(&[16, 16, 4]).output_shape(&[4, 4, 64]), 3),
        (frames, 1),
    ] {
        let plan = small.plan_arrays(&transform).unwrap();
        assert!(plan.to_string().contains(&format!("stages: {stages}")), "{plan}");
        let (_, expected) = run(gpu(), &gpu().plan_arrays(&transform).unwrap());
        let error = relative_error(
            run(&small, &plan).1.into_iter().zip(expected.into_iter().map(f64::from)),
        );
        assert!(error <= 6e-7, "error {error:.2e} in {plan}");
    }
}

#[test]
fn the_inverse_restores_an_array_and_may_use_its_input_as_scratch() {
    let (gpu, shape) = (small(), [32, 18, 15]);
    let transform = Transform::r2r(&shape, &[Basis::Dct2]).normalize(Norm::Backward);
    let plan = gpu.plan_arrays(&transform.overwrite_input()).unwrap();
    assert_eq!(plan.scratch_bytes(), 0, "{plan}");
    let ([a, b], data) =
        ([(); 2].map(|()| gpu.array::<f32>(&shape).unwrap()), noise(32 * 18 * 15, 2));
    a.write(&data).unwrap();
    plan.submit(&a, &b).unwrap();
    plan.inverse().unwrap().submit(&b, &a).unwrap();
    assert!(
        relative_error(a.download().unwrap().into_iter().zip(data.into_iter().map(f64::from)))
            <= 6e-7
    );
}

#[test]
fn the_parts_hold_the_array_in_order() {
    let gpu = small();
    let (array, data) =
        (gpu.array::<f16>(&[3, 9001]).unwrap(), Vec::from_iter((0..27_003).map(f16::from_bits)));
    array.write(&data).unwrap();
    let parts = array.parts().flat_map(|(region, buffer)| {
        gpu.download::<u16>(buffer).unwrap().into_iter().take(region.len())
    });
    assert!(array.parts().len() > 3 && parts.eq(0..27_003) && array.download().unwrap() == data);

    let (empty, plan) =
        (gpu.array::<Complex32>(&[0, 8]).unwrap(), Transform::c2c(&[8]).batch(0).in_place());
    gpu.plan_arrays(&plan).unwrap().submit_in_place(&empty).unwrap();
    assert!(empty.download().unwrap().is_empty());
}

#[test]
fn what_does_not_suit_arrays_is_refused() {
    let gpu = small();
    let refuse = |transform: Transform, kind, phrase| {
        assert_error(gpu.plan_arrays(&transform), kind, &[phrase])
    };
    refuse(Transform::c2c(&[96 * 96]), Unsupported, "lines that exceed");
    refuse(Transform::stft_real(Stft::new(9001, 16)), Unsupported, "fit one part");
    refuse(Transform::convolve_real(&[8], &[2], Mode::Same), Unsupported, "`round_trip`");
    refuse(Transform::c2c(&[8, 8]).output_strides(&[1, 8]), InvalidTransform, "row-major");
    refuse(Transform::r2c(&[8]).in_place(), InvalidTransform, "without `in_place`");
    refuse(Transform::r2c(&[8, 8]).in_place(), InvalidTransform, "without `in_place`");
    refuse(
        Transform::c2c(&[64, 64]).max_scratch_bytes(0),
        Unsupported,
        "`max_scratch_bytes` allows 0",
    );
    assert_error(gpu.array::<f32>(&[usize::MAX, 2]), Unsupported, &["512 buffers"]);

    let (plan, array) =
        (gpu.plan_arrays(&Transform::c2c(&[8])).unwrap(), gpu.array::<Complex32>(&[8]).unwrap());
    assert_error(plan.submit(&array, &array), InvalidArgument, &["one array"]);
    assert_error(plan.submit_in_place(&array), InvalidArgument, &["`Transform::in_place`"]);
    assert_error(
        plan.submit(&array, &gpu.array::<f32>(&[8]).unwrap()),
        InvalidArgument,
        &["output is [8] of f32"],
    );
    let elsewhere = small().array::<Complex32>(&[8]).unwrap();
    assert_error(plan.submit(&array, &elsewhere), InvalidArgument, &["another device"]);
    assert_error(array.write(&[Complex32::ONE; 7]), InvalidArgument, &["holds 7", "has 8"]);
}
