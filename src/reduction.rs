//! The ways to combine the results along an axis.

/// How the results along an axis are combined into one. See
/// [`Transform::reduce_frames`](crate::Transform::reduce_frames).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// The sum.
    Sum,
    /// The sum, divided by the number of results.
    Mean,
    /// The largest result, or NaN if any is NaN. The results must be real.
    Max,
}

impl Reduction {
    /// Returns the reduction's name in printed plans and errors.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Mean => "mean",
            Self::Max => "maximum",
        }
    }
}
