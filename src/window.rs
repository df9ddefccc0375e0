//! Window functions.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::sync::Arc;

use crate::error::ensure;
use crate::{Result, host_memory};

/// A larger parameter would overflow the Bessel function of the Kaiser window.
const MAX_KAISER_BETA: f64 = 700.0;

/// A window function, which gives a weight to each point along an axis. See
/// [`Transform::window`](crate::Transform::window).
///
/// The named windows are periodic, as `scipy.signal.get_window` makes them for spectral analysis.
/// For a symmetric window, give its weights as a [table](Self::table).
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Window(pub(crate) Weights);

/// The contents of a [`Window`]. This is a separate type because the keys of GPU tables need `Ord`,
/// which the public type should not promise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Weights {
    Hann,
    Hamming,
    Blackman,
    BlackmanHarris,
    FlatTop,
    Rectangular,
    /// This and the next have the bits of their `f64` parameter.
    Kaiser(u64),
    Tukey(u64),
    /// The straight line `(j - (n - 1) / 2) / n`, which linear detrending projects a frame onto.
    Ramp,
    /// A window of this length in the middle of a longer one, whose other weights are 0.
    Centered(Arc<Weights>, usize),
    /// The bits of each `f64` weight, so that a window can be hashed as a cache's key.
    Table(Arc<Vec<u64>>),
}

impl Window {
    /// The Hann window, `0.5 - 0.5 cos(2πj/n)`.
    pub const HANN: Self = Self(Weights::Hann);
    /// The Hamming window, `0.54 - 0.46 cos(2πj/n)`.
    pub const HAMMING: Self = Self(Weights::Hamming);
    /// The Blackman window, `0.42 - 0.5 cos(2πj/n) + 0.08 cos(4πj/n)`.
    pub const BLACKMAN: Self = Self(Weights::Blackman);
    /// The four-term Blackman-Harris window, whose side lobes are 92 dB down.
    pub const BLACKMAN_HARRIS: Self = Self(Weights::BlackmanHarris);
    /// SciPy's flat-top window, with which a tone between two bins still has its true amplitude.
    pub const FLAT_TOP: Self = Self(Weights::FlatTop);
    /// The window whose weights are all 1, which SciPy calls `boxcar`.
    pub const RECTANGULAR: Self = Self(Weights::Rectangular);

    /// Returns the Kaiser window. A larger `beta`, from 0 to 700, gives lower side lobes and a wider
    /// main lobe.
    pub fn kaiser(beta: f64) -> Self {
        Self(Weights::Kaiser(beta.to_bits()))
    }

    /// Returns the Tukey window, of which the fraction `alpha` is tapered. It is rectangular at 0, and
    /// a Hann window at 1.
    pub fn tukey(alpha: f64) -> Self {
        Self(Weights::Tukey(alpha.to_bits()))
    }

    /// Makes a window from your own weights, one for each point of the axis.
    pub fn table<T: Copy + Into<f64>>(weights: &[T]) -> Self {
        let bits = weights.iter().map(|&weight| weight.into().to_bits());
        Self(Weights::Table(Arc::new(bits.collect())))
    }

    /// Makes a table that the planner derives. It can be far larger than anything that the caller
    /// allocated, so running out of memory is an error.
    pub(crate) fn tabulate(length: usize, weight: impl Fn(usize) -> f64) -> Result<Self> {
        let bits = (0..length).map(|point| weight(point).to_bits());
        Ok(Self(Weights::Table(Arc::new(host_memory::collect(bits, "the window's table")?))))
    }

    /// Makes this window cover only the middle `length` points.
    pub(crate) fn centered(&self, length: usize) -> Self {
        Self(Weights::Centered(Arc::new(self.0.clone()), length))
    }

    /// Returns whether the weights are known to fall from the middle to both ends, without a flat part.
    pub(crate) fn is_bell_shaped(&self) -> bool {
        matches!(
            self.0,
            Weights::Hann | Weights::Hamming | Weights::Blackman | Weights::BlackmanHarris
        )
    }

    /// Returns the length of a table, or `None` for a named window, which fits any length.
    pub(crate) fn length(&self) -> Option<usize> {
        if let Weights::Table(table) = &self.0 { Some(table.len()) } else { None }
    }

    /// Checks the parameter of a Kaiser or a Tukey window.
    pub(crate) fn check(&self) -> Result<()> {
        let (bits, largest) = match self.0 {
            Weights::Kaiser(bits) => (bits, MAX_KAISER_BETA),
            Weights::Tukey(bits) => (bits, 1.0),
            _ => return Ok(()),
        };
        ensure!(
            (0.0..=largest).contains(&f64::from_bits(bits)),
            InvalidTransform,
            "the window is {self:?}: give it a parameter from 0 to {largest}"
        );
        Ok(())
    }

    pub(crate) fn weight(&self, point: usize, length: usize) -> f64 {
        self.0.at(point, length)
    }

