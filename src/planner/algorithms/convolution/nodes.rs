//! Lists the nodes of a convolution.
//!
//! The forward half has one transform for each factor of each axis. The inverse half has the same
//! transforms in the opposite order. All of them work in place, so the spectrum is never permuted.
//! The filter's spectrum is made by the same forward half, and so has the same order.
//!
//! Kernels compute only forward transforms. The product with the filter therefore conjugates, and so
//! does the final scaling, which makes the transforms between them inverse ones.
//!
//! An axis is padded as its first forward transform loads it, and cropped as its last inverse transform
//! stores it. The transforms of earlier axes therefore never process its zeros.
//!
//! The axes of a node are those of the problem, then one for the segments of overlap-save, and then
//! one for each factor. A [`Side`] selects a half: the forward half is next to the input.

use super::config::{ConvolutionConfig, PaddedAxis};
use crate::ir::{IndexMap, IndexMapKind, Map, Signal, Table, View};
use crate::planner::model::LineOperation;
use crate::planner::subproblem::{
    Array, FullLine, Linear, Subproblem, least_significant_first, most_significant_first,
};
use crate::side::{Io, Side};
use crate::{Boundary, Precision};

pub struct ConvolutionNodes<'a> {
    pub config: &'a ConvolutionConfig,
    pub precision: Precision,
    pub sides: Io<&'a Array>,
    /// The shapes of the input and of the output, each followed by the number of segments.
    pub shapes: Io<Vec<usize>>,
    /// Holds the data between the nodes. It has the axis of the segments too.
    pub intermediate: &'a Array,
}

/// One factor of one axis.
#[derive(Clone, Copy, PartialEq)]
struct AxisFactor {
    /// The position of the axis in [`ConvolutionConfig::axes`].
    level: usize,
    factor: usize,
}

/// The factor whose transforms read the input and write the output.
const FIRST: AxisFactor = AxisFactor { level: 0, factor: 0 };

