//! Wraps a kernel's body into a WGSL module.

use super::body::Body;
use super::element::Memory;
use super::{Access, Kernel, Sharing, form};
use crate::{Form, Precision};

/// A buffer that a kernel binds, in group 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Arguments,
    Input,
    /// With a single binding, this holds the input too.
    Output,
    Tables,
    Filter,
    /// Arguments again, in which addresses are the numbers of elements, for callbacks.
    Numbering,
}

impl Kernel {
    /// Each one's index here is its binding number.
    pub fn bindings(&self) -> Vec<Binding> {
        let mut bindings = vec![Binding::Arguments];
        let has_input = self.input.has_buffer() && self.sharing != Sharing::OneBinding;
        bindings.extend(self.output.has_buffer().then_some(Binding::Output));
        bindings.extend(has_input.then_some(Binding::Input));
        bindings.extend((!self.tables().is_empty()).then_some(Binding::Tables));
        bindings.extend(self.filter.as_ref().map(|_| Binding::Filter));
        bindings.extend(self.callback().map(|_| Binding::Numbering));
        bindings
    }

    pub fn access(&self, binding: Binding) -> Access {
        match binding {
            Binding::Arguments | Binding::Numbering => Access::Uniform,
            Binding::Output => Access::ReadWrite,
            Binding::Input if self.sharing == Sharing::TwoBindings => Access::ReadWrite,
            Binding::Input | Binding::Tables | Binding::Filter => Access::Read,
        }
    }

    pub fn wgsl(&self) -> String {
        let mut body = Body::new(self);
        self.steps.iter().for_each(|&step| body.write(step));
        let mut parts = vec![
            format!("const BATCH_AXES = {};\n", self.batch_axes),
            include_str!("../../shaders/arguments.wgsl").into(),
            self.declarations(body.exchanger.words_used),
            self.line_start("line_start", "arguments"),
        ];
        parts.extend(self.callback().map(|_| self.line_start("first_number", "numbering")));
        parts.extend((self.output.form != Form::Value).then(|| form::functions(self.precision)));
        parts.push(self.entry_point(&body.code.finish()));
        match self.callback() {
            Some(callback) => self.joined(&callback.source, &parts.join("\n")),
            None => self.preamble() + &parts.join("\n"),
        }
    }

    /// The input and the output.
    pub(super) fn memories(&self) -> [Memory<'_>; 2] {
        let arrays =
            if self.sharing == Sharing::OneBinding { ["data", "data"] } else { ["source", "sink"] };
        [
            Memory { port: &self.input, array: arrays[0], side: 'x' },
            Memory { port: &self.output, array: arrays[1], side: 'y' },
        ]
    }

    pub(super) fn filter_memory(&self) -> Option<Memory<'_>> {
        self.filter.as_ref().map(|port| Memory { port, array: "weights", side: 'z' })
    }

    fn preamble(&self) -> String {
        let enable = if self.precision == Precision::Double { "enable wgpu_f64;\n" } else { "" };
        format!("{enable}alias Real = {};\n", self.precision.real())
    }

    fn declarations(&self, workspace_words: usize) -> String {
        let declared =
            |memory: Memory<'_>| format!("{}: array<{}>", memory.array, memory.port.word.wgsl());
        let [input, output] = self.memories();
        let mut text = String::new();
        for (number, binding) in self.bindings().into_iter().enumerate() {
            let variable = match binding {
                Binding::Arguments => "arguments: Arguments".into(),
                Binding::Numbering => "numbering: Arguments".into(),
                Binding::Input => declared(input),
                Binding::Output => declared(output),
                Binding::Tables => "tables: array<vec2<Real>>".into(),
                Binding::Filter => self.filter_memory().map(declared).unwrap_or_default(),
            };
            let space = match self.access(binding) {
                Access::Uniform => "uniform",
                Access::Read => "storage",
                Access::ReadWrite => "storage, read_write",
            };
            text += &format!("@group(0) @binding({number}) var<{space}> {variable};\n");
        }
        if workspace_words > 0 {
            let word = self.workspace.word.wgsl();
            text += &format!("var<workgroup> workspace: array<{word}, {workspace_words}>;\n");
        }
        text
    }

    /// Unrolled, because wgpu adds a counter to every loop.
    fn line_start(&self, function: &str, uniform: &str) -> String {
        let outermost = self.batch_axes - 1;
        let inner_axis = |axis| {
            let axis = format!("{uniform}.batch[{axis}]");
            format!(
                "    start += (rest % {axis}.length) * {axis}.strides;\n    rest /= {axis}.length;\n"
            )
        };
        let inner_axes: String = (0..outermost).map(inner_axis).collect();
        format!(
            "// A line past the end starts where the last one does, so that loads need no guard.
fn {function}(line: u32) -> vec4<u32> {{
    var rest = min(line, {uniform}.lines - 1u);
    var start = {uniform}.offsets;
{inner_axes}    return start + rest * {uniform}.batch[{outermost}].strides;
}}
"
        )
    }

    fn entry_point(&self, body: &str) -> String {
        let (threads, lines) = (self.tile.threads, self.tile.lines);
        format!(
            "@compute @workgroup_size({threads})
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {{
    let first_line = (group.y * arguments.grid_width + group.x) * {lines}u;
{body}}}
"
        )
    }
}
