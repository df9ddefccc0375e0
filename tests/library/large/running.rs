//! Tests the memory, the progress and the errors of partitioned plans.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use wgfft::ErrorKind::{InvalidArgument, Io, OutOfMemory, Unsupported};
use wgfft::{Boundary, Complex32, Context, Mode, Norm, Plan, Stft, Transform};
use wgfft_testkit::assert_error;
use wgfft_testkit::devices::{gpu, limited, noop_device};
use wgfft_testkit::oracle::{noise, relative_error};
use wgfft_testkit::skip::report_skipped;

use super::small;
use crate::running::sources_and_sinks::{Array, samples};

fn error_of(actual: &[Complex32], expected: &[Complex32]) -> f64 {
    let numbers = |values| bytemuck::cast_slice::<_, f32>(values).iter().copied();
    relative_error(numbers(actual).zip(numbers(expected).map(f64::from)))
}

/// Runs the plan, and returns the most that the device has allocated whenever it reports progress.
fn peak_bytes(gpu: &Context, plan: &Plan) -> Option<u64> {
    let device = gpu.device().clone();
    let allocated =
        move || device.generate_allocator_report().map(|report| report.total_allocated_bytes);
    let peak = Arc::new(AtomicU64::new(allocated()?));
    let seen = Arc::clone(&peak);
    let plan =
        plan.with_progress(move |_| _ = seen.fetch_max(allocated().unwrap(), Ordering::Relaxed));
    plan.run::<_, Complex32>(&samples(plan.input().span())).unwrap();
    Some(peak.load(Ordering::Relaxed))
}

#[test]
fn the_limit_on_device_memory_is_kept() {
    const LIMIT: u64 = 1 << 20;
    let filtering = Transform::convolve_complex(&[1 << 18], &[9], Mode::Same);
    for transform in [
        Transform::c2c(&[512, 512]),
        Transform::c2c(&[1 << 18]),
        Transform::c2c(&[512]).batch(512),
        filtering,
    ] {
        let gpu = limited(gpu().device().limits()).with_memory_limit(LIMIT);
        let Some(idle) = gpu.device().generate_allocator_report() else {
            return report_skipped("only Vulkan and DX12 report their allocations");
        };
        let plan = gpu.plan(&transform).unwrap();
        plan.filter().inspect(|_| plan.set_filter(&[1.0_f32; 9]).unwrap());
        let peak = peak_bytes(&gpu, &plan).unwrap() - idle.total_allocated_bytes;
        assert!(peak <= LIMIT && plan.host_run_bytes() <= LIMIT, "{peak} bytes for {plan}");
    }
}

#[test]
fn the_host_allocates_only_the_scratch_that_the_plan_reports() {
    let (gpu, points) = (gpu().with_memory_limit(1 << 20), 1 << 18);
    let (plane, line) = (Transform::c2c(&[512, 512]), Transform::c2c(&[points]));
    for (transform, copies) in
        [(plane.clone(), 0), (plane.in_place(), 0), (line.clone(), 0), (line.in_place(), 1)]
    {
        let (plan, input, mut output) =
            (gpu.plan(&transform).unwrap(), samples(points), samples(points));
        assert_eq!(plan.host_scratch_bytes(), copies * plan.input().span_bytes(), "{plan}");
        let run = || match plan.to_string().contains("in place") {
            true => plan.run_in_place(&mut output).unwrap(),
            false => plan.run_into(&input, &mut output).unwrap(),
        };
        let peak = allocation_counter::measure(run).bytes_max;
        assert!(peak <= plan.host_scratch_bytes() + (256 << 10), "{peak} bytes for {plan}");
    }
}

