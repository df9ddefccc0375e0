//! Removes the conjugations and the scalings that cannot change the result.
//!
//! Each transform of an algorithm is complete in itself: it conjugates its input and its output if it is
//! an inverse, and it scales. Of several in a row, only the first and the last have to.

use crate::ir::Map;
use crate::planner::graph::{Graph, PlanContext};
use crate::planner::subproblem::{Array, Subproblem};
use crate::problem::FourierKind;

pub fn drop_redundant_maps(context: PlanContext<'_>, graph: &mut Graph<Subproblem>) {
    if context.problem.operation.fourier_kind() == Some(FourierKind::R2c) {
        let all_maps = graph.nodes.iter_mut().flat_map(|node| node.work.maps.iter_mut());
        all_maps.for_each(|maps| maps.retain(|&map| map != Map::ConjugateIfInverse));
    }
    for next in 1..graph.nodes.len() {
        let (earlier, later) = graph.nodes.split_at_mut(next);
        let (producer, consumer) = (&mut earlier[next - 1].work, &mut later[0].work);
        if producer.arrays.output.value == consumer.arrays.input.value {
            drop_between(producer, consumer);
        }
    }
    for maps in graph.nodes.iter_mut().map(|node| &mut node.work.maps.output) {
        if maps.ends_with(&[Map::ConjugateIfInverse, Map::Scale]) {
            maps.splice(maps.len() - 2.., [Map::ConjugateIfInverseAndScale]);
        }
    }
}

fn drop_between(producer: &mut Subproblem, consumer: &mut Subproblem) {
    // The last transform keeps its scaling even by 1, so that its kernel serves every scale.
    if producer.scale == 1.0 && consumer.maps.output.contains(&Map::Scale) {
        producer.maps.output.pop_if(|map| *map == Map::Scale);
    }
    let conjugations_cancel = producer.maps.output.last() == Some(&Map::ConjugateIfInverse)
        && consumer.maps.input.first() == Some(&Map::ConjugateIfInverse)
        && producer.inverse == consumer.inverse
        && commutes_with_conjugation(&producer.arrays.output)
        && commutes_with_conjugation(&consumer.arrays.input);
    if conjugations_cancel {
        producer.maps.output.pop();
        consumer.maps.input.remove(0);
    }
}

fn commutes_with_conjugation(array: &Array) -> bool {
    let mut index_maps = array.index_maps.iter();
    array.point_type.is_complex()
        && index_maps
            .all(|(_, map)| map.phases.is_none() && map.chirp.is_none() && !map.has_parts())
}
