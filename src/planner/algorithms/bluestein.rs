//! Bluestein's algorithm, for a line that has a large prime factor and is too long for one kernel.
//!
//! Since `2jk = j² + k² - (k - j)²`, a DFT is a product with a chirp, a convolution with the conjugate
//! chirp, and another product with the chirp. The convolution can be padded to any length with small
//! prime factors. It transforms along each factor of that length in place, multiplies by the chirp's
//! spectrum, and transforms back in the opposite order, so the spectrum is never sorted.
//!
//! Lowering merges the three products into their neighbours, which leaves `2k - 1` passes for `k` factors.

use crate::ir::{Map, Table, View};
use crate::planner::model::{LineOperation, Objective};
use crate::planner::subproblem::{
    Array, FactorAxes, FullLine, Linear, Subproblem, ValueId, most_significant_first,
};
use crate::side::{Io, Side};

/// `factors` are those of the padded length, and `temporary` holds the padded lines.
pub fn nodes(transform: &Subproblem, factors: &[usize], temporary: &Array) -> Vec<Subproblem> {
    let bluestein = Bluestein { transform, factors, strides: most_significant_first(factors) };
    let temporary = temporary.with_sub_axes(transform.axis(), &bluestein.strides);
    let half = |side| (0..factors.len()).map(move |factor| (factor, side));
    let factor_node = |(factor, side)| bluestein.factor_node(factor, side, &temporary);

    let mut nodes = vec![bluestein.chirp_product(Side::Input)];
    nodes.extend(half(Side::Input).map(factor_node));
    nodes.push(bluestein.spectrum_product());
    nodes.extend(half(Side::Output).rev().map(factor_node));
    nodes.push(bluestein.chirp_product(Side::Output));
    nodes
}

struct Bluestein<'a> {
    transform: &'a Subproblem,
    factors: &'a [usize],
    /// What a step along each factor adds to the index in the padded line.
    strides: Vec<usize>,
}

impl Bluestein<'_> {
    /// Returns the transform along one factor, in the half of the convolution that is next to `side`.
    fn factor_node(&self, factor: usize, side: Side, temporary: &Array) -> Subproblem {
        let axes = FactorAxes::of(self.transform);
        let mut node = self.in_registers();
        node.operation = LineOperation::Complex;
        node.line_axis = Some(axes.axis(factor));
        if factor > 0 {
            node.arrays[side] = temporary.clone();
        }
        if factor + 1 < self.factors.len() {
            let (origins, points) = (self.strides[factor], self.factors[factor]);
            node.arrays[side.opposite()] = temporary.clone();
            node.maps[side.opposite()].push(Map::Twiddle { origins, points, stride: 1 });
            node.origin = axes.origin(&self.strides, |other| other >= factor);
        }
        node
    }

    /// Returns the product with the chirp's spectrum. It conjugates, so that the forward transforms
    /// after it compute the conjugate of the inverse transform.
    fn spectrum_product(&self) -> Subproblem {
        let chirp = self.transform.line(Objective::Throughput).unpacked_chirp();
        Subproblem {
            maps: Io::new(Vec::new(), vec![Map::Filter, Map::Conjugate]),
            filter: Some(self.table_array()),
            table: Some(Table::ChirpSpectrum { chirp, factors: self.factors.to_vec() }),
            ..self.in_registers()
        }
    }

    /// Returns the product with the chirp that reads the transform's input or writes its output.
    fn chirp_product(&self, side: Side) -> Subproblem {
        let (transform, array) = (self.transform, &self.transform.arrays[side]);
        let (axis, length) = (transform.axis(), transform.length());
        let line = transform.line(Objective::Throughput);
        let is_one_sided = side == Side::Input && line.unpacked_chirp().is_one_sided();
        let points = if is_one_sided { line.bins() } else { length };
        let padded_length = self.factors.iter().product();
        let full_line = |view| Some(FullLine::new(view, axis, 0..points, padded_length));
        let view = match transform.operation {
            LineOperation::Complex => View::Complex,
            _ if array.point_type.is_complex() => View::HalfSpectrum { length },
            _ => View::Real,
        };

        let mut node = self.in_registers();
        node.arrays[side] =
            Array { full_line: full_line(view), ..array.with_sub_axes(axis, &self.strides) };
        node.maps[side] = match side {
            Side::Input => vec![Map::ConjugateIfInverse, Map::Filter],
            Side::Output => vec![Map::Conjugate, Map::Filter, Map::ConjugateIfInverse, Map::Scale],
        };
        node.filter = Some(Array { full_line: full_line(View::Complex), ..self.table_array() });
        node.table = Some(match transform.table.clone() {
            Some(Table::Window { window, .. }) if side == Side::Input => {
                Table::WindowedChirp { window, length }
            }
            _ => Table::Chirp { length, is_one_sided },
        });
        node.origin = FactorAxes::of(transform).origin(&self.strides, |_| true);
        Subproblem { inverse: transform.inverse, scale: transform.scale, ..node }
    }

    /// Returns a node over the padded lines that does nothing yet, and touches no memory.
    fn in_registers(&self) -> Subproblem {
        let precision = self.transform.precision;
        let shape = FactorAxes::of(self.transform).shape(self.factors);
        Subproblem::copy(precision, shape, Io::splat(Array::in_registers(precision.complex())))
    }

    /// Returns the layout of a table that has an entry for each point of a line.
    fn table_array(&self) -> Array {
        let axis = self.transform.axis();
        let mut strides = Linear::index_along(axis).strides;
        strides.resize(self.transform.shape.len(), 0);
        Array::new(ValueId::Table, self.transform.precision.complex(), strides)
            .with_sub_axes(axis, &self.strides)
    }
}
