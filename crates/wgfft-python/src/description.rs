//! Translates the Python layer's description of a transform into a [`wgfft::Transform`].

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wgfft::{Basis, Mode, Norm, Precision, Transform};

use crate::scalar::Dtype;

/// The fields of `wgfft._transform.Transform`, which documents them.
#[derive(FromPyObject)]
pub struct Description {
    kind: String,
    shape: Vec<usize>,
    axes: Vec<usize>,
    input_shape: Vec<usize>,
    output_shape: Vec<usize>,
    pub input_dtype: Dtype,
    pub output_dtype: Dtype,
    is_inverse: bool,
    conjugates_spectrum: bool,
    norm: String,
    scale: f64,
    filter_shape: Vec<usize>,
    mode: String,
}

/// The fields of `wgfft._plan_cache.Placement`, which documents them.
#[derive(FromPyObject)]
pub struct Placement {
    input_strides: Vec<usize>,
    output_strides: Vec<usize>,
    input_offset: usize,
    output_offset: usize,
    is_in_place: bool,
}

/// The fields of `wgfft.Callbacks`.
#[derive(FromPyObject)]
pub struct Callbacks {
    source: String,
    load: Option<String>,
    store: Option<String>,
}

impl Description {
    /// A transform in f64 is emulated if the device has no f64. Python has checked that this is allowed.
    pub fn transform(&self, has_f64: bool) -> PyResult<Transform> {
        let precision = match (self.input_dtype.is_double(), has_f64) {
            (false, _) => Precision::Single,
            (true, true) => Precision::Double,
            (true, false) => Precision::EmulatedDouble,
        };
        let mut transform = self.of_kind()?;
        if self.is_inverse {
            transform = transform.inverse();
        }
        if self.conjugates_spectrum {
            transform = transform.conjugate_spectrum();
        }
        if self.filter_shape.is_empty() {
            transform = transform.input_shape(&self.input_shape);
        }
        let norms = [
            ("none", Norm::None),
            ("backward", Norm::Backward),
            ("ortho", Norm::Ortho),
            ("forward", Norm::Forward),
        ];
        let norm = look_up(&self.norm, &norms)?;
        Ok(transform.axes(&self.axes).precision(precision).normalize(norm).scale(self.scale))
    }

    /// Returns the size of the input and the output together.
    pub fn bytes(&self) -> u64 {
        let bytes = |shape: &[usize], dtype: Dtype| {
            shape.iter().fold(dtype.bytes as u64, |bytes, &n| bytes.saturating_mul(n as u64))
        };
        let input = bytes(&self.input_shape, self.input_dtype);
        input.saturating_add(bytes(&self.output_shape, self.output_dtype))
    }

    fn of_kind(&self) -> PyResult<Transform> {
        let Self { shape, filter_shape: filter, .. } = self;
        let modes = [("full", Mode::Full), ("same", Mode::Same), ("valid", Mode::Valid)];
        let mode = || look_up(&self.mode, &modes);
        let bases = [
            ("dct1", Basis::Dct1),
            ("dct2", Basis::Dct2),
            ("dct3", Basis::Dct3),
            ("dct4", Basis::Dct4),
            ("dst1", Basis::Dst1),
            ("dst2", Basis::Dst2),
            ("dst3", Basis::Dst3),
            ("dst4", Basis::Dst4),
        ];
        Ok(match (&self.kind[..], self.input_dtype.is_complex) {
            ("c2c", _) => Transform::c2c(shape),
            ("r2c", _) => Transform::r2c(shape),
            ("c2r", _) => Transform::c2r(shape),
            ("convolve", false) => Transform::convolve_real(shape, filter, mode()?),
            ("convolve", true) => Transform::convolve_complex(shape, filter, mode()?),
            ("correlate", true) => Transform::correlate_complex(shape, filter, mode()?),
            (name, _) => Transform::r2r(shape, &[look_up(name, &bases)?]),
        })
    }
}

impl Placement {
    pub fn apply_to(&self, transform: Transform) -> Transform {
        let transform = transform
            .input_strides(&self.input_strides)
            .output_strides(&self.output_strides)
            .input_offset(self.input_offset)
            .output_offset(self.output_offset);
        if self.is_in_place { transform.in_place() } else { transform }
    }
}

impl Callbacks {
    pub fn apply_to(&self, transform: Transform) -> Transform {
        let mut callbacks = wgfft::Callbacks::new(&self.source);
        if let Some(load) = &self.load {
            callbacks = callbacks.load(load);
        }
        if let Some(store) = &self.store {
            callbacks = callbacks.store(store);
        }
        transform.callbacks(callbacks)
    }
}

pub fn look_up<T: Copy>(name: &str, table: &[(&str, T)]) -> PyResult<T> {
    let entry = table.iter().find(|(key, _)| *key == name);
    entry.map(|&(_, value)| value).ok_or_else(|| PyValueError::new_err(format!("unknown: {name}")))
}
