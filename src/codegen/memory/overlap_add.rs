//! Declares and calls the function with which an inverse STFT loads a sample as the sum of its frames.

use crate::codegen::expressions::{Index, Name, Real, Value, Writer, word_type};
use crate::ir::{OverlapAdd, Tables, Word};

/// Returns `shaders/overlap_add.wgsl` with its constants, for an input of `word`s.
pub fn overlap_add_function(overlap_add: &OverlapAdd, tables: &Tables, word: Word) -> String {
    let OverlapAdd { segment, hop, .. } = overlap_add;
    let window_start = tables.start(&overlap_add.table());
    let sample = word_type(word, tables.precision());
    let function = if tables.precision().is_emulated() {
        include_str!("../../../shaders/emulated/overlap_add.wgsl")
    } else {
        include_str!("../../../shaders/overlap_add.wgsl")
    };
    format!(
        "alias Sample = {sample};
const SEGMENT = {segment}u;
const HOP = {hop}u;
const WINDOW = {window_start}u;

{function}"
    )
}

/// Loads one sample of the signal whose frames start at the address `start`.
pub fn load_sum(code: &mut Writer, word: Word, start: Name, point: &Index) -> Value {
    let point = code.index(point);
    if !code.precision().is_emulated() {
        return Value::of_word(word, code.read(&format!("overlap_add({start}, {point})")));
    }
    let mut part = |part: usize| {
        code.double_single().define_scaled(format!("overlap_add({start}, {point}, {part}u)"))
    };
    Value { re: part(0), im: if word == Word::Pair { part(1) } else { Real::Zero } }
}
