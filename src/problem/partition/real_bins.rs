//! Drops the imaginary parts of the bins that a long C2R must ignore, before they reach a sum.
//!
//! Such a bin lies in one column of the line's matrix. That column is first copied to a small temporary.

use std::ops::Range;

use super::builder::Builder;
use super::chain::Chain;
use super::host_array::HostArray;
use super::step::Step;
use crate::Result;

/// Returns a copy of `column` in which the elements at `positions` along `axis` are real, and the steps
/// that make it. The column's last axis counts the second factor, and has one element.
pub fn with_real_bins(
    builder: &mut Builder<'_>,
    column: &HostArray,
    axis: usize,
    positions: &[usize],
) -> Result<(HostArray, Vec<Step>)> {
    let (shape, count) = (&column.shape()[..column.shape().len() - 1], column.shape()[axis]);
    let copy = builder.add_temporary(shape, true)?.with_split_axis(axis, [count, 1], [1, 1]);
    // The imaginary parts that no step writes have to be zeros.
    builder.keep_out_of_output(&copy);
    let step = |range: Range<usize>| {
        let target =
            if positions.contains(&range.start) { copy.real_parts() } else { copy.clone() };
        Chain::new(builder.whole, column.restricted(axis, range.clone()), &[])
            .copy(true, 1.0)
            .finish(&target.restricted(axis, range))
    };
    let steps = split_around(0..count, positions).into_iter().map(step).collect();
    Ok((copy, steps))
}

/// Cuts a range so that each of the `points` in it becomes a range of its own.
pub fn split_around(range: Range<usize>, points: &[usize]) -> Vec<Range<usize>> {
    let inner = points.iter().filter(|point| range.contains(point)).flat_map(|&it| [it, it + 1]);
    let mut bounds = Vec::from_iter(inner.chain([range.start, range.end]));
    bounds.sort_unstable();
    bounds.dedup();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
