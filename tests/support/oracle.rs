//! The right answers, from rustfft in f64. The tests and the benchmarks share this file.

use std::sync::Arc;

use rustfft::{Fft, FftPlanner};
use wgfft::Transform;
use wgfft::num_complex::Complex64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    C2c,
    InverseC2c,
    R2c,
    C2r,
}

impl Kind {
    pub fn transform(self, shape: &[usize]) -> Transform {
        match self {
            Self::C2c => Transform::c2c(shape),
            Self::InverseC2c => Transform::c2c(shape).inverse(),
            Self::R2c => Transform::r2c(shape),
            Self::C2r => Transform::c2r(shape),
        }
    }

    /// The `f32`s in an element of the input, and in one of the output.
    pub fn widths(self) -> [usize; 2] {
        [Self::R2c, Self::C2r].map(|real| if self == real { 1 } else { 2 })
    }

    /// The elements in a line of the input, and in one of the output.
    pub fn lengths(self, n: usize) -> [usize; 2] {
        [Self::C2r, Self::R2c].map(|halved| if self == halved { n / 2 + 1 } else { n })
    }
}

/// Transforms one line at a time.
pub struct Oracle {
    kind: Kind,
    fft: Arc<dyn Fft<f64>>,
}

impl Oracle {
    pub fn new(kind: Kind, n: usize) -> Self {
        let fft = match kind {
            Kind::C2c | Kind::R2c => FftPlanner::new().plan_fft_forward(n),
            Kind::InverseC2c | Kind::C2r => FftPlanner::new().plan_fft_inverse(n),
        };
        Self { kind, fft }
    }

    /// Both sides are flat: a real is one number, a complex element two.
    pub fn line(&self, input: &[f32]) -> Vec<f64> {
        let n = self.fft.len();
        let [input_width, output_width] = self.kind.widths();
        let point = |x: &[f32]| Complex64::new(x[0].into(), x.get(1).map_or(0.0, |&im| im.into()));
        let mut points: Vec<_> = input.chunks(input_width).map(point).collect();
        // Keeping only real parts at the end is what ignores the imaginary parts of bins 0 and n/2.
        for k in points.len()..n {
            points.push(points[n - k].conj());
        }
        self.fft.process(&mut points);
        points.truncate(self.kind.lengths(n)[1]);
        points
            .iter()
            .flat_map(|point| [point.re, point.im].into_iter().take(output_width))
            .collect()
    }
}

/// The relative L2 error of (actual, expected) pairs. A NaN gives NaN, which passes no `<=`.
pub fn relative_error(pairs: impl IntoIterator<Item = (f32, f64)>) -> f64 {
    let (error, norm) = pairs.into_iter().fold((0.0, 0.0), |(error, norm), (actual, expected)| {
        (error + (f64::from(actual) - expected).powi(2), norm + expected * expected)
    });
    if error == 0.0 { 0.0 } else { (error / norm).sqrt() }
}

/// Seeded samples of the standard normal distribution.
pub fn noise(count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut sample =
        || (-2.0 * (1.0 - random.f32()).ln()).sqrt() * (std::f32::consts::TAU * random.f32()).cos();
    (0..count).map(|_| sample()).collect()
}
