//! Wraps a kernel's body into a WGSL module.

use super::Kernel;
use super::body::Body;
use super::memory::Memory;

/// A buffer that a kernel binds, in group 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Arguments,
    Input,
    /// With a single binding, this holds the input too.
    Output,
    Tables,
}

impl Kernel {
    /// Each one's index here is its binding number.
    pub fn bindings(&self) -> Vec<Binding> {
        let mut bindings = vec![Binding::Arguments, Binding::Output];
        bindings.extend((!self.single_binding).then_some(Binding::Input));
        bindings.extend((!self.tables().is_empty()).then_some(Binding::Tables));
        bindings
    }

    pub fn wgsl(&self) -> String {
        let mut body = Body::new(self);
        self.steps.iter().for_each(|&step| body.write(step));
        [
            format!("const BATCH_AXES = {};\n", self.batch_axes),
            include_str!("../../shaders/arguments.wgsl").into(),
            self.declarations(body.exchanger.words_used),
            self.line_start(),
            self.entry_point(&body.code.finish()),
        ]
        .join("\n")
    }

    pub(super) fn memories(&self) -> [Memory; 2] {
        let arrays = if self.single_binding { ["data", "data"] } else { ["source", "sink"] };
        [
            Memory { port: self.input, array: arrays[0], side: 'x' },
            Memory { port: self.output, array: arrays[1], side: 'y' },
        ]
    }

    fn declarations(&self, workspace_words: usize) -> String {
        let [input, output] = self
            .memories()
            .map(|memory| format!("{}: array<{}>", memory.array, memory.port.word.wgsl()));
        let mut text = String::new();
        for (number, binding) in self.bindings().into_iter().enumerate() {
            let variable = match binding {
                Binding::Arguments => "var<uniform> arguments: Arguments",
                Binding::Input => &format!("var<storage, read> {input}"),
                Binding::Output => &format!("var<storage, read_write> {output}"),
                Binding::Tables => "var<storage, read> tables: array<vec2<f32>>",
            };
            text += &format!("@group(0) @binding({number}) {variable};\n");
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
fn line_start(line: u32) -> vec2<u32> {{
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
