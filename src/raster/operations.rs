//! Turns each kind of problem into steps on whole arrays.

use std::ops::Range;

use super::array::Array;
use super::dft::{add_dft, fast_length};
use super::step::Step;
use super::step_list::StepList;
use crate::ir::{IndexMap, StridedRange, Table, Trig, TrigAsFourier};
use crate::planner::overlap_add;
use crate::problem::{Convolution, Frames, Operation, Problem, spectrum_to_taps};
use crate::side::Side;
use crate::{Boundary, Form, Mode};

/// Returns the steps from an input of `input_shape` to the problem's output. `spectrum_strides` are
/// those of the filter's spectrum, if the problem is a convolution.
pub fn problem_steps(
    problem: &Problem,
    input_shape: &[usize],
    spectrum_strides: &[usize],
) -> StepList {
    let mut list = StepList::new(input_shape);
    for (axis, window) in problem.operation.windows().iter().cloned() {
        let table = Table::Window { window: window.0, length: input_shape[axis] };
        list.push(Step::Window { axis, table });
    }
    match &problem.operation {
        Operation::Fourier { .. } => {
            add_conjugation(&mut list, problem, Side::Input);
            add_fourier(&mut list, problem);
            add_conjugation(&mut list, problem, Side::Output);
        }
        Operation::Trig { bases, is_orthogonal, .. } => {
            for &(axis, basis) in bases {
                let trig = Trig { basis, is_orthogonal: *is_orthogonal };
                add_trig(&mut list, axis, trig.as_fourier(problem.shape()[axis]));
            }
        }
        Operation::Stft { frames, .. } if problem.operation.is_inverse() => {
            add_inverse_stft(&mut list, problem, frames);
        }
        Operation::Stft { frames, .. } => add_stft(&mut list, problem, frames),
        Operation::Convolution(convolution) => {
            add_convolution(&mut list, problem, convolution, spectrum_strides);
        }
        Operation::RoundTrip(_)
        | Operation::ChirpZ { .. }
        | Operation::Copy { .. }
        | Operation::Product { .. }
        | Operation::Sum { .. } => {
            unreachable!("this operation is refused without compute shaders")
        }
    }
    list.scale(problem.scale);
    if problem.formats.output.form != Form::Value {
        list.push(Step::Form(problem.formats.output.form));
    }
    list
}

/// Returns the steps from a filter as the caller gives it to the spectrum that the signal's spectrum
/// is multiplied by. That spectrum includes the normalisation of the inverse transform.
pub fn filter_steps(problem: &Problem, convolution: &Convolution) -> StepList {
    let mut list = StepList::new(convolution.filter_layout().shape());
    if let Some(inverse) = &spectrum_to_taps(problem) {
        add_fourier(&mut list, inverse);
        list.scale(inverse.scale);
    }
    let periods = periods(problem, convolution);
    add_forward_dfts(&mut list, problem, &periods);
    if convolution.correlates {
        list.push(Step::Conjugate);
    }
    list.scale(problem.axes.iter().map(|&axis| 1.0 / periods[axis] as f64).product());
    list
}

fn add_conjugation(list: &mut StepList, problem: &Problem, side: Side) {
    if problem.formats[side].is_conjugated {
        list.push(Step::Conjugate);
    }
}

/// Adds the problem's Fourier transform, with its padding and its centring.
fn add_fourier(list: &mut StepList, problem: &Problem) {
    let shape = problem.shape();
    if problem.operation.is_inverse() {
        for &axis in problem.operation.centered() {
            list.gather(axis, IndexMap::centered(list.shape()[axis], shape[axis]), shape[axis]);
        }
        for &axis in &problem.axes {
            list.pad(axis, problem.points(Side::Input, axis));
        }
        add_inverse_dfts(list, problem, shape, |axis| 0..shape[axis]);
    } else {
        add_forward_dfts(list, problem, shape);
        for &axis in problem.operation.centered() {
            list.scatter(axis, IndexMap::centered(shape[axis], shape[axis]));
        }
    }
}

/// Adds a DCT or DST along one axis, as a Fourier transform between two index maps.
fn add_trig(list: &mut StepList, axis: usize, fourier: TrigAsFourier) {
    let TrigAsFourier { length, real_side, index_maps } = fourier;
    let is_c2r = real_side == Some(Side::Output);
    let points = if is_c2r { length / 2 + 1 } else { length };
    list.gather(axis, index_maps.input.cropped(list.shape()[axis]), points);
    if is_c2r {
        list.push(Step::Conjugate);
        list.complete_spectrum(axis, length);
    }
    add_dft(list, axis);
    if real_side == Some(Side::Input) {
        list.halve_spectrum(axis);
    }
    list.scatter(axis, index_maps.output);
    list.push(Step::RealPart);
}

