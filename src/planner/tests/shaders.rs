//! Tests that the generated WGSL is valid, and that its exchanges have few bank conflicts.

use super::*;
use crate::wgpu::TextureFormat;

#[test]
fn a_sample_of_kernels_is_valid_wgsl_within_the_limits_and_calls_no_sine() {
    let mut random = fastrand::Rng::with_seed(14);
    let lengths: Vec<_> = smooth_lengths(4080).collect();
    for i in 0..400 {
        let n = *random.choice(&lengths[..lengths.len() >> (i % 6)]).unwrap();
        let transform = random.choice(layouts(KINDS[i % 3](&[n]))).unwrap();
        let transform = if random.bool() { transform.shared_buffer() } else { transform };
        let limits = random.choice(CARDS).unwrap();
        let exec_plan = exec_plan(&transform.input_offset(random.usize(..2)), limits);
        exec_plan.kernels().for_each(|kernel| assert_valid(&kernel, limits));
    }
}

#[test]
fn odd_real_lines_that_share_output_texels_fit_workgroup_memory() {
    for limits in [card(1024, 32, 128 << 20), DOWNLEVEL] {
        let cost_model = cost_model_for(limits);
        let lengths = smooth_lengths(limits.workgroup_bytes / 8).filter(|n| n % 2 == 1);
        for n in lengths.step_by(limits.workgroup_bytes / 1024) {
            let channels = Transform::c2r(&[2, n, 4]).axes(&[1]);
            let transform = channels.output_texture(TextureFormat::Rgba32Float);
            let exec_plan = planned(&transform, &cost_model).unwrap();
            exec_plan.kernels().for_each(|kernel| assert_valid(&kernel, limits));
        }
    }
}

#[test]
fn exchanges_of_powers_of_two_have_no_bank_conflict_even_with_no_room_to_pad() {
    for limits in [WEBGPU, LAVAPIPE, NVIDIA] {
        for n in (1..).map(|power| 1 << power).take_while(|n| 4 * n <= limits.workgroup_bytes) {
            for transform in layouts(Transform::c2c(&[n])) {
                // Without scratch, even a long strided line takes one kernel.
                let kernel = kernel(&transform.clone().max_scratch_bytes(0), limits);
                assert_eq!(codegen::mean_conflict_degree(&kernel), 1.0, "{transform:?}");
            }
        }
    }
}

#[test]
fn blocks_and_strided_lines_are_exchanged_in_two_slices_without_branches() {
    let columns = Transform::c2c(&[1024, 4096]).axes(&[0]);
    for transform in [Transform::c2c(&[128, 128]).batch(999), columns] {
        let kernel = kernel(&transform, NVIDIA);
        assert_eq!(kernel.workgroup_memory.slices, 2);
        let wgsl = codegen::wgsl_for_any_device(&kernel.into());
        assert!(!wgsl.contains("        workgroup_memory["), "{wgsl}");
    }
}

#[test]
fn other_exchanges_have_few_bank_conflicts() {
    let lengths = fastrand::Rng::with_seed(15).choose_multiple(smooth_lengths(4096), 150);
    let transforms = lengths.iter().zip(KINDS.iter().cycle()).map(|(&n, kind)| kind(&[n]));
    let degrees: Vec<_> =
        transforms.map(|rows| codegen::mean_conflict_degree(&kernel(&rows, NVIDIA))).collect();
    let (mean, worst) =
        (degrees.iter().sum::<f64>() / 150.0, degrees.iter().copied().fold(0.0, f64::max));
    assert!(mean <= 1.1 && worst <= 1.75, "mean {mean}, worst {worst}");
}

/// The snapshot is also documentation: docs/architecture.md explains it step by step.
#[test]
fn the_generated_wgsl_matches_its_snapshot() {
    let wgsl =
        codegen::wgsl_for_any_device(&kernel(&Transform::c2c(&[16]).batch(1000), NVIDIA).into());
    assert_matches_snapshot(&wgsl, "c2c-16.wgsl");
}
