//! Chooses how much of a batch is processed at a time.

use crate::problem::{Problem, chunks};
use crate::target::Limits;

/// Returns the shape of the largest chunk that `fits`, or of the smallest chunk if none does.
///
/// Only `axes` are cut, and the later ones first. The chunks along an axis have nearly equal lengths.
pub fn largest_chunk(
    shape: &[usize],
    axes: &[usize],
    fits: impl Fn(&[usize]) -> bool,
) -> Vec<usize> {
    let mut chunk = shape.to_vec();
    if fits(&chunk) {
        return chunk;
    }
    axes.iter().for_each(|&axis| chunk[axis] = 1);
    for &axis in axes {
        let (mut fitting, mut too_long) = (1, shape[axis].saturating_add(1));
        while too_long - fitting > 1 {
            chunk[axis] = fitting.midpoint(too_long);
            if fits(&chunk) {
                fitting = chunk[axis];
            } else {
                too_long = chunk[axis];
            }
        }
        let chunk_count = shape[axis].div_ceil(fitting);
        chunk[axis] = shape[axis].div_ceil(chunk_count);
    }
    chunk
}

/// Returns the largest chunk of whole transforms that fits one transfer from the host and that
/// `is_acceptable`, or else a single transform. Returns `None` if the whole problem qualifies.
pub fn host_chunk(
    limits: Limits,
    problem: &Problem,
    is_acceptable: impl Fn(&Problem) -> bool,
) -> Option<Problem> {
    let chunk_of = |shape: &[usize]| chunks::template(problem, shape, limits.buffer_bytes);
    let fits_transfer = |chunk: &Problem| {
        chunk.input.span_bytes().max(chunk.output.span_bytes()) <= limits.transfer_bytes()
    };
    let qualifies = |shape: &[usize]| {
        let chunk = chunk_of(shape);
        fits_transfer(&chunk) && is_acceptable(&chunk)
    };
    if fits_transfer(problem) && qualifies(problem.shape()) {
        return None;
    }
    Some(chunk_of(&largest_chunk(problem.shape(), &cut_order(problem), qualifies)))
}

/// Returns the batch axes in the order that [`largest_chunk`] takes, which is innermost first.
pub fn cut_order(problem: &Problem) -> Vec<usize> {
    let mut axes = Vec::from_iter(problem.batch_axes());
    axes.sort_by_key(|&axis| (problem.input.strides()[axis], problem.output.strides()[axis]));
    axes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_even_and_keep_the_first_axes_whole() {
        let within = |most| {
            largest_chunk(&[10, 7, 4], &[1, 0], |chunk| chunk.iter().product::<usize>() <= most)
        };
        assert_eq!(within(280), [10, 7, 4]);
        assert_eq!(within(279), [5, 7, 4]);
        assert_eq!(within(27), [1, 4, 4]);
        assert_eq!(within(0), [1, 1, 4]);
    }
}
