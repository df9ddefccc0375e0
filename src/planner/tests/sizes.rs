//! Tests that problems of any size get plans within the device's limits and the promised scratch.

use rayon::prelude::*;

use super::*;

/// Asserts that every kernel and every dispatch of the plan respects the limits.
pub(super) fn assert_within(exec_plan: &ExecPlan, limits: Limits) {
    for Pass { kernel, .. } in &exec_plan.passes {
        let Kernel { tile, workgroup_memory, precision, .. } = *kernel;
        assert!(tile.threads <= limits.workgroup_threads, "{exec_plan}");
        assert!(
            workgroup_memory.capacity * workgroup_memory.word.bytes(precision)
                <= limits.workgroup_bytes
        );
        assert!(kernel.bindings().len() <= 1 + 4, "{exec_plan}");
    }
    exec_plan.for_each_dispatch(&exec_plan.problem, |dispatch| {
        assert!(
            dispatch.grid().iter().all(|&side| side as usize <= limits.workgroups),
            "{exec_plan}"
        );
        let longest = limits.binding_bytes - limits.binding_alignment;
        for (port, _) in dispatch.subproblem.ports() {
            let bytes = dispatch.byte_range(port);
            assert!(bytes.end - bytes.start <= longest, "{exec_plan}");
        }
    });
}

#[test]
fn every_29th_length_to_100000_plans_on_one_card_or_another() {
    plan_lengths(29, false);
}

#[test]
#[ignore = "takes minutes: scripts/sweep runs it"]
fn every_length_to_100000_plans_on_every_card() {
    plan_lengths(1, true);
}

/// Plans every `step`th length. Each length is assigned to one card, which plans a C2C and a real
/// transform of it. With `c2c_on_every_card`, the other cards plan the C2C too.
fn plan_lengths(step: usize, c2c_on_every_card: bool) {
    let cards = [WEBGPU, DOWNLEVEL, LAVAPIPE, NVIDIA, METAL];
    // Each card's lengths are split in half, so that two CPU cores share five cards evenly.
    let halves = (0..cards.len()).flat_map(|card| [(card, 1..=50_000), (card, 50_001..=100_000)]);
    halves.par_bridge().for_each(|(card, lengths)| {
        let cost_model = cost_model_for(cards[card]);
        for n in lengths.step_by(step) {
            let is_assigned = n / 4 % cards.len() == card;
            let complex = (is_assigned || c2c_on_every_card).then(|| Transform::c2c(&[n]));
            let real = is_assigned.then(|| KINDS[1 + n / 2 % 2](&[n]));
            for transform in complex.into_iter().chain(real) {
                let exec_plan = planned(&transform, &cost_model);
                assert_within(&exec_plan.unwrap_or_else(|error| panic!("{error}")), cards[card]);
            }
        }
    });
}

#[test]
fn a_sample_of_kernels_for_lengths_to_100000_is_valid_wgsl_and_calls_no_sine() {
    let mut random = fastrand::Rng::with_seed(16);
    for i in 0..200 {
        let n = random.usize(1..=100_000 >> (i % 8));
        let precision = if i % 5 == 0 { Precision::Double } else { Precision::Single };
        let transform = random.choice(layouts(KINDS[i % 3](&[n]))).unwrap().precision(precision);
        let limits = random.choice(CARDS).unwrap();
        let exec_plan = exec_plan(&transform, limits);
        assert_within(&exec_plan, limits);
        exec_plan.passes.iter().for_each(|pass| assert_valid(&pass.kernel, limits));
    }
}

#[test]
fn emulated_f64_plans_without_the_feature_and_leaves_room_for_its_exponents() {
    let mut random = fastrand::Rng::with_seed(21);
    let cards = [WEBGPU, DOWNLEVEL, METAL, card(256, 8, 1 << 27)];
    for (i, limits) in cards.into_iter().enumerate() {
        let limits = Limits { has_f64: false, ..limits };
        let cost_model = cost_model_for(limits);
        // A line of this length would fill workgroup memory with either part of its points.
        let filling = limits.workgroup_bytes / 8;
        let longer = std::iter::repeat_with(|| random.usize(..50_000)).take(10);
        for n in (2..=33).chain([filling, 2 * filling]).chain(longer) {
            let convolution = Transform::convolve_complex(&[n], &[2], crate::Mode::Circular);
            for transform in KINDS.map(|kind| kind(&[n])).into_iter().chain([convolution]) {
                let transform = transform.batch(96).precision(Precision::EmulatedDouble);
                let exec_plan =
                    planned(&transform, &cost_model).unwrap_or_else(|error| panic!("{error}"));
                if n == filling || (n + i) % 8 == 0 {
                    exec_plan.passes.iter().for_each(|pass| assert_valid(&pass.kernel, limits));
                }
            }
        }
    }
}

