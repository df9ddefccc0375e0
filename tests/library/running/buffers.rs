//! Tests of `submit`, `encode` and `bind` on slices of the caller's buffers.

use std::time::Duration;

use wgfft::ErrorKind::{Device, Unsupported};
use wgfft::{Complex32, Context, Plan, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, limited};
use wgfft_testkit::oracle::noise;

const N: usize = 16;
const ROW_BYTES: u64 = 8 * N as u64;

fn complex_noise(count: usize) -> Vec<Complex32> {
    bytemuck::pod_collect_to_vec(&noise(2 * count, 9))
}

/// Returns a plan for `rows` rows, an input for it, and the output that `run` gives.
fn plan_and_data(gpu: &Context, rows: usize) -> (Plan, Vec<Complex32>, Vec<Complex32>) {
    let plan = gpu.plan(&Transform::c2c(&[N]).batch(rows)).unwrap();
    let input = complex_noise(rows * N);
    let expected = plan.run(&input).unwrap();
    (plan, input, expected)
}

fn encoder(gpu: &Context) -> wgpu::CommandEncoder {
    gpu.device().create_command_encoder(&Default::default())
}

#[test]
fn slices_may_start_at_any_complex_element() {
    // WebGPU's limits allow a binding to start only at a multiple of 256 bytes.
    let gpu = limited(wgpu::Limits::default());
    let (plan, input, expected) = plan_and_data(&gpu, 3);
    for (skip_in, skip_out) in [(1, 0), (0, 31), (33, 5)] {
        let source = gpu.upload(&[&vec![Complex32::ZERO; skip_in], &input[..]].concat()).unwrap();
        let destination = gpu.buffer::<Complex32>(skip_out + 3 * N).unwrap();
        plan.submit(source.slice(8 * skip_in as u64..), destination.slice(8 * skip_out as u64..))
            .unwrap();
        let padded = [&vec![Complex32::ZERO; skip_out], &expected[..]].concat();
        assert_eq!(gpu.download::<Complex32>(&destination).unwrap(), padded);
    }
}

#[test]
fn each_call_in_one_submit_keeps_its_own_offsets_and_count() {
    let (plan, input, expected) = plan_and_data(gpu(), 6);
    let (source, destination) =
        (gpu().upload(&input).unwrap(), gpu().buffer::<Complex32>(6 * N).unwrap());
    let mut encoder = encoder(gpu());
    for (first, count) in [(0, 1), (1, 0), (1, 3), (4, 2)] {
        let at = first * ROW_BYTES;
        plan.with_batch(count)
            .unwrap()
            .encode(&mut encoder, source.slice(at..), destination.slice(at..))
            .unwrap();
    }
    gpu().queue().submit([encoder.finish()]);
    assert_eq!(gpu().download::<Complex32>(&destination).unwrap(), expected);
}

#[test]
fn nothing_runs_until_the_caller_submits() {
    let (plan, input, expected) = plan_and_data(gpu(), 2);
    let (source, destination) =
        (gpu().buffer::<Complex32>(2 * N).unwrap(), gpu().buffer::<Complex32>(2 * N).unwrap());
    gpu().queue().write_buffer(&source, 0, bytemuck::cast_slice(&[Complex32::ONE; 2 * N]));
    let mut encoder = encoder(gpu());
    plan.encode(&mut encoder, &source, &destination).unwrap();
    plan.bind(&source, &destination)
        .unwrap()
        .dispatch(&mut encoder.begin_compute_pass(&Default::default()));
    gpu().wait().unwrap();
    assert_eq!(gpu().download::<Complex32>(&destination).unwrap(), [Complex32::ZERO; 2 * N]);

    gpu().queue().write_buffer(&source, 0, bytemuck::cast_slice(&input));
    gpu().queue().submit([encoder.finish()]);
    assert_eq!(gpu().download::<Complex32>(&destination).unwrap(), expected);
}

#[test]
fn recording_neither_submits_nor_polls() {
    let gpu = limited(wgpu::Limits::default());
    let (plan, input, _) = plan_and_data(&gpu, 2);
    let (source, destination) =
        (gpu.upload(&input).unwrap(), gpu.buffer::<Complex32>(2 * N).unwrap());
    let usage = wgpu::BufferUsages::MAP_READ;
    let unmapped = gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage,
        mapped_at_creation: false,
    });
    // Any submit or poll on this device would run the callback.
    let (send, mapped) = std::sync::mpsc::channel();
    unmapped.map_async(wgpu::MapMode::Read, .., move |result| send.send(result).unwrap());

    let mut encoder = encoder(&gpu);
    plan.with_batch(1).unwrap().encode(&mut encoder, &source, &destination).unwrap();
    plan.bind(&source, &destination)
        .unwrap()
        .dispatch(&mut encoder.begin_compute_pass(&Default::default()));
    assert!(mapped.try_recv().is_err());
    gpu.wait().unwrap();
    assert!(mapped.try_recv().is_ok());
}

