//! Checks that a transform can be a stream, and describes the transforms and copies of its steps.

use std::ops::Range;

use super::timing::{FrameTiming, Timing};
use crate::error::{ensure, error};
use crate::problem::convolution::Mode;
use crate::problem::description::{Description, Kind, Placement, SideOptions};
use crate::problem::operation::Operation;
use crate::problem::stft::{Stft, StftPart};
use crate::problem::validated::Problem;
use crate::problem::validation::validate;
use crate::side::{Io, Side};
use crate::strides::nested_like;
use crate::{Callbacks, ElementType, Result};

/// A validated stream.
pub struct StreamProblem {
    description: Description,
    /// The transform as the caller described it. Its layouts give the order of the axes in a block.
    pub problem: Problem,
    pub timing: Timing,
    time_axis: usize,
}

/// The place where a step starts in a packed array, which may be longer than the step.
#[derive(Clone, Copy)]
pub struct BlockView {
    /// The length of the whole array along time.
    pub length: usize,
    pub start: usize,
}

impl StreamProblem {
    pub fn new(description: &Description) -> Result<Self> {
        let description = Description { is_streamed: true, ..description.clone() };
        let problem = validate(&description)?;
        let (timing, time_axis) = checked_timing(&problem)?;
        let stream = Self { description, problem, timing, time_axis };
        stream.check_options()?;
        Ok(stream)
    }

    /// Returns the most inputs that a step converts or transfers at a time.
    pub fn step_length(&self) -> usize {
        self.problem.input.shape()[self.time_axis]
    }

    /// Returns the type in which the stream keeps its inputs, after their conversion and their callback.
    pub fn converted_type(&self) -> ElementType {
        self.problem.precision.element(self.problem.formats.input.is_complex)
    }

    /// Returns whether a block already holds its inputs as the stream would keep them.
    pub fn has_converted_input(&self) -> bool {
        self.description.sides.input.has_plain_format()
            && self.problem.formats.input.callback.is_none()
    }

    /// Returns the number of elements in a block for each unit along time.
    pub fn elements_per_unit(&self, side: Side) -> usize {
        self.block_shape(side, 1).iter().product()
    }

    /// Returns the number of adjacent elements that a block has for each unit along time.
    pub fn inner_elements(&self, side: Side) -> usize {
        self.block_strides(side, 2)[self.time_axis]
    }

    /// Describes the copy of `length` inputs. If it `converts`, it reads a block in the caller's format.
    pub fn copy(&self, length: usize, views: Io<BlockView>, converts: bool) -> Description {
        let kind = Kind::Copy { is_complex: self.problem.formats.input.is_complex };
        let mut copy = Description {
            axes: Some(vec![self.time_axis]),
            precision: self.problem.precision,
            is_streamed: true,
            ..Description::new(kind, &self.block_shape(Side::Input, length))
        };
        if converts {
            copy.sides.input =
                SideOptions { is_real: false, ..self.description.sides.input.clone() };
            copy.callbacks = self.callbacks_of(Side::Input);
        }
        for side in Side::both() {
            self.place(&mut copy.sides[side], Side::Input, views[side]);
        }
        copy
    }

    /// Describes the transform from converted `inputs`, as [`Timing::inputs_of`] gives them, to `outputs`.
    pub fn step(
        &self,
        inputs: &Range<i64>,
        outputs: &Range<i64>,
        views: Io<BlockView>,
    ) -> Description {
        let mut step =
            Description { callbacks: self.callbacks_of(Side::Output), ..self.description.clone() };
        let Io { input: input_count, output: output_count } =
            Io::new(inputs, outputs).map(|range| (range.end - range.start) as usize);
        let time_axis = self.time_axis - step.batch_rank();
        match (&mut step.kind, &self.timing) {
            (Kind::Convolution { filter, .. }, _) => {
                (filter.mode, step.shape[time_axis]) = (Mode::Valid, input_count)
            }
            (Kind::Stft { stft, .. }, Timing::Stft(FrameTiming { hop, .. })) => {
                let first_point = (outputs.start * hop - inputs.start) as usize;
                (stft.samples, step.shape[time_axis]) = (input_count, output_count);
                stft.part = Some(StftPart { first_point, frames: output_count });
            }
            (Kind::Stft { stft, .. }, Timing::InverseStft(FrameTiming { hop, lead, .. })) => {
                let first_point = (outputs.start + lead - inputs.start * hop) as usize;
                (stft.samples, step.shape[time_axis]) = (output_count, input_count);
                stft.part = Some(StftPart { first_point, frames: input_count });
            }
            _ => unreachable!("the timing was made for this kind"),
        }
        step.sides.input =
            SideOptions { is_real: step.sides.input.is_real, ..SideOptions::default() };
        for side in Side::both() {
            self.place(&mut step.sides[side], side, views[side]);
        }
        step
    }

