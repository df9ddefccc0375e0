//! Translates kernels to HLSL, and compiles that with Microsoft's DXC under Wine.

use std::process::Command;

use naga_31::back::hlsl::{self, ShaderModel};

use super::super::{DX12, exec_plan, kernel};
use super::{ParsedShader, check_each, run_compiler, sample};
use crate::ir::{Arguments, BatchAxis, Shader};
use crate::side::Io;
use crate::target::Limits;
use crate::{Mode, Precision, Transform};

/// Returns the options that `create_pipeline_layout` of wgpu-hal's DX12 device uses.
fn options(shader: &ParsedShader, shader_model: ShaderModel) -> hlsl::Options {
    let target = |register| hlsl::BindTarget { register, ..Default::default() };
    let bindings = shader.buffers().map(|(binding, _)| binding);
    hlsl::Options {
        shader_model,
        binding_map: bindings.zip((0..).map(target)).collect(),
        fake_missing_bindings: false,
        special_constants_binding: Some(target(shader.buffers().count() as u32)),
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    }
}

/// Returns the HLSL and the name of its entry point.
fn translate(source: impl Into<Shader>, shader_model: ShaderModel) -> (String, String) {
    let source = source.into();
    let (shader, mut text) = (ParsedShader::new(&source), String::new());
    let entry_point = Some(shader.entry_point.clone());
    let pipeline = hlsl::PipelineOptions { entry_point, ..Default::default() };
    let options = options(&shader, shader_model);
    let written =
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&shader.module, &shader.info, None);
    let [name] = written.unwrap().entry_point_names.try_into().unwrap();
    assert!(
        text.contains(&format!("[numthreads({}, 1, 1)]", source.kernels()[0].tile.threads)),
        "{text}"
    );
    (text, name.unwrap())
}

/// Compiles with the options of wgpu-hal's `compile_dxc`. Returns the disassembly, or DXC's errors.
fn run_dxc(text: &str, entry_point: &str) -> Result<String, String> {
    let mut command = Command::new("wine");
    command.arg(std::env::var_os("WGFFT_TEST_DXC").expect("WGFFT_TEST_DXC is set"));
    command.args(["kernel.hlsl", "-E", entry_point, "-T", "cs_6_0", "-HV", "2018", "-Ges"]);
    run_compiler(&mut command, "kernel.hlsl", text)
}

/// Returns the HLSL and its disassembly.
fn compile(source: impl Into<Shader>) -> (String, String) {
    let (text, entry_point) = translate(source, ShaderModel::V6_0);
    let disassembly =
        run_dxc(&text, &entry_point).unwrap_or_else(|errors| panic!("{text}\n{errors}"));
    (text, disassembly)
}

#[test]
fn chosen_kernels_translate_for_fxc() {
    check_each(&sample::chosen(DX12), "translated to HLSL", |kernel| {
        translate(kernel.clone(), ShaderModel::V5_1).0
    });
}

#[test]
#[ignore = "needs DXC: scripts/rigs/dx12 runs it"]
fn chosen_kernels_compile() {
    check_each(&sample::chosen(DX12), "compiled with DXC", |kernel| compile(kernel.clone()).0);
}

#[test]
#[ignore = "needs DXC: scripts/rigs/dx12 runs it"]
fn random_kernels_compile() {
    check_each(&sample::random(DX12), "compiled with DXC", |kernel| compile(kernel.clone()).0);
}

#[test]
#[ignore = "needs DXC: scripts/rigs/dx12 runs it"]
fn fused_shaders_compile() {
    // Vulkan's default stands in for a measuring context, which is what fuses on DX12.
    let limits = Limits { can_fuse: true, is_vulkan: true, storage_buffers: 32, ..DX12 };
    let convolution = Transform::convolve_complex(&[256, 256], &[256, 256], Mode::Circular);
    for transform in [Transform::c2c(&[1 << 16]), convolution] {
        for shader in exec_plan(&transform.batch(512), limits).fusion.unwrap().shaders() {
            let text = compile(shader).0;
            assert!(text.contains("globallycoherent RWByteAddressBuffer progress"), "{text}");
        }
    }
}

#[test]
#[ignore = "needs DXC: scripts/rigs/dx12 runs it"]
fn a_kernel_with_an_error_is_rejected() {
    let (text, entry_point) = translate(kernel(&Transform::c2c(&[1024]), DX12), ShaderModel::V6_0);
    let errors = run_dxc(&text.replace("GroupMemoryBarrier", "Barrier"), &entry_point).unwrap_err();
    assert!(errors.contains("undeclared identifier 'BarrierWithGroupSync'"), "{errors}");
}

/// HLSL's rules for the layout of a constant buffer differ from WGSL's.
#[test]
#[ignore = "needs DXC: scripts/rigs/dx12 runs it"]
fn each_argument_lies_where_the_host_writes_it() {
    let batch = [5, 7].map(|length| BatchAxis { strides: [length + 1; 4], length }).into();
    let (offsets, strides) = ([1; 4], [[2; 4]; 3]);
    let arguments = Arguments {
        offsets,
        strides,
        scale: 0.5,
        inverse: true,
        lines: 3,
        grid_width: 4,
        signal_lengths: Io::new(9, 10),
        batch,
    };
    let bytes = arguments.bytes(Precision::Single);

    let (_, disassembly) = compile(kernel(&Transform::c2c(&[3, 16, 5]).axes(&[1]), DX12));
    // The disassembly has a line such as `uint lines; ; Offset: 72` for each field, in order. For
    // an array of structs, it has only the fields of the first element.
    let (_, mut rest) = disassembly.split_once("cbuffer arguments").expect(&disassembly);
    for (field, value) in [
        ("offsets", 1),
        ("strides", 2),
        ("lines", 3),
        ("grid_width", 4),
        ("signal_lengths", 9),
        ("scale", 0.5_f32.to_bits()),
        ("direction", (-1.0_f32).to_bits()),
        ("strides", 6),
        ("length_", 5),
    ] {
        (_, rest) = rest.split_once(&format!(" {field}")).expect(&disassembly);
        let offset = number_after("Offset:", rest);
        assert_eq!(bytes[offset..][..4], u32::to_le_bytes(value), "{field}");
    }
    // The array's stride is right if its last element ends where the host's does.
    let padding = bytes.len() - number_after("Size:", rest);
    assert!(padding < 16, "{disassembly}");
}

fn number_after(label: &str, text: &str) -> usize {
    let (_, rest) = text.split_once(label).unwrap();
    rest.split_whitespace().next().unwrap().parse().unwrap()
}
