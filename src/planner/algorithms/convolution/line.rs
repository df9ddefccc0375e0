//! A circular convolution along one axis, whose multiplier is not a filter from the caller.

use super::config::{ConvolutionConfig, PaddedAxis};
use super::nodes::ConvolutionNodes;
use crate::ir::{Map, Table, View};
use crate::planner::algorithms::one_axis::add_temporary;
use crate::planner::graph::GraphBuilder;
use crate::planner::model::LineOperation;
use crate::planner::subproblem::{
    Array, FullLine, Linear, Subproblem, ValueId, least_significant_first,
};
use crate::side::{Io, Side};

/// What happens to the spectrum between the two transforms.
pub enum Multiplier {
    /// It is multiplied by a table, whose bins are in the order that the factors leave them in. Each side,
    /// which must have an index map, is multiplied by its chirp.
    Chirps { spectrum: Table, chirps: Box<Io<Table>> },
    /// Each bin goes through the callback of this array, which has no memory.
    Callback(Box<Array>),
}

/// `lines` is the forward transform, with the output and the scale factor of the unnormalised inverse one.
/// The product of the `factors` is its length.
pub fn add_line_convolution(
    graph: &mut GraphBuilder<'_>,
    lines: &Subproblem,
    factors: Vec<usize>,
    multiplier: Multiplier,
) {
    let (is_real, axes) =
        (lines.operation == LineOperation::FromReal, vec![PaddedAxis::new(lines.axis(), factors)]);
    let (config, complex) =
        (ConvolutionConfig { is_real, axes, contiguous_axis: None }, lines.precision.complex());
    if config.stays_in_registers(0) {
        return graph.add_all(nodes(lines, &config, &Array::in_registers(complex), multiplier));
    }
    let bins = config.stored_lengths(0).iter().product();
    let (mut graph, chunk, temporary) = add_temporary(graph, lines, complex, bins);
    graph.add_all(nodes(&chunk, &config, &temporary, multiplier));
}

fn nodes(
    lines: &Subproblem,
    config: &ConvolutionConfig,
    intermediate: &Array,
    multiplier: Multiplier,
) -> Vec<Subproblem> {
    let (axis, length, precision) = (lines.axis(), lines.length(), lines.precision);
    let sides = lines.arrays.clone().map(|array| match array.index_maps.is_empty() {
        true => array,
        false => array.as_full_lines(axis, length),
    });
    // There is one segment.
    let shapes = Io::splat([&lines.shape[..], &[1]].concat());
    let nodes = ConvolutionNodes { config, precision, sides: sides.as_ref(), shapes, intermediate };
    match multiplier {
        Multiplier::Chirps { spectrum, chirps } => {
            let by_point =
                Array::new(ValueId::Table, precision.complex(), Linear::index_along(axis).strides);
            let by_point = nodes.with_factor_axes(&by_point);
            let mut nodes = nodes.convolution(by_point.clone(), Some(spectrum), lines.scale);
            for (side, index) in Side::both().zip([0, nodes.len() - 1]) {
                add_chirp(&mut nodes[index], side, chirps[side].clone(), &by_point, config);
            }
            nodes
        }
        Multiplier::Callback(bins) => {
            let view = if config.is_real { View::HalfSpectrum { length } } else { View::Complex };
            let strides = [vec![0], least_significant_first(&config.axes[0].factors)].concat();
            let full_line = Some(FullLine::new(view, axis, 0..length, length));
            nodes.convolution(
                Array { full_line, ..bins.with_sub_axes(axis, &strides) },
                None,
                lines.scale,
            )
        }
    }
}

/// A line of one pass has the spectrum as its filter, so its chirps go to the index maps. A longer line's
/// chirps could exceed the binding of those maps' tables, but its outer passes have no filter yet.
fn add_chirp(
    node: &mut Subproblem,
    side: Side,
    chirp: Table,
    by_point: &Array,
    config: &ConvolutionConfig,
) {
    let (axis, index_map) = &mut node.arrays[side].index_maps[0];
    if config.stays_in_registers(0) {
        index_map.chirp = Some(chirp);
        return;
    }
    let full_line =
        FullLine::new(View::Complex, *axis, 0..chirp.entries(), config.axes[0].length());
    node.filter = Some(Array { full_line: Some(full_line), ..by_point.clone() });
    node.table = Some(chirp);
    node.maps[side].push(Map::Filter);
}