    pub(crate) fn is_finite(&self) -> bool {
        let Weights::Table(table) = &self.0 else { return true };
        table.iter().all(|&bits| f64::from_bits(bits).is_finite())
    }

    /// Returns the largest magnitude of any weight.
    pub(crate) fn peak(&self) -> f64 {
        let Weights::Table(table) = &self.0 else { return 1.0 };
        table.iter().map(|&bits| f64::from_bits(bits).abs()).fold(0.0, f64::max)
    }

    /// Divides the weights by a power of two, which is exact, to bring their peak near 1. Returns the
    /// divisor too.
    pub(crate) fn normalized(self) -> (Self, f64) {
        let divisor = self.peak().log2().floor().exp2();
        match &self.0 {
            Weights::Table(table) if divisor.is_normal() && divisor != 1.0 => {
                let weights = table.iter().map(|&bits| f64::from_bits(bits) / divisor);
                (Self::table(&Vec::from_iter(weights)), divisor)
            }
            _ => (self, 1.0),
        }
    }

    /// Returns the sum of `term(weight)` over a window of this length. `term` must be a polynomial of
    /// at most the second degree.
    pub(crate) fn sum(&self, length: usize, term: fn(f64) -> f64) -> f64 {
        // The cosines in a window and in its square sum to 0 at any length from 9 up, so a short window
        // has the same mean as a long one.
        let points = if self.0.cosine_terms().is_some() { length.min(16) } else { length };
        let sum: f64 = (0..points).map(|point| term(self.weight(point, points))).sum();
        sum * (length as f64 / points as f64)
    }
}

impl Weights {
    /// Returns the weight of one point in a window of this length.
    pub fn at(&self, point: usize, length: usize) -> f64 {
        let position = point as f64 / length as f64;
        match *self {
            Self::Table(ref table) => f64::from_bits(table[point]),
            Self::Centered(ref inner, own) => {
                let point = point.checked_sub((length - own) / 2).filter(|&point| point < own);
                point.map_or(0.0, |point| inner.at(point, own))
            }
            Self::Ramp => (point as f64 - (length - 1) as f64 / 2.0) / length as f64,
            _ if length == 1 => 1.0,
            Self::Kaiser(beta) => kaiser(f64::from_bits(beta), position),
            Self::Tukey(alpha) => tukey(f64::from_bits(alpha), position),
            _ => {
                let terms = (0..).zip(self.cosine_terms().unwrap_or_default());
                terms.map(|(k, factor)| factor * (TAU * f64::from(k) * position).cos()).sum()
            }
        }
    }

    /// Returns the factor of each `cos(2πkj/n)`, if the window is a sum of those.
    fn cosine_terms(&self) -> Option<&'static [f64]> {
        Some(match self {
            Self::Rectangular => &[1.0],
            Self::Hann => &[0.5, -0.5],
            Self::Hamming => &[0.54, -0.46],
            Self::Blackman => &[0.42, -0.5, 0.08],
            Self::BlackmanHarris => &[0.35875, -0.48829, 0.14128, -0.01168],
            Self::FlatTop => &[0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368],
            _ => return None,
        })
    }
}

/// Returns the sum of the squares of a [ramp](Weights::Ramp) of this length.
pub fn ramp_norm_squared(length: usize) -> f64 {
    let n = length as f64;
    (n * n - 1.0) / (12.0 * n)
}

/// `position` runs from 0 to 1 over the window.
fn kaiser(beta: f64, position: f64) -> f64 {
    bessel_i0(2.0 * beta * (position * (1.0 - position)).sqrt()) / bessel_i0(beta)
}

/// Returns the modified Bessel function of order 0, from its power series.
fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 1.0);
    while term > f64::EPSILON / 4.0 * sum {
        term *= (x / (2.0 * k)).powi(2);
        sum += term;
        k += 1.0;
    }
    sum
}

fn tukey(alpha: f64, position: f64) -> f64 {
    let from_end = 2.0 * position.min(1.0 - position);
    if from_end < alpha { 0.5 - 0.5 * (PI * from_end / alpha).cos() } else { 1.0 }
}

impl fmt::Debug for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Weights::Kaiser(beta) => write!(f, "Kaiser({})", f64::from_bits(*beta)),
            Weights::Tukey(alpha) => write!(f, "Tukey({})", f64::from_bits(*alpha)),
            Weights::Table(table) => write!(f, "a table of {}", table.len()),
            named => named.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_points_give_the_sums_of_a_named_window() {
        let terms: [fn(f64) -> f64; 2] = [|weight| weight, |weight| weight * weight];
        for window in [Window::HANN, Window::BLACKMAN, Window::BLACKMAN_HARRIS, Window::FLAT_TOP] {
            for (length, term) in (1..40).flat_map(|length| terms.map(|term| (length, term))) {
                let all: f64 = (0..length).map(|point| term(window.weight(point, length))).sum();
                assert!((window.sum(length, term) - all).abs() < 1e-13, "{window:?} of {length}");
            }
        }
    }
}
