//! Adapts problems to arrays that consist of several packed parts.

use crate::problem::description::Placement;
use crate::problem::layout::{Layout, StridedArray};
use crate::problem::operation::Operation;
use crate::problem::validated::{Problem, SideFormat};
use crate::side::{Io, Side};

/// Returns the same problem out of place, on packed row-major arrays.
pub fn with_packed_sides(problem: &Problem) -> Problem {
    let packed = |layout: &Layout| Layout::packed(layout.element(), layout.shape());
    Problem {
        input: packed(&problem.input),
        output: packed(&problem.output),
        placement: Placement::TwoBuffers,
        ..problem.clone()
    }
}

/// Returns a plain copy of the points on one side of a problem, between packed arrays.
pub fn copy_of(problem: &Problem, side: Side) -> Problem {
    let (shape, is_complex) = (problem.layout(side).shape(), problem.formats[side].is_complex);
    let packed = Layout::packed(problem.precision.element(is_complex), shape);
    Problem {
        operation: Operation::Copy { is_complex },
        scale: 1.0,
        shape: shape.to_vec(),
        axes: Vec::new(),
        formats: Io::splat(SideFormat::plain(is_complex)),
        input: packed.clone(),
        output: packed,
        ..problem.clone()
    }
}

/// Splits a copy off one side of a problem, and returns the two in the order in which they run. The copy
/// takes over that side's format.
pub fn with_copy(mut problem: Problem, side: Side) -> [Problem; 2] {
    let mut copy = copy_of(&problem, side);
    std::mem::swap(&mut copy.formats[side], &mut problem.formats[side]);
    std::mem::swap(copy.layout_mut(side), problem.layout_mut(side));
    if side == Side::Input { [copy, problem] } else { [problem, copy] }
}

/// Returns the problem with these `lengths` along its batch axes. Each side has the given strides and offset
/// in its part.
pub fn on_parts(problem: &Problem, lengths: &[usize], parts: Io<(&[usize], usize)>) -> Problem {
    let mut piece = problem.sub_batch(&vec![0; problem.shape.len()], lengths);
    for side in Side::both() {
        let (layout, (strides, offset)) = (piece.layout_mut(side), parts[side]);
        let array =
            StridedArray { shape: layout.shape().to_vec(), strides: strides.to_vec(), offset };
        *layout = Layout::of_valid(layout.element(), array);
    }
    piece
}
