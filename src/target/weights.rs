//! The weights of the cost model's terms.
//!
//! A cost is a time. Its unit is the time that the GPU takes to copy the same data, unless a comment
//! calls the weight a fraction of another cost. `planner/model/` has the formulas.

/// The weight of every term of the cost model. Each term stands for extra work, lost coalescing or
/// lost occupancy, which slow down any GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    pub traffic: Traffic,
    pub arithmetic: Arithmetic,
    pub exchange: Exchange,
    pub slowdown: Slowdown,
    pub registers: Registers,
    pub overlap: Overlap,
    pub overhead: Overhead,
    pub latency: Latency,
    pub fusion: Fusion,
    pub multi_pass: MultiPass,
}

/// What memory traffic costs beyond one copy, when adjacent threads access only short runs of memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traffic {
    /// Loading strided lines in runs that are shorter than a cache line.
    pub strided_load: f64,
    /// Storing strided lines in short runs.
    pub strided_store: f64,
    /// Loading the two ends of a run. Rows are seldom aligned, so even long runs waste some bytes.
    pub run_ends: f64,
    /// Storing runs that are shorter than a sector, which must then be read before it is written.
    pub partial_sector_store: f64,
    /// Loading a block whose rows are short.
    pub short_row_load: f64,
    /// Storing contiguous lines in runs that do not start or end at a sector's boundary.
    pub unaligned_store: f64,
    /// Storing contiguous lines when each thread has the results of several butterflies.
    pub interleaved_store: f64,
    /// Having few loads in flight. The weight is divided by the first radix.
    pub few_loads: f64,
}

/// What arithmetic costs for each point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arithmetic {
    /// Issuing one instruction of any kind for each byte of a tile, when every compute unit is busy.
    pub issue: f64,
    /// One instruction of a butterfly.
    pub instruction: f64,
    /// The register pressure of a butterfly of radix 16. It grows with the square of the radix.
    pub register_pressure: f64,
    /// Reading a twiddle and multiplying by it.
    pub twiddle: f64,
    /// Computing the addresses of the load and the store.
    pub load_and_store: f64,
    /// Real pre- or post-processing.
    pub real_pre_post: f64,
    /// Multiplying by a spectrum in the middle of a convolution.
    pub spectrum_product: f64,
    /// Multiplying by the two chirps of Bluestein's algorithm.
    pub chirps: f64,
    /// Computing the indices of Rader's permutation.
    pub rader_permutation: f64,
    /// The bank conflicts of Rader's permutation, on a side where adjacent threads take adjacent points.
    pub rader_scatter: f64,
}

/// What it costs to send a point through workgroup memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exchange {
    /// The cost of the cheapest kind of exchange. The other fields are fractions that add to it.
    pub base: f64,
    /// Sending the real and the imaginary parts one after the other.
    pub split: f64,
    /// A length that is not a power of two, which takes divisions and has bank conflicts.
    pub not_power_of_two: f64,
    /// Each slice of a line after the first.
    pub slice: f64,
    /// Each slice of a block after the first. Within a block's row a thread cannot tell which slice
    /// has its points, so it reads from every slice.
    pub block_slice: f64,
}

/// What scales the cost of all arithmetic and exchanges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slowdown {
    /// The factor for f64. It can be below 1, because the unit of cost, a copy, doubles too.
    pub double_precision: f64,
    /// The further factor for the arithmetic of emulated f64. It comes from counting instructions.
    pub emulated_arithmetic: f64,
    /// The fraction that is added to that arithmetic for a thread's points. Each point adds several
    /// hundred instructions, and long code compiles slowly and overflows the instruction cache.
    pub emulated_points: SizePenalty,
    /// The fraction that is added if a subgroup has threads of two lines.
    pub straddling_subgroups: f64,
    /// The fraction that is added for each stage in which only some threads have a butterfly.
    pub guarded_stage: f64,
    /// The fraction that is added if a workgroup has a compute unit to itself, and the unit's busiest
    /// partition has twice its share of the subgroups.
    pub uneven_partitions: f64,
    /// The fraction that is added if a thread needs twice the registers that it can have.
    pub spill: f64,
}

/// Predicts how many registers a thread needs, and so how many workgroups fit a compute unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Registers {
    /// The registers that a thread needs whatever data it holds.
    pub base: f64,
    /// The registers for each 32-bit word of data that the thread holds.
    pub per_word: f64,
    /// Replaces `per_word` in a kernel that has a convolution.
    pub per_convolved_word: f64,
    /// The compiler spills unless this many registers are left over.
    pub headroom: f64,
    /// The number of workgroups that a compute unit loses because it holds only whole ones.
    pub rounding_loss: f64,
}

/// Predicts how far computing and memory traffic fail to overlap. The first three fields add up to
/// a number that is 0 if only the longer of the two counts, and 1 if their times add up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    /// The part that remains at any occupancy.
    pub base: f64,
    /// The part that is divided by the number of workgroups on a compute unit.
    pub one_workgroup: f64,
    /// The part that is divided by the number of subgroups on a compute unit.
    pub one_subgroup: f64,
    /// The number of subgroups with which a compute unit computes at half its full speed.
    pub half_speed_subgroups: f64,
}

