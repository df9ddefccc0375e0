//! Combines the results of a run of terms, in variables that outlive the loop around a kernel's steps.
//!
//! `shaders/terms.wgsl` says which term a line has in each iteration. The store runs in the last one.

use super::array::ShaderArray;
use crate::codegen::expressions::{
    Name, Statement, Value, Writer, decode, encode, join_parts, part_selectors,
};
use crate::ir::{Accumulation, Word};
use crate::{Precision, Reduction};

pub const IS_LAST_ITERATION: &str = "iteration + 1u == terms.iterations";

/// Returns the declarations that an accumulating store to `output` needs.
pub fn accumulation_functions(
    output: ShaderArray<'_>,
    accumulation: Accumulation,
    precision: Precision,
) -> Vec<String> {
    let mut parts = vec![
        format!("const LINES_PER_TERM = {}u;\n", accumulation.lines_per_term()),
        include_str!("../../../shaders/terms.wgsl").into(),
    ];
    if let Some(reduction) = accumulation.reduction {
        let arithmetic = match precision {
            Precision::Single => include_str!("../../../shaders/reduction_f32.wgsl"),
            Precision::Double => include_str!("../../../shaders/reduction_f64.wgsl"),
            Precision::EmulatedDouble => include_str!("../../../shaders/emulated/reduction.wgsl"),
        };
        parts.extend([arithmetic.into(), write_total_function(output, reduction, precision)]);
    }
    parts
}

/// Returns the conjugate of the value that this point had in the previous iteration, times `value`.
pub fn cross_product(code: &mut Writer, value: Value) -> Value {
    let [re, im] = [value.re, value.im].map(|part| {
        let (variable, current) = (code.variable(), encode(code, part));
        let previous = code.read(&variable.to_string());
        assign(code, variable, current);
        decode(code, Word::Scalar, previous).re
    });
    code.multiply(Value { re, im }.conj(), value)
}

/// Combines a term's `parts` with the totals so far. Returns the call that stores the totals.
pub fn accumulate(
    code: &mut Writer,
    reduction: Reduction,
    line: Name,
    address: &str,
    parts: &[String],
) -> String {
    let run = code.define(format!("run_of({line})"));
    let counts = code.define(format!("completes_term({run})"));
    let mut totals = String::new();
    for term in parts {
        let total = code.variable();
        let combined = format!(
            "select({total}, {}({total}, {term}), {counts})",
            combining_function(reduction)
        );
        let updated = match reduction {
            Reduction::Sum | Reduction::Mean => combined,
            Reduction::Max => format!("select({combined}, {term}, iteration < LINES_PER_TERM)"),
        };
        assign(code, total, updated);
        totals += &format!(", {total}");
    }
    format!("write_total({address}, continues_output({run}){totals})")
}

fn assign(code: &mut Writer, variable: Name, expression: String) {
    code.statements(&[Statement {
        conditions: Vec::new(),
        text: format!("{variable} = {expression};"),
    }]);
}

fn combining_function(reduction: Reduction) -> &'static str {
    if reduction == Reduction::Max { "larger_term" } else { "add_terms" }
}

/// The output is a plain array, so that the result of earlier terms can be read back from it.
fn write_total_function(
    output: ShaderArray<'_>,
    reduction: Reduction,
    precision: Precision,
) -> String {
    let (words, combine) = (output.words("address"), combining_function(reduction));
    let is_one_pair = output.config.word == Word::Pair;
    let stored = match is_one_pair {
        true => {
            part_selectors(precision).map(|selector| format!("{}{selector}", words[0])).to_vec()
        }
        false => words.clone(),
    };
    let (mut parameters, mut weighted, mut combined) =
        (String::new(), String::new(), String::new());
    let parts = &["re", "im"][..stored.len()];
    for (part, stored) in parts.iter().zip(&stored) {
        parameters += &format!(", total_{part}: Real");
        weighted += &format!("    var {part} = weighted_total(total_{part});\n");
        combined += &format!("        {part} = {combine}({stored}, {part});\n");
    }
    let stores: String = match is_one_pair {
        true => format!("    {} = {};\n", words[0], join_parts(precision, "re", "im")),
        false => {
            words.iter().zip(parts).map(|(word, part)| format!("    {word} = {part};\n")).collect()
        }
    };
    format!(
        "fn write_total(address: u32, continues: bool{parameters}) {{\n{weighted}    if continues {{\n{combined}    }}\n{stores}}}\n"
    )
}
