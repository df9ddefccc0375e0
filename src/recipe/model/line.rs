//! A line, as far as the choice of a kernel goes. Batch counts and strides are not here, so they
//! never cause a compile.

use std::fmt;

use super::pace::Pace;
use crate::Precision;
use crate::kernel::{Chirp, Order, Trig};

/// The lengths of the axes outside a block's innermost, from the inside out. A plain line has ones.
pub type Outer = [usize; 2];

pub const NO_OUTER: Outer = [1; 2];

/// Pairs are `[input, output]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub core: Core,
    pub precision: Precision,
    /// Along its innermost axis, on the real side if it has one.
    pub length: usize,
    pub outer: Outer,
    pub orders: [Order; 2],
    /// How many times smaller than a point an element of memory is.
    pub narrowing: [usize; 2],
    /// A tile has a multiple of so many lines, since they share the texels of the output.
    pub bundle: usize,
    pub pace: Pace,
}

/// What is done between the maps. Transforms go forward, and conjugation does the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Core {
    Copy,
    Complex,
    FromReal,
    ToReal,
    /// A transform, the filter, a conjugation and another transform.
    Convolution,
    /// The same for a real line.
    RealConvolution,
    /// A cosine or sine transform along each axis, from the inside out, by one thread for each line.
    ShortTrig([Trig; 3]),
}

impl Core {
    /// For a pass on a convolution's way forward, which may be the one that also turns back.
    pub fn of_convolution(is_real: bool, turns: bool) -> Self {
        match (is_real, turns) {
            (true, true) => Self::RealConvolution,
            (true, false) => Self::FromReal,
            (false, true) => Self::Convolution,
            (false, false) => Self::Complex,
        }
    }
}

impl Line {
    /// The R2C that a C2R undoes, and any other line as it is. The two make the same choices, so
    /// that they can share their tables.
    pub fn forward(self) -> Self {
        match self.core {
            Core::ToReal => {
                let mut forward = Self { core: Core::FromReal, ..self };
                forward.orders.reverse();
                forward.narrowing.reverse();
                forward
            }
            _ => self,
        }
    }

    /// The same between full-sized elements. The passes are chosen for that, so that a small type
    /// adds none.
    pub fn widened(self) -> Self {
        Self { narrowing: [1; 2], ..self }
    }

    pub fn is_real(self) -> bool {
        matches!(self.core, Core::FromReal | Core::ToReal | Core::RealConvolution)
    }

    pub fn is_block(self) -> bool {
        self.outer != NO_OUTER
    }

    /// Whether reals ride two to a point. An odd real line has no such trick, and goes as a complex
    /// one: pairing two lines would let a NaN in one reach the other.
    pub fn mirrors(self) -> bool {
        self.is_real() && self.length.is_multiple_of(2)
    }

    pub fn rows(self) -> usize {
        self.outer.iter().product()
    }

    /// The length of a row's complex transform.
    pub fn points(self) -> usize {
        if self.mirrors() { self.length / 2 } else { self.length }
    }

    /// The length of a row's spectrum.
    pub fn bins(self) -> usize {
        if self.is_real() { self.length / 2 + 1 } else { self.length }
    }

    /// A row's DFT, for Bluestein's algorithm. An odd real line needs only half of its bins.
    pub fn chirp(self) -> Chirp {
        let (length, bins) = (self.points(), self.bins());
        let points = match self.core {
            _ if self.mirrors() => [bins; 2],
            Core::ToReal => [bins, length],
            _ => [length, bins],
        };
        Chirp { length, points }
    }

    /// Whether the tile holds reals, of which each thread transforms whole lines.
    pub fn is_short_trig(self) -> bool {
        matches!(self.core, Core::ShortTrig(_))
    }

    pub fn point_bytes(self) -> usize {
        self.precision.element(!self.is_short_trig()).bytes()
    }

    pub fn element_bytes(self, side: usize) -> usize {
        let is_real = [[Core::FromReal, Core::ToReal][side], Core::RealConvolution];
        if is_real.contains(&self.core) {
            self.precision.real().bytes()
        } else {
            self.point_bytes()
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outer = self.outer.iter().rev().filter(|&&length| length > 1);
        outer.into_iter().try_for_each(|length| write!(f, "{length} × "))?;
        let kind = if self.is_real() || self.is_short_trig() { "real" } else { "complex" };
        let turns = matches!(self.core, Core::Convolution | Core::RealConvolution);
        let [from, to] = self.orders.map(|it| if it == Order::Along { "rows" } else { "columns" });
        write!(f, "{} {kind}{}, {from} to {to}", self.length, if turns { " convolved" } else { "" })
    }
}
