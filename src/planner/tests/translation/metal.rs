//! Translates kernels to MSL, and type-checks that as C++, because no Metal compiler runs on Linux.

use std::process::Command;

use naga_31::back::msl;
use naga_31::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

use super::super::{METAL, kernel};
use super::{Access, Kernel, ParsedShader, check_each, run_compiler, sample};
use crate::Transform;

/// Returns the options that `load_shader` of wgpu-hal's Metal device uses on macOS 13.
fn options(shader: &ParsedShader) -> msl::Options {
    let slot = |((binding, access), slot)| {
        let mutable = access == Access::ReadWrite;
        let (buffer, texture) =
            if shader.is_texture(binding) { (None, Some(slot)) } else { (Some(slot), None) };
        (binding, msl::BindTarget { buffer, texture, mutable, ..Default::default() })
    };
    let resources = msl::EntryPointResources {
        resources: shader.buffers().zip(0..).map(slot).collect(),
        immediates_buffer: None,
        sizes_buffer: Some(shader.buffers().count() as u8),
    };
    msl::Options {
        lang_version: (3, 0),
        per_entry_point_map: [(shader.entry_point.1.clone(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: BoundsCheckPolicies {
            index: BoundsCheckPolicy::Restrict,
            buffer: BoundsCheckPolicy::Restrict,
            ..Default::default()
        },
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    }
}

fn translate(kernel: &Kernel) -> String {
    let shader = ParsedShader::new(&kernel.clone().into());
    let entry_point = Some(shader.entry_point.clone());
    let pipeline = msl::PipelineOptions { entry_point, ..Default::default() };
    let (text, info) =
        msl::write_string(&shader.module, &shader.info, &options(&shader), &pipeline).unwrap();
    assert!(matches!(info.entry_point_names[..], [Ok(_)]), "{:?}", info.entry_point_names);

    // Without this attribute, Metal may give each thread too many registers for the workgroup to
    // fit, and wgpu would still dispatch the kernel.
    let attribute = format!("[[max_total_threads_per_threadgroup({})]]", kernel.tile.threads);
    assert!(text.contains(&attribute), "{text}");
    text
}

/// Type-checks MSL against the declarations in `scripts/rigs/msl`. Returns g++'s errors if it fails.
fn run_gcc(text: &str) -> Result<String, String> {
    let mut command = Command::new("g++");
    command.args(["-std=c++20", "-fsyntax-only", "-nostdinc", "-x", "c++", "kernel.metal"]);
    command.args(["-I", concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/rigs/msl")]);
    // MSL has no double, and g++ does not know attributes such as `[[buffer(0)]]`.
    command.args(["-fsingle-precision-constant", "-Wno-attributes", "-Werror"]);
    run_compiler(command.env("LC_ALL", "C"), "kernel.metal", text)
}

fn type_check(kernel: &Kernel) -> String {
    let text = translate(kernel);
    run_gcc(&text).unwrap_or_else(|errors| panic!("{text}\n{errors}"));
    text
}

#[test]
fn chosen_kernels_translate() {
    check_each(&sample::chosen(METAL), "translated to MSL", translate);
}

#[test]
#[ignore = "needs g++: scripts/rigs/metal runs it"]
fn chosen_kernels_type_check() {
    check_each(&sample::chosen(METAL), "type-checked as MSL", type_check);
}

#[test]
#[ignore = "needs g++: scripts/rigs/metal runs it"]
fn random_kernels_type_check() {
    check_each(&sample::random(METAL), "type-checked as MSL", type_check);
}

#[test]
#[ignore = "needs g++: scripts/rigs/metal runs it"]
fn a_kernel_with_an_error_is_rejected() {
    let text = type_check(&kernel(&Transform::c2c(&[1024]), METAL));
    for (right, wrong, message) in [
        ("metal::float2", "metal::float3", "no matching function"),
        ("metal::min(unsigned(", "metal::min(int(", "no matching function"),
        ("threadgroup_barrier", "workgroup_barrier", "is not a member of 'metal'"),
        ("& sink", " const& sink", "discards qualifiers"),
    ] {
        let errors = run_gcc(&text.replace(right, wrong)).expect_err(wrong);
        assert!(errors.contains(message), "{errors}");
    }
}
