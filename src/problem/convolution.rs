//! The options of a convolution or a correlation, before and after validation.

use std::ops::Range;

use super::layout::Layout;

/// Which results of a convolution of `n` points with `m` taps are returned. The names are SciPy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// The `n` results of a signal that wraps around. The filter must be no longer than the signal.
    Circular,
    /// All `n + m - 1` results where the signal and the filter overlap.
    Full,
    /// The middle `n` results of [`Full`](Self::Full).
    Same,
    /// The `|n - m| + 1` results where the shorter of the two is entirely within the longer.
    Valid,
}

/// The filter as the caller described it.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// It may have fewer axes than the signal.
    pub shape: Vec<usize>,
    pub mode: Mode,
    /// Whether the filter and the signal are complex.
    pub is_complex: bool,
    pub correlates: bool,
    /// Whether the caller gives the filter's spectrum instead of its taps.
    pub is_spectrum: bool,
}

/// A validated convolution or correlation.
#[derive(Clone, Debug, PartialEq)]
pub struct Convolution {
    pub mode: Mode,
    pub correlates: bool,
    /// The layout of the filter's taps. It is packed, and has as many axes as the signal.
    pub taps: Layout,
    /// The layout of the filter's spectrum, if the caller gives that instead of the taps.
    pub spectrum: Option<Layout>,
    /// The batch axes along which the input has one entry, which goes through several filters.
    pub broadcast_axes: Vec<usize>,
    /// One in this many results is stored, starting with the first. Above 1, there is only one axis.
    pub decimation: usize,
    /// The axes along which this is a segment of a longer convolution. Each comes with the range of the full
    /// result that is kept, which takes the place of the mode's.
    pub segment: Vec<(usize, Range<usize>)>,
}

impl Filter {
    /// Describes a real convolution whose filter is given as taps.
    pub fn real(shape: &[usize], mode: Mode) -> Self {
        Self {
            shape: shape.to_vec(),
            mode,
            is_complex: false,
            correlates: false,
            is_spectrum: false,
        }
    }

    /// Describes a complex convolution whose filter is given as taps.
    pub fn complex(shape: &[usize], mode: Mode) -> Self {
        Self { is_complex: true, ..Self::real(shape, mode) }
    }
}

impl Convolution {
    /// Returns the layout in which the caller gives the filter.
    pub fn filter_layout(&self) -> &Layout {
        self.spectrum.as_ref().unwrap_or(&self.taps)
    }

    /// Returns the range of the full convolution that the mode keeps, along an axis of `n` points.
    pub fn kept(&self, axis: usize, n: usize) -> Range<usize> {
        if let Some((_, kept)) = self.segment.iter().find(|(own, _)| *own == axis) {
            return kept.clone();
        }
        let m = self.taps.shape()[axis];
        match self.mode {
            Mode::Circular => 0..n,
            Mode::Full => 0..n.saturating_add(m - 1),
            Mode::Same => (m - 1) / 2..n.saturating_add((m - 1) / 2),
            Mode::Valid => n.min(m) - 1..n.max(m),
        }
    }

    /// Returns the least length at which the results that wrap around are all discarded. The mode must not
    /// be circular.
    pub fn min_padded_length(&self, axis: usize, n: usize) -> usize {
        let (kept, taps) = (self.kept(axis, n), self.taps.shape()[axis]);
        (n + (taps - 1 - kept.start)).max(kept.end).max(taps)
    }

    /// Returns the signal's shape with the filter's length along each broadcast axis.
    pub(super) fn broadcast_shape(&self, signal: &[usize]) -> Vec<usize> {
        let mut shape = signal.to_vec();
        for &axis in &self.broadcast_axes {
            shape[axis] = self.taps.shape()[axis];
        }
        shape
    }
}
