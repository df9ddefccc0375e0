//! The resources that a kernel binds.

use crate::side::Side;

/// A buffer or a texture that a kernel binds in group 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// The uniform buffer of [`Arguments`](super::Arguments).
    Arguments,
    Input,
    /// The output. With [`Sharing::OneBinding`], it holds the input too.
    Output,
    Tables,
    Filter,
    /// A second set of arguments whose offsets and strides count elements in row-major order, and
    /// not addresses. A callback's index is decoded from that number.
    Numbering,
    /// The plane of imaginary parts of the input or of the output.
    Imaginary(Side),
    /// The uniform buffer of [`FormatArguments`](super::FormatArguments).
    Format,
    /// The uniform buffer of [`TermArguments`](super::TermArguments).
    Terms,
}

/// How a shader declares a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Uniform,
    Read,
    ReadWrite,
}

/// How the input and the output are bound. wgpu cannot bind one buffer as both read-only and
/// writable, so sides that share a buffer need a kernel of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sharing {
    /// The sides are in different buffers, and the input is read-only.
    TwoBuffers,
    /// One writable binding covers both sides.
    OneBinding,
    /// One buffer has two writable bindings, because the sides are too far apart for one.
    TwoBindings,
}
