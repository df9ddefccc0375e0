//! Changes to the positions of a line's points.

use super::rader::Rader;

/// A function from one position in a line to another. It moves no data by itself: the load, exchange
/// or store that uses the new positions does that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Renumbering {
    /// Maps rows of `from` points to rows of `to` points. A point past the end of its row wraps around.
    Rows { from: usize, to: usize },
    /// Maps the full spectra of rows of `length` reals to their lower halves.
    Folded { length: usize },
    /// Maps each real to the point that holds it and its neighbour.
    Paired,
    /// Maps the order of Rader's convolution to the natural order, in which the rows and the columns
    /// have these strides.
    Rader { rader: Rader, row_stride: usize, column_stride: usize },
}

impl Renumbering {
    /// Returns the number of a line's points that skip Rader's convolution, and so are in no thread
    /// layout while it runs.
    pub fn skipped_points(self) -> usize {
        if let Self::Rader { rader, .. } = self { rader.columns } else { 0 }
    }

    /// Returns whether adjacent points end up far apart, in no pattern that padding could keep free
    /// of bank conflicts.
    pub fn scatters(self) -> bool {
        matches!(self, Self::Rader { .. })
    }
}
