//! The operations in which each result depends only on the inputs near it: a convolution with a short
//! filter, an STFT and its inverse. They take one trip, in segments whose inputs overlap.
//!
//! A reduction is cut into segments too. Each gives a partial result, and a second trip combines those.

use std::ops::Range;

use super::builder::Builder;
use super::chain::Chain;
use super::host_array::HostArray;
use super::step::{Repeat, Step, transfer_cost};
use crate::error::{ensure, error};
use crate::problem::chunks::{self, MAX_CHUNKS};
use crate::problem::convolution::Mode;
use crate::problem::description::Placement;
use crate::problem::operation::Operation;
use crate::problem::stft::Frames;
use crate::problem::validated::Problem;
use crate::side::{Io, Side};
use crate::storage::Conversion;
use crate::{Error, Form, Reduction, Result};

/// A range of the results along one axis, with what it is computed from.
#[derive(Clone)]
struct Segment {
    results: Range<usize>,
    inputs: Range<usize>,
    /// Where the results start within those of the inputs alone. See `Convolution::kept` and `Frames::first_point`.
    first: usize,
}

/// Consecutive segments that differ only in their positions.
struct Run {
    /// The first segment, and its number along the axis.
    segment: Segment,
    number: usize,
    repeat: Repeat,
}

/// Adds the trip over the segments, and that which combines their results if they cut a reduction.
pub fn add_segments(builder: &mut Builder<'_>) -> Result<()> {
    let whole = builder.whole;
    let lengths = segment_lengths(whole, builder.capacity())?;
    let count = |axis: usize| result_count(whole, axis).div_ceil(lengths[axis]);
    // After a long hop or a decimation, even a single segment may need only a part of the input.
    let is_cut = |&axis: &usize| {
        count(axis) > 1
            || segment(whole, axis, 0..lengths[axis]).inputs.len() < whole.input.shape()[axis]
    };
    let axes = Vec::from_iter(segmented_axes(whole).into_iter().filter(is_cut));
    ensure!(
        axes.iter().map(|&axis| count(axis)).fold(1, usize::saturating_mul) <= MAX_CHUNKS,
        Unsupported,
        "it would take more than {MAX_CHUNKS} segments: allow more memory"
    );
    let reduction = whole.reduction.filter(|&(axis, _)| axes.contains(&axis) && count(axis) > 1);
    let output = HostArray::of_side(whole, Side::Output);
    let target =
        reduction.map_or(Ok(output), |(axis, _)| partial_results(builder, axis, count(axis)))?;

    let mut first =
        Problem { output: target.layout.clone(), overwrite_input: true, ..whole.clone() };
    first.formats.output = target.format.clone();
    if !axes.is_empty() {
        first.placement = Placement::TwoBuffers;
    }
    if let Some((axis, Reduction::Mean)) = reduction {
        first.reduction = Some((axis, Reduction::Sum));
    }
    let mut steps = vec![Step::of(first, Io::new(builder.input().place, target.place))];
    for axis in axes {
        let runs = runs(whole, axis, lengths[axis]);
        steps =
            steps.iter().flat_map(|step| runs.iter().map(|run| step_of_run(step, run))).collect();
    }
    builder.add_trip(steps);
    if let Some((axis, reduction)) = reduction {
        add_combination(builder, HostArray::plain(target.place, target.layout), axis, reduction);
    }
    Ok(())
}

/// Returns the axes that may be cut although they are not batch axes.
fn segmented_axes(problem: &Problem) -> Vec<usize> {
    let mut axes = match &problem.operation {
        Operation::Convolution(convolution) if convolution.mode != Mode::Circular => {
            problem.axes.clone()
        }
        Operation::Stft { .. } => vec![problem.axes[0] - 1],
        _ => Vec::new(),
    };
    // A segment always starts at the first filter of a bank.
    let has_one_filter =
        |axis: usize| problem.operation.convolution().is_none_or(|it| it.taps.shape()[axis] == 1);
    let reduced = problem.reduction.map(|(axis, _)| axis);
    axes.extend(reduced.filter(|&axis| !axes.contains(&axis) && has_one_filter(axis)));
    axes
}

/// Returns the number of results along an axis, before any reduction.
fn result_count(problem: &Problem, axis: usize) -> usize {
    if is_reduced(problem, axis) { problem.shape[axis] } else { problem.output.shape()[axis] }
}

