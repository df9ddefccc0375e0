//! Splits a problem along its batch axes, so that host data can go through the device in chunks.
//!
//! A *chunk* is a part of the batch, with the layouts that it has in the caller's slices. The
//! *template* is the problem that is planned for the device: it has the shape of the largest chunk, and
//! the layouts of the device buffers that each chunk is copied to and from.

use super::description::Placement;
use super::validated::Problem;
use crate::Result;
use crate::side::Side;

/// A run on host data has at most this many chunks.
pub const MAX_CHUNKS: usize = 1 << 20;

/// How much of a problem's batch is on the device at a time.
#[derive(Clone, Copy)]
pub enum BatchScope {
    All,
    /// One chunk of a run on host data. A small problem is a single chunk.
    Chunk,
}

impl BatchScope {
    /// Returns what a plan has prepared for this scope. `chunk` is `None` if `whole` serves both
    /// scopes, and `whole` is an error if the problem can run only in chunks.
    pub fn select<'a, T>(self, whole: &'a Result<T>, chunk: &'a Option<T>) -> Result<&'a T> {
        match (self, chunk) {
            (Self::Chunk, Some(chunk)) => Ok(chunk),
            _ => whole.as_ref().map_err(Clone::clone),
        }
    }
}

/// Returns the template for chunks of this shape, on a device whose buffers hold `buffer_bytes`.
pub fn template(problem: &Problem, shape: &[usize], buffer_bytes: u64) -> Problem {
    let mut template = problem.sub_batch(&vec![0; shape.len()], shape);
    template.input = template.input.compact(buffer_bytes);
    template.output = template.output.compact(buffer_bytes);

    // Staying in place lets the chunks reuse the kernels of the whole problem.
    let stays_in_place =
        problem.placement == Placement::InPlace && template.input == template.output;
    template.placement = if stays_in_place { Placement::InPlace } else { Placement::TwoBuffers };

    // The last chunk along each split axis may be shorter than the template.
    let is_dynamic =
        |&axis: &usize| problem.dynamic_axes.contains(&axis) || shape[axis] < problem.shape[axis];
    template.dynamic_axes = problem.batch_axes().filter(is_dynamic).collect();
    template
}

/// Returns the chunks that cover `problem`, in row-major order. None is larger than `template`.
pub fn split(problem: &Problem, template: &Problem) -> impl ExactSizeIterator<Item = Problem> {
    let count =
        (0..problem.shape().len()).map(|axis| count_along(problem, template, axis)).product();
    (0..count).map(|number| numbered(problem, template, number))
}

/// Returns the chunk that has this number in the order of [`split`].
pub fn numbered(problem: &Problem, template: &Problem, mut number: usize) -> Problem {
    let (shape, steps) = (problem.shape(), template.shape());
    let mut start_index = vec![0; shape.len()];
    let mut lengths = vec![0; shape.len()];
    for axis in (0..shape.len()).rev() {
        let count = count_along(problem, template, axis);
        start_index[axis] = number % count * steps[axis];
        lengths[axis] = steps[axis].min(shape[axis] - start_index[axis]);
        number /= count;
    }
    problem.sub_batch(&start_index, &lengths)
}

fn count_along(problem: &Problem, template: &Problem, axis: usize) -> usize {
    problem.shape()[axis].div_ceil(template.shape()[axis].max(1))
}

/// Returns `template` resized to hold `chunk`, with the chunk's position in the caller's arrays.
pub fn on_device(template: &Problem, chunk: &Problem) -> Problem {
    let mut problem = template.sub_batch(&[], chunk.shape());
    problem.start_index = chunk.start_index.clone();
    for side in Side::both() {
        problem.formats[side].numbering.first = chunk.formats[side].numbering.first;
    }
    problem
}

/// Returns the bytes that the larger side of a problem has without its gaps.
pub fn largest_side(problem: &Problem) -> u64 {
    problem.input.compact(0).span_bytes().max(problem.output.compact(0).span_bytes())
}

/// Returns `template` resized to each distinct shape of the chunks of `problem`, with the number of
/// chunks that have that shape. The largest shape comes first.
pub fn distinct_shapes(
    problem: &Problem,
    template: &Problem,
) -> impl Iterator<Item = (Problem, usize)> {
    let mut shapes = vec![(Vec::new(), 1)];
    for (&length, &step) in problem.shape().iter().zip(template.shape()) {
        // Along each axis there are full chunks, and then at most one shorter chunk.
        let mut lengths = vec![(step, length / step.max(1)), (length % step.max(1), 1)];
        lengths.retain(|&(length, count)| length > 0 && count > 0);
        let mut extended = Vec::new();
        for (outer_shape, outer_count) in shapes {
            for &(length, count) in &lengths {
                extended.push(([&outer_shape[..], &[length]].concat(), outer_count * count));
            }
        }
        shapes = extended;
    }
    shapes.into_iter().map(|(shape, count)| (template.sub_batch(&[], &shape), count))
}
