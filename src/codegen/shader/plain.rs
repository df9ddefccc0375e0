//! Puts one kernel's body and everything that it uses into a WGSL module.
//!
//! Any new name at module scope also has to be listed in `callbacks/join.rs`, unless only emulated f64
//! uses it. That precision has no callbacks.

use super::body::Body;
use super::declarations::declarations;
use super::emulation::{ExactProduct, emulation_functions};
use super::functions::{LineNumbering, format_functions, thread_parameter};
use crate::codegen::callbacks::join_callbacks;
use crate::codegen::expressions::real_type;
use crate::ir::{Kernel, Tile};

pub fn plain_wgsl(kernel: &Kernel, exact_product: Option<ExactProduct>) -> String {
    let body = Body::of_all_steps(kernel);
    let numbering = |uniform, term_strides| {
        let term_strides = kernel.output.accumulation.map(|_| term_strides);
        LineNumbering::in_dispatch(uniform, kernel.batch_axes).with_term_strides(term_strides)
    };
    let mut parts = vec![
        format!("const BATCH_AXES = {};\n", kernel.batch_axes),
        include_str!("../../../shaders/arguments.wgsl").into(),
        declarations(kernel, body.workgroup_words()),
        numbering("arguments", 0).start_function("line_start"),
    ];
    if kernel.callback().is_some() {
        parts.push(numbering("numbering", 1).start_function("first_number"));
    }
    parts.extend(exact_product.map(emulation_functions));
    parts.extend(format_functions(kernel));
    parts.push(entry_point(kernel, &body.finish()));

    let code = parts.join("\n");
    match kernel.callback() {
        Some(callback) => join_callbacks(kernel, &callback.source, &code),
        None => format!("alias Real = {};\n{code}", real_type(kernel.precision)),
    }
}

fn entry_point(kernel: &Kernel, body: &str) -> String {
    let Tile { threads, lines, .. } = kernel.tile;
    let (parameter, variable) = thread_parameter(kernel);
    format!(
        "@compute @workgroup_size({threads})
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) {parameter}: u32) {{
{variable}    let first_line = (group.y * arguments.grid_width + group.x) * {lines}u;
    let line_count = arguments.lines;
{body}}}
"
    )
}
