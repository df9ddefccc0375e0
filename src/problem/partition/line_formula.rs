//! Writes every transform along one axis in a common form, which is a complex DFT between two products:
//!
//! ```text
//! y[k] = b[k] Σ a[j] x[j] exp(∓2πi (j + α)(k + β) / n)
//! ```
//!
//! The offsets `α` and `β` give centring, and the eight types of DCT and DST. The real weights `a` and `b`
//! give windows, and the end points that count only half. A real result is the real part of `y`.
//!
//! A chirp-z transform has the powers of its contour in place of the exponentials.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::coefficients::{Amplitudes, Coefficients, ContourFactor, Formula};
use crate::contour::Spiral;
use crate::error::ensure;
use crate::problem::operation::{FourierKind, Operation, along};
use crate::problem::validated::Problem;
use crate::side::{Io, Side};
use crate::{Basis, Result};

/// With offsets that are multiples of ½, every phase is a multiple of `1 / 8n` of a circle.
const PHASES_PER_POINT: usize = 8;

/// The exponents of a longer line could overflow a 32-bit `usize`.
const MAX_LENGTH: usize = usize::MAX / 64;

pub struct LineFormula {
    pub axis: usize,
    /// The length `n` of the DFT. The input is padded to it.
    pub length: usize,
    /// The number of results that are kept.
    pub results: usize,
    pub is_inverse: bool,
    pub is_result_complex: bool,
    /// The inputs whose imaginary parts are ignored.
    pub real_bins: Vec<usize>,
    /// These arrays are added to the input, before its weights apply.
    pub addends: Vec<Coefficients>,
    /// The values of `2α` and `2β`.
    doubled_offsets: Io<i128>,
    /// Whether the result is multiplied by `i`, which turns the cosines of its real part into sines.
    is_sine: bool,
    pub amplitudes: Io<Amplitudes>,
    contour: Option<Spiral>,
}

impl LineFormula {
    /// A resized spectrum is not part of the formula, which has the transform's own spectrum in its place.
    pub fn new(transform: &Problem, axis: usize) -> Result<Self> {
        let (operation, points) = (&transform.operation, transform.shape[axis]);
        ensure!(
            points <= MAX_LENGTH,
            Unsupported,
            "a line has at most {MAX_LENGTH} points on this host"
        );
        let mut formula = Self {
            axis,
            length: points,
            results: transform.output.shape()[axis],
            is_inverse: false,
            is_result_complex: true,
            real_bins: Vec::new(),
            addends: Vec::new(),
            doubled_offsets: Io::splat(0),
            is_sine: false,
            amplitudes: Io::splat(Amplitudes::ONES),
            contour: None,
        };
        let inputs = transform.input.shape()[axis];
        formula.amplitudes.input.window =
            operation.window(axis).map(|window| (window.clone(), inputs));
        match *operation {
            Operation::Trig { ref bases, is_orthogonal, .. } => {
                let basis = *along(bases, axis).expect("each transformed axis has a basis");
                Ok(formula.of_basis(basis, is_orthogonal))
            }
            Operation::Fourier { kind, .. } => Ok(formula.of_fourier(transform, kind)),
            Operation::ChirpZ { contour, .. } => Ok(Self { contour: Some(contour.0), ..formula }),
            _ => unreachable!("this operation is not a single transform of each line"),
        }
    }

    pub fn is_dft(&self) -> bool {
        self.contour.is_none()
    }

