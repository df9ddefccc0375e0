//! Tests that fused passes give the results of separate ones, and the same bits however their waits end.

use std::time::Duration;

use fastrand::Rng;
use wgfft_testkit::oracle::relative_error;
use wgfft_testkit::skip::report_skipped;

use crate::problem::{BatchScope, Placement};
use crate::runtime::primitives::bind_group;
use crate::runtime::timing::benchmark::Benchmark;
use crate::runtime::timing::noise::fill_with_noise;
use crate::target::DeviceProfile;
use crate::{Basis, BoundPlan, Context, Form, GpuFamily, Mode, Plan, Storage, Transform};

/// Contexts on one device that differ only in how they fuse.
struct Contexts {
    separate: Context,
    fused: Context,
    /// Every wait fails, so the clean-up runs all passes but the first.
    failing_waits: Context,
}

impl Contexts {
    /// Returns `None` if the device cannot fuse passes.
    fn new(change: impl Fn(&mut DeviceProfile)) -> Option<Self> {
        let gpu = Context::new().unwrap();
        let mut fused = DeviceProfile::new(GpuFamily::H100, gpu.gpu.limits());
        if !fused.limits.can_fuse {
            report_skipped("all of it, because the device cannot fuse passes");
            return None;
        }
        change(&mut fused);
        let (mut separate, mut failing_waits) = (fused, fused);
        separate.fusion.min_bytes = u64::MAX;
        failing_waits.fusion.max_polls = 0;
        let [separate, fused, failing_waits] =
            [separate, fused, failing_waits].map(|profile| gpu.with_profile(profile));
        Some(Self { separate, fused, failing_waits })
    }

    /// The GPU seems so small that a few hundred points take two passes, which are always fused. The
    /// lag is as short as it can be, so that the later passes overtake the first one soonest.
    fn with_small_gpu() -> Option<Self> {
        Self::new(|profile| {
            (profile.limits.workgroup_bytes, profile.limits.workgroup_threads) = (256, 32);
            profile.hardware.max_points_per_thread = 8;
            profile.hardware.cache_line_bytes = 32;
            profile.weights.fusion.break_even = 1e6;
            (profile.fusion.min_bytes, profile.fusion.slab_bytes) = (0, 2048);
            profile.fusion.lag_bytes = 0;
        })
    }

    /// Returns the number of passes that are fused, after checking their results.
    fn check(&self, transform: &Transform) -> usize {
        let fused = self.fused.plan(transform).unwrap();
        let count = fused_passes(&fused);
        if count > 0 {
            assert!(run_twice(&self.fused, &fused) == self.expected_bits(transform), "{fused}");
        }
        count
    }

    /// Returns the result of the clean-up, in which no workgroup depends on another. It differs from that
    /// of separate passes only where the compiler contracts other products and sums, because of the tiles.
    fn expected_bits(&self, transform: &Transform) -> Vec<u32> {
        let [separate, cleaned_up] = [&self.separate, &self.failing_waits]
            .map(|gpu| run_twice(gpu, &gpu.plan(transform).unwrap()));
        let pairs = cleaned_up.iter().zip(separate);
        let error =
            relative_error(pairs.map(|(&a, b)| (f32::from_bits(a), f32::from_bits(b).into())));
        assert!(
            error <= 2e-7,
            "error {error:.1e} in {}",
            self.failing_waits.plan(transform).unwrap()
        );
        cleaned_up
    }
}

fn fused_passes(Plan(plan): &Plan) -> usize {
    let compiled = plan.compute().unwrap().compiled(BatchScope::All).unwrap();
    compiled.exec_plan.fusion.as_ref().map_or(0, |fusion| fusion.passes.len())
}

fn noise(gpu: &Context, bytes: u64) -> wgpu::Buffer {
    let buffer = gpu.buffer::<u8>(bytes as usize).unwrap();
    pollster::block_on(fill_with_noise(&gpu.gpu, &buffer)).unwrap();
    buffer
}

/// Binds the plan to buffers of noise, and also returns the one that gets the output.
fn bind_to_noise(gpu: &Context, plan: &Plan) -> (BoundPlan, wgpu::Buffer) {
    if let Some(filter) = plan.filter() {
        plan.submit_filter(&noise(gpu, filter.span_bytes())).unwrap();
    }
    let [input, output] = [plan.input(), plan.output()].map(|layout| layout.span_bytes());
    if plan.0.problem.placement == Placement::InPlace {
        let data = noise(gpu, input.max(output));
        return (plan.bind_in_place(&data).unwrap(), data);
    }
    let output = noise(gpu, output);
    (plan.bind(&noise(gpu, input), &output).unwrap(), output)
}

/// Dispatches one bound plan twice in one compute pass, and returns the bits of its output's buffer.
fn run_twice(gpu: &Context, plan: &Plan) -> Vec<u32> {
    let (bound, output) = bind_to_noise(gpu, plan);
    gpu.submit_pass(|pass| (0..2).for_each(|_| bound.dispatch(pass))).unwrap();
    gpu.download(&output).unwrap()
}

