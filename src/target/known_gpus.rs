//! The table of known GPUs, with a row for each family. A row has the figures of the GPU that its
//! comment names, and the H100's for the fields that it leaves out.
//!
//! `docs/platforms.md` says where the figures come from. Each register need was fitted to the spills
//! that Mesa's compiler for that family reports, which `scripts/rigs/stub-gpus` prints.

use super::family::GpuFamily;
use super::h100;
use super::hardware::Hardware;
use super::register_need::RegisterNeed;
use super::tuning::Tuning;

pub fn tuning(family: GpuFamily) -> &'static Tuning {
    match family {
        GpuFamily::Kepler => &KEPLER,
        GpuFamily::Maxwell => &MAXWELL,
        GpuFamily::Turing => &TURING,
        GpuFamily::V100 | GpuFamily::H100 => &H100,
        GpuFamily::Gcn => &GCN,
        GpuFamily::Rdna => &RDNA,
        GpuFamily::IntelGen9 => &INTEL_GEN9,
        GpuFamily::IntelXe => &INTEL_XE,
        GpuFamily::Apple => &APPLE,
        GpuFamily::Adreno600 => &ADRENO_600,
        GpuFamily::Adreno700 => &ADRENO_700,
        GpuFamily::Mali => &MALI,
        GpuFamily::Software => &SOFTWARE,
        GpuFamily::Unknown => &UNKNOWN,
    }
}

const H100: Tuning = Tuning { hardware: h100::HARDWARE, register_need: None };

/// A CPU keeps a thread's data in its cache whatever the kernel, so spills need no avoiding. With the
/// H100's plans, tests on a software driver also cover the largest kernels.
const SOFTWARE: Tuning = Tuning {
    hardware: Hardware { gigaflops: 200, gigabytes_per_second: 10, ..h100::HARDWARE },
    register_need: None,
};

/// The defaults for GPUs that have not been timed. They are the H100's values, without its larger tiles for
/// single lines and without its paired slices, because only timings can show that those are faster.
const UNTIMED: Hardware =
    Hardware { line_to_workgroup_memory_ratio: 3, pairs_slices: false, ..h100::HARDWARE };

/// The GeForce GT 640 with DDR3.
const KEPLER: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 2,
        subgroup_size: 32,
        partitions_per_unit: 4,
        registers_per_unit: 65536,
        max_registers_per_thread: 63,
        workgroup_bytes_per_unit: 48 << 10,
        gigaflops: 690,
        f64_ratio: 24,
        gigabytes_per_second: 28,
        cache_bytes: 256 << 10,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 28.0,
        per_word: 1.4,
        per_prime_word: 0.5,
        per_convolved_word: 0.3,
        per_renumbered_word: 0.5,
        tolerated_spills: 0.0,
    }),
};

/// The GeForce GTX 1050.
const MAXWELL: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 5,
        subgroup_size: 32,
        partitions_per_unit: 4,
        registers_per_unit: 65536,
        max_registers_per_thread: 255,
        workgroup_bytes_per_unit: 64 << 10,
        gigaflops: 1860,
        f64_ratio: 32,
        gigabytes_per_second: 112,
        cache_bytes: 1 << 20,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 28.0,
        per_word: 1.8,
        per_prime_word: 2.0,
        per_convolved_word: 0.3,
        per_renumbered_word: 0.6,
        tolerated_spills: 0.0,
    }),
};

/// The GeForce RTX 3060.
const TURING: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 28,
        subgroup_size: 32,
        partitions_per_unit: 4,
        registers_per_unit: 65536,
        max_registers_per_thread: 255,
        workgroup_bytes_per_unit: 64 << 10,
        gigaflops: 12700,
        f64_ratio: 64,
        gigabytes_per_second: 360,
        cache_bytes: 3 << 20,
        ..UNTIMED
    },
    register_need: MAXWELL.register_need,
};

/// The Radeon RX 580.
const GCN: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 36,
        subgroup_size: 64,
        partitions_per_unit: 4,
        registers_per_unit: 65536,
        max_registers_per_thread: 256,
        workgroup_bytes_per_unit: 64 << 10,
        gigaflops: 6200,
        f64_ratio: 16,
        gigabytes_per_second: 256,
        cache_bytes: 2 << 20,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 28.0,
        per_word: 1.7,
        per_prime_word: 1.7,
        per_convolved_word: 0.6,
        per_renumbered_word: 0.4,
        tolerated_spills: 0.0,
    }),
};

/// The Radeon RX 6600, with the wide subgroups that Mesa chooses for compute shaders.
const RDNA: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 28,
        subgroup_size: 64,
        partitions_per_unit: 2,
        registers_per_unit: 65536,
        max_registers_per_thread: 256,
        workgroup_bytes_per_unit: 64 << 10,
        gigaflops: 8900,
        f64_ratio: 16,
        gigabytes_per_second: 224,
        cache_bytes: 32 << 20,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 28.0,
        per_word: 2.15,
        per_prime_word: 1.7,
        per_convolved_word: 0.3,
        per_renumbered_word: 0.4,
        tolerated_spills: 0.0,
    }),
};

