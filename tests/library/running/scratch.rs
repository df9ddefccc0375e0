//! Tests of how the caller limits a plan's scratch, or supplies the scratch buffer.

use wgfft::ErrorKind::InvalidArgument;
use wgfft::{Complex32, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{Case, KINDS};
use wgfft_testkit::devices::{gpu, limited, tiny};
use wgfft_testkit::oracle::{Kind, noise};

#[test]
fn one_buffer_can_serve_many_plans_in_one_submit() {
    let gpu = limited(tiny());
    let plans =
        [300, 67, 256].map(|n| gpu.plan(&Transform::c2c(&[n]).batch(5).in_place()).unwrap());
    assert!(plans.iter().all(|plan| plan.scratch_bytes() > 0));
    let largest = plans.iter().map(|plan| plan.scratch_bytes()).max().unwrap();
    let scratch = gpu.buffer::<u8>(largest as usize).unwrap();

    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let results = plans.map(|plan| {
        let input: Vec<Complex32> =
            bytemuck::pod_collect_to_vec(&noise(2 * plan.input().span(), 1));
        let data = gpu.upload(&input).unwrap();
        plan.with_scratch(&scratch).unwrap().encode_in_place(&mut encoder, &data).unwrap();
        (data, plan.run::<_, Complex32>(&input).unwrap())
    });
    assert!(gpu.download::<u32>(&scratch).unwrap().iter().all(|&word| word == 0));
    gpu.queue().submit([encoder.finish()]);
    assert!(gpu.download::<u32>(&scratch).unwrap().iter().any(|&word| word != 0));
    for (data, alone) in results {
        assert_eq!(gpu.download::<Complex32>(&data).unwrap(), alone);
    }
}

#[test]
fn a_scratch_limit_splits_the_batch_into_chunks() {
    let gpu = limited(tiny());
    for kind in KINDS {
        let whole = Case::rows(kind, 300).in_place();
        let capped = Case { max_scratch_bytes: 10_000, ..whole.clone() };
        let [whole_plan, capped_plan] = [&whole, &capped].map(|case| case.plan(&gpu));
        assert!(whole_plan.scratch_bytes() > 10_000 && capped_plan.scratch_bytes() <= 10_000);
        assert!(capped_plan.dispatch_count() > whole_plan.dispatch_count());
        capped.assert_right(&gpu);
    }
}

#[test]
fn a_scratch_limit_that_is_too_low_is_an_error_that_gives_the_minimum() {
    let rows = Transform::c2c(&[65536]).batch(3).in_place();
    let too_little = gpu().plan(&rows.clone().max_scratch_bytes(524287));
    assert_error(too_little, InvalidArgument, &["is 524287", "at least 524288 bytes"]);
    assert_eq!(gpu().plan(&rows.max_scratch_bytes(524288)).unwrap().scratch_bytes(), 524288);

    // Lines that overwrite each other's input cannot be split into chunks.
    let transposing =
        Transform::c2c(&[16]).batch(9).input_strides(&[1, 9]).output_strides(&[16, 1]);
    let too_little = gpu().plan(&transposing.in_place().max_scratch_bytes(1000));
    assert_error(too_little, InvalidArgument, &["at least 1152 bytes"]);
}

#[test]
fn a_c2r_along_several_axes_needs_no_scratch_if_it_may_overwrite_its_input() {
    let preserving = Case::whole(Kind::C2r, &[40, 16, 35]);
    let overwriting = Case { overwrite_input: true, ..preserving.clone() };
    let bytes = [&preserving, &overwriting].map(|case| case.plan(gpu()).scratch_bytes());
    assert_eq!(bytes, [40 * 16 * 18 * 8, 0]);
    overwriting.assert_right(gpu());
}

#[test]
fn a_scratch_limit_selects_one_slow_pass_instead_of_two_that_need_scratch() {
    let fast = Case::packed(Kind::C2c, &[9, 4096, 16], &[1, 2]).in_place();
    let without_scratch = Case { max_scratch_bytes: 0, ..fast.clone() };
    let webgpu = limited(wgpu::Limits::default());
    assert_eq!([&fast, &without_scratch].map(|case| case.plan(&webgpu).dispatch_count()), [3, 2]);
    without_scratch.assert_right(&webgpu);
}

#[test]
fn an_invalid_scratch_buffer_is_refused() {
    let transposing =
        Transform::c2c(&[16]).batch(9).input_strides(&[1, 9]).output_strides(&[16, 1]);
    let plan = gpu().plan(&transposing.in_place()).unwrap();
    let [short, data] = [1148, 1152].map(|bytes| gpu().buffer::<u8>(bytes).unwrap());
    assert_error(plan.with_scratch(&short), InvalidArgument, &["holds 1148", "needs 1152"]);
    let lent = plan.with_scratch(&data).unwrap();
    assert_error(lent.submit_in_place(&data), InvalidArgument, &["lend another"]);
    let uniform = gpu().device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 1152,
        usage: wgpu::BufferUsages::UNIFORM,
        mapped_at_creation: false,
    });
    assert_error(plan.with_scratch(&uniform), InvalidArgument, &["scratch", "STORAGE"]);
}
