//! The kinds of validated transform. Each kind holds the options that only it has.

use std::fmt;

use super::convolution::Convolution;
use super::stft::Frames;
use crate::callbacks::Callback;
use crate::side::Io;
use crate::{Basis, Contour, Window};

/// What a problem computes. Axes are numbered as in the problem's layouts.
#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Fourier {
        kind: FourierKind,
        /// The axes along which frequency 0 is in the middle of the spectrum.
        centered: Vec<usize>,
        /// Whether point 0 is in the middle of the signal, along every transformed axis.
        is_signal_centered: bool,
        /// Each axis along which the spectrum is padded or cropped in its middle, with the length of the
        /// signal that has a spectrum of that size.
        resized: Vec<(usize, usize)>,
        /// Each window function of the input, with its axis.
        windows: Vec<(usize, Window)>,
    },
    /// A DCT or a DST along each transformed axis.
    Trig {
        /// The basis that is computed along each axis. An inverse already lists the inverse bases.
        bases: Vec<(usize, Basis)>,
        is_inverse: bool,
        /// Whether the end points are weighted so that the transform is orthogonal.
        is_orthogonal: bool,
        windows: Vec<(usize, Window)>,
    },
    Convolution(Convolution),
    /// The problem's last two axes are the frames and their points. The signal has one axis in
    /// place of those two.
    Stft {
        /// The transform of each frame.
        kind: FourierKind,
        centered: Vec<usize>,
        frames: Frames,
    },
    RoundTrip(Box<RoundTrip>),
    ChirpZ {
        contour: Contour,
        windows: Vec<(usize, Window)>,
    },
    Copy {
        is_complex: bool,
    },
    /// Multiplies each element by that of a complex array with these strides, which is bound in place of a
    /// filter's spectrum. A real output gets the real parts. Only a partition has this operation.
    Product {
        strides: Vec<usize>,
    },
    /// Like a product, but adds the elements. Its output is a plain complex array.
    Sum {
        strides: Vec<usize>,
    },
}

/// A forward transform, a function of each bin, and the inverse transform.
#[derive(Clone, Debug, PartialEq)]
pub struct RoundTrip {
    /// A forward Fourier transform, or a DCT or DST.
    pub forward: Operation,
    /// The factor that normalises the forward transform. The inverse undoes it.
    pub spectrum_scale: f64,
    pub callback: Option<Callback>,
    /// Each axis along which the inverse transform has another length, with that length.
    pub resampled: Vec<(usize, usize)>,
}

impl RoundTrip {
    /// Returns the length of the signal whose spectrum lies between the two halves, along an axis of `n`
    /// points. When resampling to fewer points, only the bins that are needed are kept.
    pub(super) fn spectrum_length(&self, axis: usize, n: usize, is_halved: bool) -> usize {
        match along(&self.resampled, axis).filter(|_| self.callback.is_none()) {
            None => n,
            Some(&m) if is_halved => m.min(n),
            // An odd length keeps both Nyquist bins, which the inverse transform adds as it loads them.
            Some(&m) => (m | 1).min(n),
        }
    }

    /// Returns the factor by which the unnormalised transforms along this axis of `n` points multiply the data.
    pub fn gain(&self, axis: usize, n: usize) -> f64 {
        match &self.forward {
            Operation::Trig { bases, .. } => {
                along(bases, axis).map_or(1.0, |basis| basis.period(n))
            }
            _ => n as f64,
        }
    }
}

/// The three types of Fourier transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FourierKind {
    C2c { inverse: bool },
    R2c,
    C2r,
}

impl FourierKind {
    pub fn is_inverse(self) -> bool {
        matches!(self, Self::C2c { inverse: true } | Self::C2r)
    }

    /// Returns whether one side is the non-redundant half of a real signal's spectrum.
    pub fn has_half_spectrum(self) -> bool {
        matches!(self, Self::R2c | Self::C2r)
    }

    /// Returns whether the points of each side are complex.
    pub fn is_complex(self) -> Io<bool> {
        Io::new(self != Self::R2c, self != Self::C2r)
    }

    /// Returns the transform in the opposite direction.
    pub fn opposite(self) -> Self {
        match self {
            Self::C2c { inverse } => Self::C2c { inverse: !inverse },
            Self::R2c => Self::C2r,
            Self::C2r => Self::R2c,
        }
    }
}

