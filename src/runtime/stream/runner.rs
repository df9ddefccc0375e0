//! The state behind the public `Stream`, and its work on blocks in device buffers.
//!
//! A step's inputs are gathered in a work buffer: first the history, which is what earlier blocks have left,
//! and then a part of the block. If the block needs no conversion, only the step at its start does that, and
//! the rest is transformed where it is. The new history goes to another buffer than the old one, so that
//! a block which fails changes nothing.

use std::ops::Range;
use std::sync::Arc;

use wgpu::{Buffer, BufferUsages};

use super::plans::{Role, Step, StepPlans};
use super::recorder::Recorder;
use crate::Result;
use crate::error::ensure;
use crate::problem::{BlockView, Description, MAX_LENGTH, StreamProblem};
use crate::runtime::device::buffer::{self, STORAGE};
use crate::runtime::device::commands::Submitter;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::plan::caches::PlanCaches;
use crate::runtime::primitives::region::BufferRegion;
use crate::side::{Io, Side};

/// The most inputs, and the most outputs, of one step. It leaves room for the history within a line.
const MAX_STEP_LENGTH: usize = MAX_LENGTH / 4;

/// Copying more rows than this one by one takes the host longer than binding a kernel does.
const MAX_BUFFER_COPIES: usize = 8;

pub struct StreamRunner {
    pub gpu: Gpu,
    pub stream: StreamProblem,
    pub plans: StepPlans,
    pub state: State,
    /// One holds the state's history. A host block of several parts alternates between the other two.
    histories: [Buffer; 3],
    work: GrowingBuffer,
    /// The buffers through which host blocks go.
    pub host_buffers: Io<GrowingBuffer>,
}

#[derive(Clone, Copy, Default)]
pub struct State {
    /// The number of inputs since the stream began.
    inputs: i64,
    /// The index of the buffer that holds the history.
    history: usize,
}

/// A buffer that is replaced when a larger one is needed.
#[derive(Default)]
pub struct GrowingBuffer(Option<Buffer>);

/// An array of consecutive inputs or outputs.
#[derive(Clone)]
struct Block<'a> {
    region: BufferRegion<'a>,
    /// The positions in the stream that it has room for.
    positions: Range<i64>,
}

/// Where the inputs so far are: the older ones in the history, and the newer ones in the caller's block.
struct Inputs<'a> {
    history: Block<'a>,
    /// The number of inputs before the block.
    earlier: i64,
    block: Option<Block<'a>>,
}

impl StreamRunner {
    pub async fn new(
        gpu: &Gpu,
        caches: &Arc<PlanCaches>,
        description: &Description,
    ) -> Result<Self> {
        let stream = StreamProblem::new(description)?;
        ensure!(
            gpu.can_compute(),
            Unsupported,
            "a stream needs compute shaders, but {}: run a plan on blocks that overlap",
            gpu.no_compute_reason().unwrap_or_default()
        );
        let plans = StepPlans::new(gpu, caches, &stream).await?;
        let bytes = converted_bytes(&stream, stream.timing.max_history());
        let history = || buffer::allocate(gpu, "wgfft stream: history", bytes, STORAGE);
        let histories = [history()?, history()?, history()?];
        let (state, work, host_buffers) = Default::default();
        Ok(Self { gpu: gpu.clone(), stream, plans, state, histories, work, host_buffers })
    }

    /// Returns the positions of the outputs that a block of this length gives. `None` ends the stream.
    pub fn outputs(&self, state: State, block_length: Option<usize>) -> Range<i64> {
        let (timing, done) = (&self.stream.timing, self.stream.timing.outputs(state.inputs));
        // No block of such a length fits in memory, and the limit keeps the positions from overflowing.
        let length = block_length.map(|length| length.min(u32::MAX as usize) as i64);
        done..length.map_or(timing.final_outputs(state.inputs).max(done), |length| {
            timing.outputs(state.inputs + length)
        })
    }

