//! What the caller asked for, as plain data that has not been validated.

use std::collections::BTreeMap;
use std::fmt;

use super::convolution::Filter;
use super::norm::Norm;
use super::operation::FourierKind;
use super::stft::Stft;
use crate::side::{Io, Side};
use crate::storage::{Conversion, TexelFormat};
use crate::{Basis, Callbacks, Contour, Form, Planes, Precision, Reduction, Storage, Window};

/// The options that the methods of [`Transform`](crate::Transform) have set. Those methods document
/// them. Axes are numbered as the caller numbers them, without the axes that `batch` and
/// `cross_spectrum` add.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub kind: Kind,
    pub shape: Vec<usize>,
    /// The transformed axes, or `None` for all of them.
    pub axes: Option<Vec<usize>>,
    pub batch: Option<usize>,
    pub is_batch_invariant: bool,
    pub sides: Io<SideOptions>,
    pub placement: Placement,
    pub overwrite_input: bool,
    pub max_scratch_bytes: Option<u64>,
    pub precision: Precision,
    pub norm: Norm,
    pub scale: f64,
    pub is_centered: bool,
    pub is_signal_centered: bool,
    /// The shape of the signal whose spectrum the caller has or wants, if it is not the transform's own.
    pub spectrum_lengths: Option<Vec<usize>>,
    pub reduction: Option<(ReducedAxis, Reduction)>,
    pub is_cross_spectrum: bool,
    /// One in this many results of a convolution is kept.
    pub decimation: usize,
    /// Whether this is a step of a stream, whose kernels must not depend on the length of the signal.
    pub is_streamed: bool,
    pub conjugates_spectrum: bool,
    /// The window function along each axis that has one.
    pub windows: BTreeMap<usize, Window>,
    pub callbacks: Option<Callbacks>,
    /// Set if two builder calls contradict each other, which validation reports.
    pub conflict: Option<Conflict>,
    /// Whether `filter_as_spectrum` was called on a kind that has no filter, which validation reports.
    pub has_spectrum_without_filter: bool,
}

/// The kind of transform, with the options that only that kind has.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Fourier(FourierKind),
    /// A DCT or a DST.
    Trig {
        /// The bases of the forward transform: one for all transformed axes, or one for each.
        bases: Vec<Basis>,
        is_inverse: bool,
    },
    Convolution {
        filter: Filter,
        /// A convolution has no inverse, so validation returns an error if this is set.
        is_inverse: bool,
    },
    Stft {
        /// The transform of each frame.
        kind: FourierKind,
        stft: Stft,
    },
    /// A forward transform, and then its inverse.
    RoundTrip {
        forward: Box<Kind>,
        /// The shape of the inverse transform, if it is not that of the forward one.
        resampled: Option<Vec<usize>>,
    },
    ChirpZ(Contour),
    /// A copy, which only converts the elements. Streams move their data with it.
    Copy {
        is_complex: bool,
    },
}

/// The axis that a reduction runs along, as the caller named it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReducedAxis {
    Frames,
    Batch,
    OfShape(usize),
}

/// The options of the input or of the output. `None` stands for the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SideOptions {
    /// The shape of the caller's array, if it was given separately from the transform's.
    pub shape: Option<Vec<usize>>,
    pub strides: Option<Vec<usize>>,
    /// Whether the strides came from `input_like`.
    pub strides_are_from_array: bool,
    pub offset: Option<usize>,
    pub storage: Storage,
    pub planes: Option<Planes>,
    pub texture: Option<TexelFormat>,
    /// Only an input can have a conversion.
    pub conversion: Option<Conversion>,
    /// Whether the elements are real although the transform is complex. Only an input can be.
    pub is_real: bool,
    /// Only an output can have a form other than the plain value.
    pub form: Form,
}

/// How the input and the output share memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    TwoBuffers,
    /// The sides are disjoint ranges of one buffer.
    SharedBuffer,
    /// The sides are addressed from the same start of one buffer, and may overlap.
    InPlace,
}

