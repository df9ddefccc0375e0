//! How a kernel addresses and converts its input, its output or its filter.

use std::ops::Range;

use super::accumulation::Accumulation;
use super::index_map::{IndexMap, IndexMapKind};
use super::overlap_add::OverlapAdd;
use super::signal::Signal;
use super::storage_format::StorageFormat;
use super::table::Table;
use super::word::Word;
use crate::callbacks::Callback;
use crate::{Boundary, Form, Precision, Reduction};

/// The most phases that an index map reads from a full table. More take a two-level table.
const MAX_FULLY_TABLED_PHASES: usize = 1 << 13;

/// How a kernel gets from a position in its tile to a value in memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IoConfig {
    pub view: View,
    pub word: Word,
    /// Whether a line's elements are adjacent. The stride in the arguments is then not read.
    pub contiguous: bool,
    /// The lengths of all but the outermost axis of a block, innermost first, if each axis needs its
    /// own stride or index map. It is empty if one stride serves the whole line.
    pub inner_lengths: Vec<usize>,
    /// The points of a line that memory has. The others load as zeros and are not stored. With
    /// [`View::PairedReals`], each real counts as a point here.
    pub extent: Option<Range<usize>>,
    pub sub_line: SubLine,
    /// The index maps, each with its axis, where axis 0 is the innermost. They apply to the index
    /// that the view gives a point.
    pub index_maps: Vec<(usize, IndexMap)>,
    pub form: Form,
    /// Only an output has one.
    pub accumulation: Option<Accumulation>,
    pub callback: Option<Callback>,
    pub storage_format: StorageFormat,
}

/// How a line of the tile lies within a longer line in memory, as in the four-step algorithm.
///
/// Point `p` of the tile's line is point `origin + p * spacing` of the full line, where each line's
/// origin comes from the arguments. The view, the extent and the stride describe the full line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SubLine {
    /// An exclusive upper bound on the origins.
    pub origins: usize,
    /// Every origin is a multiple of this power of two. A compiler that knows it can drop the results
    /// that a decimation never stores.
    pub origin_alignment: usize,
    pub spacing: usize,
    /// The only points that each sub-line loads or stores, if the sub-lines overlap.
    pub owned: Option<Range<usize>>,
}

/// How the elements of a line in memory are interpreted as complex points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    Complex,
    /// Each real is a point with no imaginary part.
    Real,
    /// Reals `2k` and `2k + 1` are the two parts of point `k`.
    PairedReals,
    /// Memory has bins 0 to `length / 2` of a real line's spectrum. The others are their conjugates.
    HalfSpectrum {
        length: usize,
    },
    /// Memory has a half spectrum too, but the kernel computes only the bins of the full spectrum
    /// that lie in the first half of each `period`. It stores a bin above `length / 2` as its conjugate.
    FoldedSpectrum {
        length: usize,
        period: usize,
    },
}

impl SubLine {
    /// The tile holds full lines.
    pub const ALL: Self = Self { origins: 1, origin_alignment: 1, spacing: 1, owned: None };
}

impl IoConfig {
    /// Returns false if a callback replaces the buffer.
    pub fn has_memory(&self) -> bool {
        self.callback.as_ref().is_none_or(|callback| !callback.replaces_buffer)
    }

    pub fn reduction(&self) -> Option<Reduction> {
        self.accumulation?.reduction
    }

    /// Returns each index map with its axis.
    pub fn index_maps(&self) -> impl Iterator<Item = (usize, &IndexMap)> {
        self.index_maps.iter().map(|(axis, index_map)| (*axis, index_map))
    }

    /// Returns the frames that a load sums, if it does.
    pub fn overlap_add(&self) -> Option<&OverlapAdd> {
        self.index_maps().next()?.1.overlap_add()
    }

    /// Returns the signal that the points lie in, if its length is an argument of the kernel.
    pub fn signal(&self) -> Option<Signal> {
        self.index_maps().find_map(|(_, index_map)| match index_map.kind {
            IndexMapKind::Signal(signal) => Some(signal),
            _ => None,
        })
    }

    pub fn reflects_signal(&self) -> bool {
        self.signal()
            .is_some_and(|signal| matches!(signal.boundary, Boundary::Even | Boundary::Odd))
    }

    /// Returns the size in bytes of the unit that addresses count in.
    pub fn address_bytes(&self, precision: Precision) -> usize {
        let is_pair = self.word == Word::Pair && !self.storage_format.is_planar();
        self.storage_format.storage.of(precision.element(is_pair)).bytes()
    }

    /// Returns whether the elements are complex before the form is applied.
    pub fn has_complex_values(&self) -> bool {
        let has_parts = self.index_maps().any(|(_, index_map)| index_map.has_parts());
        !matches!(self.view, View::Real | View::PairedReals) && !has_parts
    }

    /// Returns whether the elements in memory are complex.
    pub fn is_complex(&self) -> bool {
        self.has_complex_values() && self.form == Form::Value
    }

    /// Returns the word that holds a whole element. It is wider than `word` if complex elements are accessed as reals.
    pub fn element_word(&self) -> Word {
        if self.is_complex() { Word::Pair } else { Word::Scalar }
    }

    pub fn words_per_element(&self) -> usize {
        if self.word == Word::Scalar && self.is_complex() { 2 } else { 1 }
    }

    /// Returns the table that holds the phases or the chirp of one of the index maps, if that map has any.
    pub fn phase_table(&self, index_map: &IndexMap) -> Option<Table> {
        let Some(phases) = index_map.phases else { return index_map.chirp.clone() };
        let is_short = self.sub_line == SubLine::ALL && phases.count <= MAX_FULLY_TABLED_PHASES;
        Some(if is_short { Table::Phases(phases) } else { Table::TwoLevelPhases(phases) })
    }

    /// Returns the tables that the index maps read.
    pub(super) fn tables(&self) -> impl Iterator<Item = Table> {
        self.index_maps().flat_map(|(_, index_map)| {
            let frames = index_map.overlap_add().map(OverlapAdd::table);
            [self.phase_table(index_map), index_map.window_table(), frames].into_iter().flatten()
        })
    }
}

/// Returns the name of a form in printed plans, which is also that of its function in
/// `shaders/forms_f32.wgsl`. Returns `None` for the form that leaves values unchanged.
pub fn form_name(form: Form) -> Option<&'static str> {
    match form {
        Form::Value => None,
        Form::Magnitude => Some("magnitude"),
        Form::Power => Some("power"),
        Form::Decibels => Some("decibels"),
    }
}
