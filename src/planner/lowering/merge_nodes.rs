//! Merges the nodes that an algorithm has joined by a value in registers.
//!
//! A pointwise node becomes part of the next node's load, or of the previous node's store. A transform
//! that ends in a product with the filter and the transform after it become one convolution kernel.

use crate::ir::Map;
use crate::planner::graph::{Graph, Node};
use crate::planner::model::LineOperation;
use crate::planner::subproblem::{Subproblem, ValueId};

pub fn merge_nodes(mut graph: Graph<Subproblem>) -> Graph<Subproblem> {
    let mut nodes: Vec<Node<Subproblem>> = Vec::new();
    for node in graph.nodes {
        match nodes.pop_if(|previous| previous.work.arrays.output.value == ValueId::Registers) {
            Some(producer) => nodes.push(Node {
                work: merge(producer.work, node.work),
                choices: [producer.choices, node.choices].concat(),
                scope: producer.scope,
            }),
            None => nodes.push(node),
        }
    }
    graph.nodes = nodes;
    graph
}

fn merge(producer: Subproblem, consumer: Subproblem) -> Subproblem {
    debug_assert_eq!(consumer.arrays.input.value, ValueId::Registers);
    if producer.is_copy() {
        merge_into_load(producer, consumer)
    } else if consumer.is_copy() {
        merge_into_store(producer, consumer)
    } else {
        merge_into_convolution(producer, consumer)
    }
}

fn merge_into_load(pointwise: Subproblem, mut transform: Subproblem) -> Subproblem {
    transform.arrays.input = pointwise.arrays.input.clone();
    transform.maps.input.splice(..0, pointwise.maps.iter().flatten().copied());
    with_operands_of(pointwise, transform)
}

fn merge_into_store(mut transform: Subproblem, pointwise: Subproblem) -> Subproblem {
    transform.arrays.output = pointwise.arrays.output.clone();
    transform.maps.output.extend(pointwise.maps.iter().flatten());
    with_operands_of(pointwise, transform)
}

/// Gives a transform the filter, the direction and the scale that the maps of a pointwise node read.
fn with_operands_of(pointwise: Subproblem, transform: Subproblem) -> Subproblem {
    debug_assert!(
        pointwise.filter.is_none() || transform.filter.is_none(),
        "a kernel has one filter"
    );
    Subproblem {
        filter: pointwise.filter.or(transform.filter),
        table: pointwise.table.or(transform.table),
        inverse: pointwise.inverse || transform.inverse,
        scale: pointwise.scale * transform.scale,
        ..transform
    }
}

/// The two transforms run along the same axis, so the spectrum never has to leave the workgroup.
fn merge_into_convolution(mut forward: Subproblem, inverse: Subproblem) -> Subproblem {
    debug_assert_eq!(forward.maps.output, [Map::Filter, Map::Conjugate]);
    debug_assert!(forward.line_axis == inverse.line_axis && inverse.maps.input.is_empty());
    forward.operation = match forward.operation {
        LineOperation::FromReal => LineOperation::RealConvolution,
        _ => LineOperation::Convolution,
    };
    forward.arrays.output = inverse.arrays.output;
    forward.maps.output = inverse.maps.output;
    forward
}
