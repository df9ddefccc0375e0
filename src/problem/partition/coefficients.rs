//! The arrays that a step multiplies its data by, or adds to it. They are as large as the data, so they are uploaded
//! with each chunk.

use num_complex::Complex64;

use super::host_array::{HostArray, Place};
use crate::contour::Spiral;
use crate::problem::layout::{Layout, StridedArray};
use crate::problem::validated::Problem;
use crate::side::Io;
use crate::{Precision, Window};

/// A complex array with the shape of the data. Its strides are 0 along the axes that it does not vary along.
#[derive(Clone, Debug)]
pub struct Coefficients {
    pub source: CoefficientSource,
    pub layout: Layout,
}

#[derive(Clone, Debug)]
pub enum CoefficientSource {
    /// An earlier trip has computed the coefficients.
    Stored(Place),
    /// The host computes each coefficient from its position in the layout.
    Computed(Formula),
}

/// The function `amplitude(i) * exp(-2πi * exponent(i) / order)`, times any factor of a contour.
#[derive(Clone, Debug)]
pub struct Formula {
    pub order: usize,
    exponent: Exponent,
    amplitudes: Amplitudes,
    pub contour_factor: Option<ContourFactor>,
}

/// One of the three factors of a chirp-z transform. Their phases are not roots of unity.
#[derive(Clone, Copy, Debug)]
pub enum ContourFactor {
    Input(Spiral),
    Output(Spiral),
    /// Bluestein's filter, in a line of `period` points. It covers the lags from `1 - points.input` to `points.output - 1`.
    Filter {
        spiral: Spiral,
        points: Io<usize>,
        period: usize,
    },
}

#[derive(Clone, Debug)]
enum Exponent {
    /// The product of the row and the column, in a matrix with rows of this length.
    Twiddle { row_length: usize, is_inverse: bool },
    /// A polynomial whose coefficients are below the order, with the constant first.
    Polynomial([usize; 3]),
    /// `factor * d²`, where `d` is the index, or from `positive` on the index minus the `period`.
    Chirp { factor: usize, positive: usize, period: usize },
}

/// The real weights of the elements of a line.
#[derive(Clone, Debug)]
pub struct Amplitudes {
    pub gain: f64,
    /// The elements that have a further weight.
    pub exceptions: Vec<(usize, f64)>,
    /// A window function, with the number of elements that it spans.
    pub window: Option<(Window, usize)>,
}

impl Coefficients {
    /// Returns the values of a temporary, which are repeated along each axis where it has only one.
    pub fn stored(temporary: &HostArray, shape: &[usize]) -> Self {
        let layout = temporary.layout.broadcast_to(shape);
        Self { source: CoefficientSource::Stored(temporary.place), layout }
    }

    /// Returns the values of a formula along one axis of an array of this shape.
    pub fn along(axis: usize, shape: &[usize], precision: Precision, formula: Formula) -> Self {
        let strides = (0..shape.len()).map(|other| usize::from(other == axis)).collect();
        let array = StridedArray { shape: shape.to_vec(), strides, offset: 0 };
        let layout = Layout::of_valid(precision.complex(), array);
        Self { source: CoefficientSource::Computed(formula), layout }
    }

    /// Returns the coefficients for a view of the data, such as a part of it.
    pub fn viewed(&self, view: impl Fn(&HostArray) -> HostArray) -> Self {
        let array = HostArray::plain(Place::One, self.layout.clone());
        Self { source: self.source.clone(), layout: view(&array).layout }
    }

    /// Returns the layout on the device, for the chunks of this template.
    pub fn on_device(&self, template: &Problem) -> Layout {
        self.layout.part(&[], template.shape()).dense()
    }
}

impl Formula {
    const ONE: Self = Self {
        order: 1,
        exponent: Exponent::Polynomial([0; 3]),
        amplitudes: Amplitudes::ONES,
        contour_factor: None,
    };

