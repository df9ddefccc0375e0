//! What the planner assumes about a GPU's compute units and memory.

use std::time::Duration;

/// The sizes of a GPU that wgpu does not report. A wrong value makes plans slower, but not wrong.
/// Rates that are far too high also make submits too long, which risks a reset of the GPU.
///
/// A compute unit is what NVIDIA calls an SM, and a subgroup is what NVIDIA calls a warp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hardware {
    /// The number of compute units.
    pub compute_units: usize,
    /// The number of threads that run in lockstep, even if only some of them have work.
    pub subgroup_size: usize,
    /// The number of partitions of a compute unit. Each has an equal share of the registers, and
    /// holds whole subgroups.
    pub partitions_per_unit: usize,
    /// The number of 32-bit registers that the workgroups on a compute unit share.
    pub registers_per_unit: usize,
    /// The workgroup memory that the workgroups on a compute unit share.
    pub workgroup_bytes_per_unit: usize,
    /// The most workgroups that a compute unit holds at once.
    pub max_workgroups_per_unit: usize,
    /// The most 32-bit registers that one thread can have.
    pub max_registers_per_thread: usize,
    /// The most points that a thread should hold. More would spill from its registers, and its code
    /// would take too long to compile.
    pub max_points_per_thread: usize,
    /// How many times larger than workgroup memory a tile may be. The tile lives in registers, and
    /// a compute unit has several times more register space than workgroup memory.
    pub tile_to_workgroup_memory_ratio: usize,
    /// The same ratio for a tile that is a single line. It may be larger, so that a long line needs no second
    /// pass. It applies only if a workgroup may use all of a compute unit's workgroup memory.
    pub line_to_workgroup_memory_ratio: usize,
    /// Whether blocks and strided lines are exchanged in paired slices, which need selects in place of branches.
    pub pairs_slices: bool,
    /// A workgroup with at least this much workgroup memory shares its compute unit with so few
    /// others that padding against bank conflicts must not displace one of them.
    pub large_workgroup_bytes: usize,
    /// Reducing a workgroup's memory below this size lets no more workgroups onto a compute unit.
    pub small_workgroup_bytes: usize,
    /// The peak rate of f32 arithmetic.
    pub gigaflops: u64,
    /// How many times slower f64 arithmetic is than f32 arithmetic, on a GPU that has f64.
    pub f64_ratio: usize,

    /// The bandwidth of device memory.
    pub gigabytes_per_second: u64,
    /// The size of the last cache before device memory.
    pub cache_bytes: usize,
    /// The size of a sector, the smallest unit in which device memory is read or written.
    pub sector_bytes: usize,
    /// The size of a memory transaction. Shorter runs of adjacent bytes waste a part of each one.
    pub transaction_bytes: usize,
    /// The size of a cache line.
    pub cache_line_bytes: usize,
    /// A pass along columns is fastest if the rows' length is a multiple of this power of two.
    pub aligned_row_points: usize,

    /// A transform is planned for latency only if it has at least this many complex points.
    /// A shorter one has too little work to spread over the compute units.
    pub min_latency_points: usize,
    /// A single transform is planned for latency only if it has at most this many bytes for each
    /// compute unit. A larger one keeps all of them busy.
    pub max_latency_bytes_per_unit: usize,
}

impl Hardware {
    /// Returns the time that it takes to read or write this many bytes of device memory.
    pub fn traffic_time(&self, bytes: u64) -> Duration {
        Duration::from_nanos(bytes / self.gigabytes_per_second)
    }

    /// Returns the size of the largest transform that is planned for latency. The estimates of
    /// latency assume that its input and its output are both in the cache.
    pub fn max_latency_bytes(&self) -> usize {
        (self.compute_units * self.max_latency_bytes_per_unit).min(self.cache_bytes / 2)
    }

    /// Returns the size of the largest batch that is faster with the kernels of a single transform.
    pub fn max_latency_batch_bytes(&self) -> usize {
        self.max_latency_bytes() / 2
    }
}
