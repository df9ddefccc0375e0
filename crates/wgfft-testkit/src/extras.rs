//! The options that a case can add to a plain Fourier transform.

use wgfft::{Basis, Form};

use crate::convolution::Filter;

/// The default value adds nothing.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// The axes that have a window function.
    pub windows: Vec<usize>,
    /// Whether the window functions are Hann windows. Otherwise they are tables of noise.
    pub has_hann_windows: bool,
    /// The form of the output. A case with decibels cannot have a store callback.
    pub form: Form,
    /// Whether a load callback multiplies each input by a gain.
    pub loads: bool,
    /// Whether that callback reads its gains from a bound buffer instead of computing them.
    pub has_gain_buffer: bool,
    /// Whether a callback generates the input.
    pub replaces_input: bool,
    /// Whether a store callback multiplies each output by a gain, and counts its own calls.
    pub stores: bool,
    /// A filter makes the case a convolution or a correlation, whatever its kind is.
    pub filter: Option<Filter>,
    /// Whether the plan is given the filter's spectrum instead of its taps.
    pub filter_as_spectrum: bool,
    /// A basis for each transformed axis makes the case an R2R, whatever its kind is.
    pub bases: Vec<Basis>,
    /// Whether an R2R is orthonormal.
    pub is_ortho: bool,
    pub is_centered: bool,
    pub conjugates_spectrum: bool,
    /// The shape of an input that is padded with zeros. No axis may be longer than the transform's.
    pub input_shape: Option<Vec<usize>>,
    /// The shape that the output is cropped to.
    pub output_shape: Option<Vec<usize>>,
}