/// What a workgroup costs for its size. Small ones are slow to start, and large ones to finish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overhead {
    /// The cost of a pass, beyond its traffic and its computing.
    pub pass: f64,
    /// The cost of each instruction of a thread. It favours short kernels, which are quicker to compile and
    /// faster on small batches.
    pub thread_instruction: f64,
    /// Applies to the bytes of a tile, below the threshold.
    pub small_tile: SizePenalty,
    /// Applies to the bytes of a tile, above the threshold.
    pub large_tile: SizePenalty,
    /// Applies to the threads of a workgroup, above the threshold.
    pub many_threads: SizePenalty,
    /// Applies to the 32-bit words that a thread holds, above the threshold.
    pub many_words: SizePenalty,
    /// The cost of a barrier. It is divided by the number of workgroups on a compute unit.
    pub barrier: f64,
}

/// A cost that grows with the logarithm of a size's distance from a threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SizePenalty {
    pub threshold: usize,
    /// The cost of each factor of two beyond the threshold.
    pub per_doubling: f64,
}

impl SizePenalty {
    /// Returns the penalty of a size that may be too large.
    pub fn above(self, size: usize) -> f64 {
        self.per_doubling * doublings(self.threshold, size)
    }

    /// Returns the penalty of a size that may be too small.
    pub fn below(self, size: usize) -> f64 {
        self.per_doubling * doublings(size, self.threshold)
    }
}

fn doublings(from: usize, to: usize) -> f64 {
    if to > from { (to as f64 / from as f64).log2() } else { 0.0 }
}

/// The times within a pass that is planned for latency. They are relative to one another, and not
/// in units of a copy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Latency {
    /// Launching a dispatch.
    pub launch: f64,
    /// One unit of work on each word that a thread holds.
    pub thread_word: f64,
    /// One unit of work on each thousand words that a compute unit processes. Only the longer of
    /// this time and the thread's counts.
    pub unit_kiloword: f64,
    /// Waiting for the twiddles of a stage.
    pub stage: f64,
    /// Copying a million words that are in the cache.
    pub cached_megaword: f64,
    /// Waiting at a barrier.
    pub barrier: f64,
}

/// What a transform in several passes costs, apart from the kernels of those passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MultiPass {
    /// No pass costs less than this, which tells a search when more passes cannot win.
    pub min_pass: f64,
    /// The least that it costs to split an axis between two blocks, whose tiles are then large.
    pub min_split_axis: f64,
    /// The twiddle between two passes, which is a product of several roots of unity.
    pub twiddle: f64,
    /// A real first pass leaves rows of an odd number of bins, whose ends do not fill a cache line.
    /// The weight is divided by the length of that pass.
    pub odd_rows: f64,
    /// The outer passes of a convolution, forward and back, if the length of their rows is odd.
    pub misaligned_rows: f64,
    /// The fraction of the padding's copy that Bluestein's algorithm saves, because its first load
    /// and its last store skip the padding.
    pub skipped_padding: f64,
}

/// The cost of a fused dispatch. A latency is the cost that tiles of 1 KiB would have, one at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fusion {
    /// The traffic of a contiguous pass, of which one side is in the cache.
    pub traffic: f64,
    /// The fractions that count of the extra traffic of strided lines, and of a kernel's computing.
    pub strided_traffic: f64,
    pub computing: f64,
    /// The fraction by which computing slows down, for each fraction of the registers that is missing.
    pub spill: f64,
    /// The factor on the overhead of a very small or very large workgroup.
    pub overhead: f64,
    /// A workgroup whose subgroups do not divide evenly among the partitions of a compute unit.
    pub uneven_partitions: f64,
    /// The latency of a tile's load and store.
    pub tile_latency: f64,
    /// The latency of one round of an exchange.
    pub barrier_latency: f64,
    /// The latency of computing, for each word that a thread holds.
    pub word_latency: f64,
    /// The latency of the fence between a workgroup's passes.
    pub fence_latency: f64,
    /// The registers of a thread: a fixed number, some for each word, and more in a convolution.
    pub base_registers: f64,
    pub registers_per_word: f64,
    pub registers_per_convolved_word: f64,
    /// How far traffic, computing and latency add up rather than overlap, from 0 to 1.
    pub serial: f64,
    /// What that gains if a compute unit holds only one workgroup.
    pub serial_with_one_workgroup: f64,
    /// A slab of the largest size. A part of it leaves the cache too early.
    pub large_slab: f64,
    /// A real pass, whose rows of bins are not aligned.
    pub real: f64,
    /// The clean-up and the lag take as long as a copy of this many bytes.
    pub launch_bytes: f64,
    /// The cost for each pass at which a fused dispatch is no faster than separate ones.
    pub break_even: f64,
    /// The fraction of their separate costs that two passes over a strided line take if they are fused.
    pub two_passes: f64,
}
