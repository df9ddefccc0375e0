//! The properties of a line that the choice of its kernel depends on.

use std::fmt;

use super::objective::Objective;
use crate::Precision;
use crate::ir::{Chirp, ThreadOrder, Trig};
use crate::side::{Io, Side};

/// The size of a register. The estimates count data in words of this size.
pub const WORD_BYTES: usize = 4;

/// The value of [`Line::outer`] for a line that is not a block.
pub const NO_OUTER_AXES: [usize; 2] = [1; 2];

/// A line to transform, or a block of up to three axes that one kernel transforms as one line.
///
/// It has no batch counts and no strides, so a change in those never needs another kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub operation: LineOperation,
    pub precision: Precision,
    /// The length of the innermost axis. For a real transform, it is the number of reals.
    pub length: usize,
    /// The lengths of a block's other axes, from the inside out. An absent axis has length 1.
    pub outer: [usize; 2],
    /// Whether adjacent threads should access adjacent points or adjacent lines, on each side.
    pub orders: Io<ThreadOrder>,
    /// How many times smaller an element is in memory than in registers: 2 for f16 data in f32.
    pub storage_ratio: Io<usize>,
    /// The number of lines that share each texel of the output. A tile has a multiple of it.
    pub lines_per_texel: usize,
    pub objective: Objective,
}

/// What a kernel computes between its pointwise maps. Fourier transforms always run forward, and
/// the maps conjugate the data for an inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineOperation {
    Copy,
    /// A C2C transform.
    Complex,
    /// An R2C transform.
    FromReal,
    /// A C2R transform.
    ToReal,
    /// A transform, a product with the filter's spectrum, a conjugation and a second transform.
    Convolution,
    /// A convolution of a real line.
    RealConvolution,
    /// A DCT or DST along each axis, from the inside out. The axes are so short that one thread
    /// computes a whole transform.
    ShortTrig([Trig; 3]),
}

impl LineOperation {
    /// Returns the operation of one of a convolution's forward passes. The middle pass is the last
    /// of those, and also applies the filter and transforms back.
    pub fn of_convolution(is_real: bool, is_middle_pass: bool) -> Self {
        match (is_real, is_middle_pass) {
            (true, true) => Self::RealConvolution,
            (true, false) => Self::FromReal,
            (false, true) => Self::Convolution,
            (false, false) => Self::Complex,
        }
    }

    pub fn is_convolution(self) -> bool {
        matches!(self, Self::Convolution | Self::RealConvolution)
    }
}

impl Line {
    /// Turns a C2R into the R2C that it undoes, and returns any other line unchanged. Choices are
    /// made for the canonical line, so that a transform and its inverse share their tables.
    pub fn canonical(self) -> Self {
        match self.operation {
            LineOperation::ToReal => Self {
                operation: LineOperation::FromReal,
                orders: self.orders.swapped(),
                storage_ratio: self.storage_ratio.swapped(),
                ..self
            },
            _ => self,
        }
    }

    /// Returns the line as if both sides were stored at full precision. Passes are chosen for that
    /// line, so that a small storage type never adds a pass.
    pub fn with_full_storage(self) -> Self {
        Self { storage_ratio: Io::splat(1), ..self }
    }

    /// Returns whether the line is a Fourier transform or a convolution of real data.
    pub fn is_real(self) -> bool {
        matches!(
            self.operation,
            LineOperation::FromReal | LineOperation::ToReal | LineOperation::RealConvolution
        )
    }

    pub fn is_block(self) -> bool {
        self.outer != NO_OUTER_AXES
    }

    /// Returns whether the tile holds reals, of which each thread transforms whole lines.
    pub fn is_short_trig(self) -> bool {
        matches!(self.operation, LineOperation::ShortTrig(_))
    }

    /// Returns whether each complex point holds two reals, which needs real pre- or post-processing.
    ///
    /// A real line of odd length cannot be packed. Packing two such lines together would let a NaN in
    /// one reach the other.
    pub fn packs_reals(self) -> bool {
        self.is_real() && self.length.is_multiple_of(2)
    }

    /// Returns whether the line could take stages that compute only half of each spectrum.
    pub fn suits_real_stages(self) -> bool {
        self.is_real()
            && !self.packs_reals()
            && !self.is_block()
            && !self.operation.is_convolution()
    }

    /// Returns the number of rows, which are the lines along a block's innermost axis.
    pub fn rows(self) -> usize {
        self.outer.iter().product()
    }

    /// Returns the length of the complex transform of a row.
    pub fn points(self) -> usize {
        if self.packs_reals() { self.length / 2 } else { self.length }
    }

    /// Returns the length of a row's spectrum.
    pub fn bins(self) -> usize {
        if self.is_real() { self.length / 2 + 1 } else { self.length }
    }

    /// Returns the DFT that Bluestein's algorithm computes for a row within one kernel.
    pub fn chirp(self) -> Chirp {
        if self.packs_reals() {
            Chirp { length: self.points(), points: Io::splat(self.bins()) }
        } else {
            self.unpacked_chirp()
        }
    }

    /// Returns the DFT that Bluestein's algorithm computes if reals are not packed in pairs, as in
    /// several passes. A real line then needs only half of the bins.
    pub fn unpacked_chirp(self) -> Chirp {
        let points = match self.operation {
            LineOperation::ToReal => Io::new(self.bins(), self.length),
            _ => Io::new(self.length, self.bins()),
        };
        Chirp { length: self.length, points }
    }

    /// Returns the size of a point of the tile.
    pub fn point_bytes(self) -> usize {
        self.precision.element(!self.is_short_trig()).bytes()
    }

    /// Returns the size of an element of a side's array, at full precision.
    pub fn element_bytes(self, side: Side) -> usize {
        match (self.operation, side) {
            (LineOperation::FromReal, Side::Input)
            | (LineOperation::ToReal, Side::Output)
            | (LineOperation::RealConvolution, _) => self.precision.real().bytes(),
            _ => self.point_bytes(),
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for length in self.outer.iter().rev().filter(|&&length| length > 1) {
            write!(f, "{length} × ")?;
        }
        let kind = if self.is_real() || self.is_short_trig() { "real" } else { "complex" };
        let convolved = if self.operation.is_convolution() { " convolved" } else { "" };
        let Io { input, output } = self.orders.map(|order| match order {
            ThreadOrder::PointsFirst => "rows",
            ThreadOrder::LinesFirst => "columns",
        });
        write!(f, "{} {kind}{convolved}, {input} to {output}", self.length)
    }
}
