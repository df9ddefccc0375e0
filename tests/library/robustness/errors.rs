//! Tests that each mistake by a caller gives an error that names the argument, the numbers and the
//! remedy.

use wgfft::ErrorKind::{self, InvalidArgument, InvalidTransform, Unsupported};
use wgfft::cufft::{PlanMany, Type};
use wgfft::{Complex32, Context, Precision, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{buffer_with, device_with, gpu, limited, noop_device};
use wgfft_testkit::skip::report_skipped;

#[test]
fn invalid_transforms_are_refused() {
    let rows = || Transform::c2c(&[8]).batch(4);
    let cases: Vec<(Transform, &[&str])> = vec![
        (Transform::c2c(&[]), &["shape is empty"]),
        (Transform::r2c(&[0]), &["axis 0", "length 0"]),
        (rows().axes(&[]), &["`axes` is empty"]),
        (rows().axes(&[1]), &["axis 1", "[8]"]),
        (rows().axes(&[0, 0]), &["axis 0 twice"]),
        (rows().input_strides(&[1]), &["input_strides", "[4, 8]", "the batch's first"]),
        (rows().output_strides(&[0, 1]), &["overlap", "the batch (length 4, stride 0)"]),
        (
            rows().output_strides(&[7, 1]),
            &["the batch (length 4, stride 7) and axis 0 (length 8, stride 1)"],
        ),
        (rows().input_strides(&[9, 1]).in_place(), &["in place", "output_strides"]),
        (rows().output_offset(1).in_place(), &["in place", "input_offset"]),
        (rows().scale(f64::NAN), &["scale", "NaN"]),
        (rows().scale(1e60), &["scale", "1e60"]),
        (rows().input_offset(usize::MAX), &["input", "more bytes than can be addressed"]),
        (rows().output_strides(&[usize::MAX, 1]), &["output", "more bytes than can be addressed"]),
    ];
    for (transform, phrases) in cases {
        assert_error(gpu().plan(&transform), InvalidTransform, phrases);
    }
}

#[test]
fn transforms_beyond_the_devices_limits_are_unsupported() {
    let (device, queue) = device_with(wgpu::Features::empty(), wgpu::Limits::default());
    let webgpu = Context::from_device(device, queue).unwrap();
    let cases: Vec<(Transform, &[&str])> = vec![
        (
            Transform::c2c(&[8]).precision(Precision::Double),
            &["f64", "SHADER_F64", "EmulatedDouble", "Single"],
        ),
        (Transform::c2c(&[1024, 40000]), &["327680000 bytes", "268435456", "host memory"]),
        (Transform::c2c(&[30_000_001]), &["bytes of scratch", "268435456"]),
    ];
    let buffer = webgpu.buffer::<u8>(8).unwrap();
    for (transform, phrases) in cases {
        let on_buffers = webgpu.plan(&transform).and_then(|plan| plan.submit(&buffer, &buffer));
        assert_error(on_buffers, Unsupported, phrases);
    }
}

#[test]
fn calls_that_cufft_refuses_are_refused() {
    let call = |kind| PlanMany::new(kind, &[8], 2);
    assert_error(
        call(Type::C2C).input(&[8], 1, 8).forward(),
        InvalidTransform,
        &["onembed is null"],
    );
    assert_error(
        call(Type::C2C).output(&[8], 1, 8).inverse(),
        InvalidTransform,
        &["inembed is null"],
    );
    let ranks_differ = call(Type::C2C).input(&[8, 8], 1, 8).output(&[8], 1, 8);
    assert_error(ranks_differ.forward(), InvalidTransform, &["inembed is [8, 8]", "n is [8]"]);
    assert_error(call(Type::R2C).inverse(), InvalidTransform, &["R2C", "C2R"]);
    assert_error(call(Type::C2R).forward(), InvalidTransform, &["C2R", "inverse"]);
}

#[test]
fn host_data_of_the_wrong_type_or_length_is_refused() {
    let plan = gpu().plan(&Transform::r2c(&[8]).batch(2)).unwrap();
    assert_error(
        plan.run::<f32, Complex32>(&[0.0; 15]),
        InvalidArgument,
        &["holds 15", "needs 16"],
    );
    assert_error(
        plan.run::<f32, f32>(&[0.0; 16]),
        InvalidArgument,
        &["takes f32 and gives Complex32"],
    );
    assert_error(plan.run::<_, Complex32>(&[Complex32::ZERO; 16]), InvalidArgument, &["takes f32"]);
    assert_error(plan.with_batch(3), InvalidArgument, &["3", "2"]);
}

#[test]
fn invalid_buffers_are_refused_before_anything_is_recorded() {
    let plan = gpu().plan(&Transform::r2c(&[8])).unwrap();
    let (input, output) = (gpu().upload(&[1.0_f32; 32]).unwrap(), gpu().buffer::<f32>(10).unwrap());
    let uniform = buffer_with(wgpu::BufferUsages::UNIFORM);
    let cases: Vec<(_, _, &[&str])> = vec![
        (
            input.slice(..),
            output.slice(..32),
            &["output buffer holds 32 bytes", "byte 40", "R2C of 8 points", "[5]"],
        ),
        (input.slice(..28), output.slice(..), &["input buffer holds 28 bytes", "byte 32"]),
        (input.slice(4..), output.slice(..), &["byte 4", "input_offset"]),
        (uniform.slice(..), output.slice(..), &["input", "STORAGE"]),
        (input.slice(..32), input.slice(64..), &["one buffer", "shared_buffer"]),
    ];
    let mut encoder = gpu().device().create_command_encoder(&Default::default());
    for (input, output, phrases) in cases {
        assert_error(plan.encode(&mut encoder, input, output), InvalidArgument, phrases);
    }
    assert_error(
        plan.encode_in_place(&mut encoder, &input),
        InvalidArgument,
        &["out of place", "in_place"],
    );
    gpu().queue().submit([encoder.finish()]);
    assert_eq!(gpu().download::<f32>(&output).unwrap(), [0.0; 10]);
}

#[test]
fn buffers_that_do_not_match_the_placement_are_refused() {
    let [a, b] = [(); 2].map(|()| gpu().buffer::<Complex32>(32).unwrap());
    let in_place = gpu().plan(&Transform::c2c(&[8]).in_place()).unwrap();
    assert_error(in_place.submit(&a, &b), InvalidArgument, &["`_in_place`"]);
    let shared = gpu().plan(&Transform::c2c(&[8]).shared_buffer()).unwrap();
    assert_error(shared.submit(&a, &b), InvalidArgument, &["two buffers"]);
    assert_error(shared.submit(&a, a.slice(56..)), InvalidArgument, &["0..64", "56..120"]);
}

#[test]
fn invalid_transfers_are_refused() {
    let buffer = gpu().buffer::<f32>(3).unwrap();
    assert_error(gpu().buffer::<f32>(usize::MAX), Unsupported, &["the device's largest"]);
    assert_error(
        gpu().download::<Complex32>(&buffer),
        InvalidArgument,
        &["12 bytes", "8 bytes each"],
    );
    assert_error(
        gpu().download::<u8>(buffer.slice(1..5)),
        InvalidArgument,
        &["1..5", "multiples of 4"],
    );
    assert_error(
        gpu().download::<f32>(&buffer_with(wgpu::BufferUsages::STORAGE)),
        InvalidArgument,
        &["COPY_SRC"],
    );
}

#[test]
fn a_device_whose_bindings_are_too_small_is_unsupported() {
    let gpu = limited(wgpu::Limits { max_storage_buffer_binding_size: 1024, ..Default::default() });
    let plan = gpu.plan(&Transform::c2c(&[8])).unwrap();
    assert_error(plan.submit((), ()), Unsupported, &["binding_size", "2048"]);
}

#[test]
fn a_destroyed_buffer_gives_no_stale_result() {
    let (gpu, transform) = (gpu(), Transform::c2c(&[2]).in_place());
    let (plan, buffer) = (gpu.plan(&transform).unwrap(), gpu.upload(&[1.0_f32; 4]).unwrap());
    let bound = plan.bind_in_place(&buffer).unwrap();
    gpu.download::<f32>(&buffer).unwrap();
    buffer.destroy();
    assert_error(gpu.download::<f32>(&buffer), ErrorKind::Device, &["destroyed"]);
    assert_error(plan.submit_in_place(&buffer), ErrorKind::Device, &["destroyed"]);
    assert_error(bound.submit(), ErrorKind::Device, &["destroyed"]);

    // When the caller submits the commands, the error goes to the caller's own error scope.
    let scope = gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    bound.encode(&mut encoder);
    gpu.queue().submit([encoder.finish()]);
    assert!(pollster::block_on(scope.pop()).is_some());
}

#[test]
fn a_batch_that_cannot_be_streamed_is_refused_with_the_reason_why() {
    let noop = noop_device(Default::default());
    let capped = noop.plan(&Transform::c2c(&[65537]).batch(20000).max_scratch_bytes(1024));
    assert!(!capped.as_ref().unwrap_err().to_string().contains("largest buffer"));
    assert_error(capped, InvalidArgument, &["`max_scratch_bytes` is 1024", "batch of 20000"]);
    let long_frames = Transform::stft_real(wgfft::Stft::new(1 << 27, 1 << 27)).inverse().batch(2);
    assert_error(noop.plan(&long_frames), Unsupported, &["largest buffer", "shorter frame"]);

    let limited = noop.with_memory_limit(1 << 20);
    let overlapping = Transform::stft_real(wgfft::Stft::new(1 << 16, 2048).hop(16)).inverse();
    assert_error(
        limited.plan(&overlapping),
        Unsupported,
        &["128 frames that overlap", "longer hop"],
    );
    let reflected = Transform::stft_real(wgfft::Stft::torch(1 << 20, 1 << 18));
    assert_error(limited.plan(&reflected), Unsupported, &["use `Boundary::Zeros`", "more memory"]);
}

#[test]
fn a_buffer_of_another_context_is_refused() {
    let [ours, theirs] = [(); 2].map(|()| wgfft::Context::new().unwrap());
    if cfg!(feature = "wgpu-30") && ours.device().adapter_info().backend == wgpu::Backend::Gl {
        return report_skipped("wgpu 30 cannot tell the buffers of two OpenGL devices apart");
    }
    let [_own, foreign] = [&ours, &theirs].map(|gpu| gpu.upload(&[1.0_f32; 4]).unwrap());
    assert_error(ours.download::<f32>(&foreign), ErrorKind::Device, &[]);
    let plan = ours.plan(&Transform::c2c(&[2]).in_place()).unwrap();
    assert_error(plan.submit_in_place(&foreign), ErrorKind::Device, &[]);
}

/// A memory limit would affect the other tests, so this test reruns itself in a separate process.
#[test]
#[cfg(target_os = "linux")]
fn tables_too_large_for_the_host_are_an_error() {
    const IS_LIMITED: &str = "WGFFT_TEST_MEMORY_IS_LIMITED";
    if std::env::var_os(IS_LIMITED).is_none() {
        let output = std::process::Command::new("sh")
            .args(["-c", r#"ulimit -v 750000 && exec "$0" --exact "$1""#])
            .arg(std::env::current_exe().unwrap())
            .arg(std::thread::current().name().unwrap())
            .envs([(IS_LIMITED, "1"), ("MALLOC_ARENA_MAX", "1")])
            .output()
            .unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
    let (max_buffer_size, max_storage_buffer_binding_size) = (2000 << 20, 2000 << 20);
    let required_limits =
        wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..Default::default() };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = wgpu::Device::noop(&descriptor);
    let gpu = wgfft::Context::from_device(device, queue).unwrap();
    let windowed = Transform::r2c(&[1 << 27]).input_shape(&[9]).window(0, wgfft::Window::HANN);
    for transform in [Transform::c2c(&[100_000_007]), windowed] {
        assert_error(gpu.plan(&transform), ErrorKind::OutOfMemory, &["the host has no room"]);
    }
}
