use std::fmt;

use num_complex::Complex32;

/// The type of the numbers on one side of a transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementType {
    /// [`f32`].
    F32,
    /// [`Complex32`]: two `f32`, the real part first.
    Complex32,
}

impl ElementType {
    /// The size of one element.
    pub const fn bytes(self) -> usize {
        match self {
            Self::F32 => size_of::<f32>(),
            Self::Complex32 => size_of::<Complex32>(),
        }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::Complex32 => "Complex32",
        })
    }
}

/// A Rust type that [`Plan::run`](crate::Plan::run) takes or returns.
pub trait Element: bytemuck::Pod + sealed::Sealed {
    /// The same type, as a value.
    const TYPE: ElementType;
}

impl Element for f32 {
    const TYPE: ElementType = ElementType::F32;
}

impl Element for Complex32 {
    const TYPE: ElementType = ElementType::Complex32;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for f32 {}
    impl Sealed for super::Complex32 {}
}
