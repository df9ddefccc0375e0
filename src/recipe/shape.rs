//! A kernel's shape: its radices, its threads, its lines and its kind of exchange.

use super::Limits;
use super::block::Outer;
use crate::Precision;
use crate::kernel::{Order, Tile, Word, Workspace};

/// A butterfly is straight-line code on registers, and larger ones run out of them.
pub const MAX_RADIX: usize = 32;

/// From this many bytes on, so few workgroups share a core that losing one to padding hurts.
const LARGE_TILE: usize = 16 << 10;

pub const SECTOR_BYTES: usize = 32;

/// What a shape depends on. Batch counts and strides are not here, so they never cause a compile.
/// Pairs are `[input, output]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Demand {
    pub precision: Precision,
    /// The length of the complex transform.
    pub length: usize,
    pub outer: Outer,
    /// The points that the load and the store move for each line.
    pub points: [usize; 2],
    pub orders: [Order; 2],
    pub mirrors: bool,
    /// The stages run twice: there, and back in the opposite order.
    pub convolves: bool,
    /// Memory has about half of what the tile holds, since the line is padded or has real points.
    pub is_half_empty: bool,
    pub element_bytes: [usize; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// Those of each axis in turn.
    pub radices: Vec<usize>,
    pub tile: Tile,
    pub word: Word,
    pub slices: usize,
    /// Whether the load and the store take an exchange of their own, to move the tile in one run.
    pub staged: [bool; 2],
}

impl Demand {
    /// The same with the input and the output exchanged.
    pub fn reversed(mut self) -> Self {
        self.points.reverse();
        self.orders.reverse();
        self.element_bytes.reverse();
        self
    }

    /// The lengths of a line's axes, innermost first.
    pub fn axes(&self) -> impl Iterator<Item = usize> {
        let inner = self.length / self.outer.iter().product::<usize>();
        [inner].into_iter().chain(self.outer.into_iter().filter(|&length| length > 1))
    }

    /// The length of a block's innermost axis, if the line is a block.
    pub fn row(&self) -> Option<usize> {
        self.axes().next().filter(|&inner| inner < self.length)
    }

    /// The points in a sector, the least that memory moves.
    pub fn sector_points(&self) -> usize {
        SECTOR_BYTES / self.precision.complex().bytes()
    }

    /// How many times larger the tile is than its data.
    pub fn widening(&self) -> f64 {
        if self.is_half_empty { 2.0 } else { 1.0 }
    }

    pub fn transforms(&self) -> usize {
        1 + usize::from(self.convolves)
    }
}

impl Shape {
    pub fn workspace(&self, demand: &Demand, limits: Limits) -> Workspace {
        // Padding cures bank conflicts, but too much of it keeps other workgroups off the core.
        let bytes = self.bytes(demand);
        let padded = if bytes < LARGE_TILE {
            bytes * 3 / 2 + 128
        } else {
            bytes.next_multiple_of(LARGE_TILE / 2)
        };
        let capacity = padded.min(limits.workspace_bytes()) / self.word.bytes(demand.precision);
        Workspace { word: self.word, slices: self.slices, capacity }
    }

    pub fn stagings(&self) -> usize {
        self.staged.iter().filter(|&&staged| staged).count()
    }

    pub fn exchanges(&self, demand: &Demand) -> usize {
        (self.radices.len() - 1) * demand.transforms()
            + usize::from(demand.mirrors)
            + self.stagings()
    }

    /// The workgroup memory that the tile takes without padding.
    pub fn bytes(&self, demand: &Demand) -> usize {
        let staged = (0..2).filter(|&side| self.staged[side]).map(|side| demand.points[side]);
        match self.exchanges(demand) {
            0 => 0,
            _ => {
                self.tile.lines
                    * staged.fold(demand.length, usize::max)
                    * self.word.bytes(demand.precision)
                    / self.slices
            }
        }
    }

    /// What the workgroup's registers hold.
    pub fn tile_bytes(&self, demand: &Demand) -> usize {
        self.tile.lines * self.tile.length * demand.precision.complex().bytes()
    }

    /// The threads on each line.
    pub fn team(&self) -> usize {
        self.tile.threads / self.tile.lines
    }

    /// The most points that a thread holds at once.
    pub fn points_per_thread(&self) -> usize {
        let held = |&radix: &usize| (self.tile.length / radix).div_ceil(self.team()) * radix;
        self.radices.iter().map(held).max().unwrap_or(1)
    }
}