#[test]
fn each_kind_of_transform_is_fused_and_right() {
    let Some(contexts) = Contexts::with_small_gpu() else { return };
    let columns = [1, 37];
    let cases = [
        (Transform::c2c(&[256]).batch(9).inverse(), 2),
        (Transform::c2c(&[16, 20]).batch(9).in_place(), 2),
        (Transform::r2c(&[24, 24]).batch(9).output_form(Form::Power), 2),
        (Transform::c2r(&[640]).batch(9), 2),
        (Transform::c2c(&[16, 16]).batch(9).input_storage(Storage::I16), 2),
        // The slabs are cut across the lines, and the last one is narrower than the others.
        (Transform::c2c(&[400]).batch(37).input_strides(&columns).output_strides(&columns), 2),
        // The slabs are planes of one transform.
        (Transform::c2c(&[7, 16, 20]), 2),
        (Transform::c2c(&[107]).batch(9), 3),
        (Transform::convolve_complex(&[14, 14], &[3, 3], Mode::Same).batch(9), 3),
    ];
    for (transform, passes) in cases {
        assert_eq!(
            contexts.check(&transform),
            passes,
            "{}",
            contexts.fused.plan(&transform).unwrap()
        );
    }
}

#[test]
fn a_fused_plan_runs_a_shorter_batch() {
    let Some(contexts) = Contexts::with_small_gpu() else { return };
    let transform = Transform::c2c(&[256]).batch(9).inverse();
    for count in [1, 5] {
        let [expected, actual] = [&contexts.separate, &contexts.fused]
            .map(|gpu| run_twice(gpu, &gpu.plan(&transform).unwrap().with_batch(count).unwrap()));
        assert!(actual == expected, "in a batch of {count}");
    }
}

#[test]
fn profiling_keeps_a_clean_up_with_its_fused_dispatch() {
    let Some(Contexts { fused: gpu, .. }) = Contexts::with_small_gpu() else { return };
    let plan = gpu.plan(&Transform::c2c(&[256]).batch(9).inverse()).unwrap();
    let profile = bind_to_noise(&gpu, &plan).0.profile().unwrap();
    assert_eq!((plan.dispatch_count(), profile.dispatches().len()), (2, 1), "{plan}");
}

#[test]
fn measuring_rejects_a_plan_with_other_bits() {
    let Some(contexts) = Contexts::with_small_gpu() else { return };
    let exec_plan = |gpu: &Context, transform: Transform| {
        let Plan(plan) = gpu.plan(&transform.batch(9)).unwrap();
        plan.compute().unwrap().compiled(BatchScope::All).unwrap().exec_plan.clone()
    };
    let fused = exec_plan(&contexts.fused, Transform::c2c(&[256]).inverse());
    let same = exec_plan(&contexts.separate, Transform::c2c(&[256]).inverse());
    let other = exec_plan(&contexts.separate, Transform::c2c(&[256]));
    pollster::block_on(async {
        let gpu = &contexts.fused.gpu;
        let mut benchmark = Benchmark::new(gpu, &fused, Duration::ZERO).await.unwrap();
        assert!(benchmark.have_equal_results(&[&fused, &same]).await.unwrap());
        assert!(!benchmark.have_equal_results(&[&fused, &other]).await.unwrap());
    });
}

/// Returns strides for the shape, with its axes nested in a random order and with random gaps.
fn random_strides(shape: &[usize], random: &mut Rng) -> Vec<usize> {
    let mut axes = Vec::from_iter((0..shape.len()).rev());
    if random.bool() {
        random.shuffle(&mut axes);
    }
    let (mut strides, mut next) = (vec![0; shape.len()], 1);
    for axis in axes {
        strides[axis] = next;
        next = next * shape[axis] + [0, 0, 2, 3][random.usize(..4)];
    }
    strides
}

fn random_transform(random: &mut Rng) -> Transform {
    let rank = random.usize(1..=3);
    let lengths: &[usize] = match rank {
        1 => &[107, 225, 256, 300, 640, 4096],
        2 => &[12, 15, 16, 24, 37, 256],
        _ => &[8, 15, 16],
    };
    let shape = Vec::from_iter((0..rank).map(|_| lengths[random.usize(..lengths.len())]));
    let transform = match random.usize(..7) {
        0 => Transform::c2c(&shape).centered(),
        1 => Transform::c2c(&shape).inverse(),
        2 => Transform::r2c(&shape),
        3 => Transform::c2r(&shape).overwrite_input(),
        4 => Transform::r2r(&shape, &[[Basis::Dct2, Basis::Dct3, Basis::Dst4][random.usize(..3)]]),
        5 => Transform::convolve_real(&shape, &vec![3; rank], Mode::Full),
        _ => Transform::convolve_complex(&shape, &vec![3; rank], Mode::Same),
    };
    let transform = transform.batch(random.usize(1..40));
    let problem = transform.check().unwrap();
    let input = random_strides(problem.input.shape(), random);
    let output = random_strides(problem.output.shape(), random);
    let has_one_shape = problem.input.shape() == problem.output.shape();
    match random.usize(..5) {
        0 => transform.in_place(),
        1 if has_one_shape => transform.input_strides(&input).output_strides(&input).in_place(),
        2 => transform.input_strides(&input).output_strides(&output).in_place(),
        3 => transform.max_scratch_bytes(problem.input.span_bytes() / 2),
        _ => {
            transform.input_strides(&input).output_strides(&output).output_offset(random.usize(..5))
        }
    }
}

