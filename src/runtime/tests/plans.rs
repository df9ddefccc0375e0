//! Tests what plans share, how long work is split, and that every candidate plan is correct.

use std::sync::Arc;
use std::time::Duration;

use crate::parallel;
use crate::planner::{Search, Wisdom};
use crate::problem::BatchScope;
use crate::runtime::compute::compiled::PassResources;
use crate::runtime::compute::loader::CACHED_KERNELS;
use crate::runtime::device::commands::Commands;
use crate::runtime::device::table_cache::CACHED_TABLES;
use crate::runtime::plan::bind::{self, Operands};
use crate::runtime::plan::bound::ReusableExecution;
use crate::runtime::plan::engine::{Engine, Strategy};
use crate::runtime::plan::operand::UncheckedOperand;
use crate::runtime::plan::runtime_plan::RuntimePlan;
use crate::runtime::primitives::region::BufferRegion;
use crate::{Context, Mode, Plan, Transform};

/// Returns a context on the `noop` back end, which validates everything and runs nothing.
fn context() -> Context {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    Context::from_device(device, queue).unwrap()
}

fn resources(plan: &Plan) -> &[PassResources] {
    &plan.0.compute().unwrap().compiled(BatchScope::All).unwrap().resources
}

#[test]
fn another_batch_or_stride_compiles_nothing() {
    let gpu = context();
    let rows = Transform::r2c(&[96]);
    let [a, b] =
        [rows.clone(), rows.batch(9).output_strides(&[50, 1])].map(|rows| gpu.plan(&rows).unwrap());
    assert_eq!(resources(&a), resources(&b));
}

#[test]
fn spare_cpu_cores_compile_for_a_batch_along_with_a_single_transform() {
    for batches in [[1, 40], [40, 1]] {
        let gpu = context();
        let [first, second] = batches.map(|batch| Transform::c2c(&[1 << 16]).batch(batch));
        let first = gpu.plan(&first).unwrap();
        let compiled = gpu.caches.programs.len();
        assert_ne!(resources(&first), resources(&gpu.plan(&second).unwrap()));
        let has_cores = parallel::at_most(4) == 4;
        assert_eq!([compiled, gpu.caches.programs.len()], [if has_cores { 4 } else { 2 }, 4]);
    }
}

#[test]
fn a_long_primes_tables_outlive_their_plan() {
    let gpu = context();
    for kind in [Transform::c2c, Transform::r2c, Transform::c2r] {
        let [first, second] = [2, 3].map(|batch| {
            let plan = gpu.plan(&kind(&[200_003]).batch(batch)).unwrap();
            Vec::from_iter(resources(&plan).iter().filter_map(|pass| pass.filter_table.clone()))
        });
        assert!(first.len() == 3 && first.iter().all(|table| table.size() > 1 << 20));
        assert_eq!(first, second);
    }
}

#[test]
fn an_inverse_shares_with_its_plan_even_if_the_caches_are_empty() {
    // The change of strides in place needs scratch.
    let inverse_and_plan = |kind: fn(&[usize]) -> Transform| {
        let transform =
            kind(&[96]).batch(9).input_strides(&[1, 9]).output_strides(&[1, 10]).in_place();
        let gpu = context();
        let mut plan = gpu.plan(&transform).unwrap();
        let fresh = Context::from_device(gpu.device().clone(), gpu.queue().clone()).unwrap();
        plan.0.gpu = fresh.gpu;
        plan.0.caches = fresh.caches;
        (plan.inverse().unwrap(), plan)
    };
    let scratch = |Plan(plan): &Plan| {
        plan.compute().unwrap().scratch.buffer(&plan.gpu, &plan.label, 8).unwrap()
    };
    let (inverse, plan) = inverse_and_plan(Transform::c2c);
    assert_eq!((&resources(&inverse), scratch(&inverse)), (&resources(&plan), scratch(&plan)));

    let (inverse, plan) = inverse_and_plan(Transform::r2c);
    assert_eq!(
        (&resources(&inverse)[0].tables, scratch(&inverse)),
        (&resources(&plan)[0].tables, scratch(&plan))
    );
    assert!(resources(&plan)[0].tables.is_some() && plan.scratch_bytes() > 0);
}

/// A program that keeps planning new lengths must not use ever more memory.
#[test]
fn many_lengths_leave_the_caches_bounded() {
    let context = context();
    (1..=CACHED_KERNELS + 50).for_each(|n| drop(context.plan(&Transform::r2c(&[2 * n])).unwrap()));
    assert_eq!(context.caches.programs.len(), CACHED_KERNELS);
    assert_eq!(context.gpu.tables().small.len(), CACHED_TABLES);
}

/// Returns a context whose submits move at most 1 MiB, which is the size of its largest buffer.
fn small_card() -> Context {
    let required_limits = wgpu::Limits {
        max_buffer_size: 1 << 20,
        max_storage_buffer_binding_size: 1 << 20,
        ..Default::default()
    };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = wgpu::Device::noop(&descriptor);
    Context::from_device(device, queue).unwrap()
}

