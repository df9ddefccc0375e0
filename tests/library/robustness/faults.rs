//! Tests of a device that is lost or out of memory, and of a caller that abandons a run.
//!
//! The ignored tests need `scripts/rigs/failing_vulkan.c` between wgpu and the driver, except that a
//! real GPU can run out of memory by itself.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::{self, Waker};
use std::thread;

use wgfft::ErrorKind::{DeviceLost, OutOfMemory};
use wgfft::{Complex32, Context, Mode, Plan, Result, Transform};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, limited, with_buffers_of};

static ONES: [Complex32; 1 << 15] = [Complex32::ONE; 1 << 15];

/// Returns a context whose buffers are so small that host data is transferred 64 KiB at a time.
fn small_device() -> Context {
    with_buffers_of(1 << 20)
}

fn rows() -> Transform {
    Transform::c2c(&[8]).batch(ONES.len() / 8)
}

fn run_on_ones(plan: &Plan) -> Result<()> {
    let bins: Vec<Complex32> = plan.run(&vec![Complex32::ONE; plan.input().span()])?;
    let expected = |i: usize| Complex32::from(if i.is_multiple_of(8) { 8.0 } else { 0.0 });
    assert!(bins.iter().enumerate().all(|(i, bin)| (bin - expected(i)).norm() < 1e-5));
    Ok(())
}

/// Makes the failing driver report a lost device from its next call on. This buffer size is the
/// signal for that.
fn reset(gpu: &Context) {
    gpu.buffer::<u8>(0xdea00).ok();
}

fn destroy(gpu: &Context) {
    gpu.device().destroy();
}

fn check_every_call_after(lose: fn(&Context)) {
    let gpu = small_device();
    let [input, output] = [(); 2].map(|()| gpu.upload(&ONES).unwrap());
    let plan = gpu.plan(&rows()).unwrap();
    let filtering = gpu.plan(&Transform::convolve_complex(&[8], &[1], Mode::Same)).unwrap();
    let bound = plan.bind(&input, &output).unwrap();
    let mut feed = plan.feed::<Complex32, Complex32>(2).unwrap();
    run_on_ones(&plan).unwrap();
    feed.push(1, &ONES[..8]).unwrap();

    lose(&gpu);
    let outcomes = [
        gpu.wait(),
        gpu.spinning().wait(),
        run_on_ones(&plan),
        plan.submit(&input, &output),
        plan.bind(&input, &output).map(drop),
        plan.profile().map(drop),
        plan.inverse().map(drop),
        bound.submit(),
        filtering.set_filter(&ONES[..1]),
        feed.push(1, &ONES[..8]),
        gpu.plan(&rows()).map(drop),
        gpu.plan(&Transform::r2c(&[6])).map(drop),
        gpu.buffer::<f32>(1).map(drop),
        gpu.upload(&ONES).map(drop),
        gpu.write(&input, &ONES),
        gpu.download::<f32>(&output).map(drop),
        Context::from_device(gpu.device().clone(), gpu.queue().clone()).map(drop),
        feed.pop().map(drop),
    ];
    for (i, outcome) in outcomes.into_iter().enumerate() {
        assert_eq!(outcome.map_err(|error| error.kind()), Err(DeviceLost), "call {i}");
    }
}

fn check_a_run_that_is_interrupted_by(lose: fn(&Context)) {
    for gpu in [small_device, || small_device().spinning()].into_iter().map(|open| open()) {
        let plan = gpu.plan(&rows()).unwrap().with_progress(move |_| lose(&gpu));
        assert_error(run_on_ones(&plan), DeviceLost, &["new context"]);
    }
}

#[test]
fn every_call_on_a_destroyed_device_is_an_error() {
    check_every_call_after(destroy);
}

#[test]
fn a_run_on_a_device_that_is_destroyed_halfway_is_an_error() {
    check_a_run_that_is_interrupted_by(destroy);
}

#[test]
#[ignore = "needs the failing driver"]
fn a_reset_is_an_error_for_every_call_and_every_thread() {
    check_every_call_after(reset);
    check_a_run_that_is_interrupted_by(reset);
    for runs_before in 0..10 {
        let gpu = small_device();
        let plan = gpu.plan(&rows()).unwrap();
        let until_it_fails = || std::iter::repeat_with(|| run_on_ones(&plan)).find(Result::is_err);
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_error(until_it_fails().unwrap(), DeviceLost, &[]));
            }
            (0..runs_before).for_each(|_| run_on_ones(&plan).unwrap());
            reset(&gpu);
        });
    }
}

