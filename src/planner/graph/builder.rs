//! Adds nodes, loops and temporaries to a graph.

use std::mem::take;

use super::context::PlanContext;
use super::nodes::{Graph, Loop, Node, Scope, Temporary};
use crate::planner::choice::{Choice, Grouping};
use crate::planner::chunking::largest_chunk;
use crate::planner::subproblem::{Array, Subproblem, ValueId, packed_bytes};
use crate::problem::Problem;
use crate::{ElementType, Result};

/// Appends nodes to a graph, all within one [`Scope`].
///
/// Adding a loop or a temporary returns another builder, for the nodes that run inside that loop or
/// use that temporary.
pub struct GraphBuilder<'a, T = Subproblem> {
    pub context: PlanContext<'a>,
    graph: &'a mut Graph<T>,
    scope: Scope,
    /// The choices that the next node will record.
    choices: &'a mut Vec<Choice>,
}

/// Describes a temporary, and the work that uses it.
///
/// If the temporary would be too large, the work is done in chunks and the temporary holds one chunk.
pub struct TemporaryRequest<'a> {
    /// The shape of the work.
    pub shape: &'a [usize],
    /// The axes along which the work may be cut. The later ones are cut first.
    pub separable_axes: &'a [usize],
    pub element: ElementType,
    /// Gives the shape of the temporary from the shape of a chunk.
    pub temporary_shape: &'a dyn Fn(&[usize]) -> Vec<usize>,
    /// The temporary's axes are nested in the same order as this array's.
    pub layout_like: &'a Array,
    /// A limit on the temporary's size, in addition to that of the scope.
    pub max_bytes: u64,
}

