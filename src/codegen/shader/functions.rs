//! The functions that the body of a kernel calls, and the parameter that it reads.

use crate::Form;
use crate::codegen::memory::{
    ShaderArray, accumulation_functions, form, overlap_add_function, storage_format_functions,
};
use crate::ir::Kernel;
use crate::side::Side;

/// The expressions by which the lines of a dispatch, or those of one slab, are numbered.
pub struct LineNumbering {
    /// The name of the arguments that have the strides.
    uniform: &'static str,
    line_count: String,
    /// Where line 0 starts.
    offsets: String,
    /// The length of each batch axis, innermost first.
    lengths: Vec<String>,
    /// If the lines are numbered run by run, this is the index of their strides in `shaders/terms.wgsl`.
    term_strides: Option<usize>,
}

impl LineNumbering {
    /// Numbers all the lines of a dispatch, by the arguments in `uniform`.
    pub fn in_dispatch(uniform: &'static str, batch_axes: usize) -> Self {
        let length = |axis| format!("{uniform}.batch[{axis}].length");
        Self {
            uniform,
            line_count: format!("{uniform}.lines"),
            offsets: format!("{uniform}.offsets"),
            lengths: (0..batch_axes).map(length).collect(),
            term_strides: None,
        }
    }

    pub fn with_term_strides(self, term_strides: Option<usize>) -> Self {
        Self { term_strides, ..self }
    }

    /// Numbers the lines that the fused pass with this index has in the current slab.
    pub fn in_slab(pass: usize, batch_axes: usize) -> Self {
        let Self { uniform, offsets, lengths, .. } = Self::in_dispatch("arguments", batch_axes);
        let length = |(axis, length)| {
            let last = format!("fused.schedule.passes[{pass}].last_lengths[{axis}]");
            format!("select({length}, {last}, is_last_slab)")
        };
        Self {
            uniform,
            line_count: "slab_lines".into(),
            offsets: format!("{offsets} + slab_offsets"),
            lengths: lengths.into_iter().enumerate().map(length).collect(),
            term_strides: None,
        }
    }

    /// Returns a function from a line's number to where it starts. The loop over the batch axes is
    /// unrolled, because wgpu adds a counter to every loop.
    pub fn start_function(&self, name: &str) -> String {
        let Self { uniform, line_count, offsets, lengths, term_strides } = self;
        let outermost = lengths.len() - 1;
        let mut inner_axes = String::new();
        if let Some(strides) = term_strides {
            inner_axes += &format!("    start += term_offsets(run_of(rest), {strides}u);\n");
            inner_axes += "    rest %= terms.lines_per_run;\n";
        }
        for (axis, length) in lengths[..outermost].iter().enumerate() {
            inner_axes +=
                &format!("    start += (rest % {length}) * {uniform}.batch[{axis}].strides;\n");
            inner_axes += &format!("    rest /= {length};\n");
        }
        format!(
            "// A line past the end starts where the last one does, so that loads need no guard.
fn {name}(line: u32) -> vec4<u32> {{
    var rest = min(line, {line_count} - 1u);
    var start = {offsets};
{inner_axes}    return start + rest * {uniform}.batch[{outermost}].strides;
}}
"
        )
    }
}

/// Returns the declarations that the kernel's output form, storage formats, index maps and accumulation need.
pub fn format_functions(kernel: &Kernel) -> Vec<String> {
    let mut parts = Vec::new();
    if kernel.output.form != Form::Value {
        parts.push(form::functions(kernel.precision).into());
    }
    if kernel.has_format_arguments() {
        parts.push(include_str!("../../../shaders/format_arguments.wgsl").into());
    }
    parts.extend(storage_format_functions(kernel));
    if let Some(frames) = kernel.input.overlap_add() {
        parts.push(overlap_add_function(frames, kernel));
    }
    if kernel.input.reflects_signal() {
        parts.push(include_str!("../../../shaders/reflection.wgsl").into());
    }
    if let Some(accumulation) = kernel.output.accumulation {
        let output = ShaderArray::side(kernel, Side::Output);
        parts.extend(accumulation_functions(output, accumulation, kernel.precision));
    }
    parts
}

/// Returns the name of the parameter that has the thread's index, and a line that has to precede the
/// body. A parameter cannot be assigned to, and isolating a stage assigns to `thread`.
pub fn thread_parameter(kernel: &Kernel) -> (&'static str, &'static str) {
    match kernel.isolates_stages {
        true => ("local_index", "    var thread = local_index;\n"),
        false => ("thread", ""),
    }
}
