//! Pointwise maps: the steps that change each point independently of the others.

use std::fmt;

use super::chirp::Chirp;
use super::phases::Phases;
use super::table::Table;
use super::tile::Tile;

/// A function of a point's value and its position in the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Map {
    /// Conjugates each point if the arguments ask for an inverse transform. A forward transform
    /// between two of these serves both directions.
    ConjugateIfInverse,
    Conjugate,
    /// Multiplies by the scale in the arguments.
    Scale,
    /// Does both [`ConjugateIfInverse`](Self::ConjugateIfInverse) and [`Scale`](Self::Scale), with one
    /// product for each part.
    ConjugateIfInverseAndScale,
    /// Multiplies by `exp(-2πi * origin * position / (origins * points))`, the twiddle between two
    /// passes over a long line. In a block, the position is that along the outermost axis, whose
    /// points lie `stride` apart.
    Twiddle {
        origins: usize,
        points: usize,
        stride: usize,
    },
    /// Multiplies the first `keep` points by the chirp of a DFT of `length`, and zeroes the others.
    Chirp {
        length: usize,
        keep: usize,
        is_one_sided: bool,
    },
    /// Multiplies by the spectrum of the conjugate chirp, padded to the tile's length.
    ChirpSpectrum(Chirp),
    /// Applies the symmetry of a spectrum of `length` reals to rows of `bins` points, which were read
    /// from its lower half: upper bins are conjugated, and real bins lose their imaginary part.
    Hermitian {
        length: usize,
        bins: usize,
    },
    /// Keeps the real part of a point at an even position, and the imaginary part at an odd one.
    SelectPart,
    /// Multiplies by the values of the kernel's filter.
    Filter,
    /// Passes each bin through the callback of the kernel's filter.
    Callback,
    /// Multiplies by real weights from the kernel's filter. If the weights are read in pairs, each
    /// part of a point has its own.
    Window,
}

impl Map {
    /// Returns the table that the map reads, if any.
    pub fn table(self, tile: Tile) -> Option<Table> {
        match self {
            Self::Twiddle { origins, points, .. } => {
                Some(Table::TwoLevelPhases(Phases::roots(origins * points)))
            }
            Self::Chirp { length, is_one_sided, .. } => Some(Table::Chirp { length, is_one_sided }),
            Self::ChirpSpectrum(chirp) => {
                Some(Table::ChirpSpectrum { chirp, factors: vec![tile.length] })
            }
            _ => None,
        }
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ConjugateIfInverse => "conjugate if inverse",
            Self::Conjugate => "conjugate",
            Self::Scale => "scale",
            Self::ConjugateIfInverseAndScale => "conjugate if inverse, scale",
            Self::Twiddle { .. } => "twiddle",
            Self::Chirp { .. } => "chirp",
            Self::ChirpSpectrum(_) => "chirp's spectrum",
            Self::Hermitian { .. } => "Hermitian symmetry",
            Self::SelectPart => "select a part",
            Self::Filter => "filter",
            Self::Callback => "callback on each bin",
            Self::Window => "window",
        })
    }
}
