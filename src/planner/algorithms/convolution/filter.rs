//! Adds the nodes that turn a filter's taps into its spectrum. The taps are the problem's input here.

use super::config::{ConvolutionConfig, PaddedAxis};
use super::nodes::ConvolutionNodes;
use crate::planner::graph::GraphBuilder;
use crate::planner::subproblem::{Subproblem, ValueId};
use crate::side::Io;

/// Transforms the taps, and writes their spectrum, times `scale`, to the output buffer.
pub fn add_filter_spectrum(
    graph: &mut GraphBuilder<'_>,
    config: &ConvolutionConfig,
    correlates: bool,
    scale: f64,
) {
    let (problem, taps) = (graph.context.problem, graph.context.sides().input);
    // The taps start at point 0 of each padded line, and are never cut into segments.
    let for_taps = |padded: &PaddedAxis| PaddedAxis::new(padded.axis, padded.factors.clone());
    let config = ConvolutionConfig { axes: config.axes.iter().map(for_taps).collect(), ..*config };
    let nodes = ConvolutionNodes {
        config: &config,
        precision: problem.precision,
        sides: Io::splat(&taps),
        shapes: Io::splat([problem.shape(), &[1]].concat()),
        intermediate: &config.spectrum_array(ValueId::Output, problem.precision, problem.shape()),
    };
    graph.add_all(nodes.filter_spectrum(correlates, scale));
}

/// Copies the taps to the start of the output, and again one period later along each axis that has one.
pub fn add_repeated_taps(graph: &mut GraphBuilder<'_>, config: &ConvolutionConfig) {
    let (problem, mut arrays) = (graph.context.problem, graph.context.sides());
    let mut shape = problem.shape().to_vec();
    for (axis, period) in config.periods() {
        arrays.input = arrays.input.with_sub_axes(axis, &[0]);
        arrays.output = arrays.output.with_sub_axes(axis, &[period]);
        shape.push(2);
    }
    graph.add(Subproblem::copy(problem.precision, shape, arrays));
}
