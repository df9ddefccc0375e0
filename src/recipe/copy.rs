//! Moves elements from one layout to another. Each is a line of one point.

use super::Limits;
use super::array::Array;
use super::lines::Lines;
use super::pass::Design;
use crate::kernel::{Deal, Hand, Order, Step, Tile, View, Word, Workspace};

const THREADS: usize = 256;

/// Several loads in flight hide the latency of each.
const ELEMENTS_PER_THREAD: usize = 4;

impl Lines {
    /// This job with `work` in the place of one side, and the copy between the two, in order.
    pub fn with_copy(&self, side: usize, work: &Array) -> Vec<Self> {
        let mut core = self.clone();
        let outside = std::mem::replace(&mut core.arrays[side], work.clone());
        let mut copy =
            Self::copy(self.precision, self.side_shape(side), [work.clone(), work.clone()]);
        if outside.whole.is_some() {
            copy.origin = self.origin.clone();
        }
        // A window or a chirp is as long as the line that is too long for the job.
        if self.filtered_side() == Some(side) {
            copy.maps[side] = std::mem::take(&mut core.maps[side]);
            (copy.filter, copy.table) = (core.filter.take(), core.table.take());
            (copy.inverse, copy.scale) = (self.inverse, self.scale);
        }
        copy.arrays[side] = outside;
        if let Some(owned) = copy.arrays[side].whole.as_mut().and_then(|whole| whole.owned.take()) {
            copy.narrow(self.axis(), owned, usize::MAX);
        }
        if side == 0 { vec![copy, core] } else { vec![core, copy] }
    }
}

pub fn design(lines: &Lines, limits: Limits) -> Design {
    let threads = THREADS.min(limits.workgroup_threads);
    let view = |side: usize| {
        if lines.arrays[side].element.is_complex() { View::Complex } else { View::Real }
    };
    let maps = lines.maps.iter().flatten().copied().map(Step::Map);
    let deal = Deal::new(Hand::Single, 1, Order::Along);
    Design {
        tile: Tile { length: 1, lines: threads * ELEMENTS_PER_THREAD, threads },
        steps: [Step::Load(deal)].into_iter().chain(maps).chain([Step::Store]).collect(),
        views: [view(0), view(1)],
        extents: None,
        workspace: Workspace { word: Word::Scalar, slices: 1, capacity: 0 },
        gain: 1.0,
    }
}
