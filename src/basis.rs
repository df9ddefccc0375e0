use std::fmt;

/// A discrete cosine or sine transform, as `scipy.fft.dct` and `dst` define it.
///
/// Each line below is result `k` of `n` inputs `x[j]`, before any [`Norm`](crate::Norm). The norms
/// divide by `2n` or its root, or by `2(n - 1)` and `2(n + 1)` for the two of type I.
/// [`Norm::Ortho`](crate::Norm::Ortho) also weighs the ends as SciPy does, which makes the transform
/// orthogonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Basis {
    /// `2 Σ x[j] cos(πjk / (n - 1))`, with the first and the last input halved. It needs `n > 1`.
    Dct1,
    /// `2 Σ x[j] cos(π(j + ½)k / n)`. This is "the" DCT.
    Dct2,
    /// `2 Σ x[j] cos(πj(k + ½) / n)`, with the first input halved.
    Dct3,
    /// `2 Σ x[j] cos(π(j + ½)(k + ½) / n)`.
    Dct4,
    /// `2 Σ x[j] sin(π(j + 1)(k + 1) / (n + 1))`.
    Dst1,
    /// `2 Σ x[j] sin(π(j + ½)(k + 1) / n)`.
    Dst2,
    /// `2 Σ x[j] sin(π(j + 1)(k + ½) / n)`, with the last input halved.
    Dst3,
    /// `2 Σ x[j] sin(π(j + ½)(k + ½) / n)`.
    Dst4,
}

impl Basis {
    /// Types II and III undo each other, and the others themselves.
    pub(crate) fn inverse(self) -> Self {
        match self {
            Self::Dct2 => Self::Dct3,
            Self::Dct3 => Self::Dct2,
            Self::Dst2 => Self::Dst3,
            Self::Dst3 => Self::Dst2,
            _ => self,
        }
    }

    /// The period of the symmetric signal that `n` points stand for, which is the gain of a
    /// transform and its inverse together.
    pub(crate) fn period(self, n: usize) -> f64 {
        let ends = match self {
            Self::Dct1 => -1.0,
            Self::Dst1 => 1.0,
            _ => 0.0,
        };
        2.0 * (n as f64 + ends)
    }
}

/// As in `DCT-II`.
impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (family, number) = (*self as usize / 4, *self as usize % 4);
        write!(f, "{}-{}", ["DCT", "DST"][family], ["I", "II", "III", "IV"][number])
    }
}
