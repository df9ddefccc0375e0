//! A DCT or DST of an axis that is short enough for one thread to hold.
//!
//! It is the same [reduction](crate::ir::TrigAsFourier) to a Fourier transform as for a long axis. Here
//! every index is a constant, so the index maps and their phases fold into the butterfly.

use super::butterfly::dft;
use crate::codegen::expressions::{Index, Value, Writer};
use crate::codegen::hermitian;
use crate::codegen::memory::{IndexedStore, load_mapped, store_mapped};
use crate::codegen::tables::phase;
use crate::ir::{IndexMap, Trig, TrigAsFourier};
use crate::side::Side;

/// Computes the transform of the reals `x`.
pub fn short_trig(code: &mut Writer, trig: Trig, x: &[Value]) -> Vec<Value> {
    let TrigAsFourier { length, real_side, index_maps } = trig.as_fourier(x.len());
    let mut points = Vec::new();
    for k in 0..length {
        points.push(if real_side == Some(Side::Output) {
            // If a spectrum's inverse is real, it is the forward transform of the conjugate.
            let stored = input_point(code, &index_maps.input, x, k.min(length - k));
            hermitian::bin(code, stored, &k.into(), length).conj()
        } else {
            input_point(code, &index_maps.input, x, k)
        });
    }

    let mut y = x.to_vec();
    for (k, bin) in dft(code, &points).into_iter().enumerate() {
        let bin = apply_phase(code, &index_maps.output, bin, k);
        let store = IndexedStore::new(Index::from(k), bin);
        for element in store_mapped(code, &index_maps.output, store) {
            y[element.index.least()] = Value::real(element.value.re);
        }
    }
    y
}

fn input_point(code: &mut Writer, index_map: &IndexMap, x: &[Value], k: usize) -> Value {
    let point = load_mapped(code, index_map, &k.into(), |_, element| x[element.least()]);
    apply_phase(code, index_map, point, k)
}

fn apply_phase(code: &mut Writer, index_map: &IndexMap, point: Value, k: usize) -> Value {
    index_map.phases.map_or(point, |phases| code.rotate(point, phase(phases, k)))
}
