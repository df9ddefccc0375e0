//! Identifies the tables of complex numbers that kernels read, and gives their sizes.

use super::chirp::Chirp;
use super::phases::Phases;
use super::stage::Stage;
use crate::Precision;
use crate::contour::Spiral;
use crate::window::Weights;

/// A set of tables that are stored end to end in one buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tables {
    precision: Precision,
    list: Vec<Table>,
}

/// The parameters that determine a table's contents.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Table {
    /// A row of `span` twiddles for each [tabled power](Stage::tabled_powers), so that adjacent
    /// threads read adjacent entries.
    Twiddles(Stage),
    /// The twiddle `exp(-πi k / length)` for each pair of bins `k` and `length - k`.
    RealPrePost { length: usize },
    /// About `2√count` fine and coarse phases. Each phase is the product of one of each.
    TwoLevelPhases(Phases),
    /// One entry for each phase.
    Phases(Phases),
    /// Bluestein's chirp `exp(-πi k² / length)`. If it is [one-sided](Chirp::is_one_sided), the
    /// entries of the bins that also stand for their conjugates are doubled.
    Chirp { length: usize, is_one_sided: bool },
    /// The spectrum of the conjugate chirp, padded to the product of `factors`. Its bins are in the
    /// order in which transforming each factor in place leaves them.
    ChirpSpectrum { chirp: Chirp, factors: Vec<usize> },
    /// The factors of a chirp-z transform's `count` inputs.
    ChirpZInput { spiral: Spiral, count: usize },
    /// The factors of a chirp-z transform's outputs.
    ChirpZOutput(Spiral),
    /// The spectrum that a chirp-z transform of this many `inputs` multiplies by, in the order of a
    /// [`ChirpSpectrum`](Self::ChirpSpectrum).
    ChirpZSpectrum { spiral: Spiral, inputs: usize, factors: Vec<usize> },
    /// The order in which Rader's algorithm takes its points, stored as real parts.
    GeneratorPowers { prime: usize },
    /// The spectrum that Rader's convolution multiplies by.
    RaderSpectrum { prime: usize },
    /// A window function, with two weights in each entry.
    Window { window: Weights, length: usize },
    /// The product of a chirp and a window function.
    WindowedChirp { window: Weights, length: usize },
}

impl Tables {
    /// Sorts the tables, so that a real transform and its inverse can share one buffer although they
    /// use the tables in different orders.
    pub fn new(precision: Precision, mut list: Vec<Table>) -> Self {
        list.sort();
        list.dedup();
        Self { precision, list }
    }

    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Returns the tables in the order in which the buffer holds them.
    pub fn iter(&self) -> impl Iterator<Item = &Table> {
        self.list.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Returns the number of complex entries in all the tables.
    pub fn entries(&self) -> usize {
        self.iter().map(Table::entries).fold(0, usize::saturating_add)
    }

    /// Returns the size of the buffer.
    pub fn bytes(&self) -> u64 {
        self.entries() as u64 * self.precision.complex().bytes() as u64
    }

    /// Returns the index in the buffer of a table's first entry.
    pub fn start(&self, table: &Table) -> usize {
        self.iter().take_while(|&other| other != table).map(Table::entries).sum()
    }
}

impl Table {
    /// Returns the twiddles of a stage, or `None` for the first stage of an axis, which needs none.
    pub fn for_stage(stage: Stage) -> Option<Self> {
        (stage.span > 1).then_some(Self::Twiddles(stage))
    }

    /// Returns the number of complex entries.
    pub fn entries(&self) -> usize {
        match *self {
            Self::Twiddles(stage) => stage.tabled_powers().count() * stage.span,
            Self::RealPrePost { length } => length / 2 + 1,
            Self::TwoLevelPhases(phases) => {
                phases.fine_count() + phases.count.div_ceil(phases.fine_count())
            }
            Self::Phases(phases) => phases.count,
            Self::Chirp { length, .. } => length + 1,
            Self::GeneratorPowers { prime } | Self::RaderSpectrum { prime } => prime - 1,
            Self::ChirpZInput { count, .. } => count,
            Self::ChirpZOutput(spiral) => spiral.points,
            Self::ChirpSpectrum { ref factors, .. } | Self::ChirpZSpectrum { ref factors, .. } => {
                factors.iter().product()
            }
            Self::Window { length, .. } => length.div_ceil(2),
            Self::WindowedChirp { length, .. } => length,
        }
    }
}
