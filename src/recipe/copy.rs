//! Moves elements from one layout to another. Each is a line of one point.

use super::Limits;
use super::lines::Lines;
use super::pass::Design;
use crate::ElementType;
use crate::kernel::{Deal, Hand, Order, Step, Tile, View, Word, Workspace};

const THREADS: usize = 256;

/// Several loads in flight hide the latency of each.
const ELEMENTS_PER_THREAD: usize = 4;

pub fn design(lines: &Lines, limits: Limits) -> Design {
    let threads = THREADS.min(limits.workgroup_threads);
    let view = if lines.input.element == ElementType::F32 { View::Real } else { View::Complex };
    let deal = Deal { hand: Hand::Single { points: 1 }, order: Order::Along };
    Design {
        tile: Tile { length: 1, lines: threads * ELEMENTS_PER_THREAD, threads },
        steps: vec![Step::Load(deal), Step::Store],
        views: [view; 2],
        workspace: Workspace { word: Word::Scalar, capacity: 0 },
        gain: 1.0,
    }
}
