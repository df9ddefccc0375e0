//! A forward transform, a callback on each bin, and the inverse transform.
//!
//! One axis is shared by both directions, as in a convolution: its forward transform, the callback and its
//! inverse run in the same kernel. The other axes are transformed before and after that, by two ordinary
//! transforms. If no axis can be shared, the forward transform's store applies the callback.

use super::convolution::{FactorSearch, Multiplier, add_line_convolution};
use super::multi_axis::{add_multi_axis_transform, is_one_block};
use super::one_axis::is_scattered;
use crate::ir::{IndexMap, Trig, TrigAsFourier, TrigRoundTrip};
use crate::planner::graph::{GraphBuilder, PlanContext, TemporaryRequest};
use crate::planner::model::is_smooth;
use crate::planner::subproblem::{Array, Subproblem, ValueId};
use crate::problem::{FourierKind, Half, Operation, Problem, RoundTrip, along, half_of_round_trip};
use crate::side::{Io, Side};
use crate::{ElementType, Result};

pub fn add_round_trip(
    graph: &mut GraphBuilder<'_>,
    sides: Io<Array>,
    round_trip: &RoundTrip,
) -> Result<()> {
    let problem = graph.context.problem;
    let mut nodes = RoundTripNodes { problem, round_trip, shared: None };
    nodes.shared = nodes.choose_shared_axis(graph.context, &sides);
    if nodes.other_axes().is_empty() {
        nodes.add_shared_axis(graph, problem.shape(), sides);
        return Ok(());
    } else if let Some(spectrum) = nodes.output_as_spectrum(&sides.output) {
        return nodes.add_all(graph, problem.shape(), sides, &spectrum);
    }
    let mut separable_axes = problem.separable_axes();
    separable_axes.sort_by_key(|&axis| sides.input.stride(axis));
    let (mut graph, chunk, spectrum) = graph.add_temporary(TemporaryRequest {
        shape: problem.shape(),
        separable_axes: &separable_axes,
        element: nodes.spectrum_type(),
        temporary_shape: &|chunk| nodes.spectrum_shape(chunk),
        layout_like: &sides.input,
        max_bytes: u64::MAX,
    });
    nodes.add_all(&mut graph, &chunk, sides, &spectrum)
}

struct RoundTripNodes<'a> {
    problem: &'a Problem,
    round_trip: &'a RoundTrip,
    /// The axis that both directions share, with the factors of its Fourier transform's length.
    shared: Option<(usize, Vec<usize>)>,
}

