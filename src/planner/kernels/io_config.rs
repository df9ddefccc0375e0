//! Describes how a kernel addresses one of its arrays.

use crate::Form;
use crate::ir::{IndexMap, IoConfig, SubLine, View, Word};
use crate::planner::subproblem::{Array, Port, Subproblem};

/// A bound on the origins along a signal of any length.
const MAX_SIGNAL_POINTS: usize = 1 << 31;

/// `points` is the number of points of a line that are in memory, if the tile has more.
pub fn io_config(node: &Subproblem, port: Port, view: View, points: Option<usize>) -> IoConfig {
    let array = node.array(port);
    let shape = node.side_shape(port.side());
    let inner_axes = node.transformed_axes().take(node.outer_axes.len());
    let is_one_line = array.index_maps.is_empty() && node.has_gapless_rows(port);
    let is_one_point = array.index_maps.is_empty() && node.length() == 1;
    let reals_per_point = if view == View::PairedReals { 2 } else { 1 };
    let is_complex = array.form.stored(array.mapped_type()).is_complex();
    let numbered_map =
        |(number, axis)| Some((number, array.index_map(axis)?.clone().without_signal_length()));
    let mut config = IoConfig {
        view,
        word: if is_complex { Word::Pair } else { Word::Scalar },
        contiguous: node.line_axis.is_none_or(|axis| array.stride(axis) == 1 || is_one_point),
        inner_lengths: inner_axes.filter(|_| !is_one_line).map(|axis| shape[axis]).collect(),
        extent: points.map(|points| 0..points * reals_per_point),
        sub_line: SubLine::ALL,
        index_maps: node.transformed_axes().enumerate().filter_map(numbered_map).collect(),
        storage_format: array.storage_format.clone(),
        form: array.form,
        accumulation: array.terms.map(|terms| terms.accumulation()),
        callback: array.callback.clone(),
    };
    if let Some(full_line) = &array.full_line {
        let spacing = node.line_axis.map_or(1, |axis| node.origin.stride(axis));
        let origins = full_line.padded_length - (node.length() - 1) * spacing;
        config.view = if array.point_type.is_complex() { full_line.view } else { view };
        config.contiguous = array.stride(full_line.axis) == 1;
        config.extent = Some(full_line.extent.clone());
        config.sub_line =
            SubLine { origins, spacing, owned: full_line.owned.clone(), ..SubLine::ALL };
        config.index_maps = Vec::from_iter(numbered_map((0, full_line.axis)));
        // The index map of a signal checks its own bounds, against a length from the arguments.
        if array.index_map(full_line.axis).and_then(IndexMap::signal_length).is_some() {
            (config.extent, config.sub_line.origins) = (None, MAX_SIGNAL_POINTS);
        }
        if let Some(signal) = config.signal() {
            config.sub_line.origin_alignment = origin_alignment(node, signal.decimation);
        }
    }
    with_paired_words(&config, node, array).unwrap_or(config)
}

/// Returns the largest power of two that divides `decimation` and the origin of every line.
fn origin_alignment(node: &Subproblem, decimation: usize) -> usize {
    let strides = node.batch_axes().map(|axis| node.origin.stride(axis));
    1 << strides
        .fold(decimation | node.origin.offset, |bits, stride| bits | stride)
        .trailing_zeros()
}

/// Returns a configuration that moves two adjacent reals in one access, if their layout allows that.
fn with_paired_words(config: &IoConfig, node: &Subproblem, array: &Array) -> Option<IoConfig> {
    let is_plain = config.sub_line == SubLine::ALL
        && config.form == Form::Value
        && config.callback.is_none()
        && config.storage_format.texels.is_none();
    if !(is_plain && config.view == View::PairedReals && config.contiguous) {
        return None;
    }
    // Padding is the only index map that an extent can express.
    let is_padding = |index_map: &IndexMap| *index_map == IndexMap::padded(index_map.elements);
    let extent = match &config.index_maps[..] {
        [] => config.extent.clone(),
        [(_, map)] if config.inner_lengths.is_empty() && is_padding(map) => Some(0..map.elements),
        _ => return None,
    };
    let row_axes = node.batch_axes().chain(node.outer_axes.iter().copied());
    let row_axes =
        row_axes.filter(|&axis| array.full_line.as_ref().is_none_or(|line| line.axis != axis));
    let row_starts = row_axes.map(|axis| array.stride(axis)).chain([array.address.offset]);
    let extent_ends = extent.iter().flat_map(|extent| [extent.start, extent.end]);
    if row_starts.chain(extent_ends).any(|position| position % 2 != 0) {
        return None;
    }
    let mut inner_lengths = config.inner_lengths.clone();
    if let Some(row_length) = inner_lengths.first_mut() {
        *row_length /= 2;
    }
    Some(IoConfig {
        view: View::Complex,
        word: Word::Pair,
        inner_lengths,
        extent: extent.map(|extent| extent.start / 2..extent.end / 2),
        index_maps: Vec::new(),
        ..config.clone()
    })
}