impl fmt::Display for FourierKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::C2c { inverse: false } => "C2C",
            Self::C2c { inverse: true } => "inverse C2C",
            Self::R2c => "R2C",
            Self::C2r => "C2R",
        })
    }
}

impl Operation {
    /// Returns a Fourier transform without any options.
    pub(super) fn plain_fourier(kind: FourierKind) -> Self {
        let (centered, resized, windows) = Default::default();
        Self::Fourier { kind, centered, is_signal_centered: false, resized, windows }
    }

    /// Returns the type of a Fourier transform, or of the transform of each frame of an STFT.
    pub fn fourier_kind(&self) -> Option<FourierKind> {
        match *self {
            Self::Fourier { kind, .. } | Self::Stft { kind, .. } => Some(kind),
            _ => None,
        }
    }

    pub fn is_inverse(&self) -> bool {
        match *self {
            Self::Fourier { kind, .. } | Self::Stft { kind, .. } => kind.is_inverse(),
            Self::Trig { is_inverse, .. } => is_inverse,
            _ => false,
        }
    }

    /// Returns whether one side is the non-redundant half of a real signal's spectrum.
    pub fn has_half_spectrum(&self) -> bool {
        self.fourier_kind().is_some_and(FourierKind::has_half_spectrum)
    }

    /// Returns whether the points of each side are complex, before any [`Form`](crate::Form).
    pub fn is_complex(&self) -> Io<bool> {
        match self {
            Self::Fourier { kind, .. } | Self::Stft { kind, .. } => kind.is_complex(),
            Self::Trig { .. } => Io::splat(false),
            Self::Convolution(convolution) => Io::splat(convolution.taps.element().is_complex()),
            Self::RoundTrip(round_trip) => Io::splat(round_trip.forward.is_complex().input),
            Self::ChirpZ { .. } | Self::Product { .. } | Self::Sum { .. } => Io::splat(true),
            Self::Copy { is_complex } => Io::splat(*is_complex),
        }
    }

    /// Returns the number of reals in a point of the problem's shape. For an R2C or a C2R, that
    /// shape is the real side's.
    pub fn reals_per_point(&self) -> usize {
        if self.is_complex() == Io::splat(true) { 2 } else { 1 }
    }

    pub fn convolution(&self) -> Option<&Convolution> {
        if let Self::Convolution(convolution) = self { Some(convolution) } else { None }
    }

    pub fn frames(&self) -> Option<&Frames> {
        if let Self::Stft { frames, .. } = self { Some(frames) } else { None }
    }

    /// Returns the axes along which frequency 0 is in the middle of the spectrum.
    pub fn centered(&self) -> &[usize] {
        match self {
            Self::Fourier { centered, .. } | Self::Stft { centered, .. } => centered,
            _ => &[],
        }
    }

    pub fn is_signal_centered(&self) -> bool {
        matches!(self, Self::Fourier { is_signal_centered: true, .. })
    }

    /// Returns the length of the signal whose spectrum the caller has or wants, if the spectrum is
    /// padded or cropped in its middle along this axis.
    pub fn resized_length(&self, axis: usize) -> Option<usize> {
        let Self::Fourier { resized, .. } = self else { return None };
        along(resized, axis).copied()
    }

    /// Returns the first transform of a round trip, and any other operation itself.
    pub fn forward(&self) -> &Self {
        self.round_trip().map_or(self, |trip| &trip.forward)
    }

    pub fn round_trip(&self) -> Option<&RoundTrip> {
        if let Self::RoundTrip(round_trip) = self { Some(round_trip) } else { None }
    }

    /// Returns each window function of the input with its axis. An STFT's window is in its [`Frames`].
    pub fn windows(&self) -> &[(usize, Window)] {
        match self {
            Self::Fourier { windows, .. }
            | Self::Trig { windows, .. }
            | Self::ChirpZ { windows, .. } => windows,
            Self::RoundTrip(round_trip) => round_trip.forward.windows(),
            _ => &[],
        }
    }

    pub fn window(&self, axis: usize) -> Option<&Window> {
        along(self.windows(), axis)
    }

    /// Returns the batch axes along which one input goes through several filters.
    pub fn broadcast_axes(&self) -> &[usize] {
        self.convolution().map_or(&[], |convolution| &convolution.broadcast_axes)
    }
}

/// Returns the entry that a list has for an axis.
pub fn along<T>(entries: &[(usize, T)], axis: usize) -> Option<&T> {
    entries.iter().find(|(own, _)| *own == axis).map(|(_, entry)| entry)
}