#[test]
#[ignore = "needs the failing driver, or a real GPU"]
fn running_out_of_memory_is_an_error_after_which_the_context_works() {
    let gpu = limited(gpu().device().limits());
    let (small, large) = (gpu.plan(&rows()).unwrap(), Transform::c2c(&[1 << 23]).in_place());
    let (large, data) = (gpu.plan(&large).unwrap(), gpu.buffer::<Complex32>(1 << 23).unwrap());
    let mut ones = vec![Complex32::ONE; 1 << 23];

    let mut fillers = Vec::new();
    for bytes in [1 << 30, 1 << 27, 1 << 24, 1 << 20, 1 << 16] {
        fillers.extend(std::iter::from_fn(|| gpu.buffer::<u8>(bytes).ok()));
        assert_error(gpu.buffer::<u8>(bytes), OutOfMemory, &[&bytes.to_string()]);
    }
    assert_error(gpu.upload(&ones), OutOfMemory, &[]);
    assert_error(large.submit_in_place(&data), OutOfMemory, &[]);
    assert_error(large.run_in_place(&mut ones), OutOfMemory, &[]);
    assert!(ones.iter().all(|&one| one == Complex32::ONE));
    assert_error(gpu.plan(&Transform::c2c(&[4_000_037])), OutOfMemory, &[]);

    // Freeing one buffer at a time makes each allocation of the call fail in turn.
    let attempt = || gpu.upload(&ones).and_then(|ones| large.submit_in_place(&ones).map(|()| ones));
    let bins = loop {
        match attempt() {
            Ok(bins) => break bins,
            full => assert_error(full, OutOfMemory, &[]),
        }
        fillers.pop().expect("an empty device has room");
        gpu.wait().unwrap();
    };
    drop(fillers);
    let first = gpu.download::<f32>(bins.slice(..8)).unwrap()[0];
    assert!((first / (1 << 23) as f32 - 1.0).abs() < 1e-6, "{first}");
    run_on_ones(&small).unwrap();
}

#[test]
#[ignore = "needs the failing driver, or a real GPU"]
fn memory_that_was_dropped_can_be_allocated_without_a_wait() {
    let gpu = limited(gpu().device().limits());
    let fillers = Vec::from_iter(std::iter::from_fn(|| gpu.buffer::<u8>(1 << 28).ok()));
    // wgpu keeps a buffer with a pending write until the next submit has finished.
    fillers.iter().for_each(|buffer| gpu.queue().write_buffer(buffer, 0, &[1; 4]));
    drop(fillers);
    gpu.buffer::<u8>(1 << 28).unwrap();
}

#[test]
#[ignore = "needs the failing driver"]
fn timestamps_that_stay_zero_are_replaced_by_the_hosts_clock() {
    let gpu = limited(gpu().device().limits());
    let plan = gpu.plan(&rows()).unwrap();
    assert!(plan.profile().unwrap().has_timestamps());
    // This buffer size tells the failing driver to stop writing timestamps.
    gpu.buffer::<u8>(0xc10c0).unwrap();
    let profile = plan.profile().unwrap();
    assert!(!profile.has_timestamps() && !profile.time().is_zero(), "{profile}");
}

/// On native back ends a future is pending only while another thread runs its callback, so each
/// future is polled at most once before it is dropped.
#[test]
fn dropped_futures_leave_the_plan_usable() {
    fn abandon(future: impl Future, polls: usize) {
        let (mut future, mut task) = (pin!(future), task::Context::from_waker(Waker::noop()));
        (0..polls).any(|_| future.as_mut().poll(&mut task).is_ready());
    }
    let gpu = small_device();
    let (plan, buffer) = (gpu.plan(&rows()).unwrap(), gpu.upload(&ONES).unwrap());
    let mut feed = plan.feed::<Complex32, Complex32>(100).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| (0..200).for_each(|_| gpu.wait().unwrap()));
        for polls in (0..2).cycle().take(40) {
            feed.push(1, &ONES[..8]).unwrap();
            abandon(plan.run_async::<_, Complex32>(&ONES), polls);
            abandon(gpu.download_async::<f32>(&buffer), polls);
            abandon(plan.inverse_async(), polls);
            abandon(feed.pop_async(), polls);
        }
    });
    assert!(feed.in_flight() >= 20 && feed.pop().unwrap().unwrap()[0].re == 8.0);
    drop(feed);
    run_on_ones(&plan).unwrap();
}

/// Unwinding drops the run's future while its transfers are in flight.
#[test]
fn a_run_that_is_abandoned_halfway_leaves_the_plan_usable() {
    let plan = small_device().plan(&rows()).unwrap();
    let panicking = plan.with_progress(|_| std::panic::resume_unwind(Box::new(())));
    for _ in 0..3 {
        assert!(catch_unwind(AssertUnwindSafe(|| run_on_ones(&panicking))).is_err());
        run_on_ones(&plan).unwrap();
    }
}

#[test]
#[ignore = "needs the failing driver, or a real GPU"]
fn a_host_run_that_finds_the_device_full_is_partitioned() {
    let gpu = limited(gpu().device().limits());
    let plan = gpu.plan(&Transform::c2c(&[8192, 8192]).in_place()).unwrap();
    let mut fillers = Vec::from_iter(std::iter::from_fn(|| gpu.buffer::<u8>(1 << 28).ok()));
    // That leaves 256 to 511 MiB, and the array has 512.
    fillers.pop();
    assert_error(gpu.buffer::<Complex32>(1 << 26), OutOfMemory, &[]);
    let mut data = vec![Complex32::ZERO; 1 << 26];
    data[0] = Complex32::ONE;
    plan.run_in_place(&mut data).unwrap();
    assert!(plan.trips().is_none() && data.iter().all(|bin| (bin - 1.0).norm() < 1e-6));
}
