//! Reductions and cross spectra, for any algorithm.
//!
//! The algorithm gets an output whose store combines runs of terms. If there are several runs, their
//! results go to a temporary, and copies combine those in the same way until one is left. A term thus goes
//! through few additions, and always in the same order.

use crate::planner::graph::GraphBuilder;
use crate::planner::subproblem::{Array, Subproblem, Terms, packed_bytes};
use crate::problem::{Placement, Problem};
use crate::side::Io;
use crate::{Reduction, Result};

/// The results of the first runs take at most this fraction of the input's size, unless those runs would
/// get too long. With the later runs, that stays below 2%.
const RESULTS_PER_INPUT: f64 = 1.0 / 56.0;

/// A longer run has a larger rounding error, and leaves fewer lines to run in parallel.
const MAX_RUN_LENGTH: usize = 256;

/// A shorter run takes more passes.
pub const MIN_RUN_LENGTH: usize = 16;

/// A transform of several passes keeps at most this much between them, so that it never stores all terms.
const MAX_TEMPORARY_BYTES: u64 = 32 << 20;

/// Adds the nodes that write a given output.
type Producer<'a> = &'a dyn Fn(&mut GraphBuilder<'_>, Array) -> Result<()>;

/// Combines the terms along one axis.
pub struct Reducer<'a> {
    pub axis: usize,
    pub reduction: Reduction,
    /// The factor of the final result.
    pub weight: f64,
    /// The shape of the result, which has length 1 along the axis.
    pub shape: &'a [usize],
    /// Receives the result. It has no form.
    pub output: Array,
    /// Whether a store may read the output back and write it again.
    pub is_output_plain: bool,
}

/// Adds the nodes of `algorithm` between the problem's sides, with its reduction and its cross spectrum.
pub fn add_with_combined_results(
    graph: &mut GraphBuilder<'_>,
    algorithm: impl Fn(&mut GraphBuilder<'_>, Io<Array>) -> Result<()>,
) -> Result<()> {
    let (problem, Io { input, output }) = (graph.context.problem, graph.context.sides());
    let Some((axis, reduction)) = problem.reduction else {
        let terms = problem.pair_axis.map(|axis| Terms { pair_axis: Some(axis), ..Terms::SINGLE });
        return algorithm(graph, Io::new(input, Array { terms, ..output }));
    };
    let produce = |graph: &mut GraphBuilder<'_>, mut totals: Array| {
        (totals.point_type, totals.form) = (output.point_type, output.form);
        totals.storage_format.is_conjugated = output.storage_format.is_conjugated;
        totals.terms.iter_mut().for_each(|terms| terms.pair_axis = problem.pair_axis);
        graph.limit_temporaries(MAX_TEMPORARY_BYTES);
        algorithm(graph, Io::new(input.clone(), totals))
    };
    let count = problem.shape()[axis];
    let is_plain = output.storage_format.is_plain() && output.callback.is_none();
    let reducer = Reducer {
        axis,
        reduction,
        weight: if reduction == Reduction::Mean { 1.0 / count as f64 } else { 1.0 },
        shape: problem.output.shape(),
        output: without_form(output.clone()),
        is_output_plain: is_plain && problem.placement == Placement::TwoBuffers,
    };
    reducer.add(graph, count, first_run_length(problem, &reducer, count), &produce)
}

impl Reducer<'_> {
    /// Combines the `count` terms of `produce`, in runs of about `run_length` or more.
    pub fn add(
        &self,
        graph: &mut GraphBuilder<'_>,
        count: usize,
        run_length: usize,
        produce: Producer<'_>,
    ) -> Result<()> {
        let run_length = count.div_ceil((count / run_length).max(1));
        let runs = count.div_ceil(run_length);
        let terms = Some(Terms {
            reduction: Some(self.reduction),
            axis: Some(self.axis),
            run_length,
            weight: if runs == 1 { self.weight } else { 1.0 },
            ..Terms::SINGLE
        });
        if runs == 1 && self.is_output_plain {
            return produce(graph, Array { terms, ..self.output.clone() });
        }
        let (mut graph, shape, totals) = self.add_totals(graph, runs);
        produce(&mut graph, Array { terms, ..totals.clone() })?;
        let copy = |graph: &mut GraphBuilder<'_>, output: Array| {
            let precision = graph.context.problem.precision;
            graph.add(Subproblem::copy(precision, shape.clone(), Io::new(totals.clone(), output)));
            Ok(())
        };
        match runs {
            1 => copy(&mut graph, self.output.clone()),
            _ => self.add(&mut graph, runs, MIN_RUN_LENGTH, &copy),
        }
    }

    /// Adds a temporary for the result of each run. The runs are its outermost axis.
    fn add_totals<'a>(
        &self,
        graph: &'a mut GraphBuilder<'_>,
        runs: usize,
    ) -> (GraphBuilder<'a>, Vec<usize>, Array) {
        let (mut shape, mut layout) = (self.shape.to_vec(), self.output.clone());
        (shape[self.axis], layout.address.strides[self.axis]) = (runs, usize::MAX);
        graph.add_whole_temporary(&shape, self.output.point_type, &layout)
    }
}

/// Returns the output as it takes values that the form and the conjugation have been applied to.
fn without_form(mut output: Array) -> Array {
    output.point_type = std::mem::take(&mut output.form).stored(output.point_type);
    output.storage_format.is_conjugated = false;
    output
}

fn first_run_length(problem: &Problem, reducer: &Reducer<'_>, count: usize) -> usize {
    let all_terms = count as f64 * packed_bytes(reducer.shape, reducer.output.point_type) as f64;
    let input = packed_bytes(problem.input.shape(), problem.input.element());
    // The frames of a batch may overlap, and a callback may replace the input.
    let input = Some(problem.input.span_bytes())
        .filter(|&span| span > 0)
        .map_or(input, |span| span.min(input));
    // Under a cap on scratch, the results leave most of it to the transform.
    let of_cap = problem.max_scratch_bytes.map_or(f64::INFINITY, |cap| cap as f64 / 4.0);
    let length = (all_terms / of_cap.min(RESULTS_PER_INPUT * input as f64)).ceil() as usize;
    length.clamp(MIN_RUN_LENGTH, MAX_RUN_LENGTH)
}
