//! Estimates how many instructions a kernel has. Its code is straight-line, so a thread runs nearly all of them.
//!
//! A longer kernel takes longer to compile. It is also slower on a small batch, where a compute unit has
//! too few threads to hide the latency of each instruction. The counts were fitted to the output of
//! NVIDIA's compiler for 4000 kernels, and are typically within 12%. They do not hold in emulated f64, whose long
//! code has its own weight in `work.rs`, so there they are 0.

use super::config::KernelConfig;
use super::cost::ratio;
use super::lengths::MAX_RADIX;
use crate::integers::gcd;
use crate::ir::Stage;

/// The instructions for each point of a butterfly, by radix: `p + 1` for each prime factor `p`.
pub const BUTTERFLY_INSTRUCTIONS: [usize; MAX_RADIX + 1] = {
    let mut table = [0; MAX_RADIX + 1];
    let mut radix = 2;
    while radix <= MAX_RADIX {
        let mut prime = 2;
        while radix % prime != 0 {
            prime += 1;
        }
        table[radix] = prime + 1 + table[radix / prime];
        radix += 1;
    }
    table
};

/// Multiplying a point by a twiddle.
const TWIDDLE_PRODUCT: f64 = 4.0;

/// Reading a twiddle, or computing it from two others.
const TWIDDLE_VALUE: f64 = 6.0;

/// The addresses and the bounds checks of a point's load and store.
const LOAD_AND_STORE: f64 = 8.0;

/// Writing a word to workgroup memory and reading it back.
const EXCHANGED_WORD: f64 = 4.5;

/// The work on each point of real pre- or post-processing, of real stages, or of Rader's permutation.
const REORDERED_POINT: f64 = 17.0;

/// Returns the instructions that do not depend on the number of lines or the kind of exchange.
pub fn without_exchanges(config: &KernelConfig) -> f64 {
    if config.spec.line.precision.is_emulated() {
        return 0.0;
    }
    let (spec, threads) = (config.spec, config.threads_per_transform());
    let reorderings =
        [spec.line.packs_reals(), spec.has_real_stages(), spec.rader_columns().is_some()];
    let reordered = reorderings.map(f64::from).iter().sum::<f64>() * mean_points(config);
    let stages: f64 = config.stages.iter().map(|stage| in_stage(config, stage, threads)).sum();
    let loaded = config.points_in_stage(&config.stages[0]) as f64;
    stages + LOAD_AND_STORE * loaded + REORDERED_POINT * reordered
}

/// Returns the instructions of the exchanges between stages, and of a staged load or store.
pub fn in_exchanges(config: &KernelConfig) -> f64 {
    if config.spec.line.precision.is_emulated() {
        return 0.0;
    }
    let threads = config.threads_per_transform();
    let exchanged = |[writer, reader]: [&Stage; 2]| {
        // The writes of a butterfly are repeated, or selected, for each slice that it can belong to.
        let butterflies = writer.butterflies().div_ceil(threads);
        let repeats = config.slices - gcd(config.slices, butterflies);
        config.points_in_stage(reader) + repeats * config.points_in_butterfly(writer)
    };
    let between_stages: usize = config.exchanges_between_stages().map(exchanged).sum();
    let points = between_stages as f64 + config.staged_sides() as f64 * mean_points(config);
    EXCHANGED_WORD * points * config.words_per_point() as f64
}

fn in_stage(config: &KernelConfig, stage: &Stage, threads: usize) -> f64 {
    let points = config.points_in_stage(stage);
    let butterflies = (points * BUTTERFLY_INSTRUCTIONS[stage.radix]) as f64;
    if stage.span == 1 {
        return butterflies;
    }
    // A thread's butterflies share their twiddles if they lie a multiple of the span apart.
    let distinct = stage.butterflies().div_ceil(threads).min(stage.span / gcd(stage.span, threads));
    butterflies
        + TWIDDLE_PRODUCT * points as f64 * (1.0 - ratio(1, stage.radix))
        + TWIDDLE_VALUE * (distinct * (stage.radix - 1)) as f64
}

/// Returns the points of a line divided by its threads.
fn mean_points(config: &KernelConfig) -> f64 {
    ratio(config.tile.length, config.threads_per_transform())
}
