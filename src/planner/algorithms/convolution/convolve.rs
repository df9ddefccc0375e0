//! Adds a convolution to the graph, with an array to hold the data between its passes.

use super::config::{ConvolutionConfig, PaddedAxis};
use super::nodes::ConvolutionNodes;
use super::scales::Scales;
use crate::planner::choice::Choice;
use crate::planner::graph::{GraphBuilder, TemporaryRequest};
use crate::planner::subproblem::{Array, ValueId};
use crate::problem::{Convolution, Problem};
use crate::side::Io;

pub fn add_convolution(
    graph: &mut GraphBuilder<'_>,
    sides: Io<Array>,
    convolution: &Convolution,
    config: &ConvolutionConfig,
) {
    config.paddings().for_each(|padding| graph.record_choice(Choice::Padding(padding)));
    let problem = graph.context.problem;
    let (precision, scale) = (problem.precision, Scales::new(problem, config).result);
    let spectrum = config.spectrum_array(ValueId::Filter, precision, convolution.taps.shape());
    let nodes = |chunk: &[usize], intermediate: &Array| {
        let shapes = Io::new(chunk.to_vec(), output_shape(problem, chunk));
        let nodes =
            ConvolutionNodes { config, precision, sides: sides.as_ref(), shapes, intermediate };
        nodes.convolution(nodes.with_factor_axes(&spectrum), None, scale)
    };

    // The segments of overlap-save are one more batch axis.
    let PaddedAxis { axis, hop, decimation, .. } = config.axes[0];
    let last_result = (problem.output.shape()[axis] - 1) * decimation;
    let segments = hop.map_or(1, |hop| last_result / hop + 1);
    let shape = [problem.shape(), &[segments]].concat();
    if config.stays_in_registers(0) {
        return graph.add_all(nodes(&shape, &Array::in_registers(precision.complex())));
    } else if let Some(output) = output_as_intermediate(problem, config, &shape, &sides.output) {
        return graph.add_all(nodes(&shape, &output));
    }

    let layout = layout_with_segments(problem, &sides.input, axis);
    let mut separable_axes = problem.separable_axes();
    if !problem.sides_overlap() {
        separable_axes.push(shape.len() - 1);
    }
    separable_axes.sort_by_key(|&axis| layout.stride(axis));
    let (mut graph, chunk, temporary) = graph.add_temporary(TemporaryRequest {
        shape: &shape,
        separable_axes: &separable_axes,
        element: precision.complex(),
        temporary_shape: &|chunk| intermediate_shape(problem, config, chunk),
        layout_like: &layout,
        max_bytes: u64::MAX,
    });
    graph.add_all(nodes(&chunk, &temporary));
}

/// Returns the output if it has the shape and type of the intermediate array, and writing to it
/// destroys no input that is still needed.
fn output_as_intermediate(
    problem: &Problem,
    config: &ConvolutionConfig,
    shape: &[usize],
    output: &Array,
) -> Option<Array> {
    let can_hold = config.axes[0].hop.is_none()
        && config.axes[0].decimation == 1
        && intermediate_shape(problem, config, shape) == [problem.output.shape(), &[1]].concat()
        && (!problem.sides_overlap() || problem.input == problem.output);
    output.as_intermediate(problem.precision.complex()).filter(|_| can_hold)
}

/// Returns an array whose strides give the order of a temporary's axes. That is the input's order, with
/// the segments just outside the axis that they divide, and broadcast axes outermost.
fn layout_with_segments(problem: &Problem, input: &Array, axis: usize) -> Array {
    let mut layout = input.with_sub_axes(axis, &[problem.shape()[axis]]);
    for stride in layout.address.strides.iter_mut().filter(|stride| **stride == 0) {
        *stride = usize::MAX;
    }
    layout
}

/// Returns the shape of the output for a chunk of the input.
fn output_shape(problem: &Problem, chunk: &[usize]) -> Vec<usize> {
    let mut shape = chunk.to_vec();
    problem.axes.iter().for_each(|&axis| shape[axis] = problem.output.shape()[axis]);
    shape
}

/// Returns the shape of a chunk's spectrum, except along an axis whose spectrum is never stored.
fn intermediate_shape(
    problem: &Problem,
    config: &ConvolutionConfig,
    chunk: &[usize],
) -> Vec<usize> {
    let (mut shape, last_level) = (config.spectrum_shape(chunk), config.axes.len() - 1);
    if config.stays_in_registers(last_level) {
        let axis = config.axes[last_level].axis;
        shape[axis] = problem.shape()[axis].max(problem.output.shape()[axis]);
    }
    shape
}