/// Extends the signal at its boundaries, cuts it into frames, and windows and transforms those.
fn add_stft(list: &mut StepList, problem: &Problem, frames: &Frames) {
    let Frames { count, segment, hop, .. } = *frames;
    let axis = problem.axes[0];
    let frame_axis = axis - 1;
    list.gather(axis, boundary_index_map(frames, list.shape()[axis]), covered_points(frames));
    list.push_resizing(Step::Frame { hop }, &[(frame_axis, count), (axis, segment)]);
    list.push(Step::Window { axis, table: overlap_add(frames).table() });
    add_fourier(list, problem);
}

/// Returns the map from the points of a signal that is extended at both ends to its samples.
fn boundary_index_map(frames: &Frames, samples: usize) -> IndexMap {
    let lead = frames.lead;
    let (before, after) = (0..lead, lead + samples..2 * lead + samples);
    let signal = StridedRange::new(before.end..after.start, 0, 1);
    let ranges = match frames.boundary {
        Boundary::Zeros | Boundary::None => vec![signal],
        Boundary::Constant => {
            vec![StridedRange::new(before, 0, 0), signal, StridedRange::new(after, samples - 1, 0)]
        }
        Boundary::Even => vec![
            StridedRange::new(before, lead, -1),
            signal,
            StridedRange::new(after, samples.saturating_sub(2), -1),
        ],
        Boundary::Odd => unreachable!("this boundary is refused without compute shaders"),
    };
    IndexMap::of_points(samples, ranges)
}

/// Transforms each frame back, adds the frames up, and removes the extension at the boundaries.
fn add_inverse_stft(list: &mut StepList, problem: &Problem, frames: &Frames) {
    let axis = problem.axes[0];
    let frame_axis = axis - 1;
    add_fourier(list, problem);
    list.crop(axis, 0, frames.segment);
    let sum = Step::OverlapAdd(overlap_add(frames));
    list.push_resizing(sum, &[(frame_axis, 1), (axis, covered_points(frames))]);
    // The output's layout has no axis for the frames, so its samples are at that position.
    list.crop(axis, frames.lead, problem.output.shape()[frame_axis]);
}

/// Returns the number of points from the start of the first frame to the end of the last.
fn covered_points(frames: &Frames) -> usize {
    (frames.count - 1) * frames.hop + frames.segment
}

fn add_convolution(
    list: &mut StepList,
    problem: &Problem,
    convolution: &Convolution,
    spectrum_strides: &[usize],
) {
    let periods = periods(problem, convolution);
    add_forward_dfts(list, problem, &periods);
    let shape = list.shape().to_vec();
    list.push(Step::Filter(Array { shape, strides: spectrum_strides.to_vec(), is_complex: true }));
    // A correlation conjugates the spectrum, which reverses the taps around the first one. Its
    // results therefore start earlier than a convolution's, by one less than the number of taps.
    let is_shifted = convolution.correlates && convolution.mode != Mode::Circular;
    add_inverse_dfts(list, problem, &periods, |axis| {
        let shift = if is_shifted { convolution.taps.shape()[axis] - 1 } else { 0 };
        let kept = convolution.kept(axis, problem.shape()[axis]);
        kept.start + periods[axis] - shift..kept.end + periods[axis] - shift
    });
}

/// Returns the signal's shape, with the length of the circular convolution along each convolved axis.
fn periods(problem: &Problem, convolution: &Convolution) -> Vec<usize> {
    let mut periods = problem.shape().to_vec();
    if convolution.mode != Mode::Circular {
        for &axis in &problem.axes {
            periods[axis] = fast_length(periods[axis] + convolution.taps.shape()[axis] - 1);
        }
    }
    periods
}

/// Pads each transformed axis to its entry of `lengths`, and transforms it. For a real input it keeps
/// half of the spectrum along the last axis.
fn add_forward_dfts(list: &mut StepList, problem: &Problem, lengths: &[usize]) {
    let is_real = !problem.operation.is_complex().input;
    for &axis in problem.axes.iter().rev() {
        list.pad(axis, lengths[axis]);
        add_dft(list, axis);
        if is_real && problem.axes.last() == Some(&axis) {
            list.halve_spectrum(axis);
        }
    }
}

/// Undoes [`add_forward_dfts`], without normalising. `kept` returns the range of results to keep along
/// an axis, which wraps around at the axis's length.
fn add_inverse_dfts(
    list: &mut StepList,
    problem: &Problem,
    lengths: &[usize],
    kept: impl Fn(usize) -> Range<usize>,
) {
    let is_real = !problem.operation.is_complex().output;
    list.push(Step::Conjugate);
    for &axis in &problem.axes {
        if is_real && problem.axes.last() == Some(&axis) {
            list.complete_spectrum(axis, lengths[axis]);
        }
        add_dft(list, axis);
        let kept = kept(axis);
        list.crop(axis, kept.start % lengths[axis], kept.len());
    }
    list.push(if is_real { Step::RealPart } else { Step::Conjugate });
}