    /// Returns the products that the input and the result go through. With `has_chirps` they include those of
    /// Bluestein's algorithm, which uses `2jk = j² + k² - (k - j)²`.
    pub fn products(&self, has_chirps: bool) -> Io<Formula> {
        if let Some(spiral) = self.contour {
            let factors = Io::new(ContourFactor::Input(spiral), ContourFactor::Output(spiral));
            return Io::from_fn(|side| {
                Formula::of_contour(factors[side], self.amplitudes[side].clone())
            });
        }
        let Io { input: alpha, output: beta } = self.doubled_offsets;
        let quadratic = if has_chirps { 4 } else { 0 };
        let quarter_circle = if self.is_sine { 2 * self.length as i128 } else { 0 };
        let exponents = Io::new(
            [0, 4 * beta, quadratic],
            [2 * alpha * beta - quarter_circle, 4 * alpha, quadratic],
        );
        Io::from_fn(|side| {
            let coefficients = exponents[side].map(|coefficient| self.sign() * coefficient);
            Formula::polynomial(
                PHASES_PER_POINT * self.length,
                coefficients,
                self.amplitudes[side].clone(),
            )
        })
    }

    /// Returns the filter of Bluestein's convolution for this many inputs, in a periodic line.
    pub fn chirp(&self, inputs: usize, period: usize) -> Formula {
        let Some(spiral) = self.contour else {
            return Formula::chirp(2 * self.length, -self.sign(), self.results, period);
        };
        let points = Io::new(inputs, self.results);
        Formula::of_contour(ContourFactor::Filter { spiral, points, period }, Amplitudes::ONES)
    }

    fn sign(&self) -> i128 {
        if self.is_inverse { -1 } else { 1 }
    }

    fn of_fourier(mut self, transform: &Problem, kind: FourierKind) -> Self {
        self.is_inverse = kind.is_inverse();
        for side in Side::both() {
            let is_centered = match side == transform.spectrum_side() {
                true if transform.operation.resized_length(self.axis).is_some() => false,
                true => transform.operation.centered().contains(&self.axis),
                false => transform.operation.is_signal_centered(),
            };
            if is_centered {
                self.doubled_offsets[side] =
                    -2 * (transform.layout(side).shape()[self.axis] / 2) as i128;
            }
        }
        if kind == FourierKind::C2r && transform.axes.last() == Some(&self.axis) {
            // Each bin also stands for its conjugate, except for those that are their own.
            let nyquist = self.length.is_multiple_of(2).then_some(self.length / 2);
            self.real_bins = [0].into_iter().chain(nyquist).collect();
            self.amplitudes.input.exceptions =
                self.real_bins.iter().map(|&bin| (bin, 0.5)).collect();
            (self.amplitudes.output.gain, self.is_result_complex) = (2.0, false);
        }
        self
    }

    fn of_basis(mut self, basis: Basis, is_orthogonal: bool) -> Self {
        let (n, last) = (self.length, self.length - 1);
        // Each row has the length, the doubled offsets, and the inputs and the outputs on an axis of symmetry.
        let (length, [alpha, beta], inputs, outputs): (_, _, &[usize], &[usize]) = match basis {
            Basis::Dct1 => (2 * n - 2, [0, 0], &[0, last], &[0, last]),
            Basis::Dct2 => (2 * n, [1, 0], &[], &[0]),
            Basis::Dct3 => (2 * n, [0, 1], &[0], &[]),
            Basis::Dst1 => (2 * n + 2, [2, 2], &[], &[]),
            Basis::Dst2 => (2 * n, [1, 2], &[], &[last]),
            Basis::Dst3 => (2 * n, [2, 1], &[last], &[]),
            Basis::Dct4 | Basis::Dst4 => (2 * n, [1, 1], &[], &[]),
        };
        let weights =
            if is_orthogonal { Io::new(SQRT_2 / 2.0, FRAC_1_SQRT_2) } else { Io::new(0.5, 1.0) };
        for (side, elements) in Side::both().zip([inputs, outputs]) {
            self.amplitudes[side].exceptions =
                elements.iter().map(|&element| (element, weights[side])).collect();
        }
        self.amplitudes.output.gain = 2.0;
        Self {
            length,
            is_result_complex: false,
            doubled_offsets: Io::new(alpha, beta),
            is_sine: matches!(basis, Basis::Dst1 | Basis::Dst2 | Basis::Dst3 | Basis::Dst4),
            ..self
        }
    }
}
