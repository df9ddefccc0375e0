//! Checks the limits that apply on any device. These checks come early, so that the time and memory
//! of all later work is bounded.

use crate::error::ensure;
use crate::problem::description::{Description, Kind};
use crate::problem::operation::{Operation, along};
use crate::problem::validated::Problem;
use crate::side::Side;
use crate::{Basis, Result};

const MAX_RANK: usize = 32;

/// The most points in a line. Kernels index them in `u32`, and padding can multiply the length.
pub const MAX_LENGTH: usize = 1 << 30;

/// The most points in a transform with its batch. That is terabytes, which only a mapped file holds.
pub const MAX_POINTS: u64 = 1 << 40;

/// Checks the length of each list that has an entry for each axis.
pub fn check_ranks(description: &Description) -> Result<()> {
    check_rank("the shape", description.shape.len(), 0)?;
    let check = |name: &str, entries| check_rank(name, entries, description.batch_rank());
    let length = |list: &Option<Vec<usize>>| list.as_ref().map_or(0, Vec::len);
    check("`axes`", length(&description.axes))?;
    for side in Side::both() {
        check(&format!("`{side}_shape`"), length(&description.sides[side].shape))?;
        check(&format!("`{side}_strides`"), length(&description.sides[side].strides))?;
    }
    check("`resize_spectrum`", length(&description.spectrum_lengths))?;
    if let Kind::RoundTrip { resampled, .. } = &description.kind {
        check("`resample`", length(resampled))?;
    }
    match description.kind.forward() {
        Kind::Trig { bases, .. } => check("the list of bases", bases.len()),
        Kind::Convolution { filter, .. } => check("the filter's shape", filter.shape.len()),
        _ => Ok(()),
    }
}

/// Checks the length of the list called `name`, which may exceed the highest rank by `extra` entries.
pub fn check_rank(name: &str, entries: usize, extra: usize) -> Result<()> {
    ensure!(
        entries <= MAX_RANK + extra,
        Unsupported,
        "{name} has {entries} entries, but a transform has at most {MAX_RANK} axes: merge batch axes that follow one another"
    );
    Ok(())
}

/// Checks the number of points in a signal or in a filter.
pub fn check_size(shape: &[usize]) -> Result<()> {
    ensure!(
        saturating_count(shape) <= MAX_POINTS,
        Unsupported,
        "the shape {shape:?} has more than {MAX_POINTS} points, the most that a plan takes: plan a smaller batch or a smaller array"
    );
    Ok(())
}

/// Checks that kernels can index the lines of a problem. A longer line has to be partitioned.
pub fn check_is_indexable(problem: &Problem) -> Result<()> {
    let operation = problem.operation.forward();
    for &axis in &problem.axes {
        let others = match operation {
            Operation::Convolution(convolution) => convolution.taps.shape()[axis],
            Operation::Stft { kind, frames, .. } => {
                let signal = if kind.is_inverse() { &problem.output } else { &problem.input };
                signal.shape()[axis - 1] + 2 * frames.lead + problem.shape[axis]
            }
            // It is a convolution, whose line holds the inputs and the outputs.
            Operation::ChirpZ { contour, .. } => {
                problem.shape[axis].saturating_add(contour.0.points)
            }
            _ => operation.resized_length(axis).unwrap_or(problem.points(Side::Output, axis)),
        };
        let basis =
            if let Operation::Trig { bases, .. } = operation { along(bases, axis) } else { None };
        let max_length = match basis {
            // These are computed as an FFT of the line's symmetric extension, about twice as long.
            Some(Basis::Dct1) => MAX_LENGTH / 2 + 1,
            Some(Basis::Dst1) => MAX_LENGTH / 2 - 1,
            _ => MAX_LENGTH,
        };
        let length = problem.shape[axis].max(others);
        ensure!(
            length <= max_length,
            Unsupported,
            "this {problem} has a line of {length} points, but kernels can index at most {max_length}: only a run on host data can have a longer one"
        );
    }
    Ok(())
}

/// Returns the number of elements in a shape. An empty axis counts as 1, so that limits also apply to
/// the other axes of an empty batch.
pub fn saturating_count(shape: &[usize]) -> u64 {
    shape.iter().fold(1, |count: u64, &length| count.saturating_mul(length.max(1) as u64))
}