/// The UHD Graphics 620. A unit is a subslice, and a partition is one of its hardware threads. That has
/// 128 registers for each of 8 lanes, and a larger workgroup has to divide them among 16 or 32 lanes.
const INTEL_GEN9: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 3,
        subgroup_size: 8,
        partitions_per_unit: 56,
        registers_per_unit: 56 * 8 * 128,
        max_registers_per_thread: 128,
        workgroup_bytes_per_unit: 64 << 10,
        gigaflops: 440,
        f64_ratio: 4,
        gigabytes_per_second: 34,
        cache_bytes: 768 << 10,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 42.0,
        per_word: 1.9,
        per_prime_word: 0.2,
        per_convolved_word: 0.1,
        per_renumbered_word: 0.6,
        tolerated_spills: 0.0,
    }),
};

/// The Iris Xe with 96 execution units. A workgroup can use 64 of a unit's hardware threads.
const INTEL_XE: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 6,
        subgroup_size: 8,
        partitions_per_unit: 64,
        registers_per_unit: 64 * 8 * 128,
        max_registers_per_thread: 128,
        workgroup_bytes_per_unit: 64 << 10,
        gigaflops: 2000,
        f64_ratio: 32,
        gigabytes_per_second: 60,
        cache_bytes: 3840 << 10,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 40.0,
        per_word: 1.9,
        per_prime_word: 0.2,
        per_convolved_word: 0.3,
        per_renumbered_word: 0.6,
        tolerated_spills: 0.0,
    }),
};

/// The M1. Its cache is the one that it shares with the CPU.
const APPLE: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 8,
        subgroup_size: 32,
        partitions_per_unit: 2,
        registers_per_unit: 53248,
        max_registers_per_thread: 128,
        workgroup_bytes_per_unit: 64 << 10,
        gigaflops: 2600,
        f64_ratio: 32,
        gigabytes_per_second: 68,
        cache_bytes: 8 << 20,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 28.0,
        per_word: 1.7,
        per_prime_word: 0.3,
        per_convolved_word: 0.2,
        per_renumbered_word: 0.6,
        tolerated_spills: 0.0,
    }),
};

/// The Adreno 660. It has too few registers for any tile of 8192 points without a few spills.
const ADRENO_600: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 3,
        subgroup_size: 64,
        partitions_per_unit: 2,
        registers_per_unit: 32768,
        max_registers_per_thread: 192,
        workgroup_bytes_per_unit: 32 << 10,
        gigaflops: 1200,
        f64_ratio: 32,
        gigabytes_per_second: 51,
        cache_bytes: 512 << 10,
        transaction_bytes: 32,
        cache_line_bytes: 64,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 38.0,
        per_word: 1.75,
        per_prime_word: 0.3,
        per_convolved_word: 0.5,
        per_renumbered_word: 1.2,
        tolerated_spills: 26.0,
    }),
};

/// The Adreno 740.
const ADRENO_700: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 6,
        subgroup_size: 64,
        partitions_per_unit: 2,
        registers_per_unit: 49152,
        max_registers_per_thread: 192,
        workgroup_bytes_per_unit: 32 << 10,
        gigaflops: 2000,
        f64_ratio: 32,
        gigabytes_per_second: 67,
        cache_bytes: 1 << 20,
        transaction_bytes: 32,
        cache_line_bytes: 64,
        ..UNTIMED
    },
    register_need: Some(RegisterNeed {
        base: 38.0,
        per_word: 1.85,
        per_prime_word: 0.7,
        per_convolved_word: 0.2,
        per_renumbered_word: 0.3,
        tolerated_spills: 0.0,
    }),
};

/// The Mali-G77 with 9 cores. The stub rig has no compiler for it, so it uses the register need
/// of Kepler, which has about as many registers.
const MALI: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 9,
        subgroup_size: 16,
        partitions_per_unit: 2,
        registers_per_unit: 32768,
        max_registers_per_thread: 64,
        workgroup_bytes_per_unit: 32 << 10,
        gigaflops: 490,
        f64_ratio: 32,
        gigabytes_per_second: 30,
        cache_bytes: 1 << 20,
        transaction_bytes: 32,
        cache_line_bytes: 64,
        ..UNTIMED
    },
    register_need: KEPLER.register_need,
};

/// These are cautious figures, which describe a slow GPU with few registers.
const UNKNOWN: Tuning = Tuning {
    hardware: Hardware {
        compute_units: 4,
        subgroup_size: 32,
        partitions_per_unit: 4,
        registers_per_unit: 32768,
        max_registers_per_thread: 64,
        workgroup_bytes_per_unit: 32 << 10,
        gigaflops: 200,
        f64_ratio: 64,
        gigabytes_per_second: 10,
        cache_bytes: 512 << 10,
        ..UNTIMED
    },
    register_need: KEPLER.register_need,
};