#[test]
fn long_work_is_split_unless_another_submit_could_overwrite_its_scratch() {
    let gpu = small_card();
    let data = gpu.buffer::<u8>(1 << 20).unwrap();
    let operands = || Operands::InPlace(UncheckedOperand::Buffer(BufferRegion::whole(&data)));
    // These are the submits of `Plan::submit`, and those of `BoundPlan::submit`.
    let submits = |Plan(plan): &Plan| {
        let bound = ReusableExecution::new(plan, operands()).unwrap();
        [bind::record(plan, operands()), bound.record()]
            .map(|commands| commands.unwrap().submit_count())
    };
    let plan = |shape: &[usize]| gpu.plan(&Transform::c2c(shape).in_place()).unwrap();

    let (short, plane, line) = (plan(&[1 << 14]), plan(&[256, 256]), plan(&[1 << 16]));
    assert_eq!([&short, &plane, &line].map(Plan::dispatch_count), [2; 3]);
    assert_eq!([&short, &plane, &line].map(|plan| plan.scratch_bytes() > 0), [true, false, true]);
    assert_eq!([&short, &plane, &line].map(submits), [[1, 1], [2, 2], [2, 1]]);
    let lent = line.with_scratch(&gpu.buffer::<u8>(1 << 20).unwrap()).unwrap();
    assert_eq!(submits(&lent), [1, 1]);
}

#[test]
fn a_large_filter_is_transformed_in_several_submits() {
    let gpu = small_card();
    let buffers = [(); 2].map(|()| gpu.buffer::<u8>(1 << 20).unwrap());
    let submits = |shape: &[usize]| {
        let transform = Transform::convolve_complex(shape, shape, crate::Mode::Circular);
        let Plan(plan) = gpu.plan(&transform).unwrap();
        let mut commands = Commands::new(&plan.gpu, "filter");
        plan.engine.record_filter(&plan.gpu, &buffers[0], &buffers[1], &mut commands).unwrap();
        commands.submit_count()
    };
    assert_eq!([submits(&[16, 16]), submits(&[256, 256])], [1, 2]);
}

/// Returns the wisdom from a few rounds of search with random times.
fn random_wisdom(plan: &RuntimePlan, random: &mut fastrand::Rng) -> Wisdom {
    let cost_model = &plan.caches.cost_model;
    let mut search = Search::new(&plan.problem, cost_model, Wisdom::default()).unwrap();
    let estimated = search.best.passes.clone();
    for _ in 0..3 {
        let mut candidates = search.next_round(12);
        candidates.retain(|candidate| candidate.exec_plan.passes != estimated);
        let with_time = |candidate| (candidate, Duration::from_micros(random.u64(..1000)));
        search.record_times(Duration::MAX / 2, candidates.into_iter().map(with_time).collect());
    }
    search.wisdom
}

/// Plans the same transform again, with random wisdom.
fn random_candidate(Plan(plan): &Plan, random: &mut fastrand::Rng) -> Plan {
    let mut compute = plan.compute().unwrap().clone();
    compute.wisdom = Some(Arc::new(random_wisdom(plan, random)));
    let strategy = Strategy::ShareWith(&Engine::Compute(compute));
    let candidate = RuntimePlan::new(&plan.gpu, &plan.caches, &plan.description, strategy);
    Plan(pollster::block_on(candidate).unwrap())
}

/// The times are random, because real times would select few candidates, and others on each card.
#[test]
fn candidates_give_the_cost_models_results() {
    let (gpu, mut random) = (Context::new().unwrap(), fastrand::Rng::with_seed(18));
    let transforms = [
        Transform::c2c(&[3 * 41]).batch(9).input_strides(&[1, 9]),
        Transform::r2c(&[2 * 61]).batch(9),
        Transform::c2r(&[5 * 37]).batch(9),
        Transform::r2c(&[6, 10, 12]).batch(3),
        Transform::c2r(&[12, 15]).batch(7),
        Transform::c2c(&[20000]),
        Transform::convolve_real(&[200], &[9], Mode::Same).batch(5),
    ];
    for transform in transforms.iter().flat_map(|transform| [transform; 2]) {
        let estimated = gpu.plan(transform).unwrap();
        let candidate = random_candidate(&estimated, &mut random);
        assert_ne!(resources(&estimated), resources(&candidate));

        let numbers = estimated.input().span_bytes() as usize / 4;
        let input = gpu.upload(&Vec::from_iter((0..numbers).map(|_| random.f32() - 0.5))).unwrap();
        let [expected, actual] = [&estimated, &candidate].map(|plan| {
            if plan.filter().is_some() {
                plan.set_filter(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]).unwrap();
            }
            let output = gpu.buffer::<u8>(plan.output().span_bytes() as usize).unwrap();
            plan.submit(&input, &output).unwrap();
            gpu.download::<f32>(&output).unwrap()
        });
        let difference: f32 = expected.iter().zip(actual).map(|(a, b)| (a - b).powi(2)).sum();
        let error = (difference / expected.iter().map(|a| a * a).sum::<f32>()).sqrt();
        assert!(error <= 6e-7, "error {error:.2e} in {candidate:#}");
    }
}
