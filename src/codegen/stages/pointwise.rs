//! Applies a pointwise [`Map`]. Kernels use these around and between their stages: for the direction
//! and the scale, for Bluestein's chirps, and for the product in a convolution.

use super::twiddle::four_step_twiddles;
use crate::codegen::expressions::{Index, Real, Value, Writer, arguments};
use crate::codegen::hermitian;
use crate::codegen::memory::{ShaderArray, call_spectrum, load};
use crate::codegen::registers::{RegisterValues, TileIndices};
use crate::codegen::tables::look_up;
use crate::ir::{Kernel, Map, Tables};

/// Applies the map to each point of a group.
pub fn apply_map(
    code: &mut Writer,
    kernel: &Kernel,
    tables: &Tables,
    map: Map,
    group: &mut RegisterValues,
) {
    if map == Map::Callback {
        return call_spectrum(code, tables, ShaderArray::filter(kernel), group);
    }
    let factors = factors(code, kernel, tables, map, &group.indices);
    for (i, (x, position)) in group.values.iter_mut().zip(&group.indices.positions).enumerate() {
        *x = match map {
            Map::ConjugateIfInverse => {
                let direction = arguments::direction(code);
                Value { re: x.re, im: code.multiply_reals(x.im, direction) }
            }
            Map::Conjugate => x.conj(),
            Map::Scale => {
                let scale = arguments::scale(code);
                multiply_parts(code, *x, scale, scale)
            }
            Map::ConjugateIfInverseAndScale => {
                let (scale, direction) = (arguments::scale(code), arguments::direction(code));
                let signed_scale = code.multiply_reals(scale, direction);
                multiply_parts(code, *x, scale, signed_scale)
            }
            Map::Chirp { keep, .. } => {
                let product = code.multiply(*x, factors[i]);
                code.mask(product, position.below(keep))
            }
            Map::Hermitian { length, bins } => {
                hermitian::bin(code, *x, &(position.clone() % bins), length)
            }
            Map::SelectPart => {
                Value::real(code.select_equal(&(position.clone() % 2), 0, x.re, x.im))
            }
            Map::Window => match factors[i] {
                Value { re: weight, im: Real::Zero } => multiply_parts(code, *x, weight, weight),
                Value { re, im } => multiply_parts(code, *x, re, im),
            },
            Map::Twiddle { .. } | Map::ChirpSpectrum(_) | Map::Filter => {
                code.multiply(*x, factors[i])
            }
            Map::Callback => unreachable!("a callback takes the whole group"),
        };
    }
}

/// Returns the factor of each point, or nothing if the map has no factor that varies by position.
fn factors(
    code: &mut Writer,
    kernel: &Kernel,
    tables: &Tables,
    map: Map,
    group: &TileIndices,
) -> Vec<Value> {
    // Only the first `count` positions have an entry in the map's table.
    let mut from_table = |count: usize| {
        let table = map.table(kernel.tile);
        let entry = |position: &Index| match &table {
            Some(table) if position.least() < count => {
                look_up(code, tables, table, position.clone().min(count - 1))
            }
            _ => Value::ZERO,
        };
        group.positions.iter().map(entry).collect()
    };
    match map {
        Map::ConjugateIfInverse
        | Map::Conjugate
        | Map::Scale
        | Map::ConjugateIfInverseAndScale
        | Map::SelectPart
        | Map::Callback
        | Map::Hermitian { .. } => Vec::new(),
        Map::Chirp { keep, .. } => from_table(keep),
        Map::ChirpSpectrum(_) => from_table(kernel.tile.length),
        Map::Twiddle { origins, points, stride } => {
            let along_axis: Vec<_> =
                group.positions.iter().map(|position| position.clone() / stride).collect();
            four_step_twiddles(code, tables, &group.line, &along_axis, origins, points)
        }
        Map::Filter | Map::Window => {
            load(code, tables, ShaderArray::filter(kernel), group.clone()).values
        }
    }
}

/// Multiplies the real and the imaginary part each by its own weight.
fn multiply_parts(code: &mut Writer, x: Value, re_weight: Real, im_weight: Real) -> Value {
    Value { re: code.multiply_reals(x.re, re_weight), im: code.multiply_reals(x.im, im_weight) }
}
