//! The order in which passes run, and over which pieces of the data.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Schedule {
    /// The pass of this number, once.
    Pass(usize),
    Sequence(Vec<Schedule>),
    /// The body, for each piece along an axis.
    Repeat(Cut, Box<Schedule>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub axis: usize,
    /// What is cut, unless a cut further out has left less.
    pub length: usize,
    pub step: usize,
    /// The first of the scratch areas that each piece uses anew.
    pub reused: usize,
}

/// One turn of a [`Schedule::Repeat`]. Its range counts from the start of the piece around it.
#[derive(Clone, Debug)]
pub struct Piece {
    pub axis: usize,
    pub range: Range<usize>,
    pub reused: usize,
}

impl Schedule {
    /// Calls `visit` for each dispatch, with its pass and the `pieces` it lies in, outermost first.
    pub fn unroll(&self, pieces: &mut Vec<Piece>, visit: &mut impl FnMut(usize, &[Piece])) {
        match *self {
            Self::Pass(pass) => visit(pass, pieces),
            Self::Sequence(ref parts) => parts.iter().for_each(|part| part.unroll(pieces, visit)),
            Self::Repeat(Cut { axis, length, step, reused }, ref body) => {
                let around = pieces.iter().rfind(|piece| piece.axis == axis);
                let length = around.map_or(length, |piece| piece.range.len());
                for start in (0..length).step_by(step) {
                    pieces.push(Piece { axis, range: start..length.min(start + step), reused });
                    body.unroll(pieces, visit);
                    pieces.pop();
                }
            }
        }
    }

    /// A bound that takes no unrolling. Short last pieces may need fewer.
    pub fn most_dispatches(&self) -> u64 {
        match self {
            Self::Pass(_) => 1,
            Self::Sequence(parts) => {
                parts.iter().map(Self::most_dispatches).fold(0, u64::saturating_add)
            }
            Self::Repeat(cut, body) => {
                body.most_dispatches().saturating_mul(cut.length.div_ceil(cut.step) as u64)
            }
        }
    }
}

/// The shape of equal pieces that are as large as `fits` allows, or else of the smallest. Only
/// `axes` are cut, and the first of them least.
pub fn largest_piece(
    shape: &[usize],
    axes: &[usize],
    fits: impl Fn(&[usize]) -> bool,
) -> Vec<usize> {
    let mut piece = shape.to_vec();
    if fits(&piece) {
        return piece;
    }
    axes.iter().for_each(|&axis| piece[axis] = 1);
    for &axis in axes {
        let (mut fitting, mut too_long) = (1, shape[axis] + 1);
        while too_long - fitting > 1 {
            piece[axis] = fitting.midpoint(too_long);
            *(if fits(&piece) { &mut fitting } else { &mut too_long }) = piece[axis];
        }
        piece[axis] = shape[axis].div_ceil(shape[axis].div_ceil(fitting));
    }
    piece
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_even_and_keep_the_first_axes_whole() {
        let within = |most| {
            largest_piece(&[10, 7, 4], &[1, 0], |piece| piece.iter().product::<usize>() <= most)
        };
        assert_eq!(within(280), [10, 7, 4]);
        assert_eq!(within(279), [5, 7, 4]);
        assert_eq!(within(27), [1, 4, 4]);
        assert_eq!(within(0), [1, 1, 4]);
    }
}