    /// Returns the weights of a window function that spans this many elements.
    pub fn window(window: Window, length: usize) -> Self {
        let amplitudes = Amplitudes { window: Some((window, length)), ..Amplitudes::ONES };
        Self { amplitudes, ..Self::ONE }
    }

    pub fn of_contour(factor: ContourFactor, amplitudes: Amplitudes) -> Self {
        Self { contour_factor: Some(factor), amplitudes, ..Self::ONE }
    }

    /// Returns the twiddles between two factors of a line, as a matrix with rows of `row_length`.
    pub fn twiddles(length: usize, row_length: usize, is_inverse: bool) -> Self {
        let exponent = Exponent::Twiddle { row_length, is_inverse };
        Self { order: length, exponent, ..Self::ONE }
    }

    /// Returns a formula whose exponent has these coefficients, with the constant first.
    pub fn polynomial(order: usize, coefficients: [i128; 3], amplitudes: Amplitudes) -> Self {
        let coefficients = coefficients.map(|it| it.rem_euclid(order as i128) as usize);
        // Without phases, the host needs no table of roots.
        let order = if coefficients == [0; 3] { 1 } else { order };
        Self { order, exponent: Exponent::Polynomial(coefficients), amplitudes, ..Self::ONE }
    }

    /// Returns the exponents `factor * d²` in a periodic line, whose first `positive` points have `d >= 0`.
    pub fn chirp(order: usize, factor: i128, positive: usize, period: usize) -> Self {
        let factor = factor.rem_euclid(order as i128) as usize;
        let exponent = Exponent::Chirp { factor, positive, period };
        Self { order, exponent, ..Self::ONE }
    }

    /// Returns whether every value is 1.
    pub fn is_one(&self) -> bool {
        let Amplitudes { gain, exceptions, window } = &self.amplitudes;
        let has_no_phase = self.order == 1 && self.contour_factor.is_none();
        has_no_phase && *gain == 1.0 && exceptions.is_empty() && window.is_none()
    }

    /// Returns the exponent at an index. It is exact, and below the order.
    pub fn exponent(&self, index: usize) -> usize {
        let times = |a: usize, b: usize| match a.checked_mul(b) {
            Some(product) => product % self.order,
            None => (a as u128 * b as u128 % self.order as u128) as usize,
        };
        match self.exponent {
            Exponent::Twiddle { row_length, is_inverse } => {
                match (index / row_length) * (index % row_length) {
                    product if is_inverse && product > 0 => self.order - product,
                    product => product,
                }
            }
            Exponent::Polynomial([constant, linear, quadratic]) => {
                (constant + times(linear + times(quadratic, index), index)) % self.order
            }
            Exponent::Chirp { factor, positive, period } => {
                let distance = if index < positive { index } else { period - index };
                times(times(factor, distance), distance)
            }
        }
    }

    pub fn amplitude(&self, index: usize) -> f64 {
        let Amplitudes { gain, exceptions, window } = &self.amplitudes;
        let exceptions = exceptions.iter().filter(|(element, _)| *element == index);
        let windowed = window.iter().map(|(window, length)| window.weight(index, *length));
        gain * exceptions.map(|(_, weight)| *weight).chain(windowed).product::<f64>()
    }
}

impl ContourFactor {
    pub fn at(self, index: usize) -> Complex64 {
        match self {
            Self::Input(spiral) => spiral.first_point_power(index) * spiral.chirp(index),
            Self::Output(spiral) => spiral.chirp(index),
            Self::Filter { spiral, points, .. } if index < points.output => {
                spiral.chirp(index).inv()
            }
            Self::Filter { spiral, points, period } if period - index < points.input => {
                spiral.chirp(period - index).inv()
            }
            // Off the unit circle, the chirp at the other lags could be far larger than those that are needed.
            Self::Filter { .. } => Complex64::ZERO,
        }
    }
}

impl Amplitudes {
    pub const ONES: Self = Self { gain: 1.0, exceptions: Vec::new(), window: None };
}