    /// Checks the caller's buffers, submits a block, and returns the number of outputs. No `block` ends the stream.
    pub async fn submit(
        &mut self,
        block: Option<(BufferRegion<'_>, usize)>,
        output: BufferRegion<'_>,
    ) -> Result<usize> {
        let count = length_of(&self.outputs(self.state, block.as_ref().map(|(_, length)| *length)));
        if let Some((input, length)) = &block {
            self.check_region(Side::Input, input, *length)?;
            ensure!(
                input.buffer != output.buffer,
                InvalidArgument,
                "the block and the output are in one buffer: give a stream two buffers"
            );
        }
        self.check_region(Side::Output, &output, count)?;
        self.state = self.advance(self.state, block, output).await?;
        Ok(count)
    }

    /// Submits the work of a block that follows `state`, and returns the state after it. This leaves the
    /// history of the stream's own state as it is.
    pub async fn advance(
        &mut self,
        state: State,
        block: Option<(BufferRegion<'_>, usize)>,
        output: BufferRegion<'_>,
    ) -> Result<State> {
        self.plans.transform().spectrum(Submitter::Library)?;
        let (gpu, histories) = (self.gpu.clone(), self.histories.clone());
        let outputs = self.outputs(state, block.as_ref().map(|(_, length)| *length));
        let output = Block { region: output, positions: outputs.clone() };
        let inputs = Inputs {
            history: self.history(&histories[state.history], state.inputs),
            earlier: state.inputs,
            block: block.map(|(region, length)| Block {
                region,
                positions: state.inputs..state.inputs + length as i64,
            }),
        };
        let mut recorder = Recorder::new(&gpu);
        let next = match &inputs.block {
            Some(block) => {
                let history = (0..)
                    .find(|index| ![state.history, self.state.history].contains(index))
                    .unwrap_or(0);
                let kept = self.history(&histories[history], block.positions.end);
                self.record_gather(&inputs, &kept, &mut recorder).await?;
                self.record_steps(&inputs, block, &output, &mut recorder).await?;
                State { inputs: block.positions.end, history }
            }
            None => {
                self.stream.check_can_end(state.inputs)?;
                self.record_step(
                    &inputs,
                    state.inputs..state.inputs,
                    outputs,
                    &output,
                    &mut recorder,
                )
                .await?;
                State::default()
            }
        };
        recorder.submit()?;
        Ok(next)
    }

    async fn record_steps(
        &mut self,
        inputs: &Inputs<'_>,
        block: &Block<'_>,
        output: &Block<'_>,
        recorder: &mut Recorder<'_>,
    ) -> Result<()> {
        let (mut position, end) = (block.positions.start, block.positions.end);
        while position < end {
            let timing = &self.stream.timing;
            let longest = match self.stream.has_converted_input() {
                true if timing.first_needed(position) < block.positions.start => {
                    timing.max_history()
                }
                // The scratch of a step can grow with its length.
                true if self.stream.problem.max_scratch_bytes.is_none() => usize::MAX,
                _ => self.stream.step_length(),
            };
            let next = end.min(position + longest.min(timing.max_inputs(MAX_STEP_LENGTH)) as i64);
            let outputs = timing.outputs(position)..timing.outputs(next);
            self.record_step(inputs, position..next, outputs, output, recorder).await?;
            position = next;
        }
        Ok(())
    }

    /// Records the transform that gives `outputs`, in the step over the positions `step`.
    async fn record_step(
        &mut self,
        inputs: &Inputs<'_>,
        step: Range<i64>,
        outputs: Range<i64>,
        output: &Block<'_>,
        recorder: &mut Recorder<'_>,
    ) -> Result<()> {
        if outputs.is_empty() {
            return Ok(());
        }
        let (needed, work) = (
            self.stream.timing.inputs_of(&outputs, &step),
            self.work_buffer_for(inputs, &outputs, &step)?,
        );
        let source = match &work {
            None => inputs.block.clone().expect("only a block needs no work buffer"),
            Some(work) => {
                if needed.start < 0 || needed.end > step.end {
                    recorder.clear(work, converted_bytes(&self.stream, length_of(&needed)));
                }
                let gathered =
                    Block { region: BufferRegion::whole(work), positions: needed.clone() };
                self.record_gather(inputs, &gathered, recorder).await?;
                gathered
            }
        };
        let views = Io::new(source.view_from(needed.start), output.view_from(outputs.start));
        let description = self.stream.step(&needed, &outputs, views);
        let regions = Io::new(source.region, output.region.clone());
        let step = Step { role: Role::Transform, description, regions, position: outputs.start };
        recorder.add(self.plans.bind(step).await?);
        Ok(())
    }

    /// Returns `None` if the step can read the caller's block itself.
    fn work_buffer_for(
        &mut self,
        inputs: &Inputs<'_>,
        outputs: &Range<i64>,
        step: &Range<i64>,
    ) -> Result<Option<Buffer>> {
        let needed = self.stream.timing.inputs_of(outputs, step);
        if inputs.block.is_some()
            && needed.start >= inputs.earlier
            && self.stream.has_converted_input()
        {
            return Ok(None);
        }
        self.work.with_bytes(&self.gpu, converted_bytes(&self.stream, length_of(&needed))).map(Some)
    }

    /// Records the copies of all inputs that `target` has room for.
    async fn record_gather(
        &mut self,
        inputs: &Inputs<'_>,
        target: &Block<'_>,
        recorder: &mut Recorder<'_>,
    ) -> Result<()> {
        let of_block = inputs.block.iter().map(|block| (Role::Convert, block, block.positions.end));
        for (role, source, end) in
            [(Role::Copy, &inputs.history, inputs.earlier)].into_iter().chain(of_block)
        {
            let shared =
                source.positions.start.max(target.positions.start)..end.min(target.positions.end);
            if !shared.is_empty() {
                self.record_copy(role, Io::new(source, target), shared, recorder).await?;
            }
        }
        Ok(())
    }

    /// Records the copy of the inputs at some `positions` from one block to another.
    async fn record_copy(
        &mut self,
        role: Role,
        blocks: Io<&Block<'_>>,
        positions: Range<i64>,
        recorder: &mut Recorder<'_>,
    ) -> Result<()> {
        let (stream, length) = (&self.stream, length_of(&positions));
        let views = blocks.map(|block| block.view_from(positions.start));
        let regions = blocks.map(|block| block.region.clone());
        let converts = matches!(role, Role::Convert);
        let rows = stream.converted.rows;
        let needs_kernel = converts && !stream.has_converted_input()
            || !regions.input.buffer.usage().contains(BufferUsages::COPY_SRC);
        if needs_kernel || rows > MAX_BUFFER_COPIES {
            let description = stream.copy(length, views, converts);
            let step = Step { role, description, regions, position: positions.start };
            recorder.add(self.plans.bind(step).await?);
            return Ok(());
        }
        let bytes = |length: usize| converted_bytes(stream, length) / rows as u64;
        for row in 0..rows {
            let start = |side: Side| {
                let BlockView { length, start } = views[side];
                (regions[side].buffer, regions[side].bytes.start + bytes(row * length + start))
            };
            recorder.copy(Io::from_fn(start), bytes(length));
        }
        Ok(())
    }

    /// Returns a buffer as the history after this many `inputs`.
    fn history<'a>(&self, buffer: &'a Buffer, inputs: i64) -> Block<'a> {
        let first = self.stream.timing.first_needed(inputs).max(0);
        Block { region: BufferRegion::whole(buffer), positions: first..inputs }
    }

