//! How the elements of an input or an output are stored: small types, planes and textures.

use crate::ElementType;
use crate::side::Io;

/// The type in memory of the reals of an input or an output, or of each part of its complex numbers.
///
/// Arithmetic and intermediate results stay in `f32`, and no device feature is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// The type of the transform's [`Precision`](crate::Precision).
    #[default]
    Full,
    /// [`f16`](crate::f16). Each result must be within ±65504 after scaling.
    F16,
    /// [`i16`]. A result is rounded to the nearest integer, with ties to even, and saturates at -32768
    /// and 32767. NaN becomes 0.
    I16,
    /// [`i8`], for the input only.
    I8,
    /// [`u8`], for the input only.
    U8,
    /// [`bf16`](crate::bf16), which has the range of `f32` and 8 significant bits.
    Bf16,
}

/// Where the imaginary parts of planar data are stored. The strides and the offset of planar data count
/// reals, not complex numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Planes {
    /// The imaginary parts are in a buffer of their own, with the same layout as the real parts. Pass
    /// the two buffers as `(re, im)`.
    Buffers,
    /// Each imaginary part is this many reals after its real part, in the same buffer or slice.
    Offset(usize),
}

/// Converts each stored real, or each part of a complex number, to `stored * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    pub scale: f64,
    pub offset: f64,
}

/// The properties of a texture format that validation needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TexelFormat {
    /// The format's name in lower case, which is how WGSL spells a storage texture's format.
    pub name: String,
    pub channels: usize,
    /// Whether a texture of this format can be the input, and whether it can be the output.
    pub is_supported: Io<bool>,
}

/// How a packed array maps to a texture, starting at the texture's origin. Kernels address an element
/// by its row-major position in the array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Texels {
    pub format: String,
    /// The axis that runs over the elements of one texel, if a texel can hold several.
    pub channel_axis: Option<usize>,
    /// The number of elements that are in use in each texel.
    pub per_texel: usize,
    /// The number of texels in a row of the array.
    pub width: usize,
    /// The number of rows in a layer of the array.
    pub height: usize,
    /// Whether the array has several layers, so that the texture is bound as a 2-D array.
    pub is_layered: bool,
}

impl Storage {
    /// Returns the type in memory of an element whose type during the computation is `full`.
    pub(crate) fn of(self, full: ElementType) -> ElementType {
        use ElementType::{
            Bf16, ComplexBf16, ComplexF16, ComplexI8, ComplexI16, ComplexU8, F16, I8, I16, U8,
        };
        let (real, complex) = match self {
            Self::Full => return full,
            Self::F16 => (F16, ComplexF16),
            Self::Bf16 => (Bf16, ComplexBf16),
            Self::I16 => (I16, ComplexI16),
            Self::I8 => (I8, ComplexI8),
            Self::U8 => (U8, ComplexU8),
        };
        if full.is_complex() { complex } else { real }
    }
}

impl Texels {
    pub fn new(format: String, channel_axis: Option<usize>, shape: &[usize]) -> Self {
        let per_texel = channel_axis.map_or(1, |axis| shape[axis]);
        let [width, height, layers] = extent(shape, channel_axis);
        Self { format, channel_axis, per_texel, width, height, is_layered: layers > 1 }
    }

    /// Returns the width, the height and the number of layers that an array of this shape covers.
    pub fn extent(&self, shape: &[usize]) -> [usize; 3] {
        extent(shape, self.channel_axis)
    }
}

fn extent(shape: &[usize], channel_axis: Option<usize>) -> [usize; 3] {
    let mut innermost_first = shape[..channel_axis.unwrap_or(shape.len())].iter().rev().copied();
    let width = innermost_first.next().unwrap_or(1);
    let height = innermost_first.next().unwrap_or(1);
    [width, height, innermost_first.product()]
}
