//! The `(length, input stride, output stride)` form that every problem is lowered to.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub length: usize,
    pub input_stride: usize,
    pub output_stride: usize,
    /// It is, or has as its outer part, the batch axis that a caller may cut short.
    pub shrinks: bool,
}

impl Axis {
    /// An axis with one element, which can stand in wherever an axis is needed.
    pub const UNIT: Self = Self { length: 1, input_stride: 1, output_stride: 1, shrinks: false };

    /// Whether `outer` carries on, on both sides, where this axis ends.
    fn continues_into(self, outer: Self) -> bool {
        let end = |stride: usize| stride.checked_mul(self.length);
        !self.shrinks
            && end(self.input_stride) == Some(outer.input_stride)
            && end(self.output_stride) == Some(outer.output_stride)
    }
}

/// The fewest axes that reach the same elements, by increasing output stride.
pub fn merge(mut axes: Vec<Axis>) -> Vec<Axis> {
    axes.retain(|axis| axis.length != 1);
    axes.sort_by_key(|axis| axis.output_stride);
    axes.dedup_by(|outer, inner| {
        let joins = inner.continues_into(*outer);
        if joins {
            inner.length *= outer.length;
            inner.shrinks = outer.shrinks;
        }
        joins
    });
    axes
}
