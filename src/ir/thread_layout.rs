//! Which thread holds which points of the tile.

use super::renumbering::Renumbering;
use super::tile::ThreadOrder;

/// A distribution of the tile's points over the workgroup's threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ThreadLayout {
    pub group: PointGroup,
    /// The number of points in a line.
    pub points: usize,
    pub order: ThreadOrder,
    /// Maps each position of this layout to the position that its point is read from, if they differ.
    pub source: Option<Renumbering>,
}

/// The points that one thread takes together. A thread takes as many groups as it needs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointGroup {
    /// The inputs of one butterfly. In each segment of a line, butterfly `j` has the points
    /// `j + q * segment / radix`.
    Butterfly { radix: usize, segment: usize },
    /// The bins `k + q * span` of one spectrum of `span * radix` bins, for a `k` up to `span / 2`. The line
    /// has only the lower half of each spectrum, so the layout's source has to fold these positions.
    HalfSpectrumButterfly { radix: usize, span: usize },
    /// Points `k` and `length - k` of one row, in a line that has `rows` rows of `length + 1` points.
    SymmetricPair { length: usize, rows: usize },
    /// One of the two reals that each point holds. Its position counts reals, so the layout's source has
    /// to [pair](Renumbering::Paired) them.
    Real,
    /// One point. Consecutive threads continue from one line into the next, so that accesses to
    /// memory coalesce even if the lines are short.
    Single,
    /// The same point of the `lines` adjacent lines that share a texel. Each is a group of its own.
    Texel { lines: usize },
}

impl ThreadLayout {
    pub fn new(group: PointGroup, points: usize, order: ThreadOrder) -> Self {
        Self { group, points, order, source: None }
    }

    /// Returns the number of points in a line, including any that skip Rader's convolution.
    pub fn total_points(self) -> usize {
        self.points + self.source.map_or(0, Renumbering::skipped_points)
    }
}

impl PointGroup {
    /// Returns the group in which to store to a format with this many lines per texel.
    pub fn for_texels(lines: usize) -> Self {
        if lines > 1 { Self::Texel { lines } } else { Self::Single }
    }
}
