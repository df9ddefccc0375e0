//! How elements are stored: their type, their planes, and whether they are in a texture.

use crate::Storage;
use crate::storage::Texels;

/// The storage format of a kernel's input or output. The default is a buffer of interleaved numbers
/// in the kernel's own precision.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StorageFormat {
    pub storage: Storage,
    pub imaginary: Imaginary,
    /// Whether a scale and an offset are applied to each value that is read.
    pub converts: bool,
    /// Whether the elements are the conjugates of the kernel's values.
    pub is_conjugated: bool,
    /// The layout of the texture that holds the elements, if they are not in a buffer.
    pub texels: Option<Texels>,
}

/// Where an element's imaginary part is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Imaginary {
    /// It directly follows the real part.
    #[default]
    Adjacent,
    /// It is in a second plane, whose distance [`FormatArguments`](super::FormatArguments) gives.
    SameBinding,
    /// It is in a second plane that has a binding of its own.
    OwnBinding,
}

impl StorageFormat {
    /// Returns whether the elements are accessed as in the default format.
    pub fn is_plain(&self) -> bool {
        *self == Self { is_conjugated: self.is_conjugated, ..Self::default() }
    }

    pub fn is_planar(&self) -> bool {
        self.imaginary != Imaginary::Adjacent
    }

    /// Returns the number of lines that have an element in each texel, or 1 for a buffer. A store
    /// has to write all of a texel at once.
    pub fn lines_per_texel(&self) -> usize {
        self.texels.as_ref().map_or(1, |texels| texels.per_texel)
    }
}
