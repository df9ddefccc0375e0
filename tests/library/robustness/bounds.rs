//! Tests that the documented limits are exact, and that planning within them needs little memory
//! beyond its tables.

use wgfft::ErrorKind::{InvalidArgument, OutOfMemory, Unsupported};
use wgfft::cufft::{PlanMany, Type};
use wgfft::{Basis, Complex32, Mode, Plan, Stft, Transform, Window, fftfreq, rfftfreq, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::Case;
use wgfft_testkit::devices::{gpu, noop_device};
use wgfft_testkit::oracle::Kind;

#[test]
fn exceeding_a_limit_allocates_only_the_error_message() {
    let (gpu, many) = (noop_device(Default::default()), vec![1; 1_000_000]);
    let line = || Transform::c2c(&[8]);
    let cases = [
        (Transform::c2c(&[1; 33]), "33 entries"),
        (Transform::c2c(&many), "at most 32 axes"),
        (line().axes(&many), "`axes`"),
        (line().input_shape(&many), "`input_shape`"),
        (line().output_shape(&many), "`output_shape`"),
        (line().input_strides(&many), "`input_strides`"),
        (line().output_strides(&many), "`output_strides`"),
        (Transform::r2r(&[8], &[Basis::Dct2; 33]), "bases"),
        (Transform::convolve_real(&[8], &many, Mode::Full), "filter's shape"),
        (Transform::r2c(&[usize::MAX]).batch(usize::MAX).in_place(), "1099511627776 points"),
        (Transform::convolve_real(&[8], &[(1 << 40) + 1], Mode::Valid), "1099511627776 points"),
        (Transform::stft_real(Stft::new(1 << 41, 2).hop(8)), "at most 1099511627776"),
        (Transform::stft_real(Stft::new(8, 2).fft_length((1 << 30) + 1)), "and 1073741824"),
        (line().batch((1 << 37) + 1), "1099511627776 points"),
        (Transform::c2c(&[1 << 30; 32]).batch(0), "1099511627776 points"),
    ];
    for (transform, phrase) in &cases {
        let refusal = || assert_error(gpu.plan(transform), Unsupported, &[phrase]);
        let allocated = allocation_counter::measure(refusal).bytes_total;
        assert!(allocated <= 4096, "{allocated} bytes to say {phrase:?}");
    }
    assert_error(PlanMany::new(Type::C2C, &many, 1).forward(), Unsupported, &["n has 1000000"]);
    for n in [0, (1 << 30) + 1, usize::MAX] {
        assert_error(fftfreq(n, 1.0), InvalidArgument, &["1073741824"]);
        assert_error(rfftfreq(n, 1.0), InvalidArgument, &["1073741824"]);
    }
    assert_error(fftfreq(8, 0.0), InvalidArgument, &["`spacing` 0"]);
}

#[test]
fn a_line_that_kernels_cannot_index_runs_only_on_host_data() {
    let gpu = noop_device(Default::default());
    let buffer = gpu.buffer::<u8>(8).unwrap();
    for (transform, phrase) in [
        (Transform::c2c(&[(1 << 30) + 1]), "at most 1073741824"),
        (Transform::r2r(&[(1 << 29) + 2], &[Basis::Dct1]), "at most 536870913"),
        (Transform::r2r(&[1 << 29], &[Basis::Dst1]), "at most 536870911"),
        (Transform::convolve_real(&[8], &[(1 << 30) + 1], Mode::Valid), "at most 1073741824"),
        (Transform::stft_real(Stft::new(1 << 30, 2)), "at most 1073741824"),
    ] {
        assert_error(
            gpu.plan(&transform).unwrap().submit(&buffer, &buffer),
            Unsupported,
            &[phrase, "host data"],
        );
    }
}

#[test]
fn a_result_too_large_for_the_host_is_an_error() {
    let far_apart = Transform::r2c(&[8]).batch(2).output_strides(&[1 << 55, 1]);
    let (plan, rows) = (noop_device(Default::default()).plan(&far_apart).unwrap(), [0_f32; 16]);
    assert_error(plan.run::<_, Complex32>(&rows), OutOfMemory, &["the host has no room"]);
}

#[test]
fn the_highest_rank_works() {
    let shape = Vec::from_iter((0..32).map(|axis| if axis % 4 == 1 { 2 } else { 1 }));
    Case::whole(Kind::R2c, &shape).assert_right(gpu());
    let batched = Transform::convolve_real(&[1; 32], &[1; 33], Mode::Same).batch(2).axes(&[31]);
    assert_eq!(noop_device(Default::default()).plan(&batched).unwrap().output().span(), 2);
}

#[test]
fn the_largest_batch_is_planned_and_printed_with_few_allocations() {
    let gpu = noop_device(Default::default());
    let plan = gpu.plan(&Transform::c2c(&[8]).batch(1 << 37)).unwrap();
    let printing = allocation_counter::measure(|| {
        assert!(plan.to_string().contains("dispatches: 1048576\n"), "{plan}");
    });
    assert!(printing.count_total < 1000 && plan.dispatch_count() == 1 << 20, "{printing:?}");
}

#[test]
fn planning_needs_host_memory_only_in_proportion_to_its_tables() {
    let kinds: [fn(usize) -> Transform; 6] = [
        |n| Transform::c2c(&[n]),
        |n| Transform::c2c(&[n + 3]),
        |n| Transform::r2c(&[100]).batch(n),
        |n| Transform::r2r(&[n], &[Basis::Dct2]).window(0, Window::HANN),
        |n| Transform::stft_real(Stft::new(n, 256)).inverse(),
        |n| Transform::convolve_real(&[n], &[n / 2], Mode::Full),
    ];
    for transform in kinds.iter().flat_map(|kind| [100_000, 1_000_000].map(kind)) {
        let (gpu, mut plan) = (noop_device(wgpu::Limits::default()), None);
        let planning = allocation_counter::measure(|| plan = gpu.plan(&transform).ok());
        let plan = plan.unwrap();
        // The no-op device keeps its buffers in host memory, so the filter's spectrum counts too.
        let filter = if plan.filter().is_some() { 2 * plan.output().span_bytes() } else { 0 };
        let limit = (16 << 20) + 8 * table_bytes(&plan) + filter;
        assert!(planning.bytes_max <= limit, "{} bytes for\n{plan}", planning.bytes_max);
    }
}

fn table_bytes(plan: &Plan) -> u64 {
    let text = plan.to_string();
    text.split("tables: ").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok()).unwrap()
}
