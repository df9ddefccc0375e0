//! The caller's WGSL functions, which a transform calls on each element.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::side::{Io, Side};
use crate::strides::row_major;

/// Your own WGSL functions, which a transform calls on each element that it loads or stores.
///
/// ```
/// use wgfft::{Callbacks, Transform};
///
/// let gains = Callbacks::new(
///     "@group(1) @binding(0) var<storage> gains: array<Real>;
///
///     fn calibrated(sample: Real, index: array<u32, 2>) -> Real {
///         return sample * gains[index[0]];
///     }",
/// );
/// let channels = Transform::r2c(&[512]).batch(96).callbacks(gains.load("calibrated"));
/// ```
///
/// - `Real` is declared for you, as `f32` or `f64`. The type of an element, called `T` below, is
///   `Real` or `vec2<Real>`.
/// - `index` is the element's index in the [shape](crate::Layout::shape) of its side, with the batch
///   axis first. Where the methods below say `RANK`, write the number of axes of that shape.
/// - A side that has a callback must have fewer than 2³² elements.
/// - Uniform and storage buffers must be declared in `@group(1)`. Supply them with
///   [`Plan::with_binding`](crate::Plan::with_binding).
/// - A load may be called more than once for an element. A store is called exactly once.
/// - At module scope, the names of WGSL's built-ins and names that start with `wgfft_` are reserved.
///
/// The source may also use the following names, unless it declares them itself. `Complex` stands for
/// `vec2<Real>` here.
///
/// | Name | Meaning |
/// | --- | --- |
/// | `input_shape`, `output_shape`, `spectrum_shape` | Constants of the type `array<u32, RANK>`, with the shapes that were planned. Only a [round trip](crate::Transform::round_trip) has the last, and a [`Stream`](crate::Stream) has none. Using one makes each new shape compile a kernel. |
/// | `complex_multiply(a, b)`, `complex_divide(a, b)` | The product and the quotient of two `Complex`. |
/// | `complex_conjugate(z)`, `complex_times_i(z)` | These return a `Complex`. |
/// | `complex_norm_squared(z)` | This returns the `Real` `re² + im²`. |
/// | `complex_from_turns(t)` | The `Complex` `exp(2πi t)`, at full precision. WGSL's `sin` promises only 11 bits. |
/// | `signed_frequency(k, n)` | The frequency of bin `k` of `n`, as a `Real`. It is `k - n` from the middle on. |
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Callbacks {
    pub(crate) source: Arc<str>,
    pub(crate) functions: Io<Option<Function>>,
    /// The name of the function that a round trip applies to each bin.
    pub(crate) spectrum: Option<String>,
    pub(crate) constants: BTreeMap<String, Constant>,
    /// Whether one side was given both a function that replaces its buffer and one that does not,
    /// which validation reports.
    pub(crate) has_conflict: bool,
}

/// The value of a [named constant](Callbacks::constant). Floats and integers convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// A number that can be used as an `f32` or an `f64`.
    Float(f64),
    /// A number that can be used as any numeric type that holds it.
    Integer(i64),
}

/// The caller's WGSL, with the declarations that the library adds to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallbackSource {
    pub text: Arc<str>,
    /// The declarations of the caller's named constants.
    pub constants: String,
    /// The shapes whose names occur in the text. No other is listed, so that kernels do not depend on them.
    pub shapes: Vec<(&'static str, Vec<usize>)>,
}

/// The function that the caller named for one side.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: String,
    pub replaces_buffer: bool,
}

/// The validated callback of one array, with everything that a kernel needs to call it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callback {
    pub source: CallbackSource,
    pub function: String,
    /// Whether the function supplies or consumes the elements, so that the side has no buffer.
    pub replaces_buffer: bool,
    pub is_complex: bool,
    /// The shape in which the elements are numbered, without its first axis. Along a signal it is longer
    /// than the array, so that the kernel depends neither on the batch count nor on the signal's length.
    pub inner_shape: Vec<usize>,
    /// In a stream, the axis of time. The index along it continues from the earlier blocks.
    pub stream_axis: Option<usize>,
}

impl Callbacks {
    /// Takes the source of a WGSL module, which is validated during planning. Name its functions with
    /// the other methods.
    pub fn new(wgsl: &str) -> Self {
        Self {
            source: wgsl.into(),
            functions: Io::splat(None),
            spectrum: None,
            constants: BTreeMap::new(),
            has_conflict: false,
        }
    }

    /// Passes each input through `fn(value: T, index: array<u32, RANK>) -> T`.
    pub fn load(self, function: &str) -> Self {
        self.with_function(Side::Input, function, false)
    }

    /// Takes each input from `fn(index: array<u32, RANK>) -> T`. The plan then has no input: give
    /// `()` for its buffer, or an empty slice.
    pub fn replace_input(self, function: &str) -> Self {
        self.with_function(Side::Input, function, true)
    }

    /// Passes each output through `fn(value: T, index: array<u32, RANK>) -> T`.
    pub fn store(self, function: &str) -> Self {
        self.with_function(Side::Output, function, false)
    }

    /// Passes each output to `fn(value: T, index: array<u32, RANK>)`. The plan then has no output:
    /// give `()` for its buffer.
    pub fn replace_output(self, function: &str) -> Self {
        self.with_function(Side::Output, function, true)
    }

    /// Passes each bin of a [round trip](crate::Transform::round_trip) through
    /// `fn(value: T, index: array<u32, RANK>) -> T`, between its two transforms.
    ///
    /// The value and the index are those that the forward transform alone would give its output. The
    /// function may be called more than once for a bin.
    pub fn spectrum(mut self, function: &str) -> Self {
        self.spectrum = Some(function.into());
        self
    }

    /// Declares `const name = value;` for the source. It takes the type of the expression that uses it.
    ///
    /// A new value compiles a new kernel, so use a uniform buffer for one that changes often.
    pub fn constant(mut self, name: &str, value: impl Into<Constant>) -> Self {
        self.constants.insert(name.into(), value.into());
        self
    }

    fn with_function(mut self, side: Side, function: &str, replaces_buffer: bool) -> Self {
        let earlier =
            self.functions[side].replace(Function { name: function.into(), replaces_buffer });
        self.has_conflict |=
            earlier.is_some_and(|earlier| earlier.replaces_buffer != replaces_buffer);
        self
    }
}

macro_rules! constants {
    ($variant:ident: $($number:ty),*) => {$(
        impl From<$number> for Constant {
            fn from(value: $number) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

constants!(Float: f32, f64);
constants!(Integer: i32, u32, i64);

impl From<usize> for Constant {
    fn from(value: usize) -> Self {
        i64::try_from(value).map_or(Self::Float(value as f64), Self::Integer)
    }
}

impl Callback {
    /// Returns the row-major strides of the side's shape. A kernel tracks each element's row-major
    /// position, and divides that by these strides to get the callback's index.
    pub fn index_strides(&self) -> Vec<usize> {
        row_major(&[&[1], &self.inner_shape[..]].concat())
    }
}
