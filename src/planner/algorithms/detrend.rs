//! Removes the trend from each frame of an STFT: within the transform's kernel, or else in passes before it.

use super::reduction::{MIN_RUN_LENGTH, Reducer};
use crate::ir::{Map, Step, Trend};
use crate::planner::graph::{GraphBuilder, PlanContext};
use crate::planner::model::KernelSpec;
use crate::planner::subproblem::{Array, Linear, Subproblem, Terms, ValueId};
use crate::problem::Frames;
use crate::side::Io;
use crate::{Reduction, Result};

/// Returns `transform` with the steps that detrend its lines, which must fit one kernel. Returns `None`
/// if that kernel might use Rader's algorithm, whose threads hold points of several lines.
pub fn with_detrending(
    context: PlanContext<'_>,
    mut transform: Subproblem,
    frames: &Frames,
) -> Option<Subproblem> {
    let line = context.line(&transform);
    let steps = Vec::from_iter(trends(frames, line.packs_reals()).map(Step::RemoveTrend));
    let is_rader = |spec: &KernelSpec| spec.rader_columns().is_some();
    let is_possible =
        steps.is_empty() || !KernelSpec::all_for(line, context.profile()).iter().any(is_rader);
    transform.line_steps.input = steps;
    is_possible.then_some(transform)
}

/// Detrends `segments` in place. It is a plain array of this `shape`, with the samples along its last axis.
pub fn add_detrending(
    graph: &mut GraphBuilder<'_>,
    segments: &Array,
    shape: &[usize],
    frames: &Frames,
) -> Result<()> {
    let (axis, precision) = (shape.len() - 1, graph.context.problem.precision);
    for trend in trends(frames, false) {
        let times_basis = |arrays: Io<Array>| {
            let mut copy = Subproblem::copy(precision, shape.to_vec(), arrays);
            if let Some(ramp) = trend.table() {
                copy.filter = Some(Array::new(
                    ValueId::Table,
                    precision.real(),
                    Linear::index_along(axis).strides,
                ));
                copy.table = Some(ramp);
                copy.maps.input.push(Map::Window);
            }
            copy
        };
        let one_for_each_frame = [&shape[..axis], &[1]].concat();
        let (mut graph, shape, amounts) =
            graph.add_whole_temporary(&one_for_each_frame, segments.point_type, segments);
        let reducer = Reducer {
            axis,
            reduction: Reduction::Sum,
            weight: 1.0 / trend.norm_squared(),
            shape: &shape,
            output: amounts.clone(),
            is_output_plain: true,
        };
        reducer.add(&mut graph, trend.samples, MIN_RUN_LENGTH, &|graph, sums| {
            graph.add(times_basis(Io::new(segments.clone(), sums)));
            Ok(())
        })?;
        let remainders = Array { terms: Some(Terms::added_to_output(-1.0)), ..segments.clone() };
        graph.add(times_basis(Io::new(amounts, remainders)));
    }
    Ok(())
}

fn trends(frames: &Frames, has_paired_reals: bool) -> impl Iterator<Item = Trend> {
    let samples = frames.segment;
    (0..frames.trend_count()).map(move |degree| Trend {
        is_slope: degree == 1,
        samples,
        has_paired_reals,
    })
}
