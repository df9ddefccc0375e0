//! The words that buffers hold: their WGSL types, and their conversion to and from values.
//!
//! In emulated f64, a `Real` in a buffer is a `vec2<u32>` with the bits of an f64. A kernel decodes it
//! after loading it, and encodes each result. The other precisions need no conversion.

use std::fmt::Display;

use super::name::Name;
use super::value::{Real, Value};
use super::writer::Writer;
use crate::Precision;
use crate::ir::Word;

/// Returns the type that a shader's `Real` stands for.
pub fn real_type(precision: Precision) -> &'static str {
    match precision {
        Precision::Single => "f32",
        Precision::Double => "f64",
        Precision::EmulatedDouble => "vec2<u32>",
    }
}

pub fn word_type(word: Word, precision: Precision) -> &'static str {
    match word {
        Word::Scalar => "Real",
        Word::Pair if precision.is_emulated() => "vec4<u32>",
        Word::Pair => "vec2<Real>",
    }
}

/// Returns the expression for the pair that has these two parts.
pub fn join_parts(precision: Precision, re: impl Display, im: impl Display) -> String {
    let vector = if precision.is_emulated() { "vec4" } else { "vec2" };
    format!("{vector}({re}, {im})")
}

/// Returns the suffixes that select the real and the imaginary part of a pair.
pub fn part_selectors(precision: Precision) -> [&'static str; 2] {
    if precision.is_emulated() { [".xy", ".zw"] } else { [".x", ".y"] }
}

/// Returns the value of a word that was read from a buffer.
pub fn decode(code: &mut Writer, word: Word, name: Name) -> Value {
    if !code.precision().is_emulated() {
        return Value::of_word(word, name);
    }
    let mut decoded =
        |selector| code.double_single().define_scaled(format!("decode({name}{selector})"));
    match word {
        Word::Scalar => Value::real(decoded("")),
        Word::Pair => Value { re: decoded(".xy"), im: decoded(".zw") },
    }
}

/// Returns the value of a `Real` in a uniform buffer.
pub fn read_uniform(code: &mut Writer, member: &str) -> Real {
    let name = code.define(member.into());
    decode(code, Word::Scalar, name).re
}

/// Returns the expression for the `Real` that stores `x` in a buffer.
pub fn encode(code: &mut Writer, x: Real) -> String {
    if !code.precision().is_emulated() {
        return x.to_string();
    } else if x == Real::Zero {
        // naga turns `vec4(Real(), Real())` into invalid SPIR-V, so the zeros are spelled out.
        return "Real(0u, 0u)".into();
    }
    let scaled = code.double_single().scaled_expression(x);
    code.define(format!("encode({scaled})")).to_string()
}