fn is_reduced(problem: &Problem, axis: usize) -> bool {
    problem.reduction.is_some_and(|(reduced, _)| reduced == axis)
}

/// Returns the number of results of one chunk along each axis. It halves the axis that adds least to the
/// transfers until a chunk fits. Batch axes take part, because interleaved channels are best kept together.
fn segment_lengths(whole: &Problem, capacity: u64) -> Result<Vec<usize>> {
    let counts =
        Vec::from_iter((0..whole.output.shape().len()).map(|axis| result_count(whole, axis)));
    let axes = Vec::from_iter(whole.batch_axes().chain(segmented_axes(whole)));
    let cost = |lengths: &[usize]| {
        let chunk = typical_chunk(whole, lengths);
        let chunk_count: f64 =
            axes.iter().map(|&axis| counts[axis] as f64 / lengths[axis] as f64).product();
        chunk_count * (transfer_cost(&chunk.input) + transfer_cost(&chunk.output))
    };
    let mut lengths = counts.clone();
    while chunks::largest_side(&typical_chunk(whole, &lengths)) > capacity {
        let halved = |&axis: &usize| {
            let mut halved = lengths.clone();
            halved[axis] = lengths[axis].div_ceil(2).next_multiple_of(period(whole, axis));
            (halved[axis] < lengths[axis]).then(|| (cost(&halved), halved))
        };
        let cheapest = axes.iter().filter_map(halved).min_by(|a, b| a.0.total_cmp(&b.0));
        (_, lengths) = cheapest.ok_or_else(|| smallest_chunk_is_too_large(whole))?;
    }
    Ok(lengths)
}

fn smallest_chunk_is_too_large(whole: &Problem) -> Error {
    let frames = whole.operation.frames().filter(|_| whole.operation.is_inverse());
    match frames.map(|frames| frames.segment.div_ceil(frames.hop).min(frames.count)) {
        Some(overlapping @ 2..) => error!(
            Unsupported,
            "the {overlapping} frames that overlap at a sample have to fit the device together: use a shorter frame, a longer hop, or more memory"
        ),
        _ => error!(
            Unsupported,
            "a single line, frame or filter has to fit the device whole: use a shorter one, or more memory"
        ),
    }
}

/// Returns the number of results after which the segments along an axis have the same form again.
fn period(problem: &Problem, axis: usize) -> usize {
    match frames_along(problem, axis) {
        Some(frames) if problem.operation.is_inverse() => frames.hop,
        _ => 1,
    }
}

/// Returns a chunk with these lengths from the middle of the problem.
fn typical_chunk(whole: &Problem, lengths: &[usize]) -> Problem {
    let mut chunk = whole.sub_batch(&[], lengths);
    for axis in segmented_axes(whole) {
        let start = (result_count(whole, axis) - lengths[axis]) / 2;
        restrict(&mut chunk, axis, &segment(whole, axis, start..start + lengths[axis]), 0);
    }
    chunk
}

fn runs(whole: &Problem, axis: usize, length: usize) -> Vec<Run> {
    let (count, mut runs) = (result_count(whole, axis), Vec::<Run>::new());
    let form = |segment: &Segment| (segment.results.len(), segment.inputs.len(), segment.first);
    for (number, start) in (0..count).step_by(length).enumerate() {
        let segment = segment(whole, axis, start..count.min(start + length));
        match runs.last_mut() {
            Some(run) if form(&run.segment) == form(&segment) => {
                run.repeat.distances.input =
                    (segment.inputs.start - run.segment.inputs.start) / run.repeat.count;
                run.repeat.count += 1;
            }
            _ => {
                let distances = Io::new(0, if is_reduced(whole, axis) { 1 } else { length });
                runs.push(Run { segment, number, repeat: Repeat { axis, count: 1, distances } })
            }
        }
    }
    runs
}

fn step_of_run(step: &Step, run: &Run) -> Step {
    let mut step = step.clone();
    restrict(&mut step.links[0].problem, run.repeat.axis, &run.segment, run.number);
    step.repeats.push(run.repeat);
    step
}

fn frames_along(problem: &Problem, axis: usize) -> Option<&Frames> {
    problem.operation.frames().filter(|_| axis + 1 == problem.axes[0])
}

