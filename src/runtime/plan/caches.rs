//! The state that a context keeps from one plan to the next.

use std::sync::Arc;

use crate::planner::CostModel;
use crate::runtime::compute::loader::{CACHED_KERNELS, ProgramCache};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::large::gpu_with_caches::GpuWithCaches;
use crate::runtime::raster::loader::DrawPipelineCache;
use crate::runtime::timing::wisdom_store::WisdomStore;

/// The caches that speed up planning. Tables are cached in the [`Gpu`], which evicts them when it
/// runs out of memory.
pub struct PlanCaches {
    /// The cost model, which remembers its estimates.
    pub cost_model: Arc<CostModel>,
    pub programs: Arc<ProgramCache>,
    pub draw_pipelines: Arc<DrawPipelineCache>,
    pub wisdom: WisdomStore,
}

impl PlanCaches {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            cost_model: Arc::new(CostModel::new(*gpu.profile())),
            programs: Arc::new(ProgramCache::new(CACHED_KERNELS)),
            draw_pipelines: Arc::new(DrawPipelineCache::new(CACHED_KERNELS)),
            wisdom: WisdomStore::default(),
        }
    }

    pub fn with_gpu(&self, gpu: &Gpu) -> GpuWithCaches {
        GpuWithCaches {
            gpu: gpu.clone(),
            cost_model: self.cost_model.clone(),
            programs: self.programs.clone(),
        }
    }

    /// Returns caches that share everything with these but the wisdom, of which they have a copy.
    pub fn with_own_wisdom(&self) -> Self {
        Self {
            cost_model: self.cost_model.clone(),
            programs: self.programs.clone(),
            draw_pipelines: self.draw_pipelines.clone(),
            wisdom: self.wisdom.copy(),
        }
    }
}
