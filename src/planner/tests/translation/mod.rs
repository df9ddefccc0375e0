//! Translates kernels for Metal and DX12 as wgpu does, so that systems without those can test them.
//! `scripts/rigs/metal` and `scripts/rigs/dx12` run the ignored tests too.

mod dx12;
mod metal;
mod sample;

use std::process::Command;

use naga_31::back::pipeline_constants::process_overrides;
use naga_31::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga_31::{AddressSpace, Module, ResourceBinding, ShaderStage, StorageAccess};
use rayon::prelude::*;

use crate::codegen;
use crate::ir::{Access, Kernel, Shader};

/// A parsed and validated shader, which is the input of naga's back ends.
struct ParsedShader {
    module: Module,
    info: ModuleInfo,
    entry_point: (ShaderStage, String),
}

impl ParsedShader {
    fn new(shader: &Shader) -> Self {
        let module =
            naga_31::front::wgsl::parse_str(&codegen::wgsl_for_any_device(shader)).unwrap();
        let mut validator =
            Validator::new(ValidationFlags::all(), Capabilities::MEMORY_DECORATION_COHERENT);
        let info = validator.validate(&module).unwrap();
        let (stage, name) = (ShaderStage::Compute, codegen::entry_point_name(shader));
        let (module, info) =
            process_overrides(&module, &info, Some((stage, name)), &Default::default()).unwrap();
        let entry_point = (stage, name.into());
        Self { module: module.into_owned(), info: info.into_owned(), entry_point }
    }

    fn buffers(&self) -> impl Iterator<Item = (ResourceBinding, Access)> {
        let access = |space| match space {
            AddressSpace::Uniform => Access::Uniform,
            _ if space.access().contains(StorageAccess::STORE) => Access::ReadWrite,
            _ => Access::Read,
        };
        let variables = self.module.global_variables.iter();
        variables.filter_map(move |(_, global)| Some((global.binding?, access(global.space))))
    }

    fn is_texture(&self, binding: ResourceBinding) -> bool {
        let mut variables = self.module.global_variables.iter().map(|(_, global)| global);
        variables
            .any(|global| global.binding == Some(binding) && global.space == AddressSpace::Handle)
    }
}

/// Runs a compiler in a new folder that has `text` in the file `name`. Returns the compiler's
/// output, or its errors if it fails.
fn run_compiler(command: &mut Command, name: &str, text: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let output = command.current_dir(&folder).output().expect("the compiler is installed");
    let text_of = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text_of(&output.stdout)) } else { Err(text_of(&output.stderr)) }
}

/// Runs `check` on each kernel, and prints a summary. `check` returns the translated text.
#[allow(clippy::print_stdout, reason = "the test rigs show the summary")]
fn check_each(kernels: &[Kernel], what: &str, check: impl Fn(&Kernel) -> String + Sync) {
    let longest = kernels.par_iter().map(|kernel| check(kernel).lines().count()).max().unwrap();
    println!("{} kernels {what}; the longest has {longest} lines", kernels.len());
}