fn segment(whole: &Problem, axis: usize, results: Range<usize>) -> Segment {
    let (length, last) = (whole.input.shape()[axis], results.end - 1);
    let (inputs, first) = match (&whole.operation, frames_along(whole, axis)) {
        (Operation::Convolution(convolution), _) if whole.axes.contains(&axis) => {
            let in_full =
                |result| convolution.kept(axis, length).start + result * convolution.decimation;
            let start = in_full(results.start).saturating_sub(convolution.taps.shape()[axis] - 1);
            (start..length.min(in_full(last) + 1), in_full(results.start) - start)
        }
        (operation, Some(&Frames { segment, hop, lead, .. })) if operation.is_inverse() => {
            let first_point = results.start + lead;
            let start = (first_point + hop).saturating_sub(segment) / hop;
            (start..length.min((last + lead) / hop + 1), first_point - start * hop)
        }
        (_, Some(frames)) => {
            let inputs = samples_of(frames, &results, length);
            (inputs.clone(), results.start * frames.hop - inputs.start)
        }
        _ => (results.clone(), 0),
    };
    Segment { results, inputs, first }
}

/// Returns the samples that some frames need. A frame that reaches beyond an end also needs those that
/// the boundary reflects.
fn samples_of(
    &Frames { segment, hop, lead, .. }: &Frames,
    frames: &Range<usize>,
    length: usize,
) -> Range<usize> {
    let (start, end) = (frames.start * hop, (frames.end - 1) * hop + segment - lead);
    let first = if end > length { start.min(length - 1) } else { start };
    first.saturating_sub(lead)..if start < lead { end.max(lead + 1) } else { end }.min(length)
}

/// Makes a problem compute only one segment, which has this `number` along the axis.
fn restrict(problem: &mut Problem, axis: usize, segment: &Segment, number: usize) {
    let Segment { results, inputs, first } = segment.clone();
    let has_frames = frames_along(problem, axis).is_some();
    let counts_results = has_frames && !problem.operation.is_inverse();
    problem.shape[axis] = if counts_results { results.len() } else { inputs.len() };
    match &mut problem.operation {
        Operation::Convolution(convolution) if problem.axes.contains(&axis) => {
            let end = first + (results.len() - 1) * convolution.decimation + 1;
            convolution.segment.push((axis, first..end))
        }
        Operation::Stft { frames, .. } if has_frames => {
            (frames.count, frames.first_point) = (problem.shape[axis], first)
        }
        _ => {}
    }
    let stored = if is_reduced(problem, axis) { number..number + 1 } else { results };
    let sides = Io::new(inputs, stored);
    let arrays =
        Io::from_fn(|side| HostArray::of_side(problem, side).restricted(axis, sides[side].clone()));
    problem.formats = arrays.as_ref().map(|array| array.format.clone());
    (problem.input, problem.output) = (arrays.input.layout, arrays.output.layout);
}

/// Returns a temporary for the result of each segment of a reduction. It gets the output's form.
fn partial_results(builder: &mut Builder<'_>, axis: usize, count: usize) -> Result<HostArray> {
    let (format, mut shape) =
        (&builder.whole.formats.output, builder.whole.output.shape().to_vec());
    shape[axis] = count;
    let mut results =
        builder.add_temporary(&shape, format.is_complex && format.form == Form::Value)?;
    (results.format.is_complex, results.format.form) = (format.is_complex, format.form);
    results.format.is_conjugated = format.is_conjugated;
    Ok(results)
}

fn add_combination(
    builder: &mut Builder<'_>,
    mut results: HostArray,
    axis: usize,
    reduction: Reduction,
) {
    let (whole, is_complex) = (builder.whole, results.format.is_complex);
    let mut output = HostArray::of_side(whole, Side::Output);
    (output.format.is_complex, output.format.form, output.format.is_conjugated) =
        (is_complex, Form::Value, false);
    let mut combined = reduction;
    if reduction == Reduction::Mean {
        results.format.conversion =
            Some(Conversion { scale: 1.0 / whole.shape[axis] as f64, offset: 0.0 });
        combined = Reduction::Sum;
    }
    let copy = Chain::new(whole, results, &[]).copy(is_complex, 1.0);
    builder.add_trip([copy.finish_with_reduction(&output, axis, combined)]);
}