/// A contradiction between two builder calls. It displays as the error's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict {
    /// Both `input_like` and `input_strides` were called.
    InputStrides,
    /// Both `in_place` and `shared_buffer` were called.
    Placement,
    /// Two different axes were reduced.
    Reductions,
    /// An inverse was requested after an option that cannot be inverted.
    NotInvertible,
    /// An inverse was requested of a kind that has none.
    NoInverse,
}

impl Description {
    /// Returns a description with the default for every option.
    pub fn new(kind: Kind, shape: &[usize]) -> Self {
        Self {
            kind,
            shape: shape.to_vec(),
            axes: None,
            batch: None,
            is_batch_invariant: false,
            sides: Io::default(),
            placement: Placement::TwoBuffers,
            overwrite_input: false,
            max_scratch_bytes: None,
            precision: Precision::Single,
            norm: Norm::None,
            scale: 1.0,
            is_centered: false,
            is_signal_centered: false,
            spectrum_lengths: None,
            reduction: None,
            is_cross_spectrum: false,
            decimation: 1,
            is_streamed: false,
            conjugates_spectrum: false,
            windows: BTreeMap::new(),
            callbacks: None,
            conflict: None,
            has_spectrum_without_filter: false,
        }
    }

    /// Describes an STFT as a batch of frames, each of which is transformed along its points.
    pub fn of_stft(kind: FourierKind, stft: Stft) -> Self {
        let shape = [stft.frame_count(), stft.fft_length];
        Self { axes: Some(vec![1]), ..Self::new(Kind::Stft { kind, stft }, &shape) }
    }

    pub fn has_batch(&self) -> bool {
        self.batch.is_some()
    }

    pub fn with_batch(&self, count: usize) -> Self {
        Self { batch: Some(count), ..self.clone() }
    }

    /// Returns `shape` after the axis of `batch` and that of a cross spectrum's two inputs, if there are any.
    pub(super) fn batched(&self, shape: &[usize]) -> Vec<usize> {
        let pair = self.is_cross_spectrum.then_some(2);
        self.batch.iter().chain(&pair).chain(shape).copied().collect()
    }

    /// Returns the number of axes that [`batched`](Self::batched) adds.
    pub(super) fn batch_rank(&self) -> usize {
        usize::from(self.has_batch()) + usize::from(self.is_cross_spectrum)
    }

    /// Returns the axis of a cross spectrum's two inputs, numbered as in the layouts.
    pub(super) fn pair_axis(&self) -> Option<usize> {
        self.is_cross_spectrum.then_some(usize::from(self.has_batch()))
    }

    /// Returns the axis that is reduced, numbered as in the layouts.
    pub(super) fn reduced_axis(&self) -> Option<usize> {
        self.reduction.map(|(axis, _)| match axis {
            ReducedAxis::Batch => 0,
            ReducedAxis::Frames => self.batch_rank(),
            ReducedAxis::OfShape(axis) => axis.saturating_add(self.batch_rank()),
        })
    }

    /// Returns whether the elements of a side are complex, before any [`Form`].
    pub(super) fn has_complex_elements(&self, side: Side) -> bool {
        self.kind.is_complex()[side] && !self.sides[side].is_real
    }

    /// Returns the same transform with another batch count, for which the planner may choose other kernels.
    ///
    /// Returns `None` if the batch axis affects other options: the length of a list of strides, the
    /// length of a callback's index, or the dimension of a texture. It also does if the kernels do
    /// not depend on the batch.
    pub fn with_other_batch(&self, count: usize) -> Option<Self> {
        let is_packed_buffer =
            |options: &SideOptions| options.strides.is_none() && options.texture.is_none();
        let is_plain = self.callbacks.is_none()
            && self.reduction.is_none()
            && self.sides.iter().all(is_packed_buffer);
        (is_plain && !self.is_batch_invariant).then(|| self.with_batch(count))
    }

