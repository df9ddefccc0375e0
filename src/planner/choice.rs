//! The decisions that affect the speed of a plan but not its meaning.

use std::fmt;

use super::model::{Algorithm, Decomposition, FusedTiles, KernelConfig, Line};
use crate::ir::Word;

/// One decision. A C2R is described by the R2C that it undoes, so the two share their choices.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// Which axes share a pass.
    Grouping(Grouping),
    /// The length to which a convolution pads one axis, and the passes along it.
    Padding(Padding),
    /// How many passes a line takes, and their lengths.
    Decomposition(Line, Decomposition),
    /// The radices, the tile and the exchanges of a kernel.
    KernelConfig(KernelConfig),
    /// Which passes share a dispatch, if any. Only a plan with passes that could has this choice.
    Fusion(Option<FusionChoice>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Padding {
    /// The position of the axis in the order of the forward transforms.
    pub level: usize,
    /// The factors of the padded length. Each has its own pass.
    pub factors: Vec<usize>,
    /// Whether the axis is cut into overlapping segments of that length, for overlap-save.
    pub is_segmented: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FusionChoice {
    /// The index of the first fused pass.
    pub first_pass: usize,
    pub workgroup: FusedTiles,
    /// How far each pass trails the pass before it, from the middle of the slab that it reads.
    pub lag_bytes: u64,
}

/// Divides the transformed axes into blocks. The axes of a block are transformed together.
#[derive(Clone, Debug, PartialEq)]
pub struct Grouping {
    /// The blocks and the axes of each are listed innermost first. The halved axis of a real transform
    /// is the first of all.
    pub blocks: Vec<Vec<usize>>,
    pub split: Option<SplitAxis>,
}

/// An axis that two blocks share. Its two factors count as two more axes, after the problem's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SplitAxis {
    pub axis: usize,
    /// The first block ends with the first factor, and the second block starts with the second.
    pub factors: [usize; 2],
}

impl Choice {
    pub fn as_fusion(&self) -> Option<&Option<FusionChoice>> {
        if let Self::Fusion(fusion) = self { Some(fusion) } else { None }
    }

    /// Returns whether the two decide the same thing, so that a plan can have only one of them.
    pub fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Grouping(_), Self::Grouping(_)) | (Self::Fusion(_), Self::Fusion(_)) => true,
            (Self::Padding(a), Self::Padding(b)) => a.level == b.level,
            (Self::Decomposition(a, _), Self::Decomposition(b, _)) => a == b,
            (Self::KernelConfig(a), Self::KernelConfig(b)) => a.spec.line == b.spec.line,
            _ => false,
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grouping(grouping) => grouping.fmt(f),
            Self::Padding(Padding { level, factors, is_segmented }) => {
                let part = if *is_segmented { "segments" } else { "passes" };
                write!(f, "convolved axis {}: {part} of {}", level + 1, product(factors))
            }
            Self::Fusion(None) => f.write_str("no fusion"),
            Self::Fusion(Some(fusion)) => fusion.fmt(f),
            Self::Decomposition(line, Decomposition::OneKernel) => write!(f, "{line}: one pass"),
            Self::Decomposition(line, Decomposition::FourStep(factors)) => {
                write!(f, "{line}: passes of {}", product(factors))
            }
            Self::Decomposition(line, Decomposition::Bluestein(factors)) => {
                write!(f, "{line}: Bluestein, passes of {}", product(factors))
            }
            Self::KernelConfig(config @ KernelConfig { spec, radices, tile, slices, .. }) => {
                let algorithm = match spec.algorithm {
                    Algorithm::Stockham => "",
                    Algorithm::RealStockham => "real stages, ",
                    Algorithm::Rader { .. } => "Rader, ",
                    Algorithm::Bluestein { .. } => "Bluestein, ",
                };
                let split = if config.word == Word::Scalar { "split " } else { "" };
                let (lines, threads) = (tile.lines, config.threads_per_transform());
                write!(f, "{}: {algorithm}radices {}, ", spec.line, product(radices))?;
                write!(f, "{lines} lines of {threads} threads, {split}exchanges in {slices}")
            }
        }
    }
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = Vec::from_iter(self.blocks.iter().map(|block| block.len().to_string()));
        write!(f, "axes in groups of {}", counts.join(" + "))?;
        match self.split {
            Some(SplitAxis { factors, .. }) => write!(f, ", one split {}", product(&factors)),
            None => Ok(()),
        }
    }
}

impl fmt::Display for FusionChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let FusedTiles { threads, word, tiles } = &self.workgroup;
        let lines = Vec::from_iter(tiles.iter().map(|tile| tile.lines.to_string())).join(" + ");
        let split = if *word == Word::Scalar { "split exchanges, " } else { "" };
        write!(f, "fusion from pass {}: {lines} lines, {threads} threads, ", self.first_pass + 1)?;
        write!(f, "{split}a lag of {} KiB", self.lag_bytes >> 10)
    }
}

fn product(factors: &[usize]) -> String {
    Vec::from_iter(factors.iter().map(usize::to_string)).join(" × ")
}
