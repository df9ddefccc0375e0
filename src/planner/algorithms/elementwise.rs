//! The operations on each element by itself, which streams and partitions use between their transforms.

use crate::ir::Map;
use crate::planner::graph::GraphBuilder;
use crate::planner::subproblem::{Array, Linear, Subproblem, Terms, ValueId};
use crate::problem::Problem;
use crate::side::Io;

pub fn add_copy(graph: &mut GraphBuilder<'_>, sides: Io<Array>) {
    let problem = graph.context.problem;
    let mut copy = Subproblem { scale: problem.scale, ..copy(problem, sides) };
    copy.maps.output.extend((problem.scale != 1.0).then_some(Map::Scale));
    // The origin keeps the axis of time apart from the others, so the kernel serves any length.
    copy.origin = problem.axes.first().map(|&axis| Linear::index_along(axis)).unwrap_or_default();
    graph.add(copy);
}

/// Multiplies by the coefficients, which have these strides.
pub fn add_product(graph: &mut GraphBuilder<'_>, sides: Io<Array>, strides: &[usize]) {
    let problem = graph.context.problem;
    let mut product = copy(problem, sides);
    product.filter = Some(coefficients(problem, strides));
    product.maps.input.push(Map::Filter);
    graph.add(product);
}

/// Adds the coefficients, which have these strides. The output has to be a plain array.
pub fn add_sum(graph: &mut GraphBuilder<'_>, sides: Io<Array>, strides: &[usize]) {
    let problem = graph.context.problem;
    let sums = Array { terms: Some(Terms::added_to_output(1.0)), ..sides.output.clone() };
    graph.add(copy(problem, sides));
    graph.add(copy(problem, Io::new(coefficients(problem, strides), sums)));
}

fn copy(problem: &Problem, arrays: Io<Array>) -> Subproblem {
    Subproblem::copy(problem.precision, problem.shape().to_vec(), arrays)
}

fn coefficients(problem: &Problem, strides: &[usize]) -> Array {
    Array::new(ValueId::Filter, problem.precision.complex(), strides.to_vec())
}
