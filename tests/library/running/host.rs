//! Tests of host data of any size, and of transfers to and from buffers.

use std::sync::{Arc, Mutex};

use wgfft::ErrorKind::{InvalidArgument, Unsupported};
use wgfft::{Complex32, Context, ContextOptions, Transform, wgpu};
use wgfft_testkit::assert_error;
use wgfft_testkit::case::{Case, KINDS, Placement};
use wgfft_testkit::devices::{device_with, gpu, with_buffers_of};
use wgfft_testkit::extras::Extras;
use wgfft_testkit::oracle::{Kind, noise, relative_error};

/// Returns a context whose largest buffer holds 64 KiB, so that host data is transferred 4 KiB at a
/// time.
fn small() -> Context {
    with_buffers_of(1 << 16)
}

#[track_caller]
fn assert_right_on_the_host(gpu: &Context, case: Case) {
    Case { on_the_host: true, ..case }.assert_right(gpu);
}

#[test]
fn a_batch_may_be_larger_than_any_buffer() {
    let gpu = small();
    for kind in KINDS {
        let rows = Case::packed(kind, &[401, 60], &[1]);
        assert!(rows.plan(&gpu).to_string().contains("from host memory only"));
        assert!(rows.plan(&gpu).host_run_bytes() <= 8 * 4096);
        assert_right_on_the_host(&gpu, rows.clone());
        assert_right_on_the_host(&gpu, rows.in_place());
        assert_right_on_the_host(&gpu, Case::packed(kind, &[7, 60, 61], &[1]));
        // Here a single transform needs several transfers.
        assert_right_on_the_host(&gpu, Case::packed(kind, &[9, 50, 60], &[1, 2]));
    }
    let (plan, buffer) = (Case::rows(Kind::C2c, 60).plan(&gpu), gpu.buffer::<u8>(8).unwrap());
    assert_error(plan.submit(&buffer, &buffer), Unsupported, &["65536", "host memory"]);
}

#[test]
fn callbacks_get_indices_in_the_whole_batch_for_every_chunk() {
    let extras = Extras { loads: true, stores: true, ..Extras::default() };
    assert_right_on_the_host(
        &small(),
        Case { extras, ..Case::packed(Kind::R2c, &[3, 101, 60], &[2]) },
    );
}

#[test]
fn threads_share_a_plan_whose_scratch_has_to_last_several_submits() {
    let gpu = small();
    let transposing = Transform::c2c(&[64]).batch(100).input_strides(&[1, 100]).in_place();
    let plan = gpu.plan(&transposing.output_strides(&[64, 1])).unwrap();
    assert_eq!(plan.scratch_bytes(), 51_200);
    let run = |seed| {
        let data = gpu.upload(&noise(12_800, seed)).unwrap();
        match seed % 2 {
            0 => plan.submit_in_place(&data).unwrap(),
            _ => plan.bind_in_place(&data).unwrap().submit().unwrap(),
        }
        gpu.download::<f32>(&data).unwrap()
    };
    std::thread::scope(|scope| {
        for (seed, alone) in Vec::from_iter((0..4).map(|seed| (seed, run(seed)))) {
            scope.spawn(move || (0..20).for_each(|_| assert!(run(seed) == alone)));
        }
    });
}

#[test]
fn only_the_elements_of_a_sparse_layout_are_transferred() {
    let strides = vec![50_000, 5000, 1];
    let sparse = Case {
        strides: [strides.clone(), strides],
        offsets: [70_000; 2],
        ..Case::packed(Kind::C2c, &[4, 10, 12], &[2])
    };
    let (gpu, sparse) = (small(), sparse.in_place());
    assert!(sparse.plan(&gpu).to_string().contains("chunks: 1,"), "{}", sparse.plan(&gpu));
    assert_right_on_the_host(&gpu, sparse);
}

#[test]
fn a_channel_that_fits_only_without_its_gaps_is_packed_for_transfer() {
    assert_right_on_the_host(&small(), Case::packed(Kind::C2c, &[4608, 2], &[0]));
}

#[test]
fn in_place_no_chunk_overwrites_a_later_chunks_input() {
    let transposing = Case {
        strides: [vec![1, 300], vec![60, 1]],
        placement: Placement::InPlace,
        ..Case::packed(Kind::C2c, &[300, 60], &[1])
    };
    assert_right_on_the_host(&small(), transposing);
}

