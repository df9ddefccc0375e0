//! Tests how a device's limits shape plans, and which problems they rule out.

use super::*;
use crate::{ErrorKind, Mode, Planes, Stft};

/// Returns the kind and the message of the error that planning gives.
fn refusal(transform: Transform, limits: Limits) -> (ErrorKind, String) {
    let error = planned(&transform, &cost_model_for(limits)).unwrap_err();
    (error.kind(), error.to_string())
}

#[track_caller]
fn assert_unsupported(transform: Transform, limits: Limits, cause: &str) {
    let (kind, message) = refusal(transform, limits);
    assert!(kind == ErrorKind::Unsupported && message.contains(cause), "{message}");
}

#[test]
fn transfers_and_submits_shrink_with_the_largest_buffer() {
    let sizes = |limits: Limits| {
        let submit = DeviceProfile::new(GpuFamily::Unknown, limits).max_submit_time();
        (limits.transfer_bytes(), submit.as_micros())
    };
    assert_eq!(sizes(NVIDIA), (8 << 20, 100_000));
    assert_eq!(sizes(card(16384, 256, 5000)), (640, 1));
}

#[test]
fn a_line_is_bounded_by_the_registers_and_by_its_tables() {
    let longest = |limits: Limits| {
        [Precision::Single, Precision::Double]
            .map(|precision| cost_model_for(limits).profile.longest_line(precision))
    };
    assert_eq!(longest(NVIDIA), [24576, 12288]);
    assert_eq!(longest(card(16384, 256, 4096)), [128, 64]);
}

#[test]
fn host_data_goes_in_even_chunks_of_at_most_one_transfer() {
    let chunk = |count| {
        let plan_set =
            plan_set(&Transform::c2c(&[1024]).batch(count), &cost_model_for(NVIDIA)).unwrap();
        plan_set.chunk.map(|chunk| chunk.problem.shape()[0])
    };
    assert_eq!([1024, 1025, 3072, 1 << 20].map(chunk), [None, Some(513), Some(1024), Some(1024)]);
}

#[test]
fn what_a_device_cannot_do_is_refused_with_its_cause() {
    let doubles = Transform::c2c(&[8]).precision(Precision::Double);
    assert_unsupported(doubles, METAL, "lacks SHADER_F64");
    assert_unsupported(Transform::c2c(&[1 << 26]), WEBGPU, "host memory");
    assert_unsupported(Transform::stft_real(Stft::new(1 << 27, 8)), WEBGPU, "host memory");
    assert_unsupported(Transform::c2c(&[20_000_003]), WEBGPU, "bytes of scratch");
    let long_taps = Transform::convolve_real(&[8], &[1 << 27], Mode::Same);
    assert_unsupported(long_taps, WEBGPU, "the filter of");
}

#[test]
fn an_error_names_the_scratch_limit_only_if_the_device_has_enough_memory() {
    let capped = |n| refusal(Transform::c2c(&[n]).in_place().max_scratch_bytes(8), WEBGPU).0;
    assert_eq!(
        [1 << 20, 20_000_003].map(capped),
        [ErrorKind::InvalidArgument, ErrorKind::Unsupported]
    );
}

#[test]
fn a_scratch_limit_that_only_chunks_of_host_data_could_meet_is_refused() {
    let columns = Transform::c2c(&[1024]).batch(4096).input_strides(&[1, 4096]);
    let transposed = columns.output_strides(&[1024, 1]).in_place().max_scratch_bytes(0);
    let refusal = plan_set(&transposed, &cost_model_for(NVIDIA)).err().map(|error| error.kind());
    assert_eq!(refusal, Some(ErrorKind::InvalidArgument));
}

#[test]
fn planes_take_a_copy_only_where_a_kernel_cannot_bind_them_all() {
    let passes = |split: &Transform, storage_buffers| {
        exec_plan(split, Limits { storage_buffers, ..WEBGPU }).passes.len()
    };
    let rows = Transform::c2c(&[64]).batch(4);
    let both = rows.input_planes(Planes::Buffers).output_planes(Planes::Buffers);
    assert_eq!([4, 5, 6].map(|buffers| passes(&both, buffers)), [2, 1, 1]);

    // A filter takes a buffer too.
    let filtered = Transform::convolve_complex(&[64], &[64], Mode::Circular).batch(4);
    let one = filtered.input_planes(Planes::Buffers);
    assert_eq!([4, 5].map(|buffers| passes(&one, buffers)), [2, 1]);
}

#[test]
fn a_plan_has_at_most_a_million_dispatches() {
    let lines = Transform::c2c(&[1 << 14]).batch(1 << 20).in_place().max_scratch_bytes(1 << 17);
    let message = "2097152 dispatches, and a plan has at most 1048576";
    assert_unsupported(lines, Limits { buffer_bytes: 1 << 40, ..WEBGPU }, message);
}

#[test]
fn more_workgroups_than_a_grid_holds_take_several_dispatches() {
    let limits = Limits { workgroups: 100, ..NVIDIA };
    let exec_plan = exec_plan(&Transform::c2c(&[4096]).batch(10202), limits);
    let mut grids = Vec::new();
    exec_plan.for_each_dispatch(&exec_plan.problem, |dispatch| grids.push(dispatch.grid()));
    assert_eq!(grids, [[99, 52]; 2]);
    assert_eq!(exec_plan.bytes_moved(&exec_plan.problem), 2 * 8 * 4096 * 10202);
}
