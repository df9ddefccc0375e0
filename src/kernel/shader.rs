//! Wraps a kernel's body into a WGSL module.

use super::body::Body;
use super::memory::Memory;
use super::{Kernel, Sharing};
use crate::Precision;

/// A buffer that a kernel binds, in group 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Arguments,
    Input,
    /// With a single binding, this holds the input too.
    Output,
    Tables,
    Filter,
}

impl Kernel {
    /// Each one's index here is its binding number.
    pub fn bindings(&self) -> Vec<Binding> {
        let mut bindings = vec![Binding::Arguments, Binding::Output];
        bindings.extend((self.sharing != Sharing::OneBinding).then_some(Binding::Input));
        bindings.extend((!self.tables().is_empty()).then_some(Binding::Tables));
        bindings.extend(self.filter.map(|_| Binding::Filter));
        bindings
    }

    pub fn is_writable(&self, binding: Binding) -> bool {
        binding == Binding::Output
            || binding == Binding::Input && self.sharing == Sharing::TwoBindings
    }

    pub fn wgsl(&self) -> String {
        let mut body = Body::new(self);
        self.steps.iter().for_each(|&step| body.write(step));
        [
            self.preamble(),
            include_str!("../../shaders/arguments.wgsl").into(),
            self.declarations(body.exchanger.words_used),
            self.line_start(),
            self.entry_point(&body.code.finish()),
        ]
        .join("\n")
    }

    /// The input and the output.
    pub(super) fn memories(&self) -> [Memory; 2] {
        let arrays =
            if self.sharing == Sharing::OneBinding { ["data", "data"] } else { ["source", "sink"] };
        [
            Memory { port: self.input, array: arrays[0], side: 'x' },
            Memory { port: self.output, array: arrays[1], side: 'y' },
        ]
    }

    pub(super) fn filter_memory(&self) -> Option<Memory> {
        self.filter.map(|port| Memory { port, array: "weights", side: 'z' })
    }

    fn preamble(&self) -> String {
        let enable = if self.precision == Precision::Double { "enable wgpu_f64;\n" } else { "" };
        let (real, batch_axes) = (self.precision.real(), self.batch_axes);
        format!("{enable}alias Real = {real};\nconst BATCH_AXES = {batch_axes};\n")
    }

    fn declarations(&self, workspace_words: usize) -> String {
        let declared =
            |memory: Memory| format!("{}: array<{}>", memory.array, memory.port.word.wgsl());
        let [input, output] = self.memories();
        let mut text = String::new();
        for (number, binding) in self.bindings().into_iter().enumerate() {
            let (space, variable) = match binding {
                Binding::Arguments => ("uniform", "arguments: Arguments".into()),
                Binding::Input => ("storage", declared(input)),
                Binding::Output => ("storage", declared(output)),
                Binding::Tables => ("storage", "tables: array<vec2<Real>>".into()),
                Binding::Filter => {
                    ("storage", self.filter_memory().map(declared).unwrap_or_default())
                }
            };
            let access = if self.is_writable(binding) { ", read_write" } else { "" };
            text += &format!("@group(0) @binding({number}) var<{space}{access}> {variable};\n");
        }
        if workspace_words > 0 {
            let word = self.workspace.word.wgsl();
            text += &format!("var<workgroup> workspace: array<{word}, {workspace_words}>;\n");
        }
        text
    }

    /// Unrolled, because wgpu adds a counter to every loop.
    fn line_start(&self) -> String {
        let outermost = self.batch_axes - 1;
        let inner_axis = |axis| {
            let axis = format!("arguments.batch[{axis}]");
            format!(
                "    start += (rest % {axis}.length) * {axis}.strides;\n    rest /= {axis}.length;\n"
            )
        };
        let inner_axes: String = (0..outermost).map(inner_axis).collect();
        format!(
            "// A line past the end starts where the last one does, so that loads need no guard.
fn line_start(line: u32) -> vec4<u32> {{
    var rest = min(line, arguments.lines - 1u);
    var start = arguments.offsets;
{inner_axes}    return start + rest * arguments.batch[{outermost}].strides;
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
