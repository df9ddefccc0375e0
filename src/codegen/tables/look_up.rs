//! Generates the code that reads a table.

use super::encoding::Encoding;
use crate::codegen::expressions::{Exponent, Index, Real, Value, Writer, decode};
use crate::ir::{Phases, Table, Tables, Word};

/// Reads an entry of `table`, which has to be one of `tables`.
pub fn look_up(code: &mut Writer, tables: &Tables, table: &Table, entry: Index) -> Value {
    let entry = code.table_entry(&(entry + tables.start(table)));
    match Encoding::of(table, tables.precision()) {
        Encoding::DoubleSingle => {
            let parts = code.define(format!("bitcast<vec4<f32>>({entry})"));
            Value::double_single_pair(parts, Exponent::Zero)
        }
        Encoding::F32 | Encoding::F64 => decode(code, Word::Pair, entry),
        Encoding::Integer => unreachable!("only an `Index` reads a table of integers"),
    }
}

/// Computes phase `k` from a two-level table, as `coarse * (1 + fine)`.
pub fn look_up_two_level(code: &mut Writer, tables: &Tables, phases: Phases, k: Index) -> Value {
    let table = Table::TwoLevelPhases(phases);
    let fine_count = phases.fine_count();
    let fine = look_up(code, tables, &table, k.clone() % fine_count);
    let coarse = look_up(code, tables, &table, k / fine_count + fine_count);
    let correction = code.multiply(coarse, fine);
    code.add(coarse, correction)
}

/// Reads weight `k` from a window function's table, which has two weights in each entry.
pub fn window_weight(code: &mut Writer, tables: &Tables, window: &Table, k: &Index) -> Real {
    let Value { re: even, im: odd } = look_up(code, tables, window, k.clone() / 2);
    match (k.clone() % 2).within(&(0..1)) {
        Some(is_even) => code.choose(is_even.first(), Value::real(even), Value::real(odd)).re,
        None => odd,
    }
}
