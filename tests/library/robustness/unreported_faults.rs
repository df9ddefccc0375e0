//! Tests of a device that drops work without any error from wgpu, as can happen on OpenGL and
//! Metal.
//!
//! These tests need `scripts/rigs/failing_opengl.c` between wgpu and the driver.

use wgfft::ErrorKind::{Device, DeviceLost};
use wgfft::{Complex32, Context, Mode, Plan, Result, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::limited;

/// Creating a buffer of one of these sizes makes the failing driver start that fault.
const RESET: usize = 0xdead0;
const LOST_PASS: usize = 0xdead4;
const LOST_COPIES: usize = 0xdead8;
const STRICT_BOUNDS: usize = 0xdeadc;

fn inject(gpu: &Context, fault: usize) {
    gpu.buffer::<u8>(fault).unwrap();
}

fn with_compute_shaders() -> Context {
    limited(wgpu::Limits::default())
}

fn without_compute_shaders() -> Context {
    limited(wgpu::Limits::downlevel_webgl2_defaults())
}

/// Transforms 64 samples of value `level`, and returns bin 0, which is their sum. Runs reuse their
/// buffers, so dropped work would leave the previous run's result.
fn sum(plan: &Plan, level: f32) -> Result<f32> {
    plan.run::<_, Complex32>(&[level; 64]).map(|bins| bins[0].re)
}

fn after_one_run(gpu: &Context) -> Plan {
    let plan = gpu.plan(&Transform::r2c(&[64])).unwrap();
    assert_eq!(sum(&plan, 1.0).unwrap(), 64.0);
    plan
}

#[test]
#[ignore = "needs the failing OpenGL driver"]
fn a_run_never_gives_an_earlier_runs_result() {
    let cases =
        [RESET, LOST_PASS, LOST_COPIES].map(|fault| (with_compute_shaders as fn() -> _, fault));
    for (open, fault) in cases.into_iter().chain([(without_compute_shaders as fn() -> _, RESET)]) {
        let gpu = open();
        let plan = after_one_run(&gpu);
        inject(&gpu, fault);
        assert_error(sum(&plan, 2.0), DeviceLost, &["did not run", "new context"]);
    }
}

#[test]
#[ignore = "needs the failing OpenGL driver"]
fn a_lost_pass_is_an_error_for_whatever_waits_next() {
    let gpu = with_compute_shaders();
    let (plan, input) = (after_one_run(&gpu), gpu.upload(&[2.0_f32; 64]).unwrap());
    let (output, mut feed) = (gpu.buffer::<Complex32>(33).unwrap(), plan.feed(1).unwrap());
    inject(&gpu, LOST_PASS);
    plan.submit(&input, &output).unwrap();
    assert_error(gpu.download::<f32>(&output), DeviceLost, &[]);
    assert_error(gpu.wait(), DeviceLost, &[]);
    feed.push(1, &[2.0_f32; 64]).unwrap();
    assert_error::<Option<Vec<Complex32>>>(feed.pop(), DeviceLost, &[]);
}

#[test]
#[ignore = "needs the failing OpenGL driver"]
fn a_lost_filter_or_upload_is_an_error_when_a_result_depends_on_it() {
    let gpu = with_compute_shaders();
    let plan = gpu.plan(&Transform::convolve_real(&[64], &[1], Mode::Same)).unwrap();
    inject(&gpu, LOST_PASS);
    plan.set_filter(&[1.0_f32]).unwrap();
    let mut data = [3.0_f32; 64];
    assert_error(plan.run_into(&[1.0_f32; 64], &mut data), DeviceLost, &[]);
    assert_eq!(data, [3.0; 64]);

    let gpu = with_compute_shaders();
    inject(&gpu, LOST_COPIES);
    let large = gpu.upload(&vec![1.0_f32; 1 << 19]).unwrap();
    assert_error(gpu.download::<f32>(large.slice(..4)), DeviceLost, &[]);
}

#[test]
#[ignore = "needs the failing OpenGL driver"]
fn planning_runs_no_kernel_on_buffers_that_are_too_small() {
    let gpu = with_compute_shaders();
    inject(&gpu, STRICT_BOUNDS);
    assert_eq!(sum(&after_one_run(&gpu), 2.0).unwrap(), 128.0);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_device_that_stops_drawing_when_another_is_dropped_gives_an_error() {
    let adapter = Context::adapters().remove(0);
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let open = || pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let (device, queue) = open();
    let plan = after_one_run(&Context::from_device(device, queue).unwrap());
    drop(open());
    assert_error(sum(&plan, 2.0), DeviceLost, &["another device of the same adapter"]);
}

#[test]
#[ignore = "needs OpenGL"]
fn an_error_during_a_submit_is_not_mistaken_for_lost_work() {
    let gpu = with_compute_shaders();
    let (plan, output) = (after_one_run(&gpu), gpu.buffer::<Complex32>(33).unwrap());
    let [input, destroyed] = [(); 2].map(|()| gpu.upload(&[2.0_f32; 64]).unwrap());
    let [valid, refused] = [&input, &destroyed].map(|buffer| plan.bind(buffer, &output).unwrap());
    destroyed.destroy();
    assert_error(refused.submit(), Device, &["destroyed"]);
    assert_eq!(sum(&plan, 2.0).unwrap(), 128.0);

    // These commands do run, although an invalid call in a callback makes their submit fail.
    gpu.queue().on_submitted_work_done(move || input.map_async(wgpu::MapMode::Read, .., drop));
    assert_error(valid.submit(), Device, &[]);
    assert_eq!(sum(&plan, 3.0).unwrap(), 192.0);
}

#[test]
#[ignore = "needs the failing OpenGL driver"]
fn a_lost_pass_from_submit_pass_is_an_error_too() {
    let gpu = with_compute_shaders();
    let (input, output) = (gpu.buffer::<f32>(64).unwrap(), gpu.buffer::<Complex32>(33).unwrap());
    let bound = after_one_run(&gpu).bind(&input, &output).unwrap();
    inject(&gpu, LOST_PASS);
    gpu.submit_pass(|pass| bound.dispatch(pass)).unwrap();
    assert_error(gpu.wait(), DeviceLost, &["did not run"]);
}
