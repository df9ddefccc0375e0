use std::fmt;

use num_complex::{Complex32, Complex64};

/// The floating-point type that a transform computes in, reads and writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// [`f32`], which every device has.
    #[default]
    Single,
    /// [`f64`], which needs `wgpu::Features::SHADER_F64`. Only Vulkan offers that.
    Double,
}

/// The type of the numbers on one side of a transform.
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
}

/// What is stored of each result. All but the value itself are real.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// `z`.
    #[default]
    Value,
    /// `|z|`.
    Magnitude,
    /// `|z|²`.
    Power,
    /// `20 log₁₀ |z|`. Zero counts as the smallest normal number, which is -759 dB in `f32`.
    Decibels,
}

impl Precision {
    pub(crate) fn real(self) -> ElementType {
        match self {
            Self::Single => ElementType::F32,
            Self::Double => ElementType::F64,
        }
    }

    pub(crate) fn complex(self) -> ElementType {
        match self {
            Self::Single => ElementType::Complex32,
            Self::Double => ElementType::Complex64,
        }
    }

    pub(crate) fn element(self, is_complex: bool) -> ElementType {
        if is_complex { self.complex() } else { self.real() }
    }

    /// The bytes of `x`, rounded to this precision.
    pub(crate) fn encode(self, x: f64) -> impl Iterator<Item = u8> {
        let bits = match self {
            Self::Single => (x as f32).to_bits().into(),
            Self::Double => x.to_bits(),
        };
        bits.to_le_bytes().into_iter().take(self.real().bytes())
    }
}

impl Form {
    /// The type in memory of a result of this type.
    pub(crate) fn stored(self, result: ElementType) -> ElementType {
        match (self, result) {
            (Self::Value, _) => result,
            (_, ElementType::F32 | ElementType::Complex32) => ElementType::F32,
            (_, ElementType::F64 | ElementType::Complex64) => ElementType::F64,
        }
    }
}

impl ElementType {
    /// The size of one element.
    pub const fn bytes(self) -> usize {
        match self {
            Self::F32 => size_of::<f32>(),
            Self::F64 => size_of::<f64>(),
            Self::Complex32 => size_of::<Complex32>(),
            Self::Complex64 => size_of::<Complex64>(),
        }
    }

    pub(crate) fn is_complex(self) -> bool {
        matches!(self, Self::Complex32 | Self::Complex64)
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Complex32 => "Complex32",
            Self::Complex64 => "Complex64",
        })
    }
}

/// A Rust type that [`Plan::run`](crate::Plan::run) takes or returns.
pub trait Element: bytemuck::Pod + sealed::Sealed {
    /// The same type, as a value.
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

mod sealed {
    pub trait Sealed {}
}
