//! Declares and calls the function with which an inverse STFT loads a sample as the sum of its frames.

use super::array::ShaderArray;
use crate::codegen::expressions::{Index, Name, Real, Value, Writer, word_type};
use crate::ir::{IoConfig, Kernel, OverlapAdd, Word};
use crate::side::Side;

/// Returns `shaders/overlap_add.wgsl` with its constants, and with the function that reads the kernel's input.
pub fn overlap_add_function(overlap_add: &OverlapAdd, kernel: &Kernel) -> String {
    let (tables, config) = (kernel.tables(), &kernel.input);
    let OverlapAdd { segment, hop, .. } = overlap_add;
    let window_start = tables.start(&overlap_add.table());
    let sample = word_type(config.element_word(), tables.precision());
    let address = format!("start + {}u * index", config.words_per_element());
    let words = ShaderArray::side(kernel, Side::Input).words(&address).join(", ");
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

fn read_sample(start: u32, index: u32) -> Sample {{
    return Sample({words});
}}

{function}"
    )
}

/// Loads one sample of the signal whose frames start at the address `start`.
pub fn load_sum(code: &mut Writer, config: &IoConfig, start: Name, point: &Index) -> Value {
    let (word, point) = (config.element_word(), code.index(point));
    if !code.precision().is_emulated() {
        return Value::of_word(word, code.read(&format!("overlap_add({start}, {point})")));
    }
    let mut part = |part: usize| {
        code.double_single().define_scaled(format!("overlap_add({start}, {point}, {part}u)"))
    };
    Value { re: part(0), im: if word == Word::Pair { part(1) } else { Real::Zero } }
}
