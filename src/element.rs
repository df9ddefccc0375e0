//! The types of the numbers that a transform reads, computes with and writes.

use std::fmt;

use half::{bf16, f16};
use num_complex::{Complex, Complex32, Complex64};

/// The floating-point type that a transform computes in. The input and the output have this type
/// too, unless they are given another [`Storage`](crate::Storage).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// [`f32`], which every device supports.
    #[default]
    Single,
    /// [`f64`], which needs `wgpu::Features::SHADER_F64`. Only Vulkan offers that feature.
    Double,
    /// [`f64`] data, computed with pairs of `f32`. It needs compute shaders, but no device feature.
    ///
    /// Results have the range of `f64`, and a relative error of about 10⁻¹⁴. Planning is
    /// [`Unsupported`](crate::ErrorKind::Unsupported) with callbacks, and on a device that fails a
    /// short test of this arithmetic.
    EmulatedDouble,
}

/// The type of the numbers in a transform's input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// [`f32`].
    F32,
    /// [`f64`].
    F64,
    /// [`Complex32`]: two `f32`, the real part first.
    Complex32,
    /// [`Complex64`]: two `f64`, the real part first.
    Complex64,
    /// [`struct@f16`].
    F16,
    /// [`i16`].
    I16,
    /// [`i8`].
    I8,
    /// [`u8`].
    U8,
    /// [`Complex<f16>`].
    ComplexF16,
    /// [`Complex<i16>`]: I, then Q.
    ComplexI16,
    /// [`Complex<i8>`].
    ComplexI8,
    /// [`Complex<u8>`].
    ComplexU8,
    /// [`struct@bf16`].
    Bf16,
    /// [`Complex<bf16>`].
    ComplexBf16,
}

/// What a transform stores for each result `z`. Every form except the value itself is real.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// The value `z` itself.
    #[default]
    Value,
    /// The magnitude, `|z|`.
    Magnitude,
    /// The power, `|z|²`.
    Power,
    /// The level `20 log₁₀ |z|`. Zero counts as the smallest normal number, which is -759 dB in `f32`.
    Decibels,
}

impl Precision {
    pub(crate) fn real(self) -> ElementType {
        match self {
            Self::Single => ElementType::F32,
            Self::Double | Self::EmulatedDouble => ElementType::F64,
        }
    }

    pub(crate) fn complex(self) -> ElementType {
        match self {
            Self::Single => ElementType::Complex32,
            Self::Double | Self::EmulatedDouble => ElementType::Complex64,
        }
    }

    /// Returns the precision's name in printed plans, labels and errors.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Single => "f32",
            Self::Double => "f64",
            Self::EmulatedDouble => "emulated f64",
        }
    }

    pub(crate) fn is_emulated(self) -> bool {
        self == Self::EmulatedDouble
    }

    pub(crate) fn element(self, is_complex: bool) -> ElementType {
        if is_complex { self.complex() } else { self.real() }
    }

    /// Returns whether `x`, rounded to this precision, is finite and neither zero nor subnormal.
    pub(crate) fn is_normal(self, x: f64) -> bool {
        match self {
            Self::Single => (x as f32).is_normal(),
            Self::Double | Self::EmulatedDouble => x.is_normal(),
        }
    }

    /// Returns the little-endian bytes of `x`, rounded to this precision.
    pub(crate) fn encode(self, x: f64) -> impl Iterator<Item = u8> {
        let bits = match self {
            Self::Single => (x as f32).to_bits().into(),
            Self::Double | Self::EmulatedDouble => x.to_bits(),
        };
        bits.to_le_bytes().into_iter().take(self.real().bytes())
    }
}

impl Form {
    /// Returns the type that this form stores for a result of the type `result`.
    pub(crate) fn stored(self, result: ElementType) -> ElementType {
        if self == Self::Value { result } else { result.part() }
    }
}

impl ElementType {
    /// Returns the size of one element in bytes.
    pub const fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::F16 | Self::Bf16 | Self::I16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
            complex => 2 * complex.part().bytes(),
        }
    }

    /// Returns the type of the real part. A real type returns itself.
    pub(crate) const fn part(self) -> Self {
        match self {
            Self::Complex32 => Self::F32,
            Self::Complex64 => Self::F64,
            Self::ComplexF16 => Self::F16,
            Self::ComplexBf16 => Self::Bf16,
            Self::ComplexI16 => Self::I16,
            Self::ComplexI8 => Self::I8,
            Self::ComplexU8 => Self::U8,
            real => real,
        }
    }

    pub(crate) fn is_complex(self) -> bool {
        self != self.part()
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::I16 => "i16",
            Self::I8 => "i8",
            Self::U8 => "u8",
            Self::Complex32 => "Complex32",
            Self::Complex64 => "Complex64",
            complex => return write!(f, "Complex<{}>", complex.part()),
        })
    }
}

/// A Rust type that [`Plan::run`](crate::Plan::run) takes or returns.
pub trait Element: bytemuck::Pod + Send + Sync + sealed::Sealed {
    /// The [`ElementType`] that stands for this Rust type.
    const TYPE: ElementType;
}

macro_rules! elements {
    ($($rust:ty => $value:ident),*) => {$(
        impl sealed::Sealed for $rust {}

        impl Element for $rust {
            const TYPE: ElementType = ElementType::$value;
        }
    )*};
}

elements!(f32 => F32, f64 => F64, Complex32 => Complex32, Complex64 => Complex64);
elements!(f16 => F16, i16 => I16, Complex<f16> => ComplexF16, Complex<i16> => ComplexI16);
elements!(bf16 => Bf16, Complex<bf16> => ComplexBf16);
elements!(i8 => I8, u8 => U8, Complex<i8> => ComplexI8, Complex<u8> => ComplexU8);

mod sealed {
    pub trait Sealed {}
}
