//! Checks the user's WGSL apart from any kernel, so that errors point at the user's own lines.

use std::collections::BTreeSet;

use naga::front::wgsl::parse_str;
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::valid::{Capabilities, ModuleInfo, ShaderStages, ValidationFlags, Validator};
use naga::{Function, Module, Span};

use super::join::RESERVED_PREFIX;
use super::signature::Signature;
use super::user_module::{first_declaration, user_module};
use crate::callbacks::{Callback, CallbackSource};
use crate::codegen::expressions::is_not_in_name;
use crate::error::{ensure, error};
use crate::side::Side;
use crate::{Precision, Result};

/// The file name that messages give the user's WGSL.
const PATH: &str = "callbacks";

/// The user's WGSL, parsed and found fit to join a kernel.
pub struct CheckedModule {
    pub module: Module,
    /// The text that the module's spans refer to.
    text: String,
}

/// A declaration that is valid WGSL but cannot be part of a kernel, and the reason.
type Fault = (Span, &'static str);

impl CheckedModule {
    /// Checks `source`, which has the functions of all the `callbacks`. A shader of this precision
    /// starts with the `directives`.
    pub fn new(
        source: &CallbackSource,
        callbacks: &[(Side, &Callback)],
        precision: Precision,
        directives: &str,
    ) -> Result<Self> {
        let standalone = directives.to_owned() + &user_module(source, precision);
        let mut text = standalone.clone();
        for (number, &(side, callback)) in callbacks.iter().enumerate() {
            text += &prototype(number, callback, side);
        }
        let (module, info) = parse(&text, &source.text)?;
        let checked = Self { module, text };

        let fault = reserved_name(source, &standalone)
            .or_else(|| unusable_declaration(&checked.module, &info));
        if let Some((span, reason)) = fault {
            let quote = checked.text.as_str()[span].lines().next().unwrap_or_default();
            let location = checked.location(span);
            return Err(error!(InvalidTransform, "`{quote}`, at {location}, {reason}"));
        }
        for (number, &(side, callback)) in callbacks.iter().enumerate() {
            checked.check_signature(number, callback, side)?;
        }
        Ok(checked)
    }

    /// Returns the file and the line of a span, for messages.
    pub fn location(&self, span: Span) -> String {
        format!("{PATH}:{}", span.location(&self.text).line_number)
    }

    fn check_signature(&self, number: usize, callback: &Callback, side: Side) -> Result<()> {
        let Module { functions, types, .. } = &self.module;
        let find = |name: &str| {
            functions.iter().find(|(_, function)| function.name.as_deref() == Some(name))
        };
        let types_of = |function: &Function| {
            let parameters = function.arguments.iter().map(|parameter| &types[parameter.ty].inner);
            let result = function.result.as_ref().map(|result| &types[result.ty].inner);
            (parameters.collect::<Vec<_>>(), result)
        };
        let name = &callback.function;
        let wanted = format!("fn {name}{}", Signature::new(callback, side).of_user());
        let Some((handle, function)) = find(name) else {
            return Err(error!(
                InvalidTransform,
                "the callbacks have no function `{name}`: declare `{wanted}`"
            ));
        };
        let prototype = find(&prototype_name(number));
        ensure!(
            prototype.is_some_and(|(_, prototype)| types_of(prototype) == types_of(function)),
            InvalidTransform,
            "`{name}`, at {}, does not suit this transform: declare it as `{wanted}`",
            self.location(functions.get_span(handle))
        );
        Ok(())
    }
}

fn prototype_name(number: usize) -> String {
    format!("{RESERVED_PREFIX}prototype_{number}")
}

/// Returns a function with the required signature, whose parsed types the user's are compared with.
fn prototype(number: usize, callback: &Callback, side: Side) -> String {
    let signature = Signature::new(callback, side);
    let result =
        if signature.returns_value { format!("{}()", signature.element) } else { String::new() };
    format!("fn {}{} {{ return {result}; }}\n", prototype_name(number), signature.of_user())
}

/// Parses and validates `text`, which is the user's `source` followed by generated declarations.
fn parse(text: &str, source: &str) -> Result<(Module, ModuleInfo)> {
    let invalid = |report: String| {
        error!(InvalidTransform, "the callbacks are not valid WGSL:\n{}", report.trim_end())
    };
    let module = parse_str(text).map_err(|cause| {
        // naga reports an unclosed bracket in the generated lines, which the user has never seen.
        let last_line = source.lines().count() as u32;
        let report = if cause.location(text).is_some_and(|at| at.line_number > last_line) {
            format!("{}, after the end of {PATH}:{last_line}", cause.message())
        } else {
            cause.emit_to_string_with_path(text, PATH)
        };
        invalid(report).with_source(cause)
    })?;
    // All capabilities are allowed here. One that the device lacks is reported when a kernel compiles.
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|cause| invalid(cause.emit_to_string_with_path(text, PATH)).with_source(cause))?;
    Ok((module, info))
}

/// Finds a declaration of a name that kernels need. If the user declared `sqrt`, for example, kernels
/// would call it in place of WGSL's.
fn reserved_name(source: &CallbackSource, standalone: &str) -> Option<Fault> {
    let is_reserved =
        |word: &&str| BUILTIN_IDENTIFIERS.contains(word) || word.starts_with(RESERVED_PREFIX);
    let words = source.text.split(is_not_in_name).chain(source.constants.split(is_not_in_name));
    let reserved = Vec::from_iter(BTreeSet::from_iter(words.filter(is_reserved)));
    let span = first_declaration(standalone, &reserved)?;
    Some((span, "takes a name that kernels need: rename it"))
}

/// Finds the first function, override or variable that a compute kernel cannot have.
fn unusable_declaration(module: &Module, info: &ModuleInfo) -> Option<Fault> {
    let Module { functions, global_variables: variables, overrides, .. } = module;
    for (handle, _) in functions.iter() {
        if !info[handle].available_stages.contains(ShaderStages::COMPUTE) {
            return Some((functions.get_span(handle), "cannot run in a compute shader"));
        }
    }
    for (handle, constant) in overrides.iter() {
        if constant.init.is_none() {
            return Some((overrides.get_span(handle), "has no value: give it one"));
        }
    }
    for (handle, variable) in variables.iter() {
        let mut earlier = variables.iter().take(handle.index());
        if variable.binding.is_some() && earlier.any(|(_, other)| other.binding == variable.binding)
        {
            return Some((variables.get_span(handle), "repeats another's @binding"));
        }
    }
    None
}
