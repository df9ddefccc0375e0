//! Translates the Python layer's description of a transform into a [`wgfft::Transform`].

use std::collections::BTreeMap;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wgfft::{Basis, Complex64, Form, Mode, Norm, Precision, Reduction, Transform};

use crate::framing::Framing;
use crate::scalar::Dtype;

const FORMS: [(&str, Form); 3] =
    [("value", Form::Value), ("magnitude", Form::Magnitude), ("power", Form::Power)];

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
    filter_spectrum: Option<Py<PyAny>>,
    decimation: usize,
    resized_from: Vec<usize>,
    framing: Option<Framing>,
    form: String,
    averages_frames: bool,
    contour: Option<Contour>,
}

/// The fields of `wgfft._transform.Arc` or of `Spiral`.
#[derive(FromPyObject)]
enum Contour {
    Arc { start: f64, end: f64 },
    Spiral { w: Complex64, a: Complex64 },
}

/// The fields of `wgfft._plan_cache.Placement`, which documents them.
#[derive(FromPyObject)]
pub struct Placement {
    input_strides: Vec<usize>,
    output_strides: Vec<usize>,
    input_offset: usize,
    output_offset: usize,
    is_in_place: bool,
    pub memory_limit: Option<u64>,
}

/// The fields of `wgfft.Callbacks`.
#[derive(FromPyObject)]
pub struct Callbacks {
    source: String,
    load: Option<String>,
    store: Option<String>,
    constants: Option<BTreeMap<String, Constant>>,
}

#[derive(FromPyObject)]
enum Constant {
    Integer(i64),
    Float(f64),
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
        let norms = [
            ("none", Norm::None),
            ("backward", Norm::Backward),
            ("ortho", Norm::Ortho),
            ("forward", Norm::Forward),
        ];
        let norm = look_up(&self.norm, &norms)?;
        transform = match &self.form[..] {
            "cross" => transform.cross_spectrum(),
            form => transform.output_form(look_up(form, &FORMS)?),
        };
        if self.averages_frames {
            transform = transform.reduce_frames(Reduction::Mean);
        }
        Ok(transform.precision(precision).normalize(norm).scale(self.scale))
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
        if let Some(framing) = &self.framing {
            return self.stft(framing);
        }
        let Self { shape, output_shape, .. } = self;
        let transform = match (&self.kind[..], &self.contour) {
            (_, Some(contour)) => {
                let contour = contour.with_points(output_shape[self.axes[0]]);
                self.accepting_input(Transform::czt(shape, contour))
            }
            ("convolve" | "correlate", _) => self.convolution()?,
            ("resample", _) if self.input_dtype.is_complex => {
                Transform::c2c(shape).resample(output_shape)
            }
            ("resample", _) => Transform::r2c(shape).resample(output_shape),
            _ => self.fourier_or_trig()?,
        };
        Ok(transform.axes(&self.axes))
    }

    fn fourier_or_trig(&self) -> PyResult<Transform> {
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
        let mut transform = match &self.kind[..] {
            "c2c" => Transform::c2c(&self.shape),
            "r2c" => Transform::r2c(&self.shape),
            "c2r" => Transform::c2r(&self.shape),
            name => Transform::r2r(&self.shape, &[look_up(name, &bases)?]),
        };
        if self.is_inverse {
            transform = transform.inverse();
        }
        if self.conjugates_spectrum {
            transform = transform.conjugate_spectrum();
        }
        Ok(match self.resized_from.is_empty() {
            true => transform.input_shape(&self.input_shape),
            false => transform.resize_spectrum(&self.resized_from),
        })
    }

    fn convolution(&self) -> PyResult<Transform> {
        let modes = [
            ("full", Mode::Full),
            ("same", Mode::Same),
            ("valid", Mode::Valid),
            ("circular", Mode::Circular),
        ];
        let constructor = match (self.kind == "correlate", self.output_dtype.is_complex) {
            (false, false) => Transform::convolve_real,
            (false, true) => Transform::convolve_complex,
            (true, false) => Transform::correlate_real,
            (true, true) => Transform::correlate_complex,
        };
        let mut transform =
            constructor(&self.shape, &self.filter_shape, look_up(&self.mode, &modes)?);
        if self.output_dtype.is_complex {
            transform = self.accepting_input(transform);
        }
        if self.filter_spectrum.is_some() {
            transform = transform.filter_as_spectrum();
        }
        Ok(if self.decimation == 1 { transform } else { transform.decimate(self.decimation) })
    }

    fn stft(&self, framing: &Framing) -> PyResult<Transform> {
        let [rows, samples] = self.shape[..] else {
            return Err(PyValueError::new_err("an STFT's shape has two axes"));
        };
        let transform = match framing.is_onesided {
            true => Transform::stft_real(framing.stft(samples)?),
            false => self.accepting_input(Transform::stft_complex(framing.stft(samples)?)),
        };
        Ok(if self.is_inverse { transform.inverse() } else { transform }.batch(rows))
    }

    /// Lets a transform of complex data read this input, which may be real.
    fn accepting_input(&self, transform: Transform) -> Transform {
        if self.input_dtype.is_complex { transform } else { transform.real_input() }
    }
}

impl Contour {
    fn with_points(&self, points: usize) -> wgfft::Contour {
        match *self {
            Self::Arc { start, end } => wgfft::Contour::arc(points, start..end),
            Self::Spiral { w, a } => wgfft::Contour::spiral(points, w, a),
        }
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
        for (name, value) in self.constants.iter().flatten() {
            callbacks = match *value {
                Constant::Integer(value) => callbacks.constant(name, value),
                Constant::Float(value) => callbacks.constant(name, value),
            };
        }
        transform.callbacks(callbacks)
    }
}

pub fn look_up<T: Clone>(name: &str, table: &[(&str, T)]) -> PyResult<T> {
    let entry = table.iter().find(|(key, _)| *key == name);
    entry
        .map(|(_, value)| value.clone())
        .ok_or_else(|| PyValueError::new_err(format!("unknown: {name}")))
}
