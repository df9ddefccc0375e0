//! The hardware sizes and the cost model's weights for NVIDIA's H100, the only GPU that has been timed.
//! The other families share the weights, which are relative to the time of a copy.
//!
//! The weights were fitted to about 10000 timings of passes. Those are the measuring planner's trials
//! of 300 problems: the benchmark suite's, and its random problems of seeds 1 and 2. The latency
//! weights come from the trials of `benches/single.tsv`. Those of fusion were fitted to about
//! 3000 fused dispatches of 55 problems. Those of instructions and occupancy were fitted to 4000 kernels on 4, 16 and
//! 256 MiB, and then adjusted by timing whole plans, including those of `benches/everyday.tsv`.
//! No fit used `benches/held-out.tsv`.
//! The weights in `multi_pass` were not fitted, but set directly. With `--measure` and `--explain`, the suite
//! benchmark prints such trials.
//!
//! The sizes of the compute units are the ones that the fit assumed, so not all of them match the
//! H100's data sheet. The bandwidth is what a copy reaches.

use super::hardware::Hardware;
use super::weights::{
    Arithmetic, Exchange, Fusion, Latency, MultiPass, Overhead, Overlap, Registers, SizePenalty,
    Slowdown, Traffic, Weights,
};

pub const HARDWARE: Hardware = Hardware {
    compute_units: 128,
    subgroup_size: 32,
    partitions_per_unit: 4,
    registers_per_unit: 65536,
    // The hardware has 228 KiB, but NVIDIA's Vulkan driver gives a compute unit only this much.
    workgroup_bytes_per_unit: 48 << 10,
    max_workgroups_per_unit: 32,
    max_registers_per_thread: 255,
    max_points_per_thread: 64,
    tile_to_workgroup_memory_ratio: 3,
    line_to_workgroup_memory_ratio: 4,
    pairs_slices: true,
    large_workgroup_bytes: 16 << 10,
    small_workgroup_bytes: 4 << 10,
    gigaflops: 60_000,
    f64_ratio: 2,
    gigabytes_per_second: 3000,
    cache_bytes: 50 << 20,
    sector_bytes: 32,
    transaction_bytes: 64,
    cache_line_bytes: 128,
    aligned_row_points: 16,
    min_latency_points: 1 << 13,
    max_latency_bytes_per_unit: 64 << 10,
};

pub const WEIGHTS: Weights = Weights {
    traffic: Traffic {
        strided_load: 0.16,
        strided_store: 0.17,
        run_ends: 0.085,
        partial_sector_store: 1.0,
        short_row_load: 0.1,
        unaligned_store: 0.12,
        interleaved_store: 0.13,
        few_loads: 0.0036,
    },
    arithmetic: Arithmetic {
        issue: 0.005,
        instruction: 0.0012,
        register_pressure: 0.01,
        twiddle: 0.045,
        load_and_store: 0.075,
        real_pre_post: 0.026,
        spectrum_product: 0.081,
        chirps: 0.03,
        rader_permutation: 0.052,
        rader_scatter: 0.029,
    },
    exchange: Exchange {
        base: 0.062,
        split: 0.058,
        not_power_of_two: 0.78,
        slice: 0.03,
        block_slice: 0.33,
    },
    slowdown: Slowdown {
        double_precision: 0.67,
        emulated_arithmetic: 12.0,
        emulated_points: SizePenalty { threshold: 8, per_doubling: 0.4 },
        straddling_subgroups: 0.1,
        guarded_stage: 0.014,
        uneven_partitions: 0.5,
        spill: 2.0,
    },
    registers: Registers {
        base: 20.0,
        per_word: 1.2,
        per_convolved_word: 1.7,
        headroom: 18.0,
        rounding_loss: 0.87,
    },
    overlap: Overlap {
        base: 0.2,
        one_workgroup: 0.38,
        one_subgroup: 1.6,
        half_speed_subgroups: 1.1,
    },
    overhead: Overhead {
        pass: 0.0,
        thread_instruction: 4.4e-5,
        small_tile: SizePenalty { threshold: 2048, per_doubling: 0.11 },
        large_tile: SizePenalty { threshold: 16 << 10, per_doubling: 0.003 },
        many_threads: SizePenalty { threshold: 128, per_doubling: 0.0036 },
        many_words: SizePenalty { threshold: 16, per_doubling: 0.003 },
        barrier: 0.0047,
    },
    latency: Latency {
        launch: 1.0,
        thread_word: 0.035,
        unit_kiloword: 0.3,
        stage: 0.05,
        cached_megaword: 0.53,
        barrier: 0.02,
    },
    fusion: Fusion {
        traffic: 0.63,
        strided_traffic: 0.82,
        computing: 0.94,
        spill: 0.48,
        overhead: 5.9,
        uneven_partitions: 0.065,
        tile_latency: 7.3,
        barrier_latency: 1.1,
        word_latency: 0.23,
        fence_latency: 11.0,
        base_registers: 25.0,
        registers_per_word: 1.6,
        registers_per_convolved_word: 0.82,
        serial: 0.22,
        serial_with_one_workgroup: 0.34,
        large_slab: 0.55,
        real: 0.33,
        launch_bytes: 13e6,
        break_even: 1.135,
        two_passes: 0.78,
    },
    multi_pass: MultiPass {
        min_pass: 1.05,
        min_split_axis: 0.1,
        twiddle: 0.08,
        odd_rows: 32.0,
        misaligned_rows: 0.8,
        skipped_padding: 0.5,
    },
};
