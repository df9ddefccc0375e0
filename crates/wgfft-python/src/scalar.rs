//! The types of number in NumPy arrays and on the device, and the conversions between them.

use bytemuck::{Pod, Zeroable};
use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use wgfft::{Complex, Complex64, Element, f16};

/// The type of a real number, or of one part of a complex number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarType {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

/// A NumPy dtype that wgfft can read and write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dtype {
    pub scalar: ScalarType,
    pub is_complex: bool,
    /// Whether the byte order is the opposite of the host's.
    pub is_swapped: bool,
    pub bytes: usize,
}

/// The Rust type that stands for a [`ScalarType`].
pub trait Scalar: Pod {
    const TYPE: ScalarType;

    fn to_f64(self) -> f64;

    /// Rounds to the nearest value. An integer that is out of range wraps, as in NumPy's arithmetic.
    fn from_f64(value: f64) -> Self;
}

/// An element type that the device computes with.
pub trait Value: Element {
    const DTYPE: Dtype;

    fn to_complex(self) -> Complex64;

    /// A real type ignores the imaginary part.
    fn from_complex(value: Complex64) -> Self;
}

/// NumPy's boolean. Any byte other than 0 is true.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bool(u8);

impl Dtype {
    pub fn is_double(self) -> bool {
        self.scalar == ScalarType::F64
    }

    /// Fails unless this is one of the four [`Value`] types.
    pub fn check_is_value(self) -> PyResult<Self> {
        match self.scalar {
            ScalarType::F32 | ScalarType::F64 if !self.is_swapped => Ok(self),
            _ => Err(PyTypeError::new_err("the GPU holds only floating-point types")),
        }
    }

    const fn native<S: Scalar>(is_complex: bool) -> Self {
        let bytes = size_of::<S>() * if is_complex { 2 } else { 1 };
        Self { scalar: S::TYPE, is_complex, is_swapped: false, bytes }
    }
}

impl FromPyObject<'_, '_> for Dtype {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let dtype = object.cast::<PyArrayDescr>()?;
        let (kind, bytes) = (dtype.kind(), dtype.itemsize());
        let scalar = match (kind, bytes) {
            (b'b', 1) => ScalarType::Bool,
            (b'i', 1) => ScalarType::I8,
            (b'i', 2) => ScalarType::I16,
            (b'i', 4) => ScalarType::I32,
            (b'i', 8) => ScalarType::I64,
            (b'u', 1) => ScalarType::U8,
            (b'u', 2) => ScalarType::U16,
            (b'u', 4) => ScalarType::U32,
            (b'u', 8) => ScalarType::U64,
            (b'f', 2) => ScalarType::F16,
            (b'f', 4) | (b'c', 8) => ScalarType::F32,
            (b'f', 8) | (b'c', 16) => ScalarType::F64,
            _ => return Err(PyTypeError::new_err(format!("wgfft cannot use {}", &*dtype))),
        };
        let is_swapped = dtype.is_native_byteorder() == Some(false);
        Ok(Self { scalar, is_complex: kind == b'c', is_swapped, bytes })
    }
}

macro_rules! impl_scalar {
    ($($type:ty, $variant:ident: |$x:ident| $to_f64:expr, $from_f64:expr;)*) => {$(
        impl Scalar for $type {
            const TYPE: ScalarType = ScalarType::$variant;

            fn to_f64(self) -> f64 {
                let $x = self;
                $to_f64
            }

            fn from_f64($x: f64) -> Self {
                $from_f64
            }
        }
    )*};
}

impl_scalar! {
    Bool, Bool: |x| (x.0 != 0).into(), Bool((x.round() != 0.0).into());
    i8, I8: |x| x.into(), i64::from_f64(x) as i8;
    i16, I16: |x| x.into(), i64::from_f64(x) as i16;
    i32, I32: |x| x.into(), i64::from_f64(x) as i32;
    i64, I64: |x| x as f64, x.round() as i64;
    u8, U8: |x| x.into(), i64::from_f64(x) as u8;
    u16, U16: |x| x.into(), i64::from_f64(x) as u16;
    u32, U32: |x| x.into(), i64::from_f64(x) as u32;
    u64, U64: |x| x as f64, i64::from_f64(x) as u64;
    f16, F16: |x| x.into(), f16::from_f64(x);
    f32, F32: |x| x.into(), x as f32;
    f64, F64: |x| x, x;
}

macro_rules! impl_value {
    ($($real:ty),*) => {$(
        impl Value for $real {
            const DTYPE: Dtype = Dtype::native::<$real>(false);

            fn to_complex(self) -> Complex64 {
                self.to_f64().into()
            }

            fn from_complex(value: Complex64) -> Self {
                Self::from_f64(value.re)
            }
        }

        impl Value for Complex<$real> {
            const DTYPE: Dtype = Dtype::native::<$real>(true);

            fn to_complex(self) -> Complex64 {
                Complex::new(self.re.to_f64(), self.im.to_f64())
            }

            fn from_complex(value: Complex64) -> Self {
                Complex::new(Scalar::from_f64(value.re), Scalar::from_f64(value.im))
            }
        }
    )*};
}

impl_value!(f32, f64);

/// Evaluates an expression in which `$name` is the [`Scalar`] for a [`ScalarType`].
macro_rules! with_scalar_type {
    ($scalar:expr, $name:ident => $body:expr) => {
        with_scalar_type!(
            $scalar, $name, $body, Bool: $crate::scalar::Bool, I8: i8, I16: i16, I32: i32, I64: i64,
            U8: u8, U16: u16, U32: u32, U64: u64, F16: wgfft::f16, F32: f32, F64: f64
        )
    };
    ($scalar:expr, $name:ident, $body:expr, $($variant:ident: $type:ty),*) => {
        match $scalar {$(
            $crate::scalar::ScalarType::$variant => {
                type $name = $type;
                $body
            }
        )*}
    };
}

/// Evaluates an expression in which `$name` is the [`Value`] for a [`Dtype`] of the device.
macro_rules! with_value_type {
    ($dtype:expr, $name:ident => $body:expr) => {
        with_value_type!(
            $dtype, $name, $body, (false, false): f32, (true, false): f64,
            (false, true): wgfft::Complex32, (true, true): wgfft::Complex64
        )
    };
    ($dtype:expr, $name:ident, $body:expr, $($pattern:tt: $type:ty),*) => {
        match ($dtype.is_double(), $dtype.is_complex) {$(
            $pattern => {
                type $name = $type;
                $body
            }
        )*}
    };
}

pub(crate) use {with_scalar_type, with_value_type};
