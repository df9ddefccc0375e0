//! Tests that long use leaks neither host memory nor device memory.

use wgfft::{Complex32, Context, Mode, Stft, Transform};
use wgfft_testkit::devices::{gpu, limited};

/// Returns the bytes that stay allocated after `work`: on this thread's heap, and on the device.
fn growth(gpu: &Context, work: impl FnOnce()) -> [i64; 2] {
    // Only Vulkan and DX12 report their allocations.
    let on_the_device = || {
        gpu.wait().unwrap();
        gpu.device()
            .generate_allocator_report()
            .map_or(0, |report| report.total_allocated_bytes as i64)
    };
    let before = on_the_device();
    let heap = allocation_counter::measure(|| {
        work();
        gpu.wait().unwrap();
    });
    [heap.bytes_current, on_the_device() - before]
}

/// Runs two equal rounds, and asserts that the second leaks at most `slack` bytes. The first round
/// fills the caches and the pools.
///
/// Returns the growth of the whole process, which includes the driver and other threads, and
/// therefore other tests.
#[allow(clippy::print_stdout, reason = "scripts/sweep shows these figures")]
fn assert_no_leak(gpu: &Context, what: &str, slack: i64, mut round: impl FnMut(usize)) -> i64 {
    let resident = || memory_stats::memory_stats().unwrap().physical_mem as i64;
    round(0);
    let before = resident();
    let [host, device] = growth(gpu, || round(1));
    let resident = resident() - before;
    println!(
        "{what}: the heap grew by {host} bytes, the device by {device}, the process by {resident}"
    );
    assert!(host <= slack && device <= slack, "{what} left {host} and {device} bytes");
    resident
}

/// Executes a plan that needs scratch `count` times, divided among all the ways to run a plan.
fn check_executions(count: usize) -> i64 {
    let gpu = limited(gpu().device().limits());
    let transposing =
        Transform::c2c(&[16]).batch(8).input_strides(&[1, 8]).output_strides(&[16, 1]);
    let plan = gpu.plan(&transposing.in_place()).unwrap();
    assert!(plan.scratch_bytes() > 0);
    let (buffer, zeros) = (gpu.buffer::<Complex32>(128).unwrap(), [Complex32::ZERO; 128]);
    let bound = plan.bind_in_place(&buffer).unwrap();
    let mut feed = plan.feed::<Complex32, Complex32>(1).unwrap();
    assert_no_leak(&gpu, &format!("{count} executions"), 64 << 10, |_| {
        for _ in 0..count / 5 {
            plan.submit_in_place(&buffer).unwrap();
            bound.submit().unwrap();
            let mut encoder = gpu.device().create_command_encoder(&Default::default());
            plan.encode_in_place(&mut encoder, &buffer).unwrap();
            gpu.queue().submit([encoder.finish()]);
            feed.push(8, &zeros).unwrap();
            plan.run::<_, Complex32>(&zeros).unwrap();
            feed.pop().unwrap();
        }
    })
}

/// Creates and runs `count` different plans in each round. `shape` gives the length and the batch
/// of each.
fn check_plans(count: usize, slack: i64, shape: fn(usize) -> [usize; 2]) -> i64 {
    let gpu = limited(gpu().device().limits());
    assert_no_leak(&gpu, &format!("{count} plans"), slack, |round| {
        for [length, batch] in (0..count).map(|i| shape(2 * i + round)) {
            let plan = gpu.plan(&Transform::c2c(&[length]).batch(batch)).unwrap();
            plan.run::<_, Complex32>(&vec![Complex32::ONE; length * batch]).unwrap();
        }
    })
}

/// Sends `count` blocks of many lengths through a filter, an STFT and its inverse.
fn check_streams(count: usize) -> i64 {
    let gpu = limited(gpu().device().limits());
    let lowpass = Transform::convolve_real(&[256], &[9], Mode::Same).decimate(3);
    let frames = Transform::stft_real(Stft::new(256, 16));
    let [mut filter, mut forward, mut inverse] =
        [lowpass, frames.clone(), frames.inverse()].map(|job| gpu.stream(&job).unwrap());
    filter.set_filter(&[1.0_f32; 9]).unwrap();
    assert_no_leak(&gpu, &format!("{count} blocks"), 256 << 10, |_| {
        for block in 0..count {
            let filtered: Vec<f32> = filter.push(&vec![1.0_f32; block * 37 % 600]).unwrap();
            let spectra: Vec<Complex32> = forward.push(&filtered).unwrap();
            inverse.push::<_, f32>(&spectra).unwrap();
        }
    })
}

#[test]
fn streams_leak_no_memory() {
    check_streams(300);
}

#[test]
#[ignore = "needs a real GPU"]
fn twenty_thousand_blocks_of_a_stream_leak_no_memory() {
    assert!(check_streams(20_000) <= 4 << 20);
}

#[test]
fn executions_leak_no_memory() {
    check_executions(2000);
}

#[test]
fn plans_leak_no_memory() {
    check_plans(500, 256 << 10, |i| [2 + i / 2 % 3, 1 + i / 6]);
}

#[test]
#[ignore = "needs a real GPU"]
fn a_hundred_thousand_executions_leak_no_memory() {
    assert!(check_executions(100_000) <= 4 << 20);
}

/// Reported in AMDGPU.jl #1053.
#[test]
#[ignore = "needs a real GPU"]
fn three_thousand_plans_of_hundreds_of_lengths_leak_no_memory() {
    let shape = |i: usize| [1 + i / 2 / 10 * 2 + i % 2, 2 + i / 2 % 10];
    assert!(check_plans(3000, 2 << 20, shape) <= 32 << 20);
}
