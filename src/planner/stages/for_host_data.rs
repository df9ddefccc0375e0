//! Chooses the stages of a transform whose sides are in host memory, and whose intermediate results stay on
//! the device.
//!
//! The first two stages run on each chunk of the input as it arrives, and the last one on each chunk of the
//! output before it leaves. Only the arrays between those are on the device as a whole.

use super::distribution::{Distribution, part_capacity};
use super::for_buffers::with_distributions;
use super::list::Stages;
use crate::Result;
use crate::error::ensure;
use crate::planner::chunking::largest_chunk;
use crate::problem::chunks::largest_side;
use crate::problem::partition::{GroupRule, stages, with_copy};
use crate::problem::{Layout, Problem};
use crate::side::{Io, Side};
use crate::target::Limits;

/// The number of stages that run on each chunk of the input. The first transforms the chunk, and the second
/// moves it into an array that is cut along other axes. The last stage can read that array as it is.
pub const STAGES_OF_AN_INPUT_CHUNK: usize = 2;

/// A side is cut into at least this many chunks if it can be, so that their buffers add little memory.
const MIN_CHUNKS: u64 = 16;

/// With more contiguous runs than this in one transfer, the host's copies become slow.
const MAX_RUNS_PER_TRANSFER: u64 = 2048;

/// `problem` has packed sides.
pub fn stages_for_host_data(problem: &Problem, limits: Limits) -> Result<Stages> {
    let (array_bytes, capacity) = (largest_side(problem), part_capacity(limits));
    let mut problems = stages(problem, GroupRule::WholeAxes(capacity.min(array_bytes / 2)))?;
    let chunks_of = |stage: &Problem| chunks(stage, array_bytes / MIN_CHUNKS, capacity);
    for side in Side::both() {
        let index = if side == Side::Input { 0 } else { problems.len() - 1 };
        // A copy can be cut along any axis, so its chunks are contiguous.
        if has_short_runs(&chunks_of(&problems[index])?[side], limits) {
            problems.splice(index..=index, with_copy(problems[index].clone(), side));
        }
    }
    let (first, last) = (chunks_of(&problems[0])?, chunks_of(&problems[problems.len() - 1])?);
    let mut list = Stages::starting_with(first.input);
    list.push(problems.remove(0), first.output.clone());
    if !problems.is_empty() {
        list.append(with_distributions(problems, Io::new(first.output, last.output), limits)?);
    }
    ensure!(
        list.problems.len() > STAGES_OF_AN_INPUT_CHUNK,
        Unsupported,
        "this {problem} has no intermediate result to keep on the device"
    );
    Ok(list)
}

/// Cuts both sides of a stage at the same indices of its batch axes. A chunk exceeds `wanted_bytes` only if a
/// single transform does, and it is an error if it exceeds `capacity`.
fn chunks(stage: &Problem, wanted_bytes: u64, capacity: u64) -> Result<Io<Distribution>> {
    let fits = |lengths: &[usize]| {
        largest_side(&stage.sub_batch(&[], lengths)) <= wanted_bytes.min(capacity)
    };
    let mut axes = Vec::from_iter(stage.batch_axes());
    axes.reverse();
    let chunk = stage.sub_batch(&[], &largest_chunk(stage.shape(), &axes, fits));
    Io::try_from_fn(|side| {
        let whole = stage.layout(side);
        Distribution::new(whole.element(), whole.shape(), chunk.layout(side).shape(), capacity)
    })
}

fn has_short_runs(array: &Distribution, limits: Limits) -> bool {
    let chunk =
        Layout::packed(array.element, &array.shape).part(&[], &array.largest_part().shape());
    chunk.contiguous_bytes() * MAX_RUNS_PER_TRANSFER < limits.transfer_bytes()
}
