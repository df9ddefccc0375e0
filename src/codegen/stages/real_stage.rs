//! The stages of a real transform of odd length, which compute only half of each spectrum.
//!
//! After stages whose radices multiply to `s`, a Stockham FFT holds transforms of `s` points. Those of
//! real data are Hermitian, so the tile keeps only bins 0 to `s / 2` of each. The next stage needs only
//! the butterflies of those bins, because the others would give the conjugates of their results.
//!
//! A C2R runs the same stages backwards. Each splits a spectrum into `radix` shorter ones.

use super::butterfly::dft;
use super::stockham::{apply_twiddles, twiddled_butterfly};
use crate::codegen::expressions::{Value, Writer};
use crate::codegen::registers::RegisterValues;
use crate::ir::{Stage, Tables};

/// Combines bin `k` of `radix` half spectra into the bins `k + q * span` of a full one.
pub fn combine_half_spectra(
    code: &mut Writer,
    tables: &Tables,
    stage: Stage,
    group: &mut RegisterValues,
) {
    let butterfly = group.indices.positions[0].clone();
    let (transform, k) = (butterfly.clone() / stage.half_span(), butterfly % stage.half_span());
    group.values = twiddled_butterfly(code, tables, stage, std::mem::take(&mut group.values), &k);

    let first_output = transform * stage.combined_points() + k;
    group.indices.positions =
        (0..stage.radix).map(|q| first_output.clone() + q * stage.span).collect();
}

/// Splits the bins `k + q * span` of a full spectrum into bin `k` of `radix` half spectra.
pub fn split_into_half_spectra(
    code: &mut Writer,
    tables: &Tables,
    stage: Stage,
    group: &mut RegisterValues,
) {
    let first_input = group.indices.positions[0].clone();
    let transform = first_input.clone() / stage.combined_points();
    let k = first_input % stage.combined_points();
    group.values = dft(code, &group.values);
    apply_twiddles(code, tables, stage, &mut group.values, &k);
    if stage.span == 1 {
        group.values.iter_mut().for_each(|sample| *sample = Value::real(sample.re));
    }

    let butterfly = transform * stage.half_span() + k;
    group.indices.positions =
        (0..stage.radix).map(|q| butterfly.clone() + q * stage.butterflies()).collect();
}
