//! Tests of the plans for transforms that exceed a buffer, at their real sizes.

use super::*;
use crate::target::MemoryBudget;
use crate::{Boundary, Detrend, Mode, Reduction, Stft};

const GIB: u64 = 1 << 30;

/// Returns the number of trips, the host scratch and the device memory of a plan that streams.
fn streamed(transform: Transform, limits: Limits, bytes: u64) -> (usize, u64, u64) {
    let (problem, cost_model) = (transform.check().unwrap(), cost_model_for(limits));
    let (plan, devices) =
        PartitionPlan::new(&problem, &[(&cost_model, MemoryBudget::new(limits, bytes))]).unwrap();
    (
        plan.partition.trips.len(),
        plan.partition.host_scratch_bytes(&problem),
        devices[0].memory.total(),
    )
}

#[test]
fn large_transforms_stream_in_few_trips_and_little_memory() {
    let (cube, long) = (Transform::c2c(&[1024; 3]), 1 << 33);
    let welch = Transform::stft_real(Stft::new(long, 1024))
        .output_form(Form::Power)
        .reduce_frames(Reduction::Mean);
    let one_frame = Stft::new(1 << 30, 1 << 30).boundary(Boundary::None);
    for (transform, trips, max_host_scratch) in [
        (cube.clone(), 2, 0),
        (cube.in_place(), 2, 0),
        (Transform::r2c(&[2048; 3]), 2, 0),
        (Transform::c2r(&[1024; 3]), 2, 5 * GIB),
        (Transform::c2c(&[65536, 65536]), 2, 0),
        (Transform::c2c(&[long]), 2, 0),
        (Transform::c2c(&[1_000_000_007]), 5, 32 * GIB),
        (Transform::convolve_real(&[long], &[4097], Mode::Same), 1, 0),
        (Transform::convolve_real(&[1024; 3], &[9; 3], Mode::Same), 1, 0),
        (Transform::stft_real(Stft::new(long, 1024)).inverse(), 1, 0),
        (welch, 2, GIB / 16),
        (Transform::stft_real(Stft::new(1 << 29, 64).hop(1 << 30).padded(false)), 1, 0),
        (Transform::convolve_real(&[1 << 29], &[129], Mode::Full).decimate(1 << 30), 1, 0),
        (Transform::stft_real(one_frame.clone()), 2, 8 * GIB),
        (Transform::stft_real(one_frame.detrend(Detrend::Constant)), 3, 9 * GIB),
        (Transform::zoom_fft(&[long], 1024, 0.1..0.2), 5, 130 * GIB),
        (Transform::r2c(&[long]).resample(&[long / 4 * 3]), 4, 113 * GIB),
        (Transform::c2c(&[long]).resample(&[long / 4 * 3]), 5, 113 * GIB),
        (Transform::c2c(&[long]).resize_spectrum(&[long / 2]), 3, 65 * GIB),
        // This has three complex lines, all results before the decimation, and one column with real bins.
        (Transform::convolve_real(&[long], &[5], Mode::Circular).decimate(3), 7, 225 * GIB),
    ] {
        for limits in [WEBGPU, NVIDIA] {
            let found = streamed(transform.clone(), limits, GIB);
            assert!(
                found.0 == trips && found.1 <= max_host_scratch && found.2 < GIB,
                "{found:?} for {transform:?}"
            );
        }
    }
}

#[test]
fn a_cube_on_the_device_moves_through_memory_once_for_each_axis() {
    let (problem, cost_model) =
        (Transform::c2c(&[1024; 3]).check().unwrap(), cost_model_for(NVIDIA));
    let plan = ArrayStages::new(&problem, NVIDIA, false).unwrap();
    let mut moved = 0;
    for stage in &plan.stages {
        for (index, template) in stage.templates.iter().enumerate() {
            let exec_plan = PlanSet::of_template(template, &cost_model).unwrap().into_main();
            let pieces = stage.pieces.iter().filter(|piece| piece.template == index);
            moved += exec_plan.bytes_moved(template) * pieces.count() as u64;
        }
    }
    assert_eq!((moved, plan.temporary_bytes()), (3 * 16 * GIB, 8 * GIB));
}

#[test]
fn a_host_run_keeps_little_more_than_one_cube_on_the_device() {
    let shape = [1024; 3];
    for transform in [Transform::c2c(&shape), Transform::r2c(&shape), Transform::c2r(&shape)] {
        let problem = transform.check().unwrap();
        let plan = ArrayStages::for_host_data(&problem, NVIDIA).unwrap();
        let cube = problem.input.span_bytes().max(problem.output.span_bytes());
        assert_eq!(plan.stages.len(), 3, "{problem}");
        assert!(plan.temporary_bytes() <= cube + cube / 8, "{problem}");
    }
}

#[test]
fn only_one_side_of_one_stage_of_a_cube_has_lines_that_cross_a_whole_part() {
    let forward = Transform::c2c(&[1024; 3]);
    for transform in [forward.clone().inverse(), forward] {
        let plan = ArrayStages::new(&transform.check().unwrap(), NVIDIA, false).unwrap();
        let strides = plan.stages.iter().flat_map(|stage| {
            let template = &stage.templates[0];
            [&template.input, &template.output].map(|side| side.strides()[template.axes[0]])
        });
        assert_eq!(strides.filter(|&stride| stride > 1024).count(), 1);
    }
}

#[test]
fn parts_that_are_cut_along_their_rows_have_whole_cache_lines() {
    for transform in [Transform::c2c(&[1000; 3]), Transform::r2c(&[1024; 3])] {
        let plan = ArrayStages::new(&transform.check().unwrap(), NVIDIA, false).unwrap();
        let last_stage = &plan.stages[2].templates[0];
        assert_eq!(last_stage.input.strides()[1] * 8 % 128, 0, "{last_stage}");
    }
}

#[test]
fn the_buffers_of_the_sides_hold_the_same_array_cut_along_other_axes() {
    for shape in [[1024; 3], [1000; 3], [512, 1024, 2048], [2048; 3], [1200, 900, 1536]] {
        let forward = Transform::c2c(&shape).overwrite_input();
        for transform in [forward.clone().inverse(), forward] {
            let plan = ArrayStages::new(&transform.check().unwrap(), NVIDIA, false).unwrap();
            assert_eq!(plan.temporary_bytes(), 0, "{transform:?}");
        }
    }
}
