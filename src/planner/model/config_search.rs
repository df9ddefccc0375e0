//! Lists the configurations of a kernel that fit a device, and finds the cheapest.
//!
//! The search has four nested loops: over the radices, the threads for each line, the lines of the
//! tile and the kind of exchange. A lower bound on the cost cuts the inner two short.

use super::config::KernelConfig;
use super::cost::WithCost;
use super::estimate::Estimate;
use super::objective::Objective;
use super::radices::radix_sequences;
use super::spec::KernelSpec;
use super::work::Work;
use crate::ir::{Stage, Word};
use crate::side::Io;
use crate::target::DeviceProfile;

/// The most butterflies of the largest radix that a thread computes in a stage, unless the device
/// has too few threads for that.
const MAX_BUTTERFLIES_PER_THREAD: usize = 4;

/// The most slices in which an exchange sends a line.
const MAX_SLICES: usize = 5;

/// Returns the cheapest configuration, or `None` if none fits the device.
pub fn best_config(spec: KernelSpec, profile: &DeviceProfile) -> Option<WithCost<KernelConfig>> {
    let mut best = None;
    search(spec, profile, |cost, config| {
        best = Some((cost, config.clone()));
        cost
    });
    // The search compares costs in copies of the tile, which may be larger than the data.
    best.map(|(cost, config)| (cost * spec.expansion(), config))
}

/// Returns every configuration that fits the device.
pub fn all_configs(spec: KernelSpec, profile: &DeviceProfile) -> Vec<WithCost<KernelConfig>> {
    let mut all = Vec::new();
    search(spec, profile, |cost, config| {
        all.push((cost * spec.expansion(), config.clone()));
        f64::INFINITY
    });
    all
}

/// Calls `visit` with configurations and their costs. Each call returns the cost that later
/// configurations must beat to be visited.
fn search(
    spec: KernelSpec,
    profile: &DeviceProfile,
    mut visit: impl FnMut(f64, &KernelConfig) -> f64,
) {
    let mut to_beat = f64::INFINITY;
    // The lower bounds assume that every compute unit is busy.
    let has_bounds = spec.line.objective == Objective::Throughput;
    let may_beat = |lower_bound: f64, cost: f64| !has_bounds || lower_bound < cost;
    for_each_smallest_tile(spec, profile, |config| {
        let work = Work::new(config, profile);
        let lower_bound = work.lower_bound(&profile.weights);
        while may_beat(lower_bound, to_beat) && fits_a_workgroup(config, profile) {
            let estimate = Estimate::new(config, work, profile);
            if may_beat(estimate.lower_bound(), to_beat) {
                for_each_exchange(config, profile, |config| {
                    let cost = estimate.cost(config);
                    if cost < to_beat {
                        to_beat = visit(cost, config);
                    }
                });
            }
            config.tile.lines *= 2;
            config.tile.threads *= 2;
        }
    });
}

/// Visits each combination of radices and threads per transform, with as few lines as possible.
fn for_each_smallest_tile(
    spec: KernelSpec,
    profile: &DeviceProfile,
    mut visit: impl FnMut(&mut KernelConfig),
) {
    let lines = spec.line.lines_per_texel;
    let max_threads = (profile.limits.workgroup_threads / lines).max(1);
    for radices in radix_sequences(spec, profile) {
        let mut config = KernelConfig::new(spec, radices);
        for threads_per_transform in thread_counts(&config.stages, max_threads) {
            config.tile.lines = lines;
            config.tile.threads = lines * threads_per_transform;
            if config.points_per_thread() <= profile.hardware.max_points_per_thread {
                config.choose_staging(&profile.hardware);
                visit(&mut config);
            }
        }
    }
}

/// Returns the numbers of threads per transform that divide some stage's butterflies evenly, or
/// nearly so.
fn thread_counts(stages: &[Stage], max_threads: usize) -> Vec<usize> {
    let mut counts = Vec::with_capacity(stages.len() * MAX_BUTTERFLIES_PER_THREAD);
    for stage in stages {
        for per_thread in 1..=MAX_BUTTERFLIES_PER_THREAD {
            counts.push(stage.butterflies().div_ceil(per_thread).min(max_threads));
        }
    }
    counts.sort_unstable();
    counts.dedup();
    counts
}

pub fn fits_a_workgroup(config: &KernelConfig, profile: &DeviceProfile) -> bool {
    // `KernelSpec::all_for` limits the size of a single line.
    let is_limited = config.tile.lines > 1 && config.exchanges() > 0;
    config.tile.threads <= profile.limits.workgroup_threads
        && (config.tile_bytes() <= profile.max_tile_bytes() || !is_limited)
}

/// Visits each combination of word and slices that fits workgroup memory.
pub fn for_each_exchange(
    config: &mut KernelConfig,
    profile: &DeviceProfile,
    mut visit: impl FnMut(&KernelConfig),
) {
    let available = profile.exchange_memory_bytes(config.spec.line.precision, config.tile.lines);
    let words: &[Word] = if config.spec.line.is_short_trig() {
        &[Word::Scalar]
    } else {
        &[Word::Pair, Word::Scalar]
    };
    for &word in words {
        config.word = word;
        config.slices = 1;
        let unsliced = config.exchange_bytes();
        if unsliced <= available {
            visit(config);
        }
        for slices in 2..=MAX_SLICES {
            config.slices = slices;
            let slicing_helps =
                unsliced > available || unsliced / slices >= profile.hardware.small_workgroup_bytes;
            if slicing_helps && slices_evenly(config) && config.exchange_bytes() <= available {
                visit(config);
            }
        }
    }
}

/// Returns whether each slice brings every butterfly the same share of its inputs.
fn slices_evenly(config: &KernelConfig) -> bool {
    let line = config.spec.line;
    // Whether a block's load is staged depends on its layout, and the block must fit in either case.
    let staging_allows =
        line.is_block() || config.staged == Io::new(false, line.lines_per_texel > 1);
    // A convolution uses the first radix again in its last stage.
    let first_exchanged = if config.spec.convolves() { 0 } else { 1 };
    let is_divisible = |stage: &Stage| stage.radix.is_multiple_of(config.slices);
    staging_allows
        && !config.spec.has_real_stages()
        && config.radices.len() > 1
        && config.stages.iter().all(|stage| stage.points == config.tile.length)
        && config.stages[first_exchanged..].iter().all(is_divisible)
}