/// Returns a graph of the nodes that `algorithm` adds.
pub fn build(
    context: PlanContext<'_>,
    max_temporary_bytes: u64,
    algorithm: impl FnOnce(&mut GraphBuilder<'_>) -> Result<()>,
) -> Result<Graph<Subproblem>> {
    let (nodes, temporaries, loops, groupings) = Default::default();
    let mut graph = Graph { nodes, temporaries, loops, groupings };
    let scope = Scope { loops: Vec::new(), live_temporaries: 0, max_temporary_bytes };
    algorithm(&mut GraphBuilder { context, graph: &mut graph, scope, choices: &mut Vec::new() })?;
    Ok(graph)
}

/// Replaces each node with the nodes that `replace` adds for it.
pub fn rewrite<T, U>(
    context: PlanContext<'_>,
    Graph { nodes, temporaries, loops, groupings }: Graph<T>,
    replace: impl Fn(&mut GraphBuilder<'_, U>, T) -> Result<()>,
) -> Result<Graph<U>> {
    let mut graph = Graph { nodes: Vec::new(), temporaries, loops, groupings };
    for Node { work, scope, mut choices } in nodes {
        replace(
            &mut GraphBuilder { context, graph: &mut graph, scope, choices: &mut choices },
            work,
        )?;
    }
    Ok(graph)
}

impl<T> GraphBuilder<'_, T> {
    pub fn add(&mut self, work: T) {
        let node = Node { work, scope: self.scope.clone(), choices: take(self.choices) };
        self.graph.nodes.push(node);
    }

    pub fn add_all(&mut self, nodes: impl IntoIterator<Item = T>) {
        nodes.into_iter().for_each(|work| self.add(work));
    }

    /// Returns a builder for the algorithms of `problem`, which is a part of this builder's problem.
    pub fn for_part<'b>(&'b mut self, problem: &'b Problem) -> GraphBuilder<'b, T> {
        let context = PlanContext { problem, ..self.context };
        GraphBuilder {
            context,
            graph: self.graph,
            scope: self.scope.clone(),
            choices: self.choices,
        }
    }

    /// Adds the loops that cover `shape` in chunks of the shape `chunk`. Returns a builder for their body.
    pub fn add_loops(&mut self, shape: &[usize], chunk: &[usize]) -> GraphBuilder<'_, T> {
        let mut scope = self.scope.clone();
        for axis in (0..shape.len()).filter(|&axis| chunk[axis] < shape[axis]) {
            scope.loops.push(self.graph.loops.len());
            self.graph.loops.push(Loop {
                axis,
                length: shape[axis],
                chunk_length: chunk[axis],
                first_local_temporary: self.graph.temporaries.len(),
            });
        }
        GraphBuilder { context: self.context, graph: self.graph, scope, choices: self.choices }
    }

    /// Adds a temporary. Returns a builder for the nodes that use it, the shape of the chunk that those
    /// nodes must work on, and the temporary's array.
    pub fn add_temporary(
        &mut self,
        request: TemporaryRequest<'_>,
    ) -> (GraphBuilder<'_, T>, Vec<usize>, Array) {
        let TemporaryRequest { shape, element, temporary_shape, .. } = request;
        let max_bytes = self.scope.max_temporary_bytes.min(request.max_bytes);
        let fits = |chunk: &[usize]| packed_bytes(&temporary_shape(chunk), element) <= max_bytes;
        let chunk = largest_chunk(shape, request.separable_axes, fits);
        let temporary_shape = temporary_shape(&chunk);

        let mut body = self.add_loops(shape, &chunk);
        let value = ValueId::Temporary(body.graph.temporaries.len());
        let bytes = packed_bytes(&temporary_shape, element);
        body.graph.temporaries.push(Temporary { bytes, depth: body.scope.live_temporaries });
        body.scope.live_temporaries += 1;
        (body, chunk, request.layout_like.packed_like(value, element, &temporary_shape))
    }

    /// Like [`add_temporary`](Self::add_temporary), for a temporary of this shape that is never cut into chunks.
    pub fn add_whole_temporary(
        &mut self,
        shape: &[usize],
        element: ElementType,
        layout_like: &Array,
    ) -> (GraphBuilder<'_, T>, Vec<usize>, Array) {
        self.add_temporary(TemporaryRequest {
            shape,
            separable_axes: &[],
            element,
            temporary_shape: &<[usize]>::to_vec,
            layout_like,
            max_bytes: u64::MAX,
        })
    }

    /// Adds a temporary that has `length` elements for each line of `transform`. Returns a builder for
    /// the nodes that use it, the transform of one chunk, and the temporary's array.
    pub fn add_temporary_lines(
        &mut self,
        transform: &Subproblem,
        separable_axes: &[usize],
        element: ElementType,
        length: usize,
    ) -> (GraphBuilder<'_, T>, Subproblem, Array) {
        let temporary_shape = |chunk: &[usize]| {
            let mut shape = chunk.to_vec();
            shape[transform.axis()] = length;
            shape
        };
        let (body, chunk, temporary) = self.add_temporary(TemporaryRequest {
            shape: &transform.shape,
            separable_axes,
            element,
            temporary_shape: &temporary_shape,
            layout_like: &transform.arrays.output,
            max_bytes: u64::MAX,
        });
        (body, transform.with_shape(&chunk), temporary)
    }

    pub fn max_temporary_bytes(&self) -> u64 {
        self.scope.max_temporary_bytes
    }

    /// Lowers the limit on the size of the temporaries that are added from now on in this scope.
    pub fn limit_temporaries(&mut self, max_bytes: u64) {
        self.scope.max_temporary_bytes = self.scope.max_temporary_bytes.min(max_bytes);
    }

    /// Returns the axes along which a dispatch in this scope may be shorter than its node.
    pub fn dynamic_axes(&self) -> Vec<usize> {
        let of_loops = self.scope.loops.iter().map(|&number| self.graph.loops[number].axis);
        self.context.problem.dynamic_axes.iter().copied().chain(of_loops).collect()
    }

    pub fn record_choice(&mut self, choice: Choice) {
        self.choices.push(choice);
    }

    pub(super) fn record_groupings(&mut self, groupings: Vec<(f64, Grouping)>) {
        self.graph.groupings = groupings;
    }
}
