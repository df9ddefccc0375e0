//! Makes the user's WGSL a complete module, by adding the declarations that it relies on.

use naga::Span;
use naga::front::wgsl::parse_str;

use crate::Precision;
use crate::callbacks::CallbackSource;
use crate::codegen::expressions::is_not_in_name;

/// The user's text comes first, so that errors have its own line numbers.
pub fn user_module(source: &CallbackSource, precision: Precision) -> String {
    let CallbackSource { text, constants, shapes } = source;
    let mut module = format!("{text}\nalias Real = {};\n{constants}", precision.real());
    for (name, declaration) in helper_functions().chain(shapes.iter().map(shape_constant)) {
        let is_used = text.split(is_not_in_name).any(|word| word == name);
        if is_used && first_declaration(&module, &[name]).is_none() {
            module += &declaration;
        }
    }
    module
}

/// Returns where a module declares one of these names at module scope, if it does.
///
/// A parsed module no longer lists its untyped constants. So each name is declared once more, and the
/// parser reports any that was declared already.
pub fn first_declaration(module: &str, names: &[&str]) -> Option<Span> {
    let again: String = names.iter().map(|name| format!("const {name} = 0;")).collect();
    let clash = parse_str(&format!("{module}{again}")).err()?;
    let (span, _) = clash.labels().last()?;
    clash.message().starts_with("redefinition").then_some(span)
}

/// Returns the name and the declaration of each helper.
fn helper_functions() -> impl Iterator<Item = (&'static str, String)> {
    let paragraphs = include_str!("../../../shaders/callback_helpers.wgsl").split("\n\n");
    paragraphs.filter_map(|paragraph| {
        let (name, _) = paragraph.strip_prefix("fn ")?.split_once('(')?;
        Some((name, format!("{paragraph}\n")))
    })
}

fn shape_constant((name, shape): &(&'static str, Vec<usize>)) -> (&'static str, String) {
    let lengths = Vec::from_iter(shape.iter().map(|length| format!("{length}u")));
    (name, format!("const {name} = array({});\n", lengths.join(", ")))
}