#[test]
fn long_lines_take_the_fewest_passes_that_coalesce() {
    let passes = |n: usize| dispatches(&Transform::c2c(&[n]).batch((1 << 20) / n + 2), NVIDIA);
    assert_eq!([8192, 16384, 48000, 1 << 20, 1 << 24].map(passes), [1, 1, 2, 2, 3]);
    assert_eq!([127, 4099, 65537].map(passes), [1, 1, 3]);
}

#[test]
fn a_filter_spectrum_may_be_larger_than_a_binding() {
    let image = Transform::convolve_real(&[6000, 6000], &[9, 9], crate::Mode::Same);
    assert_within(&exec_plan(&image, WEBGPU), WEBGPU);
}

#[test]
fn distant_sides_get_a_second_kernel_only_where_a_buffer_can_hold_them() {
    let rows = Transform::c2c(&[64]).batch(4).shared_buffer();
    assert_eq!([NVIDIA, DX12].map(|limits| exec_plan(&rows, limits).shaders().count()), [2, 1]);
}

#[test]
fn the_tables_of_a_long_line_stay_small() {
    for kind in KINDS {
        let exec_plan = exec_plan(&kind(&[1 << 24]), NVIDIA);
        let tables: u64 = exec_plan.passes.iter().map(|pass| pass.kernel.tables().bytes()).sum();
        assert!(tables < 256 << 10, "{exec_plan}");
    }
}

#[test]
fn scratch_is_at_most_the_padded_problem_and_twice_that_where_lines_are_gathered() {
    let mut random = fastrand::Rng::with_seed(17);
    let cost_models = CARDS.map(cost_model_for);
    for i in 0..3000 {
        let rank = 1 + i % 3;
        let mut length = || (24.0 / rank as f64 * random.f64()).exp2() as usize;
        let shape: Vec<_> = (0..rank).map(|_| length()).collect();
        let transform = random.choice(KINDS).unwrap()(&shape);
        let transform = if random.bool() { transform.in_place() } else { transform };
        let cost_model = random.choice(&cost_models).unwrap();
        let exec_plan = match planned(&transform, cost_model) {
            Ok(exec_plan) => exec_plan,
            Err(error) => {
                assert!(error.to_string().contains("the device's largest buffer"), "{error}");
                continue;
            }
        };
        assert_within(&exec_plan, cost_model.profile.limits);

        let mut points = vec![0; exec_plan.passes.len()];
        exec_plan.for_each_dispatch(&exec_plan.problem, |dispatch| {
            points[dispatch.number] += dispatch.subproblem.shape.iter().product::<usize>();
        });
        let padded = points.into_iter().fold(shape.iter().product(), usize::max);
        let gathers = exec_plan.passes.iter().any(|pass| pass.subproblem.is_copy());
        let bound = if exec_plan.passes.len() == 1 {
            0
        } else {
            8 * padded as u64 * (1 + u64::from(gathers))
        };
        assert!(exec_plan.scratch_bytes() <= bound, "over {bound} bytes in {exec_plan}");
    }
}

#[test]
fn a_few_transforms_share_smaller_tiles_and_all_larger_batches_share_their_kernels() {
    for shape in [&[1 << 14][..], &[1 << 16], &[48000], &[512, 512]] {
        let kernels = |batch| {
            Vec::from_iter(exec_plan(&Transform::c2c(shape).batch(batch), NVIDIA).kernels())
        };
        let largest_tile = |batch| {
            kernels(batch).iter().map(|kernel| kernel.tile.lines * kernel.tile.length).max()
        };
        assert!(largest_tile(1) < largest_tile(33), "{shape:?}");
        assert_eq!([kernels(2), kernels(33)], [kernels(1), kernels(1000)]);
    }
}

#[test]
fn a_batch_shares_its_kernels_with_its_chunks_and_with_one_that_has_gaps() {
    for shape in [&[1 << 20][..], &[65537], &[1024, 1024], &[84, 1680], &[100, 200, 300]] {
        let packed = Transform::c2c(shape).batch(3);
        let problem = packed.check().unwrap();
        let mut strides = problem.input.strides().to_vec();
        strides[0] += 16;
        let kernels = |exec_plan: &ExecPlan| Vec::from_iter(exec_plan.kernels());
        let expected = kernels(&exec_plan(&packed, NVIDIA));
        let gapped = packed.input_strides(&strides).output_strides(&strides);
        assert_eq!(kernels(&exec_plan(&gapped, NVIDIA)), expected, "{shape:?}");

        let plan_set = PlanSet::new(&problem, &cost_model_for(NVIDIA), &[]).unwrap();
        for exec_plan in plan_set.exec_plans() {
            assert_eq!(kernels(exec_plan), expected, "{shape:?}");
        }
    }
}

#[test]
fn a_single_transform_that_fills_the_gpu_has_the_kernels_of_a_batch() {
    for shape in [&[1 << 22][..], &[65537], &[256, 256, 256]] {
        let one = Transform::c2c(shape);
        let kernels = |transform| Vec::from_iter(exec_plan(&transform, NVIDIA).kernels());
        assert_eq!(kernels(one.clone()), kernels(one.batch(2)), "{shape:?}");
    }
}
