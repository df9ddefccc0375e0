//! The points at which a chirp-z transform evaluates the z-transform.

use std::f64::consts::TAU;
use std::fmt;
use std::ops::Range;

use num_complex::Complex64;

/// The points `z[k]` at which a [chirp-z transform](crate::Transform::czt) computes `Σ x[j] z[k]^-j`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Contour(pub(crate) Spiral);

/// The contents of a [`Contour`]. This is a separate type because the keys of GPU tables need `Ord`,
/// which the public type should not promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spiral {
    pub points: usize,
    first: Polar,
    /// The ratio of each point to the one before it, with its angle multiplied by `angle_divisor`.
    ratio: Polar,
    /// This keeps an angle such as a third of a turn exact.
    angle_divisor: usize,
}

/// The number `exp(log_radius + 2πi turns)`. It holds the bits of both, so that it can be hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Polar {
    log_radius: u64,
    turns: u64,
}

impl Contour {
    /// Returns the points `a * w^-k`, as `scipy.signal.czt` takes them.
    ///
    /// Rounding errors grow quickly as `|w|` leaves 1. Planning is an error if they could grow more
    /// than a thousandfold in `f32`, or more than 10⁸-fold in `f64`.
    pub fn spiral(points: usize, w: Complex64, a: Complex64) -> Self {
        // The `w` of an arc has a radius of 1 only up to rounding, which its powers would magnify.
        let log_radius =
            |z: Complex64| Some(z.norm().ln()).filter(|ln| ln.abs() > f64::EPSILON || ln.is_nan());
        let polar = |z: Complex64, sign: f64| {
            Polar::new(sign * log_radius(z).unwrap_or(0.0), sign * z.arg() / TAU)
        };
        Self(Spiral { points, first: polar(a, 1.0), ratio: polar(w, -1.0), angle_divisor: 1 })
    }

    /// Returns evenly spaced frequencies on the unit circle, in cycles per sample. The end of the
    /// `band` is not among them, so `0.0..1.0` gives the bins of a DFT.
    pub fn arc(points: usize, band: Range<f64>) -> Self {
        let (first, ratio) = (Polar::new(0.0, band.start), Polar::new(0.0, band.end - band.start));
        Self(Spiral { points, first, ratio, angle_divisor: points.max(1) })
    }
}

impl Spiral {
    /// Returns the first `points` of this contour.
    pub fn with_points(self, points: usize) -> Self {
        Self { points, ..self }
    }

    pub fn is_finite(self) -> bool {
        [self.first, self.ratio].iter().all(|z| z.log_radius().is_finite() && z.turns().is_finite())
    }

    /// Returns the natural logarithm of the radius of the first point, and of the ratio between two points.
    pub fn log_radii(self) -> (f64, f64) {
        (self.first.log_radius(), self.ratio.log_radius())
    }

    /// Returns the first point to the power `-j`.
    pub fn first_point_power(self, j: usize) -> Complex64 {
        let turns = fraction_of_product(self.first.turns(), j as u128);
        Complex64::from_polar((-self.first.log_radius() * j as f64).exp(), -TAU * turns)
    }

    /// Returns `w^(k²/2)`. Whole turns are removed before the angle is rounded, because `k²` can be huge.
    pub fn chirp(self, k: usize) -> Complex64 {
        let (square, divisor) = ((k as u128).pow(2), 2 * self.angle_divisor as u128);
        let turns = fraction_of_product(self.ratio.turns(), square / divisor)
            + self.ratio.turns() * ((square % divisor) as f64 / divisor as f64);
        let radius = (-self.ratio.log_radius() * square as f64 / 2.0).exp();
        Complex64::from_polar(radius, -TAU * (turns - turns.round()))
    }
}

impl Polar {
    fn new(log_radius: f64, turns: f64) -> Self {
        Self { log_radius: log_radius.to_bits(), turns: turns.to_bits() }
    }

    fn log_radius(self) -> f64 {
        f64::from_bits(self.log_radius)
    }

    fn turns(self) -> f64 {
        f64::from_bits(self.turns)
    }
}

/// Returns `x * n` minus a whole number, with the error of a number near 1. `n` is below 2⁸⁵.
fn fraction_of_product(x: f64, n: u128) -> f64 {
    let fraction = |exact_factor: f64| {
        let product = x * exact_factor;
        let error = x.mul_add(exact_factor, -product);
        (product - product.round()) + (error - error.round())
    };
    fraction((n >> 32) as u64 as f64 * 2.0_f64.powi(32)) + fraction(f64::from(n as u32))
}

impl fmt::Debug for Contour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(spiral) = self;
        let (w, a) = (spiral.chirp(1).powi(2), spiral.first_point_power(1).inv());
        write!(f, "{} points with w = {w} and a = {a}", spiral.points)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chirp_of_the_longest_line_keeps_its_phase() {
        // The ratio has 53 significant bits, so integers give the exact angle.
        let (numerator, k) = ((1_u128 << 53) - 111, (1_usize << 40) - 3);
        let Contour(spiral) = Contour::arc(1, 0.0..numerator as f64 / 2.0_f64.powi(53));
        let half_turns = (k as u128).pow(2) % (1 << 54) * numerator % (1 << 54);
        let expected = Complex64::cis(-TAU * half_turns as f64 / 2.0_f64.powi(54));
        assert!((spiral.chirp(k) - expected).norm() < 1e-14);
    }
}
