//! Lets a pass start with the data that the pass before it wrote last, which is still in the cache.
//!
//! Workgroups start roughly in the order of their lines. So every other pass takes its outermost batch
//! axis backwards. That changes only the offsets and the strides in its arguments.

use crate::planner::exec_plan::{Fusion, Pass};
use crate::planner::graph::Graph;

pub fn alternate_order(graph: &mut Graph<Pass>, fusion: Option<&Fusion>) {
    let mut is_backwards = false;
    for (index, node) in graph.nodes.iter_mut().enumerate() {
        let is_fused = |index| fusion.is_some_and(|fusion| fusion.passes.contains(&index));
        // Fused passes always run forwards. The lines of one output texel have to stay in order, and so do
        // the terms of a sum.
        let output = &node.work.kernel.output;
        let is_ordered = output.storage_format.texels.is_some() || output.accumulation.is_some();
        is_backwards = index > 0 && !is_backwards && !is_fused(index) && !is_ordered;
        node.work.is_backwards = is_backwards;
    }
}
