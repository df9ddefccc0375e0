//! The operations that a kernel applies to its tile.

use std::fmt;

use super::map::Map;
use super::rader::Rader;
use super::renumbering::Renumbering;
use super::stage::Stage;
use super::table::Table;
use super::thread_layout::{PointGroup, ThreadLayout};
use super::tile::{ThreadOrder, Tile};
use super::trend::Trend;
use super::trig::Trig;

/// One operation on the tile. Most use only a thread's own points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Reads the input into this thread layout.
    Load(ThreadLayout),
    /// Runs the butterflies whose inputs the threads hold.
    Stage(Stage),
    /// Like a stage, in a real transform of odd length. If `is_forward`, it combines half spectra into
    /// longer spectra. Otherwise it does the reverse.
    RealStage {
        stage: Stage,
        is_forward: bool,
    },
    /// Computes a whole DCT or DST of a short axis, in place of a stage whose radix is that length.
    Trig(Stage, Trig),
    /// Moves the points to another thread layout, through workgroup memory.
    Exchange(ThreadLayout),
    /// Combines bins `k` and `length - k`. If `is_forward`, it turns the spectrum of `length` paired
    /// reals into that of the reals themselves. Otherwise it does the reverse, on conjugated values.
    RealPrePost {
        length: usize,
        is_forward: bool,
    },
    Map(Map),
    /// Gives the points the positions of their thread layout, after they were read from those of its
    /// [`source`](ThreadLayout::source).
    ResetIndices,
    /// Changes the positions that the next exchange or store writes the points to.
    Renumber(Renumbering),
    /// Multiplies the spectra in the middle of Rader's convolution.
    RaderMultiply(Rader),
    /// Subtracts a trend from each line. The line's threads add up their sums through workgroup memory.
    RemoveTrend(Trend),
    /// Adds the point at one position of each line to the point at another, through workgroup memory.
    /// Cropping a spectrum to an even length joins its two Nyquist bins this way.
    AddPoint {
        from: usize,
        to: usize,
    },
    /// Writes the output.
    Store,
}

impl Step {
    /// Returns the tables that the step reads.
    pub(super) fn tables(self, tile: Tile) -> Vec<Table> {
        match self {
            Self::Stage(stage) | Self::RealStage { stage, .. } => {
                Vec::from_iter(Table::for_stage(stage))
            }
            Self::RealPrePost { length, .. } => vec![Table::RealPrePost { length }],
            Self::Map(map) => Vec::from_iter(map.table(tile)),
            Self::RemoveTrend(trend) => Vec::from_iter(trend.table()),
            Self::RaderMultiply(Rader { prime, .. }) => {
                vec![Table::GeneratorPowers { prime }, Table::RaderSpectrum { prime }]
            }
            _ => Vec::new(),
        }
    }
}

/// Writes the step's name, as printed plans and the comments in a shader show it.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Load(layout) => write!(f, "load{}", layout_suffix(layout)),
            Self::Stage(stage) => write!(f, "radix {}", stage.radix),
            Self::RealStage { stage, .. } => write!(f, "real radix {}", stage.radix),
            Self::Trig(stage, trig) => write!(f, "{} of {}", trig.basis, stage.radix),
            Self::Exchange(layout) => write!(f, "exchange{}", layout_suffix(layout)),
            Self::RealPrePost { is_forward: true, .. } => f.write_str("real post-processing"),
            Self::RealPrePost { is_forward: false, .. } => f.write_str("real pre-processing"),
            Self::Map(map) => map.fmt(f),
            Self::ResetIndices | Self::Renumber(_) => f.write_str("renumber"),
            Self::RaderMultiply(Rader { prime, .. }) => write!(f, "Rader's product for {prime}"),
            Self::RemoveTrend(Trend { is_slope: false, .. }) => f.write_str("remove the mean"),
            Self::RemoveTrend(Trend { is_slope: true, .. }) => f.write_str("remove the slope"),
            Self::AddPoint { from, to } => write!(f, "add bin {from} to bin {to}"),
            Self::Store => f.write_str("store"),
        }
    }
}

fn layout_suffix(layout: &ThreadLayout) -> &'static str {
    match (layout.order, layout.group) {
        (_, PointGroup::Texel { .. }) => " by texels",
        (ThreadOrder::LinesFirst, _) => " across lines",
        (ThreadOrder::PointsFirst, PointGroup::Single) => " in memory order",
        (ThreadOrder::PointsFirst, _) => "",
    }
}
