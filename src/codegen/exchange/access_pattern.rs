//! The accesses that an exchange makes, before they are given addresses.

use crate::codegen::expressions::Index;
use crate::codegen::registers::TileIndices;
use crate::ir::Tile;

/// Stepping by a large prime picks distinct accesses, and does not line up with their pattern.
const SAMPLING_STEP: usize = 104_729;

/// All the writes and reads of one exchange.
pub struct AccessPattern {
    pub tile: Tile,
    pub writes: Vec<TileIndices>,
    pub reads: Vec<TileIndices>,
    /// The number of slices in which each line is exchanged.
    pub slices: usize,
    pub points_per_slice: usize,
    /// The writers fill stretches of this many positions, so they conflict at multiples of it.
    pub write_period: usize,
    /// Whether the positions of the writes or of the reads follow no pattern.
    pub is_scattered: bool,
}

/// The distinct `(line, position)` pairs that adjacent threads access in one instruction.
pub type WarpAccess = Vec<(usize, usize)>;

impl AccessPattern {
    /// Returns the slice that a position is in. Positions wrap around, so that the bin after a line's
    /// last is bin 0.
    pub fn slice_of(&self, position: &Index) -> Index {
        position.clone() / self.points_per_slice % self.slices
    }

    /// Returns whether each access is to the same slice in all threads.
    pub fn has_fixed_slices(&self) -> bool {
        let mut positions =
            self.writes.iter().chain(&self.reads).flat_map(|group| &group.positions);
        positions.all(|position| {
            let slice = self.slice_of(position);
            slice.least() == slice.greatest()
        })
    }

    /// Returns up to `count` of the writes and as many of the reads, each by `lanes` adjacent threads.
    pub fn sample(&self, lanes: usize, count: usize) -> Vec<WarpAccess> {
        let warps = self.tile.threads.div_ceil(lanes);
        let mut accesses = Vec::new();
        for groups in [&self.writes, &self.reads] {
            let points: Vec<_> = groups.iter().flat_map(TileIndices::points).collect();
            let total = points.len() * warps;
            for pick in (0..total.min(count)).map(|i| i * SAMPLING_STEP % total) {
                let (group, position) = points[pick / warps];
                let threads = (pick % warps * lanes..self.tile.threads).take(lanes);
                let mut access: WarpAccess = threads
                    .filter(|&thread| group.is_active_in(thread))
                    .map(|thread| self.point_in_thread(group, position, thread))
                    .collect();
                access.sort();
                access.dedup();
                if !access.is_empty() {
                    accesses.push(access);
                }
            }
        }
        accesses
    }

    /// Returns the line and the position within its slice that one thread accesses.
    pub fn point_in_thread(
        &self,
        group: &TileIndices,
        position: &Index,
        thread: usize,
    ) -> (usize, usize) {
        let position = position.value_in_thread(thread) % self.points_per_slice;
        (group.line.value_in_thread(thread), position)
    }
}