#[test]
#[ignore = "takes minutes on a software driver: run scripts/sweep"]
fn random_problems_are_right_when_fused() {
    let Some(contexts) = Contexts::with_small_gpu() else { return };
    let mut random = Rng::with_seed(22);
    let transforms = std::iter::repeat_with(|| random_transform(&mut random)).take(300);
    // A random limit on scratch may be too low, and an in-place layout may be impossible.
    let valid = transforms.filter(|transform| contexts.separate.plan(transform).is_ok());
    let fused = valid.filter(|transform| contexts.check(transform) > 0).count();
    assert!(fused > 100, "only {fused} problems were fused");
}

const RUNS: usize = 10_000;
const RUNS_PER_SUBMIT: usize = 20;

/// Counts the words in which a result differs from the expected one, and then spoils the result.
const COMPARISON: &str = "
    @group(0) @binding(0) var<storage, read_write> actual: array<u32>;
    @group(0) @binding(1) var<storage> expected: array<u32>;
    @group(0) @binding(2) var<storage, read_write> differences: atomic<u32>;

    @compute @workgroup_size(256)
    fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>) {
        for (var i = id.x; i < arrayLength(&actual); i += 256u * grid.x) {
            if actual[i] != expected[i] {
                atomicAdd(&differences, 1u);
            }
            actual[i] = 0u;
        }
    }";

/// Runs a plan and its variant in turn, so that no run finds its own results left in the scratch.
/// Returns the number of output words that differ from the expected ones.
fn differences_in_many_runs(contexts: &Contexts, transforms: &[Transform; 2]) -> u32 {
    let (gpu, device) = (&contexts.fused, contexts.fused.device());
    let source = wgpu::ShaderSource::Wgsl(COMPARISON.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let differences = gpu.buffer::<u32>(1).unwrap();
    let scratch =
        gpu.buffer::<u8>(gpu.plan(&transforms[0]).unwrap().scratch_bytes() as usize).unwrap();
    let executions = transforms.each_ref().map(|transform| {
        let expected = gpu.upload(&contexts.expected_bits(transform)).unwrap();
        let plan = gpu.plan(transform).unwrap().with_scratch(&scratch).unwrap();
        assert!(fused_passes(&plan) > 0, "{plan}");
        let (bound, output) = bind_to_noise(gpu, &plan);
        let buffers = [&output, &expected, &differences].map(wgpu::Buffer::as_entire_binding);
        let layout = pipeline.get_bind_group_layout(0);
        (bound, bind_group::create(device, "", &layout, buffers.into_iter().zip(0..)).unwrap())
    });
    for _ in 0..RUNS / RUNS_PER_SUBMIT {
        let record = |pass: &mut wgpu::ComputePass<'_>| {
            for (bound, comparison) in executions.iter().cycle().take(RUNS_PER_SUBMIT) {
                bound.dispatch(pass);
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, comparison, &[]);
                pass.dispatch_workgroups(8192, 1, 1);
            }
        };
        gpu.submit_pass(record).and_then(|()| gpu.wait()).unwrap();
    }
    gpu.download::<u32>(&differences).unwrap()[0]
}

#[test]
#[ignore = "needs a real GPU: run scripts/sweep, also while another program keeps that GPU busy"]
fn ten_thousand_fused_runs_give_the_same_bits() {
    let Some(contexts) = Contexts::new(|profile| profile.weights.fusion.break_even = 1e6) else {
        return;
    };
    let with_inverse = |transform: Transform| [transform.clone(), transform.inverse()];
    let cases = [
        with_inverse(Transform::c2c(&[65536]).batch(128)),
        with_inverse(Transform::c2c(&[84, 1680]).batch(60)),
        with_inverse(Transform::c2c(&[10007]).batch(400)),
        [1.0, -3.0].map(|scale| Transform::r2c(&[240, 320]).batch(220).scale(scale)),
    ];
    for transforms in &cases {
        let differences = differences_in_many_runs(&contexts, transforms);
        assert_eq!(differences, 0, "{}", contexts.fused.plan(&transforms[0]).unwrap());
    }
}
