//! Whether a GPU runs several passes in one dispatch, and how it schedules them.

use super::family::GpuFamily;
use super::hardware::Hardware;
use super::limits::Limits;

/// A wait normally ends within a few dozen polls. This many take about a millisecond.
const MAX_POLLS: u32 = 2048;

/// The constants of fusion for one family of GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FusionTuning {
    /// Whether plans are fused without being measured. That holds only for GPUs on which fused
    /// dispatches have been timed and checked.
    pub is_default: bool,
    /// Smaller data stays in the cache from one dispatch to the next, so fusion gains nothing.
    pub min_bytes: u64,
    /// The size that a slab should have, if the layout allows one so small.
    pub slab_bytes: u64,
    /// A larger slab would leave the cache before the next pass reads it.
    pub max_slab_bytes: u64,
    /// How far a pass trails the pass before it, from the middle of the slab that it reads.
    pub lag_bytes: u64,
    /// The number of times that a workgroup checks for its input before it gives up.
    pub max_polls: u32,
}

impl FusionTuning {
    /// Returns the shares of the cache that were best on the H100.
    pub fn new(family: GpuFamily, hardware: &Hardware, limits: Limits) -> Self {
        let cache = hardware.cache_bytes as u64;
        Self {
            is_default: family == GpuFamily::H100 && limits.is_vulkan,
            min_bytes: cache * 4 / 5,
            slab_bytes: cache / 200,
            max_slab_bytes: cache / 5,
            lag_bytes: cache * 2 / 25,
            max_polls: MAX_POLLS,
        }
    }

    /// Returns the lags among which a measuring context chooses.
    pub fn lags_to_try(self) -> impl Iterator<Item = u64> {
        [4, 2, 6, 1, 8].into_iter().map(move |quarters| self.lag_bytes * quarters / 4)
    }
}