#[test]
fn scratch_that_the_host_cannot_give_is_an_error_before_anything_is_written() {
    let line = Transform::c2c(&[1 << 37]).input_strides(&[0]).output_shape(&[3]);
    let plan = noop_device(Default::default()).plan(&line).unwrap();
    assert_eq!(plan.host_scratch_bytes(), 1 << 40);
    let mut output = [Complex32::ONE; 3];
    assert_error(
        plan.run_into(&[Complex32::ZERO], &mut output),
        OutOfMemory,
        &["1099511627776 bytes"],
    );
    assert_eq!(output, [Complex32::ONE; 3]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_and_its_scratch_must_fit_the_host_together() {
    let statistics = std::fs::read_to_string("/proc/meminfo").unwrap();
    let totals =
        statistics.lines().filter(|it| it.starts_with("MemTotal") || it.starts_with("SwapTotal"));
    let kibibytes: usize =
        totals.map(|it| it.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap()).sum();
    // A plane has 8 MiB, so the result and the scratch each take over half of the memory.
    let planes = (kibibytes / (16 << 10) + 1).next_multiple_of(256);
    let volume = Transform::c2r(&[planes, 2048, 1024]).input_strides(&[0, 0, 1]);
    let plan = noop_device(Default::default()).plan(&volume).unwrap();
    let plan = plan.with_progress(|_| panic!("the run has begun"));
    assert_error(plan.run::<_, f32>(&[Complex32::ONE; 513]), OutOfMemory, &["result"]);
}

#[test]
fn progress_rises_to_one_and_the_inverse_of_a_shorter_batch_works() {
    let fractions = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&fractions);
    let planned =
        small().plan(&Transform::c2c(&[96 * 96]).batch(3).normalize(Norm::Backward)).unwrap();
    let (plan, input) = (planned.with_batch(2).unwrap(), samples(2 * 96 * 96));
    let watched = plan.with_progress(move |fraction| seen.lock().unwrap().push(fraction));
    let bins: Vec<Complex32> = watched.run(&input).unwrap();
    let all = std::mem::take(&mut *fractions.lock().unwrap());
    assert!(
        all.len() > 20 && all.is_sorted() && all[0] >= 0.0 && all.last() == Some(&1.0),
        "{all:?}"
    );
    assert!(error_of(&plan.inverse().unwrap().run(&bins).unwrap(), &input) <= 5e-7);
    assert!(plan.dispatch_count() < planned.dispatch_count());

    watched.with_batch(0).unwrap().run::<Complex32, Complex32>(&[]).unwrap();
    assert_eq!(*fractions.lock().unwrap(), [1.0]);
}

#[test]
fn a_source_and_a_sink_may_be_the_same_storage() {
    let (gpu, filtering) = (small(), Transform::convolve_complex(&[96 * 96], &[12], Mode::Same));
    let transposing =
        Transform::c2c(&[96, 96]).in_place().input_strides(&[96, 1]).output_strides(&[1, 96]);
    for transform in [Transform::c2c(&[96, 96]), Transform::c2c(&[96 * 96]), filtering, transposing]
    {
        let plan = gpu.plan(&transform).unwrap();
        plan.filter().inspect(|_| plan.set_filter(&noise(12, 1)).unwrap());
        let expected: Vec<Complex32> = plan.run(&samples(96 * 96)).unwrap();
        for is_readable in [false, true] {
            let mut data = Array::new(samples(96 * 96));
            data.is_readable = is_readable;
            plan.run_with(&data, &data).unwrap();
            assert!(data.to_vec() == expected, "{plan}");
        }
    }
}

#[test]
fn a_sink_that_can_be_read_needs_no_scratch() {
    let plan = gpu().with_memory_limit(1 << 20).plan(&Transform::c2c(&[512, 512])).unwrap();
    let mut data = Array::new(samples(1 << 18));
    data.is_readable = true;
    let peak = allocation_counter::measure(|| plan.run_with(&data, &data).unwrap()).bytes_max;
    assert!(peak <= 256 << 10, "{peak} bytes");
}

#[test]
fn a_failed_run_in_place_says_that_the_data_is_partly_transformed() {
    for transform in [Transform::c2c(&[96, 96]), Transform::c2c(&[96]).batch(96)] {
        let gpu = small();
        let device = gpu.device().clone();
        let plan = gpu.plan(&transform.in_place()).unwrap().with_progress(move |done| {
            // A run that stays on the device writes nothing during its first half.
            if done > 0.7 {
                device.destroy();
            }
        });
        let error = plan.run_in_place(&mut samples(96 * 96)).unwrap_err();
        assert!(error.to_string().ends_with("The data is partly transformed"), "{error}");

        let mut data = samples(96 * 96);
        let error = plan.run_in_place(&mut data).unwrap_err();
        assert!(!error.to_string().contains("partly") && data == samples(96 * 96), "{error}");
    }
}

#[test]
fn a_failed_sink_of_an_in_place_plan_says_that_the_data_is_partly_transformed() {
    let plan = small().plan(&Transform::c2c(&[96]).batch(96).in_place()).unwrap();
    let mut data = Array::new(samples(96 * 96));
    data.fails_from = 96 * 95;
    assert_error(plan.run_with(&data, &data), Io, &["partly transformed"]);
}

#[test]
fn a_clone_keeps_its_own_filter() {
    let plan = small().plan(&Transform::convolve_real(&[9001], &[1], Mode::Same)).unwrap();
    let ones = [1.0_f32; 9001];
    assert_error(plan.run::<_, f32>(&ones), InvalidArgument, &["no filter yet"]);
    plan.set_filter(&[2.0_f32]).unwrap();
    let clone = plan.clone();
    plan.set_filter(&[3.0_f32]).unwrap();
    for (plan, gain) in [(clone, 2.0), (plan, 3.0)] {
        assert!(plan.run::<_, f32>(&ones).unwrap().iter().all(|x| (x - gain).abs() < 1e-5));
    }
}

#[test]
fn what_needs_the_whole_array_on_the_device_is_refused() {
    let gpu = small();
    let (plan, buffer) =
        (gpu.plan(&Transform::c2c(&[96, 96])).unwrap(), gpu.buffer::<u8>(8).unwrap());
    let phrases = ["largest buffer has 16384", "host memory"];
    assert_error(plan.submit(&buffer, &buffer), Unsupported, &phrases);
    assert_error(plan.feed::<Complex32, Complex32>(1), Unsupported, &phrases);
    assert_error(plan.profile(), Unsupported, &phrases);
}

#[test]
fn a_transform_that_cannot_be_partitioned_is_refused_with_the_reason() {
    let gpu = noop_device(Default::default());
    let long_frames = Stft::new(1 << 29, 1 << 28);
    for (transform, reason) in [
        (Transform::stft_real(long_frames.clone().boundary(Boundary::Even)), "constant boundary"),
        (Transform::stft_real(long_frames).inverse(), "2 frames that overlap"),
    ] {
        assert_error(gpu.plan(&transform), Unsupported, &["largest buffer", reason]);
    }
    assert_error(
        gpu.with_memory_limit(100).plan(&Transform::c2c(&[64])),
        Unsupported,
        &["memory limit of 100 bytes"],
    );
}

#[test]
fn the_memory_that_an_error_asks_for_is_enough() {
    let gpu = noop_device(Default::default());
    for transform in [Transform::c2c(&[1 << 20]), Transform::r2c(&[1 << 21])] {
        let message = gpu.with_memory_limit(20_000).plan(&transform).unwrap_err().to_string();
        let (_, rest) = message.split_once("it needs ").unwrap_or_else(|| panic!("{message}"));
        let needed = rest.split(' ').next().unwrap().parse().unwrap();
        assert!(gpu.with_memory_limit(needed).plan(&transform).is_ok(), "{message}");
    }
}

#[test]
fn a_shorter_batch_takes_less_host_scratch() {
    let plan = small().plan(&Transform::c2r(&[96, 96]).batch(10)).unwrap();
    let (single, bins) = (plan.with_batch(1).unwrap(), samples(96 * 49));
    assert_eq!(
        [plan.host_scratch_bytes(), single.host_scratch_bytes()],
        [10, 1].map(|count| count * 96 * 49 * 8)
    );
    let expected: Vec<f32> = plan.run(&bins.repeat(10)).unwrap();
    assert!(single.run::<_, f32>(&bins).unwrap() == expected[..96 * 96]);
}

#[test]
fn a_long_c2r_ignores_the_imaginary_parts_of_its_real_bins() {
    // The Nyquist bin lies in the first column, in another, nowhere, and in a line for Bluestein's algorithm.
    for length in [96 * 96, 75 * 78, 75 * 75, 2 * 4099] {
        let (plan, count) =
            (small().plan(&Transform::c2r(&[length]).batch(2)).unwrap(), length / 2 + 1);
        let mut bins = samples(2 * count);
        let expected: Vec<f32> = plan.run(&bins).unwrap();
        for row in bins.chunks_mut(count) {
            row[0].im = f32::NAN;
            if length % 2 == 0 {
                row[count - 1].im = f32::INFINITY;
            }
        }
        assert!(plan.trips().is_some() && plan.run::<_, f32>(&bins).unwrap() == expected, "{plan}");
    }
}
