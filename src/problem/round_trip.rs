//! Derives the forward and the inverse half of a round trip, each as a problem of its own.

use super::description::Placement;
use super::layout::Layout;
use super::operation::{Operation, RoundTrip};
use super::validated::Problem;
use crate::side::{Io, Side};

/// The part of a round trip between one of its sides and its spectrum.
pub struct Half<'a> {
    /// The input for the forward half, and the output for the inverse half.
    pub side: Side,
    /// The axes that this half transforms.
    pub axes: &'a [usize],
    /// The shape of the round trip, or of one chunk of it.
    pub chunk: &'a [usize],
    /// Whether the output holds the spectrum. Otherwise a temporary does.
    pub is_spectrum_in_output: bool,
}

/// Returns one half of the round trip `problem`, with a scale factor of 1. Only the shape of the layout on
/// the spectrum's side is meaningful, unless the output holds the spectrum.
pub fn half_of_round_trip(problem: &Problem, round_trip: &RoundTrip, half: &Half<'_>) -> Problem {
    let (side, own) = (half.side, problem.layout(half.side));
    let mut shapes = Io::splat(half.chunk.to_vec());
    let (mut shape, mut resized) = (half.chunk.to_vec(), Vec::new());
    for &axis in &problem.axes {
        let elements = own.shape()[axis];
        (shape[axis], shapes[side][axis], shapes[side.opposite()][axis]) =
            (elements, elements, elements);
        if half.axes.contains(&axis) {
            let is_halved =
                round_trip.forward.has_half_spectrum() && half.axes.last() == Some(&axis);
            let length = round_trip.spectrum_length(axis, problem.shape[axis], is_halved);
            shape[axis] = problem.points(side, axis);
            shapes[side.opposite()][axis] = if is_halved { length / 2 + 1 } else { length };
            resized.extend((length != shape[axis]).then_some((axis, length)));
        }
    }
    let (layouts, placement) = match (half.is_spectrum_in_output, side) {
        (true, Side::Input) => {
            (Io::new(own.clone(), problem.output.part(&[], &shapes.output)), problem.placement)
        }
        (true, Side::Output) => (Io::splat(own.clone()), Placement::InPlace),
        (false, _) => {
            (shapes.map(|shape| Layout::packed(own.element(), &shape)), Placement::TwoBuffers)
        }
    };
    Problem {
        operation: half_operation(&round_trip.forward, half, resized),
        scale: 1.0,
        shape,
        axes: half.axes.to_vec(),
        input: layouts.input,
        output: layouts.output,
        placement,
        overwrite_input: side == Side::Output,
        ..problem.clone()
    }
}

fn half_operation(forward: &Operation, half: &Half<'_>, resized: Vec<(usize, usize)>) -> Operation {
    let is_inverse = half.side == Side::Output;
    let mut windows = forward.windows().to_vec();
    windows.retain(|(axis, _)| !is_inverse && half.axes.contains(axis));
    match *forward {
        Operation::Trig { ref bases, is_orthogonal, .. } => {
            let mut bases = bases.clone();
            bases.retain(|(axis, _)| half.axes.contains(axis));
            if is_inverse {
                bases.iter_mut().for_each(|(_, basis)| *basis = basis.inverse());
            }
            Operation::Trig { bases, is_inverse, is_orthogonal, windows }
        }
        _ => {
            let kind =
                forward.fourier_kind().expect("a round trip starts with a Fourier transform here");
            let kind = if is_inverse { kind.opposite() } else { kind };
            Operation::Fourier {
                kind,
                centered: Vec::new(),
                is_signal_centered: false,
                resized,
                windows,
            }
        }
    }
}
