//! The short-time Fourier transform.
//!
//! The forward transform is one transform along the points of overlapping frames, which it reads
//! straight from the signal. The inverse writes its frames to a temporary, and a copy adds them up.

use super::detrend::{add_detrending, with_detrending};
use super::index_maps::{window_weight, with_index_maps};
use super::one_axis::{add_axis_transform, decomposition_of};
use crate::ir::{IndexMap, IndexMapKind, OverlapAdd, Signal};
use crate::planner::graph::{GraphBuilder, TemporaryRequest};
use crate::planner::model::Decomposition;
use crate::planner::subproblem::{Array, Linear, Subproblem, ValueId};
use crate::problem::{FourierKind, Frames, Problem};
use crate::side::Io;
use crate::{Boundary, Result, Window};

/// `kind` is the transform of each frame.
pub fn add_stft(
    graph: &mut GraphBuilder<'_>,
    sides: Io<Array>,
    kind: FourierKind,
    frames: &Frames,
) -> Result<()> {
    let problem = graph.context.problem;
    let stft =
        Stft { problem, kind, frames, time_axis: problem.axes[0] - 1, point_axis: problem.axes[0] };
    if kind.is_inverse() { stft.add_inverse(graph, sides) } else { stft.add_forward(graph, sides) }
}

pub fn overlap_add(frames: &Frames) -> OverlapAdd {
    let Frames { count, segment, hop, window, .. } = frames.clone();
    OverlapAdd { frames: count, segment, hop, window }
}

struct Stft<'a> {
    problem: &'a Problem,
    kind: FourierKind,
    frames: &'a Frames,
    /// The axis of the signal's samples, and of the spectrum's frames.
    time_axis: usize,
    /// The axis of the points of a frame.
    point_axis: usize,
}