impl RoundTripNodes<'_> {
    /// Prefers an axis that takes one pass, and then the innermost.
    fn choose_shared_axis(
        &self,
        context: PlanContext<'_>,
        sides: &Io<Array>,
    ) -> Option<(usize, Vec<usize>)> {
        let (problem, mut axes) = (self.problem, self.problem.axes.clone());
        if self.round_trip.callback.is_none() || !self.round_trip.resampled.is_empty() {
            return None;
        }
        if axes.len() > 1 {
            // Two passes over whole blocks are fewer than the three around a shared axis.
            let forward = self.half(Side::Input, problem.shape(), false);
            let spectrum = sides.input.packed_like(
                ValueId::Temporary(0),
                self.spectrum_type(),
                forward.output.shape(),
            );
            if is_one_block(
                PlanContext { problem: &forward, ..context },
                Io::new(sides.input.clone(), spectrum),
            ) {
                return None;
            }
            // The halved axis of a real array has to come first.
            axes.pop_if(|_| self.round_trip.forward.has_half_spectrum());
        }
        let with_factors = |axis: usize| {
            let (lines, _) = self.lines(axis, problem.shape(), sides.clone());
            let is_possible = problem.shape()[axis] > 1
                && is_smooth(lines.length())
                && Side::both().all(|side| !is_scattered(context, &lines, side));
            let factors = is_possible
                .then(|| FactorSearch::for_lines(context, &lines).factors(lines.length()));
            Some((axis, factors??.1))
        };
        axes.into_iter()
            .filter_map(with_factors)
            .min_by_key(|(axis, factors)| (factors.len(), sides.input.stride(*axis)))
    }

    /// Adds the forward transform to `spectrum`, the shared axis, and the inverse transform from there.
    fn add_all(
        &self,
        graph: &mut GraphBuilder<'_>,
        chunk: &[usize],
        sides: Io<Array>,
        spectrum: &Array,
    ) -> Result<()> {
        let half = |side| self.half(side, chunk, spectrum.value == ValueId::Output);
        let (mut forward, mut inverse, mut stored) =
            (half(Side::Input), half(Side::Output), spectrum.clone());
        inverse.scale = self.problem.scale;
        if let Some((axis, _)) = self.shared {
            inverse.scale *= self.round_trip.gain(axis, self.problem.shape()[axis]);
        } else if let Some(callback) = &self.round_trip.callback {
            stored = stored.with_callback(callback);
            forward.scale = self.round_trip.spectrum_scale;
            inverse.scale /= forward.scale;
        }
        add_multi_axis_transform(&mut graph.for_part(&forward), Io::new(sides.input, stored))?;
        self.add_shared_axis(graph, forward.output.shape(), Io::splat(spectrum.clone()));
        add_multi_axis_transform(
            &mut graph.for_part(&inverse),
            Io::new(spectrum.clone(), sides.output),
        )
    }

    /// Adds the round trip along the shared axis, if there is one. `shape` has the lengths of the other axes.
    fn add_shared_axis(&self, graph: &mut GraphBuilder<'_>, shape: &[usize], arrays: Io<Array>) {
        let (Some((axis, factors)), Some(callback)) = (&self.shared, &self.round_trip.callback)
        else {
            return;
        };
        let (mut lines, bins) = self.lines(*axis, shape, arrays);
        lines.scale = 1.0 / lines.length() as f64;
        if self.other_axes().is_empty() {
            lines.scale *=
                self.problem.scale * self.round_trip.gain(*axis, self.problem.shape()[*axis]);
        }
        let mut spectrum =
            Array::new(ValueId::Registers, lines.precision.complex(), vec![0; shape.len()]);
        spectrum.index_maps.extend(bins.map(|index_map| (*axis, index_map)));
        add_line_convolution(
            graph,
            &lines,
            factors.clone(),
            Multiplier::Callback(spectrum.with_callback(callback).into()),
        );
    }

    /// Returns the forward Fourier transform along `axis`, with the output of the inverse one. It comes with
    /// the map from its bins to the values that the callback takes, unless those are the same.
    fn lines(
        &self,
        axis: usize,
        shape: &[usize],
        mut arrays: Io<Array>,
    ) -> (Subproblem, Option<IndexMap>) {
        let (problem, mut shape) = (self.problem, shape.to_vec());
        let (n, window) = (problem.shape()[axis], problem.operation.window(axis).cloned());
        let (length, is_real, mut index_maps, mut bins) = match self.trig(axis) {
            Some(trig) => {
                let TrigRoundTrip {
                    forward: TrigAsFourier { length, real_side, index_maps },
                    store,
                } = trig.round_trip(n);
                (length, real_side.is_some(), Io::new(index_maps.input, store), index_maps.output)
            }
            None => {
                let is_real =
                    self.round_trip.forward.has_half_spectrum() && problem.axes.len() == 1;
                (n, is_real, Io::splat(IndexMap::padded(n)), IndexMap::padded(n))
            }
        };
        let is_changed = |index_map: &IndexMap| *index_map != IndexMap::padded(length);
        index_maps.input.window = window;
        for side in Side::both() {
            let index_map = index_maps[side].clone().cropped(problem.layout(side).shape()[axis]);
            if index_map.has_parts() {
                arrays[side].point_type = problem.precision.complex();
            }
            arrays[side].index_maps.extend(is_changed(&index_map).then_some((axis, index_map)));
        }
        shape[axis] = length;
        bins = bins.map_ranges(|range| range.times(self.round_trip.spectrum_scale));
        let kind = if is_real { FourierKind::R2c } else { FourierKind::C2c { inverse: false } };
        (
            Subproblem::transform(kind, problem.precision, shape, axis, arrays),
            Some(bins).filter(is_changed),
        )
    }

    fn trig(&self, axis: usize) -> Option<Trig> {
        let Operation::Trig { ref bases, is_orthogonal, .. } = self.round_trip.forward else {
            return None;
        };
        Some(Trig { basis: *along(bases, axis)?, is_orthogonal })
    }

    /// Returns the output, if it can hold the spectrum and writing to it destroys no input that is still needed.
    fn output_as_spectrum(&self, output: &Array) -> Option<Array> {
        let problem = self.problem;
        let can_hold = self.round_trip.resampled.is_empty()
            && problem.axes.iter().all(|&axis| !problem.is_resized(Side::Output, axis))
            && (!problem.sides_overlap() || problem.input == problem.output);
        output.as_intermediate(self.spectrum_type()).filter(|_| can_hold)
    }

    fn spectrum_type(&self) -> ElementType {
        self.problem.precision.element(self.round_trip.forward.is_complex().output)
    }

    /// Returns the shape of a chunk after the forward transform. The shared axis needs room for both sides.
    fn spectrum_shape(&self, chunk: &[usize]) -> Vec<usize> {
        let mut shape = self.half(Side::Input, chunk, false).output.shape().to_vec();
        if let Some((axis, _)) = self.shared {
            shape[axis] = shape[axis].max(self.problem.output.shape()[axis]);
        }
        shape
    }

    fn other_axes(&self) -> Vec<usize> {
        let shared = self.shared.as_ref().map(|(axis, _)| *axis);
        self.problem.axes.iter().copied().filter(|&axis| Some(axis) != shared).collect()
    }

    fn half(&self, side: Side, chunk: &[usize], is_spectrum_in_output: bool) -> Problem {
        let half = Half { side, axes: &self.other_axes(), chunk, is_spectrum_in_output };
        half_of_round_trip(self.problem, self.round_trip, &half)
    }
}
