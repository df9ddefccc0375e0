//! One stage of the Stockham FFT, which every kernel that transforms is built from.
//!
//! A stage of radix `r` follows stages whose radices multiply to `s`. In a line of `n` points,
//! butterfly `j` of `n / r`
//!
//! ```text
//! reads       x[j + q * n / r]                     for each q below r
//! multiplies  by exp(-2πi * q * (j % s) / (s * r))
//! writes      y[(j / s) * s * r + j % s + q * s]
//! ```
//!
//! The last stage therefore leaves the bins in order. The outputs stay in the thread's registers: the
//! stage only changes their positions, and the next exchange or store moves them.

use super::butterfly::dft;
use crate::codegen::expressions::{Index, Value, Writer};
use crate::codegen::registers::RegisterValues;
use crate::codegen::tables::look_up;
use crate::ir::{Stage, Table, Tables};

/// Replaces the inputs of a butterfly by its outputs.
pub fn stockham_stage(
    code: &mut Writer,
    tables: &Tables,
    stage: Stage,
    group: &mut RegisterValues,
) {
    let first_input = group.indices.positions[0].clone();
    let segment = first_input.clone() / stage.segment();
    let butterfly = first_input % stage.segment();
    let output_step = stage.span * stage.stride;
    let transform = butterfly.clone() / output_step;
    let offset = butterfly % output_step;

    let inputs = std::mem::take(&mut group.values);
    let k = offset.clone() / stage.stride;
    group.values = twiddled_butterfly(code, tables, stage, inputs, &k);

    let first_output = segment * stage.segment() + transform * stage.combined_points() + offset;
    group.indices.positions =
        (0..stage.radix).map(|q| first_output.clone() + q * output_step).collect();
}

/// Combines bin `k` of `radix` shorter transforms into bins `k + q * span` of the longer one.
pub fn twiddled_butterfly(
    code: &mut Writer,
    tables: &Tables,
    stage: Stage,
    mut x: Vec<Value>,
    k: &Index,
) -> Vec<Value> {
    apply_twiddles(code, tables, stage, &mut x, k);
    dft(code, &x)
}

/// Multiplies point `q` of the butterfly of bin `k` by `exp(-2πi * q * k / (span * radix))`.
pub fn apply_twiddles(
    code: &mut Writer,
    tables: &Tables,
    stage: Stage,
    x: &mut [Value],
    k: &Index,
) {
    if stage.span > 1 {
        for (q, value) in x.iter_mut().enumerate().skip(1) {
            let twiddle = twiddle(code, tables, stage, q, k);
            *value = code.multiply(*value, twiddle);
        }
    }
}

/// Returns `exp(-2πi * power * k / (span * radix))`, as one entry of the table or a product of two.
fn twiddle(code: &mut Writer, tables: &Tables, stage: Stage, power: usize, k: &Index) -> Value {
    if let Some(row) = stage.tabled_powers().position(|tabled| tabled == power) {
        return look_up(code, tables, &Table::Twiddles(stage), k.clone() + row * stage.span);
    }
    let baby_step = power % stage.giant_step();
    let giant = twiddle(code, tables, stage, power - baby_step, k);
    let baby = twiddle(code, tables, stage, baby_step, k);
    code.multiply(giant, baby)
}
