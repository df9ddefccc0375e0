//! Declares a kernel's bindings and its workgroup memory.

use crate::codegen::expressions::word_type;
use crate::codegen::memory::{
    EntryType, FILTER_VARIABLE, ShaderArray, texture_type, variable_name,
};
use crate::ir::{Access, Binding, Kernel, Word};
use crate::side::Side;

/// Returns the module's variables, with a workgroup array of `workgroup_words` if that is not 0.
pub fn declarations(kernel: &Kernel, workgroup_words: usize) -> String {
    let mut text = String::new();
    for (number, binding) in kernel.bindings().into_iter().enumerate() {
        let is_texture = kernel.texels(binding).is_some();
        let space = if is_texture { "" } else { address_space(kernel.access(binding)) };
        let variable = name_and_type(kernel, binding);
        text += &format!("@group(0) @binding({number}) var{space} {variable};\n");
    }
    if workgroup_words > 0 {
        text += &workgroup_variables(kernel, workgroup_words);
    }
    text
}

pub fn address_space(access: Access) -> &'static str {
    match access {
        Access::Uniform => "<uniform>",
        Access::Read => "<storage>",
        Access::ReadWrite => "<storage, read_write>",
    }
}

pub fn filter_type(kernel: &Kernel) -> String {
    format!("array<{}>", word_type(ShaderArray::filter(kernel).config.word, kernel.precision))
}

/// Declares the memory of the kernel's exchanges.
pub fn workgroup_variables(kernel: &Kernel, words: usize) -> String {
    let array = |name, entry, length| format!("var<workgroup> {name}: array<{entry}, {length}>;\n");
    let word = kernel.workgroup_memory.word;
    if !kernel.precision.is_emulated() {
        return array("workgroup_memory", word_type(word, kernel.precision), words);
    }
    let mantissas = if word == Word::Pair { "vec4<f32>" } else { "vec2<f32>" };
    array("workgroup_memory", mantissas, words)
        + &array("line_exponents", "atomic<i32>", kernel.tile.lines)
}

fn name_and_type(kernel: &Kernel, binding: Binding) -> String {
    let of_side = |side: Side, suffix: &str| {
        let name = variable_name(kernel, side);
        match kernel.texels(binding) {
            Some(texels) => format!("{name}{suffix}: {}", texture_type(texels, side)),
            None => format!(
                "{name}{suffix}: array<{}>",
                EntryType::of(kernel, side).wgsl(kernel.precision)
            ),
        }
    };
    match binding {
        Binding::Arguments => "arguments: Arguments".into(),
        Binding::Numbering => "numbering: Arguments".into(),
        Binding::Format => "format_arguments: FormatArguments".into(),
        Binding::Terms => "terms: Terms".into(),
        Binding::Input => of_side(Side::Input, ""),
        Binding::Output => of_side(Side::Output, ""),
        Binding::Imaginary(side) => of_side(side, "_im"),
        Binding::Tables => format!("tables: array<{}>", word_type(Word::Pair, kernel.precision)),
        Binding::Filter => format!("{FILTER_VARIABLE}: {}", filter_type(kernel)),
    }
}
