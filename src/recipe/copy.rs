//! Moves elements from one layout to another. Each is a line of one point.

use super::Limits;
use super::lines::Lines;
use super::pass::Design;
use crate::kernel::{Deal, Hand, Order, Step, Tile, View, Word, Workspace};

const THREADS: usize = 256;

/// Several loads in flight hide the latency of each.
const ELEMENTS_PER_THREAD: usize = 4;

pub fn design(lines: &Lines, limits: Limits) -> Design {
    let threads = THREADS.min(limits.workgroup_threads);
    let view = |side: usize| {
        if lines.arrays[side].element.is_complex() { View::Complex } else { View::Real }
    };
    let maps = lines.maps.iter().flatten().copied().map(Step::Map);
    let deal = Deal { hand: Hand::Single { points: 1 }, order: Order::Along };
    Design {
        tile: Tile { length: 1, lines: threads * ELEMENTS_PER_THREAD, threads },
        steps: [Step::Load(deal)].into_iter().chain(maps).chain([Step::Store]).collect(),
        views: [view(0), view(1)],
        extents: None,
        workspace: Workspace { word: Word::Scalar, capacity: 0 },
        gain: 1.0,
    }
}
