//! Joins the user's WGSL to a kernel's, in one module.

use super::signature::Signature;
use crate::Precision;
use crate::callbacks::Callback;
use crate::codegen::expressions::rename;
use crate::ir::{Kernel, Shader};
use crate::side::{Io, Side};

/// The prefix that a kernel's names get next to a user's WGSL, so that the user may use any other name.
pub const RESERVED_PREFIX: &str = "wgfft_";

/// Every name that a kernel may declare at module scope, except `Real`, which the user shares.
const KERNEL_NAMES: [&str; 38] = [
    "Arguments",
    "BATCH_AXES",
    "BatchAxis",
    "FRAMES",
    "FormatArguments",
    "HOP",
    "INFINITY_BITS",
    "MIN_NORMAL",
    "MIN_NORMAL_BITS",
    "SEGMENT",
    "Sample",
    "WINDOW",
    "absolute_bits",
    "arguments",
    "binary_log",
    "call_load",
    "call_store",
    "data",
    "data_im",
    "decibels",
    "filter_values",
    "first_number",
    "format_arguments",
    "line_start",
    "magnitude",
    "main",
    "numbering",
    "overlap_add",
    "power",
    "read_input",
    "scale_toward_one",
    "sink",
    "sink_im",
    "source",
    "source_im",
    "tables",
    "workgroup_memory",
    "write_output",
];

/// Returns the name of a shader's entry point.
pub fn entry_point_name(shader: &Shader) -> &'static str {
    if shader.has_callback() { "wgfft_main" } else { "main" }
}

/// Returns the user's source, then the kernel's code with its names prefixed, then the functions
/// through which the kernel calls the user's.
pub fn join_callbacks(kernel: &Kernel, user_source: &str, kernel_code: &str) -> String {
    let mut text = user_module(user_source, kernel.precision);
    let prefixed =
        |name: &str| KERNEL_NAMES.contains(&name).then(|| [RESERVED_PREFIX, name].concat());
    text += &rename(kernel_code, prefixed);
    for side in Side::both() {
        if let Some(callback) = &kernel.sides()[side].callback {
            text += &adapter(callback, side);
        }
    }
    text
}

/// Makes the user's WGSL a complete module. It comes first, so that errors have its own line numbers.
pub fn user_module(source: &str, precision: Precision) -> String {
    format!("{source}\nalias Real = {};\n", precision.real())
}

/// Returns a function that decodes an element's row-major number into its index, and calls the user's.
fn adapter(callback: &Callback, side: Side) -> String {
    let strides = callback.index_strides();
    // The first axis needs no remainder, so its length is not part of the kernel.
    let mut index = vec![format!("wgfft_number / {}u", strides[0])];
    for (stride, length) in strides[1..].iter().zip(&callback.inner_shape) {
        index.push(format!("wgfft_number / {stride}u % {length}u"));
    }
    let signature = Signature::new(callback, side);
    format!(
        "\nfn wgfft_call_{}{} {{\n    {}{}({}array({}));\n}}\n",
        Io::new("load", "store")[side],
        signature.wgsl("wgfft_value", "wgfft_number: u32"),
        if signature.returns_value { "return " } else { "" },
        callback.function,
        if signature.takes_value { "wgfft_value, " } else { "" },
        index.join(", ")
    )
}