    /// Returns the error that one call on a whole signal of these `inputs` would give, if there is one.
    pub fn check_can_end(&self, inputs: i64) -> Result<()> {
        let Kind::Stft { kind, stft } = &self.description.kind else { return Ok(()) };
        let (samples, FrameTiming { segment, hop, .. }) = match self.timing {
            Timing::InverseStft(frames) if inputs > 0 => {
                (self.timing.final_outputs(inputs), frames)
            }
            Timing::Stft(frames) if inputs < frames.segment => (inputs, frames),
            _ => return Ok(()),
        };
        // Leaving out whole hops in the middle changes nothing at the ends.
        let samples = samples - (samples - 2 * segment).max(0) / hop * hop;
        let mut whole: Stft = stft.clone();
        whole.samples = samples as usize;
        let description =
            Description { precision: self.problem.precision, ..Description::of_stft(*kind, whole) };
        if samples == 0 { Ok(()) } else { validate(&description).map(drop) }
    }

    fn check_options(&self) -> Result<()> {
        let Self { problem, description, .. } = self;
        ensure!(
            !problem.is_empty(),
            InvalidTransform,
            "this {problem} is empty: give a stream at least one channel"
        );
        ensure!(
            problem.reduction.is_none_or(|(axis, _)| axis != self.time_axis),
            InvalidTransform,
            "a stream returns its frames as they are completed, so it cannot reduce them: run a plan with `reduce_frames` on each block"
        );
        let is_packed = |side: Side| {
            let layout = problem.layout(side);
            let packed = self.block_strides(side, layout.shape()[self.time_axis]);
            let has_own_strides =
                |axis: usize| layout.shape()[axis] == 1 || layout.strides()[axis] == packed[axis];
            (0..packed.len()).all(has_own_strides)
                && layout.offset() == 0
                && layout.planes().is_none()
                && layout.span() > 0
        };
        ensure!(
            Side::both().all(is_packed) && description.placement == Placement::TwoBuffers,
            InvalidTransform,
            "a stream's blocks are packed arrays in separate buffers, and its strides only put their axes in order: plan it without gaps, offsets, planes, textures, `in_place`, `shared_buffer` and callbacks that replace a side"
        );
        Ok(())
    }

    fn block_shape(&self, side: Side, length: usize) -> Vec<usize> {
        let mut shape = self.problem.layout(side).shape().to_vec();
        shape[self.time_axis] = length;
        shape
    }

    fn block_strides(&self, side: Side, length: usize) -> Vec<usize> {
        let (shape, layout) = (self.block_shape(side, length), self.problem.layout(side));
        nested_like(&shape, (0..shape.len()).rev(), |axis| layout.strides()[axis])
    }

    /// Makes `options` address a view of an array that is laid out like the blocks of `side`.
    fn place(&self, options: &mut SideOptions, side: Side, view: BlockView) {
        let strides = self.block_strides(side, view.length);
        (options.offset, options.strides) =
            (Some(view.start * strides[self.time_axis]), Some(strides));
    }

    /// Returns the callbacks with only the function of one side, if it has one.
    fn callbacks_of(&self, side: Side) -> Option<Callbacks> {
        let mut callbacks = self.description.callbacks.clone()?;
        callbacks.functions[side.opposite()] = None;
        callbacks.functions[side].is_some().then_some(callbacks)
    }
}

/// Also returns the axis of time, which is the same on both sides.
fn checked_timing(problem: &Problem) -> Result<(Timing, usize)> {
    match (&problem.operation, &problem.axes[..]) {
        (Operation::Convolution(convolution), &[axis]) if convolution.mode != Mode::Circular => {
            let taps = convolution.taps.shape()[axis];
            let first_kept = convolution.kept(axis, taps).start;
            let trail =
                if convolution.mode == Mode::Same { first_kept } else { taps - 1 - first_kept };
            let [taps, decimation, lead, trail] =
                [taps, convolution.decimation, taps - 1 - first_kept, trail].map(|n| n as i64);
            Ok((Timing::Filter { taps, decimation, lead, trail }, axis))
        }
        (Operation::Stft { kind, frames, .. }, &[axis]) => {
            let timing = if kind.is_inverse() { Timing::InverseStft } else { Timing::Stft };
            Ok((timing(FrameTiming::new(frames)), axis - 1))
        }
        _ => Err(error!(
            InvalidTransform,
            "a stream is an STFT, an inverse STFT, or a convolution along one axis that is not circular, but this is a {problem}: for blocks that do not depend on each other, use `Plan::feed`"
        )),
    }
}
