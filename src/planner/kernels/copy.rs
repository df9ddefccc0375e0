//! The steps of a kernel that copies elements. Each element is a line of one point.

use super::body::KernelBody;
use crate::ir::{PointGroup, Step, ThreadLayout, ThreadOrder, Tile, View, Word, WorkgroupMemory};
use crate::planner::subproblem::{Array, Subproblem};
use crate::target::Limits;

const THREADS: usize = 256;

/// Several loads in flight hide the latency of each.
const ELEMENTS_PER_THREAD: usize = 4;

pub fn copy_body(copy: &Subproblem, limits: Limits) -> KernelBody {
    let threads = THREADS.min(limits.workgroup_threads);
    let lines_per_texel = copy.arrays.output.storage_format.lines_per_texel();
    let lines_per_thread = ELEMENTS_PER_THREAD / lines_per_texel * lines_per_texel;
    let layout =
        ThreadLayout::new(PointGroup::for_texels(lines_per_texel), 1, ThreadOrder::PointsFirst);
    let maps = copy.maps.iter().flatten().copied().map(Step::Map);
    let view =
        |array: &Array| if array.point_type.is_complex() { View::Complex } else { View::Real };
    KernelBody {
        tile: Tile { length: 1, lines: threads * lines_per_thread, threads },
        steps: [Step::Load(layout)].into_iter().chain(maps).chain([Step::Store]).collect(),
        views: copy.arrays.as_ref().map(view),
        points_in_memory: None,
        workgroup_memory: WorkgroupMemory {
            word: Word::Scalar,
            slices: 1,
            pairs_slices: false,
            capacity: 0,
        },
        isolates_stages: false,
    }
}