#[test]
fn progress_rises_to_one_and_a_shorter_batch_streams_too() {
    let fractions = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&fractions);
    let plan = small().plan(&Transform::r2c(&[64]).batch(1000)).unwrap().with_batch(333).unwrap();
    let plan = plan.with_progress(move |fraction| seen.lock().unwrap().push(fraction));
    let input = noise(333 * 64, 2);
    let bins: Vec<Complex32> = plan.run(&input).unwrap();
    let bins = bytemuck::cast_slice::<_, f32>(&bins).iter().copied();
    assert!(
        bins.len() == 333 * 66 && relative_error(bins.zip(Kind::R2c.of_rows(64, &input))) <= 3e-7
    );

    let all = std::mem::take(&mut *fractions.lock().unwrap());
    assert!(all.len() > 20 && all.is_sorted() && all.last() == Some(&1.0), "{all:?}");

    plan.with_batch(0).unwrap().run::<f32, Complex32>(&[]).unwrap();
    assert_eq!(*fractions.lock().unwrap(), [1.0]);
}

#[test]
fn slices_that_do_not_match_the_plan_are_refused() {
    let [out_of_place, in_place] = [Transform::r2c(&[8]), Transform::r2c(&[8]).in_place()]
        .map(|transform| gpu().plan(&transform).unwrap());
    assert_error(
        out_of_place.run_into(&[0.0_f32; 8], &mut [Complex32::ZERO; 4]),
        InvalidArgument,
        &["output slice holds 4", "needs 5"],
    );
    assert_error(
        out_of_place.run_in_place(&mut [0.0_f32; 10]),
        InvalidArgument,
        &["out of place", "run_into"],
    );
    assert_error(
        in_place.run_in_place(&mut [0.0_f32; 8]),
        InvalidArgument,
        &["holds 8", "needs 10"],
    );
    assert_error(in_place.run_in_place(&mut [0.0_f64; 10]), InvalidArgument, &["holds f64"]);
}

#[test]
fn writes_and_reads_in_many_transfers_touch_only_their_slice() {
    for gpu in [small(), small().spinning()] {
        let (buffer, data) = (gpu.buffer::<f32>(10_000).unwrap(), noise(9001, 3));
        gpu.write(buffer.slice(4..), &data).unwrap();
        let mut read_back = vec![1.0_f32; 9003];
        gpu.read(&buffer, &mut read_back).unwrap();
        assert_eq!(read_back, [&[0.0], &data[..], &[0.0]].concat());
        assert_error(gpu.write(buffer.slice(4000..), &data), InvalidArgument, &["36004", "36000"]);
    }
}

#[test]
fn multithreaded_host_copies_leave_the_gaps_unchanged() {
    // With the last strides, the rows interleave.
    for strides in [[4, 1], [5, 1], [4, 3]] {
        let strides = [strides.to_vec(), strides.to_vec()];
        let case =
            Case { strides, offsets: [3, 7], ..Case::packed(Kind::C2c, &[100_003, 4], &[1]) };
        assert_right_on_the_host(gpu(), case);
    }
}

#[test]
fn a_large_new_result_equals_one_in_existing_memory() {
    let input: Vec<Complex32> = bytemuck::cast_slice(&noise(2 * 4_200_004, 6)).to_vec();
    // The first is cleared by several threads. The others are over 32 MiB, so their pages are prepared.
    for (shape, axis) in [([100_001, 4], 1), ([1_050_001, 4], 1), ([4, 1_050_001], 0)] {
        let plan = gpu().plan(&Transform::c2c(&shape).axes(&[axis])).unwrap();
        let input = &input[..plan.input().span()];
        let mut expected = input.to_vec();
        plan.run_into(input, &mut expected).unwrap();
        assert!(plan.run::<_, Complex32>(input).unwrap() == expected);
    }
}

#[test]
fn a_plan_runs_on_mappable_buffers() {
    let (device, queue) = device_with(wgpu::Features::empty(), wgpu::Limits::default());
    let without_features = Context::from_device(device, queue).unwrap();
    assert_error(
        without_features.mappable_buffer::<f32>(8, wgpu::MapMode::Read),
        Unsupported,
        &["ContextOptions::features"],
    );
    let gpu = Context::open(
        &ContextOptions::default().features(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS),
    )
    .unwrap();
    if gpu.device().adapter_info().backend == wgpu::Backend::Gl {
        let refusal = gpu.mappable_buffer::<f32>(8, wgpu::MapMode::Read);
        return assert_error(refusal, Unsupported, &["MAPPABLE_PRIMARY_BUFFERS"]);
    }
    let input = gpu.mappable_buffer::<f32>(65, wgpu::MapMode::Write).unwrap();
    let output = gpu.mappable_buffer::<Complex32>(33, wgpu::MapMode::Read).unwrap();
    let bound =
        gpu.plan(&Transform::r2c(&[64]).input_offset(1)).unwrap().bind(&input, &output).unwrap();
    for seed in [4, 5] {
        let samples = noise(64, seed);
        gpu.write(input.slice(4..), &samples).unwrap();
        bound.submit().unwrap();
        let bins = gpu.download::<f32>(output.slice(12..)).unwrap().into_iter();
        assert!(relative_error(bins.zip(Kind::R2c.of_rows(64, &samples).split_off(3))) <= 6e-7);
    }
}
