//! Tests of the planner and the generator that need no GPU.

mod binding_ranges;
mod choices;
mod fusion;
mod large;
mod limits;
mod model;
mod plans;
mod profiles;
mod search;
mod shaders;
mod signal_lengths;
mod sizes;
mod stored_wisdom;
mod translation;

use super::choice::Choice;
use super::exec_plan::Pass;
use super::model::Objective;
use super::*;
use crate::codegen;
use crate::integers::prime_factors;
use crate::ir::{Kernel, Shader, Step, ThreadLayout, ThreadOrder, Word};
use crate::target::{DeviceProfile, Limits};
use crate::{Form, GpuFamily, Precision, Result, Transform};

/// Returns plausible limits for a device with these three.
const fn card(workgroup_bytes: usize, workgroup_threads: usize, binding_bytes: u64) -> Limits {
    Limits {
        workgroup_bytes,
        workgroup_threads,
        workgroups: 65535,
        binding_bytes,
        binding_alignment: if workgroup_threads > 256 { 32 } else { 256 },
        buffer_bytes: 2 * binding_bytes,
        storage_buffers: if workgroup_bytes < 16384 { 4 } else { 8 },
        has_f64: true,
        can_fuse: false,
        is_vulkan: true,
        has_slow_compiler: false,
    }
}

const WEBGPU: Limits = card(16384, 256, 128 << 20);
const DOWNLEVEL: Limits = card(16352, 256, 128 << 20);
const LAVAPIPE: Limits = card(32768, 1024, 128 << 20);
const NVIDIA: Limits = card(49152, 1024, (1 << 31) - 4);
const CARDS: [Limits; 4] = [WEBGPU, DOWNLEVEL, LAVAPIPE, NVIDIA];

const METAL: Limits = Limits { has_f64: false, ..card(32768, 1024, (1 << 32) - 4) };
const DX12: Limits =
    Limits { has_f64: false, buffer_bytes: (1 << 31) - 1, ..card(32768, 1024, (1 << 31) - 4) };

/// The constructors of the three Fourier transforms.
const KINDS: [fn(&[usize]) -> Transform; 3] = [Transform::c2c, Transform::r2c, Transform::c2r];

fn cost_model_for(limits: Limits) -> CostModel {
    CostModel::new(DeviceProfile::new(GpuFamily::H100, limits))
}

fn exec_plan(transform: &Transform, limits: Limits) -> ExecPlan {
    planned(transform, &cost_model_for(limits)).unwrap_or_else(|error| panic!("{error}"))
}

fn planned(transform: &Transform, cost_model: &CostModel) -> Result<ExecPlan> {
    plan_set(transform, cost_model)?.whole
}

fn plan_set(transform: &Transform, cost_model: &CostModel) -> Result<PlanSet> {
    PlanSet::new(&transform.check()?, cost_model, &[])
}

fn dispatches(transform: &Transform, limits: Limits) -> usize {
    let exec_plan = exec_plan(transform, limits);
    exec_plan.dispatches(&exec_plan.problem)
}

/// Returns the kernel of a transform that takes one pass.
fn kernel(transform: &Transform, limits: Limits) -> Kernel {
    let [pass] = exec_plan(transform, limits).passes.try_into().unwrap();
    pass.kernel
}

fn assert_valid(kernel: &Kernel, limits: Limits) {
    assert_valid_shader(&kernel.clone().into(), limits);
}

/// Asserts that the shader's WGSL validates, calls no sine, has no data race and fits the device.
fn assert_valid_shader(shader: &Shader, limits: Limits) {
    use naga_31::valid::{Capabilities, ValidationFlags, Validator};
    let directive = if shader.precision() == Precision::Double { "enable wgpu_f64;" } else { "" };
    let wgsl = directive.to_owned() + &codegen::wgsl_for_any_device(shader);
    assert!(!wgsl.contains("sin(") && !wgsl.contains("cos("), "{wgsl}");
    assert!(!shader.kernels().into_iter().any(codegen::has_data_race), "{wgsl}");

    let module =
        naga_31::front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
    let mut capabilities = match shader.precision() {
        Precision::Single | Precision::EmulatedDouble => Capabilities::empty(),
        Precision::Double => Capabilities::FLOAT64,
    };
    capabilities.set(Capabilities::MEMORY_DECORATION_COHERENT, limits.can_fuse);
    let validation = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    validation.unwrap_or_else(|error| panic!("{error:?}\n{wgsl}"));

    let variables = module.global_variables.iter().map(|(_, variable)| variable);
    let in_workgroup =
        variables.filter(|variable| variable.space == naga_31::AddressSpace::WorkGroup);
    let sizes = in_workgroup.map(|variable| module.types[variable.ty].inner.size(module.to_ctx()));
    let bytes: u32 = sizes.map(|size| size.next_multiple_of(16)).sum();
    assert!(bytes as usize <= limits.workgroup_bytes, "{wgsl}");
}

fn assert_matches_snapshot(text: &str, file: &str) {
    let path = format!("{}/tests/data/{file}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let snapshot = std::fs::read_to_string(path).unwrap();
    let changed = text.lines().zip(snapshot.lines()).find(|(new, old)| new != old);
    assert!(text == snapshot, "{file} differs at {changed:#?}: accept it with UPDATE_SNAPSHOTS=1");
}

fn smooth_lengths(longest: usize) -> impl Iterator<Item = usize> {
    (1..=longest).filter(|&n| prime_factors(n).iter().all(|&prime| prime <= 31))
}

/// Returns a batch of the transform from rows to rows, rows to columns, columns to rows, and columns
/// to columns.
fn layouts(rows: Transform) -> [Transform; 4] {
    let (rows, columns) = (rows.batch(96), [1, 96]);
    let from_columns = rows.clone().input_strides(&columns);
    [
        rows.clone(),
        rows.output_strides(&columns),
        from_columns.clone(),
        from_columns.output_strides(&columns),
    ]
}