#[test]
fn a_bound_plan_outlives_its_plan_and_runs_repeatedly() {
    let input = complex_noise(N);
    let data = gpu().upload(&input).unwrap();
    let unitary = Transform::c2c(&[N]).normalize(wgfft::Norm::Ortho).in_place();
    let bound = gpu().plan(&unitary).unwrap().bind_in_place(&data).unwrap();

    // The fourth power of a unitary DFT is the identity.
    let mut encoder = encoder(gpu());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    (0..4).for_each(|_| bound.dispatch(&mut pass));
    drop((pass, bound));
    gpu().queue().submit([encoder.finish()]);
    let output: Vec<Complex32> = gpu().download(&data).unwrap();
    assert!(output.iter().zip(&input).all(|(a, b)| (a - b).norm() < 2e-6));
}

#[test]
fn dispatching_a_bound_plan_allocates_nothing_of_its_own() {
    let (gpu, plan) = (gpu(), gpu().plan(&Transform::c2c(&[8]).in_place()).unwrap());
    let bound = plan.bind_in_place(&gpu.buffer::<Complex32>(8).unwrap()).unwrap();
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    let allocations =
        allocation_counter::measure(|| (0..1000).for_each(|_| bound.dispatch(&mut pass)));
    // wgpu's list of commands reallocates a few times as it grows.
    assert!(allocations.count_total <= 30, "{allocations:?}");
}

#[test]
fn with_batch_shortens_the_first_batch_axis_whatever_its_stride() {
    let shape = [5, 3, N];
    let layouts = [[3 * N, N, 1], [N, 5 * N, 1], [1, 5, 15]];
    let input = complex_noise(15 * N);
    for (from, to) in layouts.iter().flat_map(|from| layouts.iter().map(move |to| (from, to))) {
        let transform = |shape| {
            Transform::c2c(shape).axes(&[2]).input_strides(from).output_strides(to).in_place()
        };
        let results = [
            gpu().plan(&transform(&shape)).unwrap().with_batch(4).unwrap().with_batch(2).unwrap(),
            gpu().plan(&transform(&[2, 3, N])).unwrap(),
        ]
        .map(|plan| {
            let data = gpu().upload(&input).unwrap();
            plan.submit_in_place(
                data.slice(..plan.input().span_bytes().max(plan.output().span_bytes())),
            )
            .unwrap();
            gpu().download::<Complex32>(&data).unwrap()
        });
        assert!(
            results[0].iter().zip(&results[1]).all(|(a, b)| (a - b).norm() < 1e-5),
            "{from:?} to {to:?}"
        );
    }
}

#[test]
fn upload_and_download_keep_any_plain_data() {
    let buffer = gpu().upload(&[1_u32, 2, 3, 4]).unwrap();
    assert_eq!(gpu().download::<u32>(buffer.slice(4..12)).unwrap(), [2, 3]);
    assert_eq!(gpu().download::<f32>(&gpu().upload::<f32>(&[]).unwrap()).unwrap(), [0.0; 0]);
    assert_eq!(gpu().download::<f32>(&gpu().buffer::<f32>(3).unwrap()).unwrap(), [0.0; 3]);
}

#[test]
fn one_pass_submits_many_bound_plans() {
    let (plan, input, expected) = plan_and_data(gpu(), 3);
    let one_row = plan.with_batch(1).unwrap();
    let (source, destination) = (gpu().upload(&input).unwrap(), gpu().upload(&input).unwrap());
    let bind = |start| one_row.bind(source.slice(start..), destination.slice(start..)).unwrap();
    let rows = [0, ROW_BYTES, 2 * ROW_BYTES].map(bind);
    let submit = || gpu().submit_pass(|pass| rows.iter().for_each(|row| row.dispatch(pass)));
    submit().unwrap();
    assert_eq!(gpu().download::<Complex32>(&destination).unwrap(), expected);

    source.destroy();
    assert_error(submit(), Device, &["destroyed"]);
    let raster = limited(wgpu::Limits::downlevel_webgl2_defaults());
    assert_error(raster.submit_pass(|_| ()), Unsupported, &["compute shaders"]);
}

#[test]
fn a_wait_with_a_timeout_says_whether_the_work_has_finished() {
    let (plan, input, expected) = plan_and_data(gpu(), 3);
    let (source, destination) = (gpu().upload(&input).unwrap(), gpu().upload(&input).unwrap());
    for gpu in [gpu().clone(), gpu().spinning()] {
        plan.submit(&source, &destination).unwrap();
        assert!(gpu.wait_for(Duration::MAX).unwrap());
        plan.submit(&source, &destination).unwrap();
        while !gpu.wait_for(Duration::ZERO).unwrap() {}
    }
    assert_eq!(gpu().download::<Complex32>(&destination).unwrap(), expected);
}

#[test]
fn the_estimated_time_follows_the_batch() {
    let plan = gpu().plan(&Transform::c2c(&[N]).batch(100_000)).unwrap();
    let times =
        [&plan, &plan.with_batch(50_000).unwrap()].map(|plan| plan.estimated_time().unwrap());
    assert!((1.8..2.2).contains(&times[0].div_duration_f64(times[1])), "{times:?}");
    let raster = limited(wgpu::Limits::downlevel_webgl2_defaults());
    assert_eq!(raster.plan(&Transform::c2c(&[N])).unwrap().estimated_time(), None);
}
