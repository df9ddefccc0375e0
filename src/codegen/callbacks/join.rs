//! Joins the user's WGSL to a kernel's, in one module.

use super::signature::Signature;
use super::user_module::user_module;
use crate::callbacks::{Callback, CallbackSource};
use crate::codegen::expressions::rename;
use crate::ir::{Kernel, Shader};
use crate::side::Side;

/// The prefix that a kernel's names get next to a user's WGSL, so that the user may use any other name.
pub const RESERVED_PREFIX: &str = "wgfft_";

/// Every name that a kernel may declare at module scope, except `Real`, which the user shares.
const KERNEL_NAMES: &[&str] = &[
    "Arguments",
    "BATCH_AXES",
    "BatchAxis",
    "FormatArguments",
    "HOP",
    "INFINITY_BITS",
    "LINES_PER_TERM",
    "MIN_NORMAL",
    "MIN_NORMAL_BITS",
    "SEGMENT",
    "Sample",
    "Terms",
    "WINDOW",
    "absolute_bits",
    "add_terms",
    "completes_term",
    "arguments",
    "binary_log",
    "call_load",
    "call_spectrum",
    "call_store",
    "continues_output",
    "current_term",
    "data",
    "data_im",
    "decibels",
    "end_of_run",
    "filter_values",
    "first_number",
    "format_arguments",
    "iteration",
    "larger_term",
    "line_start",
    "magnitude",
    "main",
    "numbering",
    "ordered_bits",
    "overlap_add",
    "pack_pair",
    "power",
    "read_input",
    "read_sample",
    "run_of",
    "scale_toward_one",
    "sink",
    "sink_im",
    "source",
    "source_im",
    "tables",
    "term_offsets",
    "terms",
    "weighted_total",
    "workgroup_memory",
    "write_output",
    "write_total",
];

/// Returns the name of a shader's entry point.
pub fn entry_point_name(shader: &Shader) -> &'static str {
    if shader.has_callback() { "wgfft_main" } else { "main" }
}

/// Returns the user's source, then the kernel's code with its names prefixed, then the functions
/// through which the kernel calls the user's.
pub fn join_callbacks(kernel: &Kernel, source: &CallbackSource, kernel_code: &str) -> String {
    let mut text = user_module(source, kernel.precision);
    let prefixed =
        |name: &str| KERNEL_NAMES.contains(&name).then(|| [RESERVED_PREFIX, name].concat());
    text += &rename(kernel_code, prefixed);
    let roles = [
        ("load", Side::Input, Some(&kernel.input)),
        ("spectrum", Side::Output, kernel.filter.as_ref()),
        ("store", Side::Output, Some(&kernel.output)),
    ];
    for (role, side, config) in roles {
        if let Some(callback) = config.and_then(|config| config.callback.as_ref()) {
            text += &adapter(role, callback, side);
        }
    }
    text
}

/// Returns a function that decodes an element's row-major number into its index, and calls the user's.
fn adapter(role: &str, callback: &Callback, side: Side) -> String {
    let strides = callback.index_strides();
    // The first axis needs no remainder, so its length is not part of the kernel.
    let mut index = vec![format!("wgfft_number / {}u", strides[0])];
    for (stride, length) in strides[1..].iter().zip(&callback.inner_shape) {
        index.push(format!("wgfft_number / {stride}u % {length}u"));
    }
    if let Some(axis) = callback.stream_axis {
        index[axis] += " + wgfft_numbering.offsets.w";
    }
    let signature = Signature::new(callback, side);
    format!(
        "\nfn wgfft_call_{role}{} {{\n    {}{}({}array({}));\n}}\n",
        signature.wgsl("wgfft_value", "wgfft_number: u32"),
        if signature.returns_value { "return " } else { "" },
        callback.function,
        if signature.takes_value { "wgfft_value, " } else { "" },
        index.join(", ")
    )
}
