//! Puts the kernels of several passes into one WGSL module.
//!
//! Each kernel becomes a function with the same body as its own entry point would have. Its names at
//! module scope get the index of its pass as a suffix. `shaders/fusion.wgsl` has the scheduling.

use std::ops::Range;

use super::body::Body;
use super::declarations::{address_space, filter_type, workgroup_variables};
use super::functions::{LineNumbering, format_functions, thread_parameter};
use crate::codegen::expressions::{real_type, rename, word_type};
use crate::codegen::memory::{EntryType, FILTER_VARIABLE, variable_name};
use crate::ir::{FusedBinding, FusedKernel, FusedPass, Word};
use crate::side::Side;

/// The names at module scope of which each pass has its own.
const NAMES_OF_A_PASS: [&str; 6] =
    ["Arguments", "BATCH_AXES", "BatchAxis", FILTER_VARIABLE, "line_start", "tables"];

const ENTRY_POINT: &str = "fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32)";

/// Returns the source of the shader in which each workgroup runs a tile of every pass.
pub fn fused_wgsl(fused: &FusedKernel) -> String {
    let mut body = String::from(
        "    let task_0 = scheduled_task(0u, group);\n    let runs_0 = task_0.exists;\n",
    );
    for index in 0..fused.passes.len() {
        if let Some(previous) = index.checked_sub(1) {
            body += &format!(
                "    let task_{index} = scheduled_task({index}u, group);
    let runs_{index} = advance(thread, task_{previous}, runs_{previous}, task_{index});\n"
            );
        }
        body += &format!(
            "    if runs_{index} {{\n        run_pass_{index}(task_{index}, group, thread);\n    }}\n"
        );
    }
    module(fused, 0..fused.passes.len(), &body)
}

/// Returns the source of the shader in which each workgroup runs the abandoned tiles of one slab. It
/// takes the passes in order, so it depends on no other workgroup. The first pass abandons nothing.
pub fn clean_up_wgsl(fused: &FusedKernel) -> String {
    let mut body = String::from("    if !reset_slab(thread, group.x) {\n        return;\n    }\n");
    let later_passes = 1..fused.passes.len();
    for index in later_passes.clone() {
        body += &format!(
            "    for (var tile = 0u; tile < fused.schedule.passes[{index}].tiles; tile++) {{
        let task = Task({index}u, group.x, tile, true);
        if take_if_abandoned(thread, task) {{
            run_pass_{index}(task, group, thread);
        }}
    }}
    storageBarrier();\n"
        );
    }
    module(fused, later_passes, &body)
}

/// Returns a module that has a function for each of the `passes`, and an entry point with this `body`.
fn module(fused: &FusedKernel, passes: Range<usize>, body: &str) -> String {
    let mut parts = vec![
        format!("alias Real = {};", real_type(fused.precision())),
        format!("const PASSES = {};\nconst SLAB_AXES = {};\n", fused.passes.len(), fused.slab_axes),
        include_str!("../../../shaders/fusion.wgsl").into(),
        argument_types(fused),
        bindings(fused),
    ];
    let mut workgroup_words = 1;
    for index in passes {
        let body = Body::of_all_steps(&fused.passes[index].kernel);
        workgroup_words = workgroup_words.max(body.workgroup_words());
        parts.push(with_names_of_pass(fused, index, &pass_functions(fused, index, body)));
    }
    let word = word_type(fused.passes[0].kernel.workgroup_memory.word, fused.precision());
    parts.push(format!("alias WorkgroupWord = {word};"));
    parts.push(workgroup_variables(&fused.passes[0].kernel, workgroup_words));
    parts.push(format!(
        "@compute @workgroup_size({})\n{ENTRY_POINT} {{\n{body}}}\n",
        fused.threads()
    ));
    parts.join("\n")
}

/// Declares the type of the uniform buffer, which has the schedule and the arguments of each pass.
fn argument_types(fused: &FusedKernel) -> String {
    let (mut types, mut members) = (String::new(), String::new());
    for (index, pass) in fused.passes.iter().enumerate() {
        types += &format!("const BATCH_AXES_{index} = {};\n", pass.kernel.batch_axes);
        types += &with_names_of_pass(fused, index, include_str!("../../../shaders/arguments.wgsl"));
        members += &format!("    pass_{index}: Arguments_{index},\n");
    }
    format!("{types}\nstruct FusedArguments {{\n    schedule: Schedule,\n{members}}}\n")
}

fn bindings(fused: &FusedKernel) -> String {
    let mut text = String::new();
    for (number, binding) in fused.bindings().into_iter().enumerate() {
        let variable = match binding {
            FusedBinding::Arguments => "fused: FusedArguments".into(),
            FusedBinding::Progress => "progress: Progress".into(),
            FusedBinding::Data(buffer) => {
                format!("data_{buffer}: array<{}>", entry_type(fused, buffer))
            }
            FusedBinding::Tables(index) => {
                format!("tables_{index}: array<{}>", word_type(Word::Pair, fused.precision()))
            }
            FusedBinding::Filter(index) => {
                format!("{FILTER_VARIABLE}_{index}: {}", filter_type(&fused.passes[index].kernel))
            }
        };
        // Other workgroups of the same dispatch see only the accesses to a coherent buffer.
        let coherence = match binding {
            FusedBinding::Data(buffer) if fused.holds_intermediates(buffer) => "@coherent ",
            // In HLSL, an atomic load is an ordinary one.
            FusedBinding::Progress => "@coherent ",
            _ => "",
        };
        let space = address_space(fused.access(binding));
        text += &format!("@group(0) @binding({number}) {coherence}var{space} {variable};\n");
    }
    text
}

/// Returns the type of a data buffer's entries, which is the same for all sides in that buffer.
fn entry_type(fused: &FusedKernel, buffer: usize) -> &'static str {
    let of_pass = |pass: &FusedPass| {
        let side = Side::both().find(|&side| pass.buffers[side] == buffer)?;
        Some(EntryType::of(&pass.kernel, side).wgsl(fused.precision()))
    };
    fused.passes.iter().find_map(of_pass).expect("some pass uses each data buffer")
}

/// Returns the function that runs one tile of a pass, after the functions that it calls.
fn pass_functions(fused: &FusedKernel, index: usize, body: Body<'_>) -> String {
    let kernel = &fused.passes[index].kernel;
    let numbering = LineNumbering::in_slab(index, kernel.batch_axes);
    let mut parts = vec![numbering.start_function("line_start")];
    parts.extend(format_functions(kernel));
    let (parameter, variable) = thread_parameter(kernel);
    parts.push(format!(
        "fn run_pass_{index}(task: Task, group: vec3<u32>, {parameter}: u32) {{
    enter_slab(task);
{variable}    let first_line = task.tile * {}u;
    let line_count = slab_lines;
{}}}
",
        kernel.tile.lines,
        body.finish()
    ));
    parts.join("\n")
}

/// Replaces the names that a kernel has in a module of its own.
fn with_names_of_pass(fused: &FusedKernel, index: usize, code: &str) -> String {
    let FusedPass { kernel, buffers } = &fused.passes[index];
    let new_name = |name: &str| match Side::both().find(|&side| name == variable_name(kernel, side))
    {
        Some(side) => Some(format!("data_{}", buffers[side])),
        None if name == "arguments" => Some(format!("fused.pass_{index}")),
        None => NAMES_OF_A_PASS.contains(&name).then(|| format!("{name}_{index}")),
    };
    let rename_line = |line: &str| match line.trim_start().starts_with("//") {
        true => line.into(),
        false => rename(line, new_name),
    };
    code.split_inclusive('\n').map(rename_line).collect()
}