impl Stft<'_> {
    fn add_forward(&self, graph: &mut GraphBuilder<'_>, sides: Io<Array>) -> Result<()> {
        let direct = self.direct_transform(&sides)?;
        if decomposition_of(graph, &direct)? == Decomposition::OneKernel
            && let Some(direct) = with_detrending(graph.context, direct, self.frames)
        {
            graph.add(direct);
            return Ok(());
        }
        if self.frames.detrend.is_some() {
            self.add_with_stored_frames(graph, sides)
        } else if self.has_only_samples() {
            self.add_transform_of_frames(graph, self.problem.shape(), sides)
        } else {
            self.add_with_extended_signal(graph, sides)
        }
    }

    /// Returns the transform that reads each frame straight from the signal, if that fits one kernel.
    fn direct_transform(&self, sides: &Io<Array>) -> Result<Subproblem> {
        let Self { problem, frames, time_axis, .. } = *self;
        // Without a boundary, two reals can be read at once. With several signals that would depend on
        // whether their length is even, and a chunk has to share the kernel of its whole batch.
        let is_one_signal = problem.shape()[..time_axis].iter().all(|&length| length == 1)
            && problem.start_index.is_empty();
        let input = if self.has_only_samples() && is_one_signal && !problem.is_streamed {
            self.with_frame_padding(sides.input.in_frames(time_axis, frames.hop))
        } else {
            let mut input = self.frames_of_extended_signal(&sides.input);
            input.full_line.iter_mut().for_each(|line| line.owned = Some(0..frames.segment));
            input
        };
        let transform =
            self.windowed_transform(problem.shape(), Io::new(input, sides.output.clone()))?;
        Ok(Subproblem { origin: self.origin_in_signal(), ..transform })
    }

    /// A node has only one `origin`. A frame of several passes uses it for its factors, so it cannot
    /// also locate the signal's boundaries. A copy therefore extends the signal first.
    fn add_with_extended_signal(
        &self,
        graph: &mut GraphBuilder<'_>,
        sides: Io<Array>,
    ) -> Result<()> {
        let Self { problem, frames, time_axis, .. } = *self;
        let points = (frames.count - 1) * frames.hop + frames.segment;
        let (mut graph, chunk, extended) =
            self.add_temporary(graph, &sides.input, &problem.separable_axes(), &|_| [points, 1]);
        let signal = self.extended_signal(sides.input, time_axis);
        graph.add(self.signal_copy(&chunk, points, Io::new(signal, extended.clone())));
        self.add_transform_of_frames(&mut graph, &chunk, Io::new(extended, sides.output))
    }

    /// Copies the frames to a temporary, detrends them there, and transforms them.
    fn add_with_stored_frames(&self, graph: &mut GraphBuilder<'_>, sides: Io<Array>) -> Result<()> {
        let Self { problem, frames, time_axis, point_axis, .. } = *self;
        let separable_axes = [vec![time_axis], problem.separable_axes()].concat();
        let lengths = |chunk: &[usize]| [chunk[time_axis], frames.segment];
        let (mut graph, chunk, segments) =
            self.add_temporary(graph, &sides.input, &separable_axes, &lengths);
        let shape = [&chunk[..point_axis], &[frames.segment]].concat();
        let arrays = Io::new(self.frames_of_extended_signal(&sides.input), segments.clone());
        let copy = Subproblem::copy(problem.precision, shape.clone(), arrays);
        graph.add(Subproblem { origin: self.origin_in_signal(), ..copy });
        add_detrending(&mut graph, &segments, &shape, frames)?;
        let arrays = Io::new(self.with_frame_padding(segments), sides.output);
        add_axis_transform(&mut graph, self.windowed_transform(&chunk, arrays)?)
    }

    /// Transforms the frames of an input that has a sample for each of their points.
    fn add_transform_of_frames(
        &self,
        graph: &mut GraphBuilder<'_>,
        shape: &[usize],
        sides: Io<Array>,
    ) -> Result<()> {
        let input = self.with_frame_padding(sides.input.in_frames(self.time_axis, self.frames.hop));
        add_axis_transform(graph, self.windowed_transform(shape, Io::new(input, sides.output))?)
    }

    fn add_inverse(&self, graph: &mut GraphBuilder<'_>, sides: Io<Array>) -> Result<()> {
        let Self { problem, frames, time_axis, .. } = *self;
        let Frames { count, segment, first_point, .. } = *frames;
        let Io { input: spectra, output: signal } = sides;
        let samples = problem.output.shape()[time_axis];

        let (mut graph, chunk, segments) =
            self.add_temporary(graph, &signal, &problem.separable_axes(), &|_| [count, segment]);
        let output = self.with_frame_padding(segments.clone());
        let transform = self.frame_transform(&chunk, Io::new(spectra, output));
        add_axis_transform(
            &mut graph,
            Subproblem { origin: Linear::index_along(time_axis), ..transform },
        )?;

        // Loading a point of this array adds up the segments that cover it.
        let mut sums = segments.as_full_lines(time_axis, first_point + samples);
        let sum = IndexMap::new(count * segment, IndexMapKind::Frames(overlap_add(frames)));
        sums.index_maps.push((time_axis, sum));
        sums.address.offset = first_point;
        sums.address.strides[time_axis] = 1;
        graph.add(self.signal_copy(&chunk, samples, Io::new(sums, signal)));
        Ok(())
    }

    /// Returns whether the options ensure that no frame reaches beyond the signal.
    fn has_only_samples(&self) -> bool {
        let Frames { boundary, is_padded, first_point, .. } = *self.frames;
        boundary == Boundary::None && !is_padded && first_point == 0
    }

    /// Returns the signal with its boundaries, from the start of the first frame on. `axis` counts its samples.
    fn extended_signal(&self, signal: Array, axis: usize) -> Array {
        let Frames { count, hop, lead, boundary, first_point, .. } = *self.frames;
        let points = first_point + (count - 1) * hop + self.problem.shape()[self.point_axis];
        let mut extended = signal.as_full_lines(axis, points);
        let kind = IndexMapKind::Signal(Signal { lead, boundary, decimation: 1 });
        extended.index_maps =
            vec![(axis, IndexMap::new(self.problem.input.shape()[self.time_axis], kind))];
        extended.address.advance(axis, first_point);
        extended.element_number.advance(axis, first_point);
        extended
    }

    fn frames_of_extended_signal(&self, signal: &Array) -> Array {
        self.extended_signal(signal.in_frames(self.time_axis, self.frames.hop), self.point_axis)
    }

    /// Returns the position of each point of each frame in the extended signal.
    fn origin_in_signal(&self) -> Linear {
        let strides = [vec![0; self.time_axis], vec![self.frames.hop, 1]].concat();
        Linear { offset: self.frames.first_point, strides }
    }

    /// Adds a row-major temporary of the signal's type. `lengths` gives its last two axes for a chunk.
    fn add_temporary<'a>(
        &self,
        graph: &'a mut GraphBuilder<'_>,
        signal: &Array,
        separable_axes: &[usize],
        lengths: &dyn Fn(&[usize]) -> [usize; 2],
    ) -> (GraphBuilder<'a>, Vec<usize>, Array) {
        let (shape, element) = (self.problem.shape(), signal.point_type);
        let row_major = Array::new(ValueId::Input, element, (0..shape.len()).rev().collect());
        graph.add_temporary(TemporaryRequest {
            shape,
            separable_axes,
            element,
            temporary_shape: &|chunk| [&chunk[..self.time_axis], &lengths(chunk)].concat(),
            layout_like: &row_major,
            max_bytes: u64::MAX,
        })
    }

    fn frame_transform(&self, shape: &[usize], arrays: Io<Array>) -> Subproblem {
        let Problem { precision, scale, .. } = *self.problem;
        let transform =
            Subproblem::transform(self.kind, precision, shape.to_vec(), self.point_axis, arrays);
        with_index_maps(self.problem, Subproblem { scale, ..transform }, None)
    }

    fn windowed_transform(&self, shape: &[usize], arrays: Io<Array>) -> Result<Subproblem> {
        let (window, points) = (&self.frames.window, shape[self.point_axis]);
        let window = match self.frame_padding() {
            Some(padding) => Window::tabulate(points, |point| {
                window_weight(window, Some(&padding), points, point)
            })?,
            None => window.clone(),
        };
        Ok(self.frame_transform(shape, arrays).with_window(&window))
    }

    /// Returns a copy of `points` points of each signal in a chunk. Its origin counts those points.
    fn signal_copy(&self, chunk: &[usize], points: usize, arrays: Io<Array>) -> Subproblem {
        let shape = [&chunk[..self.time_axis], &[points, 1]].concat();
        let copy = Subproblem::copy(self.problem.precision, shape, arrays);
        let origin =
            Linear { offset: self.frames.first_point, ..Linear::index_along(self.time_axis) };
        Subproblem { origin, ..copy }
    }

    /// Returns the map from the points of a frame to its segment, if the segment is shorter.
    fn frame_padding(&self) -> Option<IndexMap> {
        let segment = self.frames.segment;
        (segment < self.problem.shape()[self.point_axis]).then(|| IndexMap::padded(segment))
    }

    fn with_frame_padding(&self, mut segments: Array) -> Array {
        segments.index_maps.extend(self.frame_padding().map(|padding| (self.point_axis, padding)));
        segments
    }
}
