//! Checks the limits that apply on any device. These checks come early, so that the time and memory
//! of all later work is bounded.

use super::axes::Domain;
use crate::error::ensure;
use crate::problem::description::{Description, Kind};
use crate::side::Side;
use crate::{Basis, Result};

const MAX_RANK: usize = 32;

/// The most points in a line. Kernels index them in `u32`, and padding can multiply the length.
pub const MAX_LENGTH: usize = 1 << 30;

/// The most points in a transform with its batch. That is terabytes, which only a mapped file holds.
const MAX_POINTS: u64 = 1 << 40;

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

/// Checks the size of a signal or of a filter. `bases` lists the axes of an R2R with their bases.
pub fn check_size(Domain { shape, axes }: &Domain, bases: &[(usize, Basis)]) -> Result<()> {
    for &axis in axes {
        let max_length = match bases.iter().find(|(basis_axis, _)| *basis_axis == axis) {
            // These are computed as an FFT of the line's symmetric extension, about twice as long.
            Some((_, Basis::Dct1)) => MAX_LENGTH / 2 + 1,
            Some((_, Basis::Dst1)) => MAX_LENGTH / 2 - 1,
            _ => MAX_LENGTH,
        };
        ensure!(
            shape[axis] <= max_length,
            Unsupported,
            "the shape {shape:?} has a line of {} points, but kernels can index at most {max_length}: use a shorter one",
            shape[axis]
        );
    }
    ensure!(
        saturating_count(shape) <= MAX_POINTS,
        Unsupported,
        "the shape {shape:?} has more than {MAX_POINTS} points, the most that a plan takes: plan a smaller batch"
    );
    Ok(())
}

/// Returns the number of elements in a shape. An empty axis counts as 1, so that limits also apply to
/// the other axes of an empty batch.
pub fn saturating_count(shape: &[usize]) -> u64 {
    shape.iter().fold(1, |count: u64, &length| count.saturating_mul(length.max(1) as u64))
}
