//! Checks that a transform can be a stream, and describes the transforms and copies of its steps.

use std::ops::Range;

use super::block_layout::{BlockLayout, BlockView};
use super::timing::{FrameTiming, Timing};
use crate::error::{ensure, error};
use crate::problem::convolution::Mode;
use crate::problem::description::{Description, Kind, Placement, SideOptions};
use crate::problem::operation::Operation;
use crate::problem::stft::{Stft, StftPart};
use crate::problem::validated::Problem;
use crate::problem::validation::{MAX_LENGTH, validate};
use crate::side::{Io, Side};
use crate::{Callbacks, ElementType, Planes, Result};

/// A validated stream.
pub struct StreamProblem {
    description: Description,
    /// The transform as the caller described it.
    pub problem: Problem,
    /// The layouts of the caller's blocks.
    pub blocks: Io<BlockLayout>,
    /// The layout in which the stream keeps its inputs.
    pub converted: BlockLayout,
    pub timing: Timing,
    time_axis: usize,
}

impl StreamProblem {
    pub fn new(description: &Description) -> Result<Self> {
        let description = Description { is_streamed: true, ..description.clone() };
        let problem = validate(&description)?;
        let (timing, time_axis) = checked_timing(&problem)?;
        check_options(&description, &problem, time_axis)?;
        let blocks = Io::try_from_fn(|side| checked_block_layout(&problem, side, time_axis))?;
        let converted = BlockLayout::packed_like(&problem.input, time_axis);
        Ok(Self { description, problem, blocks, converted, timing, time_axis })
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
            && self.blocks.input == self.converted
    }

    /// Returns whether an output block has elements that no step writes.
    pub fn has_gaps_in_output(&self) -> bool {
        let output = &self.problem.output;
        let planes = if output.planes().is_some() { 2 } else { 1 };
        let written =
            planes * output.shape().iter().product::<usize>() / output.shape()[self.time_axis];
        written < self.blocks.output.elements_per_position()
    }

    /// Describes the copy of `length` inputs. If it `converts`, it reads a block in the caller's format.
    pub fn copy(&self, length: usize, views: Io<BlockView>, converts: bool) -> Description {
        let kind = Kind::Copy { is_complex: self.problem.formats.input.is_complex };
        let mut shape = self.problem.input.shape().to_vec();
        shape[self.time_axis] = length;
        let mut copy = Description {
            axes: Some(vec![self.time_axis]),
            precision: self.problem.precision,
            is_streamed: true,
            ..Description::new(kind, &shape)
        };
        if converts {
            copy.sides.input =
                SideOptions { is_real: false, ..self.description.sides.input.clone() };
            copy.callbacks = self.callbacks_of(Side::Input);
        }
        let source = if converts { &self.blocks.input } else { &self.converted };
        source.place(&mut copy.sides.input, views.input);
        self.converted.place(&mut copy.sides.output, views.output);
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
        self.converted.place(&mut step.sides.input, views.input);
        self.blocks.output.place(&mut step.sides.output, views.output);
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

    /// Returns the callbacks with only the function of one side, if it has one.
    fn callbacks_of(&self, side: Side) -> Option<Callbacks> {
        let mut callbacks = self.description.callbacks.clone()?;
        callbacks.functions[side.opposite()] = None;
        callbacks.functions[side].is_some().then_some(callbacks)
    }
}

fn check_options(description: &Description, problem: &Problem, time_axis: usize) -> Result<()> {
    ensure!(
        !problem.is_empty(),
        InvalidTransform,
        "this {problem} is empty: give a stream at least one channel"
    );
    ensure!(
        problem.reduction.is_none_or(|(axis, _)| axis != time_axis),
        InvalidTransform,
        "a stream returns its frames as they are completed, so it cannot reduce them: run a plan with `reduce_frames` on each block"
    );
    let has_one_buffer = |side: Side| {
        let layout = problem.layout(side);
        layout.span() > 0 && layout.planes() != Some(Planes::Buffers)
    };
    ensure!(
        Side::both().all(has_one_buffer) && description.placement == Placement::TwoBuffers,
        InvalidTransform,
        "a stream takes one buffer for a block and another for its results: plan it without textures, `Planes::Buffers`, `in_place`, `shared_buffer` and callbacks that replace a side"
    );
    Ok(())
}

fn checked_block_layout(problem: &Problem, side: Side, time_axis: usize) -> Result<BlockLayout> {
    let layout = problem.layout(side);
    let (length, stride) = (layout.shape()[time_axis], layout.strides()[time_axis]);
    let block = BlockLayout::of(layout, time_axis).ok_or_else(|| {
        let remedy = match (length, stride) {
            (1, _) => "plan a signal of at least two samples or frames".into(),
            (_, 0) => "give it a stride along time that is not 0".into(),
            _ => format!(
                "apart from multiples of a whole signal's {length} × {stride} elements, keep the sum of the offset and of the distances to the last channel, bin and plane below {stride}"
            ),
        };
        error!(InvalidTransform, "the {side}'s layout does not extend to blocks of other lengths: {remedy}")
    })?;
    ensure!(
        block.elements_per_position() <= MAX_LENGTH,
        Unsupported,
        "the {side} spans {} elements for each sample or frame, but a stream takes at most {MAX_LENGTH}: use fewer channels, or smaller gaps",
        block.elements_per_position()
    );
    Ok(block)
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