impl ConvolutionNodes<'_> {
    /// Returns the nodes that convolve the input with a filter. Its `spectrum` has an axis for each
    /// factor, and `table` has its contents unless the caller supplies them.
    pub fn convolution(
        &self,
        spectrum: Array,
        table: Option<Table>,
        scale: f64,
    ) -> Vec<Subproblem> {
        let mut nodes = self.half(Side::Input);
        let product = append_pointwise(&mut nodes, vec![Map::Filter, Map::Conjugate]);
        (product.filter, product.table) = (Some(spectrum), table);
        product.arrays.output = Array::in_registers(self.precision.complex());

        let mut inverse = self.half(Side::Output);
        inverse.reverse();
        inverse[0].arrays.input = Array::in_registers(self.precision.complex());
        nodes.extend(inverse);
        append_pointwise(&mut nodes, vec![Map::Conjugate, Map::Scale]).scale = scale;
        nodes
    }

    /// Returns the nodes that leave the spectrum of the input in the intermediate array. It is multiplied
    /// by `scale`, and conjugated for a correlation.
    pub fn filter_spectrum(&self, correlates: bool, scale: f64) -> Vec<Subproblem> {
        let mut nodes = self.half(Side::Input);
        let maps = if correlates { vec![Map::Conjugate, Map::Scale] } else { vec![Map::Scale] };
        append_pointwise(&mut nodes, maps).scale = scale;
        nodes
    }

    /// Returns the transforms of one half, starting with the one that is next to `side`.
    fn half(&self, side: Side) -> Vec<Subproblem> {
        let mut nodes = Vec::new();
        for (level, padded) in self.config.axes.iter().enumerate() {
            let factors = (0..padded.factors.len()).map(|factor| AxisFactor { level, factor });
            nodes.extend(factors.map(|at| self.transform(at, side)));
        }
        nodes
    }

    fn transform(&self, at: AxisFactor, side: Side) -> Subproblem {
        let line_axis = self.first_factor_axis(at.level) + at.factor;
        let mut shape = self.shapes[side].clone();
        for (level, padded) in self.config.axes[..=at.level].iter().enumerate() {
            shape[padded.axis] = 1;
            shape.extend(self.config.stored_lengths(level));
        }
        shape[line_axis] = self.config.axes[at.level].factors[at.factor];

        let arrays =
            Io::new(self.array_toward_side(at, side), self.intermediate(at.level + 1, side));
        let arrays = if side == Side::Input { arrays } else { arrays.swapped() };
        let mut node = Subproblem::copy(self.precision, shape, arrays);
        node.operation = match self.config.is_real && at == FIRST {
            true => Io::new(LineOperation::FromReal, LineOperation::ToReal)[side],
            false => LineOperation::Complex,
        };
        node.line_axis = Some(line_axis);
        node.maps[side].extend(self.twiddle(at));
        node.origin = self.origin(at);
        node
    }

    /// Returns the array that a forward transform reads, or that an inverse transform writes.
    fn array_toward_side(&self, at: AxisFactor, side: Side) -> Array {
        if at.factor > 0 {
            return self.intermediate(at.level + 1, side);
        }
        let padded @ &PaddedAxis { axis, hop, .. } = &self.config.axes[at.level];
        let array = if at == FIRST {
            let strides =
                [vec![hop.unwrap_or(0)], most_significant_first(&padded.factors)].concat();
            self.sides[side].with_sub_axes(axis, &strides)
        } else {
            self.intermediate(at.level, side)
        };
        let (start, length) = (padded.starts[side], padded.length());
        let extent = start..start + self.shapes[side][axis];
        if hop.is_some() || padded.decimation > 1 {
            return self.as_signal(array, padded, side);
        } else if extent == (0..length) {
            return array;
        }
        Array { full_line: Some(FullLine::new(View::Complex, axis, extent, length)), ..array }
    }

    /// Makes one of the sides a signal whose length the kernels take from their arguments.
    fn as_signal(&self, array: Array, padded: &PaddedAxis, side: Side) -> Array {
        let &PaddedAxis { axis, hop, decimation, .. } = padded;
        let (lead, length) = (padded.starts[side], padded.length());
        let last_result = (self.shapes.output[axis] - 1) * decimation;
        let mut signal =
            array.as_full_lines(axis, hop.map_or(0, |hop| last_result / hop * hop) + length);
        if let (Some(hop), Some(full_line), Side::Output) = (hop, &mut signal.full_line, side) {
            let spacing = length / padded.factors[0];
            full_line.owned = Some(lead / spacing..(lead + hop) / spacing);
        }
        let decimation = if side == Side::Output { decimation } else { 1 };
        let kind = IndexMapKind::Signal(Signal { lead, boundary: Boundary::Zeros, decimation });
        Array { index_maps: vec![(axis, IndexMap::new(self.shapes[side][axis], kind))], ..signal }
    }

    /// Returns the intermediate array, with each axis from level `first_unpadded` on offset by its
    /// leading padding. Transforms along those axes can then work in place.
    fn intermediate(&self, first_unpadded: usize, side: Side) -> Array {
        let mut array = self.with_factor_axes(self.intermediate);
        for (level, padded) in self.config.axes.iter().enumerate().skip(first_unpadded) {
            if !self.config.stays_in_registers(level) {
                array.address.advance(padded.axis, padded.starts[side]);
            }
        }
        array
    }

    pub fn with_factor_axes(&self, array: &Array) -> Array {
        let mut array = array.clone();
        array.address.strides.resize(self.first_factor_axis(0), 0);
        for (level, padded) in self.config.axes.iter().enumerate() {
            let strides = most_significant_first(&self.config.stored_lengths(level));
            array = array.with_sub_axes(padded.axis, &strides);
        }
        array
    }

    /// For the first factor of an axis, the origin counts the points of the padded line, which padding
    /// depends on. For the others it counts the bins of the factors so far, which twiddles depend on.
    fn origin(&self, AxisFactor { level, factor }: AxisFactor) -> Linear {
        let PaddedAxis { factors, hop, .. } = &self.config.axes[level];
        let mut strides = vec![0; self.first_factor_axis(level)];
        if factor == 0 {
            let segment_axis = self.first_factor_axis(0) - 1;
            strides[segment_axis] = hop.unwrap_or(0);
            strides.extend(most_significant_first(factors));
        } else {
            strides.extend(least_significant_first(&factors[..=factor]));
        }
        Linear::new(strides)
    }

    /// Returns the twiddles between this factor and the earlier ones of its axis, if there are any.
    fn twiddle(&self, AxisFactor { level, factor }: AxisFactor) -> Option<Map> {
        let factors = &self.config.axes[level].factors;
        let origins = least_significant_first(factors)[factor];
        (factor > 0).then_some(Map::Twiddle { origins, points: factors[factor], stride: 1 })
    }

    fn first_factor_axis(&self, level: usize) -> usize {
        let earlier_factors = self.config.axes[..level].iter().map(|padded| padded.factors.len());
        self.shapes.input.len() + earlier_factors.sum::<usize>()
    }
}

/// Appends a node that applies `maps` to the results of the last node, and writes them in its place.
fn append_pointwise(nodes: &mut Vec<Subproblem>, maps: Vec<Map>) -> &mut Subproblem {
    let last = nodes.last_mut().expect("a convolution has an axis");
    let registers = Array::in_registers(last.arrays.output.point_type);
    let output = std::mem::replace(&mut last.arrays.output, registers.clone());
    let shape = last.side_shape(Side::Output);
    let mut node = Subproblem::copy(last.precision, shape, Io::new(registers, output));
    node.maps.output = maps;
    node.origin = last.origin.clone();
    nodes.push(node);
    nodes.last_mut().expect("a node was just added")
}
