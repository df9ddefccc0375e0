//! Runs a stream on blocks in host memory.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::runner::{State, StreamRunner, block_bytes, length_of};
use crate::error::ensure;
use crate::host_memory::zeros;
use crate::problem::{StreamProblem, WORD_BYTES};
use crate::runtime::primitives::region::BufferRegion;
use crate::runtime::transfer::host::{HostInput, HostOutput};
use crate::runtime::transfer::user_buffers;
use crate::side::Side;
use crate::{Element, Result};

/// Transfers the block in parts of the stream's step length. The state changes only after the last.
pub async fn push<I: Element, O: Element>(
    runner: &mut StreamRunner,
    block: &[I],
) -> Result<Vec<O>> {
    check_type::<I>(&runner.stream, Side::Input)?;
    let length = checked_length(&runner.stream, block.len())?;
    let mut result = Results::new(runner, Some(length))?;
    let (mut state, step) = (runner.state, runner.stream.step_length());
    // Even an empty block is checked.
    for start in (0..length.max(1)).step_by(step) {
        let part = start..length.min(start + step);
        let bytes = part_of(&runner.stream, cast_slice(block), length, &part)?;
        let buffer = runner.host_buffers.input.with_bytes(&runner.gpu, bytes.len() as u64)?;
        user_buffers::write(&runner.gpu, BufferRegion::whole(&buffer), HostInput::Slice(&bytes))
            .await?;
        state =
            result.append(runner, state, Some((BufferRegion::whole(&buffer), part.len()))).await?;
    }
    runner.state = state;
    Ok(result.elements)
}

pub async fn finish<O: Element>(runner: &mut StreamRunner) -> Result<Vec<O>> {
    let mut result = Results::new(runner, None)?;
    runner.state = result.append(runner, runner.state, None).await?;
    Ok(result.elements)
}

/// The output of one block, which is filled part by part.
struct Results<O> {
    elements: Vec<O>,
    /// Its length along time, and how much of that is filled.
    length: usize,
    filled: usize,
}

impl<O: Element> Results<O> {
    fn new(runner: &StreamRunner, block_length: Option<usize>) -> Result<Self> {
        check_type::<O>(&runner.stream, Side::Output)?;
        let length = length_of(&runner.outputs(runner.state, block_length));
        let elements = length.saturating_mul(runner.stream.blocks.output.elements_per_position());
        Ok(Self { elements: zeros(elements, "the result")?, length, filled: 0 })
    }

    /// Runs a part of the block, or ends the stream, and reads the outputs back.
    async fn append(
        &mut self,
        runner: &mut StreamRunner,
        state: State,
        part: Option<(BufferRegion<'_>, usize)>,
    ) -> Result<State> {
        let count = length_of(&runner.outputs(state, part.as_ref().map(|(_, length)| *length)));
        let bytes = block_bytes(&runner.stream, Side::Output, count).next_multiple_of(WORD_BYTES);
        let buffer = runner.host_buffers.output.with_bytes(&runner.gpu, bytes)?;
        let mut received: Vec<u8> = zeros(bytes as usize, "a part of the result")?;
        // The gaps could otherwise return the results of an earlier block, which had another length.
        if count > 0 && runner.stream.has_gaps_in_output() {
            user_buffers::write(
                &runner.gpu,
                BufferRegion::whole(&buffer),
                HostInput::Slice(&received),
            )
            .await?;
        }
        let next = runner.advance(state, part, BufferRegion::whole(&buffer)).await?;
        if count > 0 {
            user_buffers::read(
                &runner.gpu,
                BufferRegion::whole(&buffer),
                HostOutput::Slice(&mut received),
            )
            .await?;
            let unit = unit_bytes(&runner.stream, Side::Output);
            let rows = cast_slice_mut::<O, u8>(&mut self.elements).chunks_mut(self.length * unit);
            for (row, new) in rows.zip(received.chunks(count * unit)) {
                row[self.filled * unit..][..new.len()].copy_from_slice(new);
            }
            self.filled += count;
        }
        Ok(next)
    }
}

/// Returns a range along time of a block of this `length`, as a shorter block of whole words.
fn part_of<'a>(
    stream: &StreamProblem,
    block: &'a [u8],
    length: usize,
    part: &Range<usize>,
) -> Result<Cow<'a, [u8]>> {
    let (unit, bytes) =
        (unit_bytes(stream, Side::Input), block_bytes(stream, Side::Input, part.len()));
    let in_row = part.start * unit..part.end * unit;
    if (part.len() == length || in_row.len() as u64 == bytes) && bytes.is_multiple_of(WORD_BYTES) {
        return Ok(Cow::Borrowed(&block[in_row.start..][..bytes as usize]));
    }
    let mut packed: Vec<u8> =
        zeros(bytes.next_multiple_of(WORD_BYTES) as usize, "a part of the block")?;
    for (target, row) in packed.chunks_mut(in_row.len()).zip(block.chunks(length * unit)) {
        target.copy_from_slice(&row[in_row.clone()]);
    }
    Ok(Cow::Owned(packed))
}

/// Returns the number of adjacent bytes that a block has for each position.
fn unit_bytes(stream: &StreamProblem, side: Side) -> usize {
    stream.blocks[side].unit * stream.problem.layout(side).element().bytes()
}

fn check_type<T: Element>(stream: &StreamProblem, side: Side) -> Result<()> {
    let element = stream.problem.layout(side).element();
    ensure!(
        T::TYPE == element,
        InvalidArgument,
        "the call asks for an {side} of {}, but this stream's {side} is {element}",
        T::TYPE
    );
    Ok(())
}

/// Returns the length along time of a block of this many elements.
fn checked_length(stream: &StreamProblem, elements: usize) -> Result<usize> {
    let per_position = stream.blocks.input.elements_per_position();
    ensure!(
        elements.is_multiple_of(per_position),
        InvalidArgument,
        "the block has {elements} elements, but this stream takes {per_position} for each step in time: give a multiple of {per_position}"
    );
    ensure!(
        u32::try_from(elements / per_position).is_ok(),
        Unsupported,
        "the block has a length of {}, but a stream takes fewer than 2³² at a time: push it in parts",
        elements / per_position
    );
    Ok(elements / per_position)
}
