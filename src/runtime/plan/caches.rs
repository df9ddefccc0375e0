//! The state that a context keeps from one plan to the next.

use crate::planner::CostModel;
use crate::runtime::compute::loader::{CACHED_KERNELS, ProgramCache};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::raster::loader::DrawPipelineCache;
use crate::runtime::timing::wisdom_store::WisdomStore;

/// The caches that speed up planning. Tables are cached in the [`Gpu`], which evicts them when it
/// runs out of memory.
pub struct PlanCaches {
    /// The cost model, which remembers its estimates.
    pub cost_model: CostModel,
    pub programs: ProgramCache,
    pub draw_pipelines: DrawPipelineCache,
    pub wisdom: WisdomStore,
}

impl PlanCaches {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            cost_model: CostModel::new(*gpu.profile()),
            programs: ProgramCache::new(CACHED_KERNELS),
            draw_pipelines: DrawPipelineCache::new(CACHED_KERNELS),
            wisdom: WisdomStore::default(),
        }
    }
}
