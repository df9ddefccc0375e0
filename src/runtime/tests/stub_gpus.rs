//! Compiles the kernels of lists of transforms for `scripts/rigs/stub-gpus`, which reads the output.
//!
//! Each line starts with a keyword, and its fields are separated by tabs. After each new `KERNEL`,
//! the rig's Vulkan library prints a `STATISTICS` line.

#![expect(clippy::print_stdout, reason = "the output is the result")]

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{env, slice};

use crate::codegen::ExactProduct;
use crate::ir::Shader;
use crate::planner::{CostModel, PlanSet};
use crate::runtime::compute::program::{compile_all, describe};
use crate::runtime::plan::engine::kernels_for_other_objective;
use crate::target::DeviceProfile;
use crate::{Basis, Context, GpuFamily, Mode, Precision, Stft, Transform};

/// `WGFFT_STUB_LISTS` names the files of cases. `WGFFT_STUB_SAMPLE` is `N/M` to compile only the cases
/// whose number is `N` modulo `M`. The others are still planned.
#[test]
#[ignore = "needs a stub GPU: run scripts/rigs/stub-gpus"]
fn the_kernels_of_each_case_compile() {
    let gpu = Context::new().unwrap();
    println!("\nADAPTER\t{gpu}\t{}", gpu.gpu_family());
    let sample = env::var("WGFFT_STUB_SAMPLE").unwrap();
    let (first, step) = sample.split_once('/').unwrap();
    let [first, step] = [first, step].map(|number| number.parse::<usize>().unwrap());

    let cost_model = &gpu.caches.cost_model;
    let for_h100 = CostModel::new(DeviceProfile::new(GpuFamily::H100, gpu.gpu.limits()));
    let mut numbers = HashMap::new();
    for (index, (list, transform)) in cases().into_iter().enumerate() {
        let problem = transform.check().unwrap();
        if problem.precision == Precision::Double && !gpu.gpu.limits().has_f64 {
            continue;
        }
        let [own, baseline] = [cost_model, &for_h100].map(|cost_model| {
            let exec_plan = PlanSet::new(&problem, cost_model, &[]).unwrap().into_main();
            exec_plan.dispatches(&exec_plan.problem)
        });
        println!("CASE\t{list}\t{problem}\t{own}\t{baseline}");
        if index % step == first % step {
            for kernel in kernels(&transform, cost_model) {
                compile_once(gpu.device(), kernel, &mut numbers);
            }
        }
    }
}

/// Returns every kernel that planning the transform may compile.
fn kernels(transform: &Transform, cost_model: &CostModel) -> HashSet<Shader> {
    let plans = PlanSet::new(&transform.check().unwrap(), cost_model, &[]).unwrap();
    let own = plans.exec_plans().into_iter().flat_map(|exec_plan| exec_plan.shaders());
    let in_advance = kernels_for_other_objective(&transform.description, cost_model);
    own.chain(in_advance.unwrap_or_default()).collect()
}

fn compile_once(device: &wgpu::Device, kernel: Shader, numbers: &mut HashMap<Shader, usize>) {
    let next = numbers.len();
    let number = *numbers.entry(kernel.clone()).or_insert(next);
    println!(
        "KERNEL\t{number}\t{} threads, {}",
        kernel.kernels()[0].tile.threads,
        describe(&kernel)
    );
    if number == next {
        // A stub cannot run the probe for emulated f64. GPUs usually have an `fma` that rounds once.
        let product = kernel.precision().is_emulated().then_some(ExactProduct::Fused);
        pollster::block_on(compile_all(device, slice::from_ref(&kernel), &[], product)).unwrap();
    }
}

/// Returns each case with the name of its list. The filters and the STFTs join the last list.
fn cases() -> Vec<(String, Transform)> {
    let mut cases = Vec::new();
    let mut list = String::new();
    for path in env::split_paths(&env::var_os("WGFFT_STUB_LISTS").unwrap()) {
        list = path.file_stem().unwrap().to_string_lossy().into();
        cases.extend(read_cases(&path).into_iter().map(|transform| (list.clone(), transform)));
    }
    cases.extend(filters_and_stfts().into_iter().map(|transform| (list.clone(), transform)));
    cases
}

/// Reads a file in the format of `benches/suite.tsv`.
fn read_cases(path: &Path) -> Vec<Transform> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path).unwrap();
    let rows = reader.deserialize::<(String, String, String, usize)>().map(Result::unwrap);
    rows.map(|(kind, precision, shape, batch)| transform(&kind, &precision, &shape, batch))
        .collect()
}

/// The test kit's `Workload` reads the same names. A unit test cannot use it, because the test kit links
/// to another build of this crate, whose `Transform` is a different type.
fn transform(kind: &str, precision: &str, shape: &str, batch: usize) -> Transform {
    let shape = Vec::from_iter(shape.split('x').map(|length| length.parse().unwrap()));
    let c2c = Transform::c2c(&shape).batch(batch);
    let transform = match kind {
        "c2c" => c2c,
        "c2c-inverse" => c2c.inverse(),
        "c2c-in-place" => c2c.in_place(),
        "c2c-columns" => c2c.input_strides(&[1, batch]),
        "c2c-strided" => c2c.input_strides(&[1, batch]).output_strides(&[1, batch]),
        "r2c" => Transform::r2c(&shape).batch(batch),
        "c2r" => Transform::c2r(&shape).batch(batch),
        "dct2" => Transform::r2r(&shape, &[Basis::Dct2]).batch(batch),
        "dct3" => Transform::r2r(&shape, &[Basis::Dct3]).batch(batch),
        _ => panic!("this rig does not know the kind {kind:?}"),
    };
    transform.precision(match precision {
        "f32" => Precision::Single,
        "f64" => Precision::Double,
        "emulated" => Precision::EmulatedDouble,
        _ => panic!("this rig does not know the precision {precision:?}"),
    })
}

fn filters_and_stfts() -> Vec<Transform> {
    vec![
        Transform::convolve_complex(&[1024], &[1024], Mode::Circular).batch(4096),
        Transform::convolve_complex(&[4096], &[4096], Mode::Circular).batch(1024),
        Transform::convolve_complex(&[8000], &[512], Mode::Same).batch(256),
        Transform::convolve_real(&[480_000], &[129], Mode::Same).batch(2),
        Transform::convolve_real(&[441_000], &[44100], Mode::Full),
        Transform::convolve_real(&[1080, 1920], &[31, 31], Mode::Valid),
        Transform::convolve_real(&[512, 512], &[512, 512], Mode::Circular).batch(8),
        Transform::stft_real(Stft::new(160_000, 400).hop(160)).batch(16),
        Transform::stft_real(Stft::new(441_000, 2048).hop(512)).batch(2),
        Transform::stft_real(Stft::new(441_000, 2048).hop(512)).batch(2).inverse(),
    ]
}