    /// Returns the same transform with one buffer for each side and no callbacks. The library can
    /// benchmark that on dummy buffers of its own.
    pub fn on_plain_buffers(mut self) -> Self {
        for options in self.sides.iter_mut() {
            options.texture = None;
            options.planes.take_if(|planes| *planes == Planes::Buffers);
        }
        self.callbacks = None;
        self
    }
}

impl Kind {
    /// Returns the type of a Fourier transform, or of the transform of each frame of an STFT.
    pub(super) fn fourier_kind(&self) -> Option<FourierKind> {
        match *self {
            Self::Fourier(kind) | Self::Stft { kind, .. } => Some(kind),
            _ => None,
        }
    }

    pub(super) fn is_inverse(&self) -> bool {
        match *self {
            Self::Fourier(kind) | Self::Stft { kind, .. } => kind.is_inverse(),
            Self::Trig { is_inverse, .. } | Self::Convolution { is_inverse, .. } => is_inverse,
            Self::RoundTrip { .. } | Self::ChirpZ(_) | Self::Copy { .. } => false,
        }
    }

    /// Returns the first transform of a round trip, and any other kind itself.
    pub(super) fn forward(&self) -> &Self {
        if let Self::RoundTrip { forward, .. } = self { forward } else { self }
    }

    /// Makes this a round trip, unless it is one already. `resampled` replaces any earlier shape.
    pub fn into_round_trip(self, resampled: Option<Vec<usize>>) -> Self {
        match self {
            Self::RoundTrip { .. } if resampled.is_none() => self,
            Self::RoundTrip { forward, .. } => Self::RoundTrip { forward, resampled },
            forward => Self::RoundTrip { forward: Box::new(forward), resampled },
        }
    }

    /// Returns the side that is in the frequency domain.
    pub(super) fn spectrum_side(&self) -> Side {
        if self.is_inverse() { Side::Input } else { Side::Output }
    }

    /// Returns whether one side is the non-redundant half of a real signal's spectrum.
    pub(super) fn has_half_spectrum(&self) -> bool {
        self.fourier_kind().is_some_and(FourierKind::has_half_spectrum)
    }

    /// Returns whether the points of each side are complex, before any [`Form`].
    pub(super) fn is_complex(&self) -> Io<bool> {
        match self {
            Self::Fourier(kind) | Self::Stft { kind, .. } => kind.is_complex(),
            Self::Trig { .. } => Io::splat(false),
            Self::Convolution { filter, .. } => Io::splat(filter.is_complex),
            Self::RoundTrip { forward, .. } => Io::splat(forward.is_complex().input),
            Self::ChirpZ(_) => Io::splat(true),
            Self::Copy { is_complex } => Io::splat(*is_complex),
        }
    }
}

impl SideOptions {
    /// Returns whether the side is a buffer of interleaved, unconverted elements in the precision's
    /// own type.
    pub(super) fn has_plain_format(&self) -> bool {
        self.storage == Storage::Full
            && self.planes.is_none()
            && self.texture.is_none()
            && self.conversion.is_none()
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InputStrides => {
                "`input_like` and `input_strides` both give the input's strides: call only one"
            }
            Self::Placement => {
                "`in_place` overwrites the input, but `shared_buffer` keeps it apart from the output: call only one"
            }
            Self::Reductions => {
                "a transform has at most one reduction, but two axes are reduced: keep the reduction that combines more results, and do the other on its output"
            }
            Self::NotInvertible => {
                "a window, a form, a callback, a conversion, `real_input`, `resize_spectrum`, `input_shape` or `output_shape` has no inverse: plan the opposite transform without them, or give them to it after `Transform::inverse`"
            }
            Self::NoInverse => {
                "a round trip, a chirp-z transform, a reduction and a cross spectrum have no inverse: plan the transform that you need by itself"
            }
        })
    }
}
