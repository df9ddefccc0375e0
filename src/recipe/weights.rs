//! The cost model's constants.
//!
//! They were fitted to the times of 4900 shapes of 175 problems on an H100. Each is extra work, lost
//! coalescing or lost occupancy, which slow any GPU.

/// Each is a time in copies of a tile, unless it is a share of some other time.
pub struct Weights {
    pub traffic: Traffic,
    pub arithmetic: Arithmetic,
    pub exchange: Exchange,
    pub waste: Waste,
    pub registers: Registers,
    pub overlap: Overlap,
    pub overhead: Overhead,
}

/// On top of one copy, where neighbouring threads touch only short runs of memory.
pub struct Traffic {
    pub load_across: f64,
    pub store_across: f64,
    /// Rows are seldom aligned, so even long runs waste their ends.
    pub run_ends: f64,
    /// Part of a sector has to be read before it is written.
    pub store_within_sector: f64,
    pub load_short_rows: f64,
    pub store_unaligned: f64,
    pub store_interleaved: f64,
    /// A small first radix has few loads in flight.
    pub few_loads: f64,
}

/// For each point.
pub struct Arithmetic {
    pub instruction: f64,
    /// A large butterfly also runs short of registers.
    pub crowding: f64,
    pub twiddle: f64,
    pub load_and_store: f64,
    pub mirror: f64,
    pub product: f64,
    pub chirps: f64,
    /// Rader's order takes arithmetic, and along a line it scatters short runs over the banks.
    pub permutation: f64,
    pub scatter: f64,
}

/// A point's way through workgroup memory, and the shares that add to that.
pub struct Exchange {
    pub least: f64,
    pub split: f64,
    /// Other lengths than powers of two take divisions, and meet bank conflicts.
    pub uneven: f64,
    pub slice: f64,
    /// Within a block's row, a thread cannot tell which slice brings its points, and reads each.
    pub slice_of_block: f64,
}

/// Shares of the work.
pub struct Waste {
    /// The unit, a copy, takes twice as long for doubles.
    pub double: f64,
    /// Warps have threads of two lines.
    pub straddling: f64,
    /// For each stage in which only some threads have a butterfly.
    pub guard: f64,
    pub spill: f64,
}

/// How many a thread takes.
pub struct Registers {
    pub least: f64,
    pub per_word: f64,
    pub per_convolved_word: f64,
    /// The compiler spills unless so many are left over.
    pub headroom: f64,
    /// The workgroups that a core loses because it holds only whole ones.
    pub rounding: f64,
}

/// How badly work hides behind traffic: always, with one workgroup on a core, and with one warp.
pub struct Overlap {
    pub least: f64,
    pub one_workgroup: f64,
    pub one_warp: f64,
    /// A core needs about so many warps to work at half its speed.
    pub latency: f64,
}

/// Small workgroups take long to start, and large ones to finish. Sizes count by the octave.
pub struct Overhead {
    pub small_tile: f64,
    pub large_tile: f64,
    pub many_threads: f64,
    pub many_words: f64,
    pub barrier: f64,
}

pub const WEIGHTS: Weights = Weights {
    traffic: Traffic {
        load_across: 0.12,
        store_across: 0.14,
        run_ends: 0.069,
        store_within_sector: 1.4,
        load_short_rows: 0.091,
        store_unaligned: 0.13,
        store_interleaved: 0.075,
        few_loads: 0.012,
    },
    arithmetic: Arithmetic {
        instruction: 0.0039,
        crowding: 0.0043,
        twiddle: 0.023,
        load_and_store: 0.08,
        mirror: 0.03,
        product: 0.088,
        chirps: 0.065,
        permutation: 0.054,
        scatter: 0.025,
    },
    exchange: Exchange {
        least: 0.07,
        split: 0.08,
        uneven: 0.47,
        slice: 0.055,
        slice_of_block: 0.2,
    },
    waste: Waste { double: 0.82, straddling: 0.14, guard: 0.035, spill: 0.63 },
    registers: Registers {
        least: 23.0,
        per_word: 0.93,
        per_convolved_word: 1.9,
        headroom: 57.0,
        rounding: 1.1,
    },
    overlap: Overlap { least: 0.13, one_workgroup: 0.35, one_warp: 3.4, latency: 2.0 },
    overhead: Overhead {
        small_tile: 0.16,
        large_tile: 0.004,
        many_threads: 0.0035,
        many_words: 0.0029,
        barrier: 0.0037,
    },
};
