//! The sizes of one Stockham stage.

/// A stage that combines `radix` transforms of `span` points into one of `radix * span` points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stage {
    pub radix: usize,
    /// The product of the radices of the earlier stages along the same axis.
    pub span: usize,
    /// The length of the stage's axis.
    pub length: usize,
    /// The distance between adjacent points of that axis in a line of the tile.
    pub stride: usize,
    /// The number of a line's points that take part.
    pub points: usize,
    /// Whether the stage belongs to the inverse transform of a convolution. That gives it a table of
    /// its own. If it shared the forward stage's table, the compiler would keep those twiddles in
    /// registers in between, and fewer workgroups would run at once.
    pub is_inverse: bool,
    /// Whether the table holds every twiddle, because computing one would cost more than reading it.
    pub tables_all_twiddles: bool,
}

impl Stage {
    /// Returns the length of the segments of a line that the stage transforms independently.
    pub fn segment(self) -> usize {
        self.length * self.stride
    }

    /// Returns the number of butterflies in a line.
    pub fn butterflies(self) -> usize {
        self.points / self.radix
    }

    /// Returns the number of consecutive positions that each combined transform takes up.
    pub fn combined_points(self) -> usize {
        self.radix * self.span * self.stride
    }

    /// Returns the number of bins that a [real stage](super::Step::RealStage) keeps of each shorter transform.
    pub fn half_span(self) -> usize {
        self.span / 2 + 1
    }

    /// Returns the number of points that the half spectra of a real stage's longer transforms have in all.
    pub fn half_spectra_points(self) -> usize {
        self.butterflies() / self.half_span() * (self.combined_points() / 2 + 1)
    }

    /// Returns the powers of a butterfly's twiddle that the table holds: for radix 16, they are 1, 2,
    /// 3, 4, 8 and 12. Every other power is one product of two, so rounding errors do not accumulate.
    pub fn tabled_powers(self) -> impl Iterator<Item = usize> {
        let step = self.giant_step();
        (1..self.radix).filter(move |&power| power < step || power % step == 0)
    }

    /// Returns the distance between the larger tabled powers, which is usually about `√radix`.
    pub fn giant_step(self) -> usize {
        if self.tables_all_twiddles { 1 } else { (self.radix - 1).isqrt() + 1 }
    }
}