    /// Checks that a kernel can use the region for a block of this length.
    fn check_region(&self, side: Side, region: &BufferRegion<'_>, length: usize) -> Result<()> {
        let (problem, start) = (&self.stream.problem, region.bytes.start);
        let (bytes, alignment) =
            (block_bytes(&self.stream, side, length), problem.precision.complex().bytes() as u64);
        ensure!(
            region.buffer.usage().contains(BufferUsages::STORAGE),
            InvalidArgument,
            "the {side} buffer lacks the STORAGE usage, which a kernel needs: add it, or use `Context::buffer`"
        );
        ensure!(
            start.is_multiple_of(alignment),
            InvalidArgument,
            "the {side} slice starts at byte {start}: start it at a multiple of {alignment}"
        );
        ensure!(
            region.size() >= bytes && (start + bytes).next_multiple_of(4) <= region.buffer.size(),
            InvalidArgument,
            "the {side} buffer holds {} bytes, but this block's {side} has a length of {length}, which takes {bytes}: give a larger buffer, of whole 32-bit words",
            region.size()
        );
        Ok(())
    }
}

impl Block<'_> {
    fn view_from(&self, position: i64) -> BlockView {
        BlockView {
            length: length_of(&self.positions),
            start: (position - self.positions.start) as usize,
        }
    }
}

impl GrowingBuffer {
    pub fn with_bytes(&mut self, gpu: &Gpu, bytes: u64) -> Result<Buffer> {
        if let Some(buffer) = self.0.as_ref().filter(|buffer| buffer.size() >= bytes) {
            return Ok(buffer.clone());
        }
        Ok(self.0.insert(buffer::allocate(gpu, "wgfft stream: block", bytes, STORAGE)?).clone())
    }
}

pub fn length_of(positions: &Range<i64>) -> usize {
    usize::try_from(positions.end - positions.start).unwrap_or(usize::MAX)
}

/// Returns the size of a block of this length, in the caller's format.
pub fn block_bytes(stream: &StreamProblem, side: Side, length: usize) -> u64 {
    let per_position =
        stream.blocks[side].elements_per_position() * stream.problem.layout(side).element().bytes();
    (per_position as u64).saturating_mul(length as u64)
}

fn converted_bytes(stream: &StreamProblem, length: usize) -> u64 {
    (stream.converted.elements_per_position() * stream.converted_type().bytes()) as u64
        * length as u64
}
