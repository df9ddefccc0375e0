//! Estimates a kernel's time without running it.
//!
//! A kernel moves data (`traffic`) and computes (`work`). The more workgroups share a compute unit,
//! the better those two overlap. The unit of the costs here is a copy of a tile of complex numbers.

use super::config::KernelConfig;
use super::cost::ratio;
use super::instructions;
use super::line::WORD_BYTES;
use super::objective::Objective;
use super::spills::spill_cost;
use super::traffic::traffic_cost;
use super::work::Work;
use crate::ir::{ThreadOrder, Tile};
use crate::target::{DeviceProfile, Hardware, Weights};

/// Returns the time that a kernel takes for each line, once every compute unit is busy.
pub fn seconds_per_line(config: &KernelConfig, profile: &DeviceProfile) -> f64 {
    let estimate = Estimate::new(config, Work::new(config, profile), profile);
    let copies = estimate.throughput_cost(config, estimate.instructions(config));
    let bytes_of_a_copy = 2 * config.tile.length * config.spec.line.point_bytes();
    copies * bytes_of_a_copy as f64 / (profile.hardware.gigabytes_per_second as f64 * 1e9)
}

/// The part of an estimate that depends on the whole tile, but not on the kind of exchange.
pub struct Estimate<'a> {
    profile: &'a DeviceProfile,
    /// The work, including the slowdown from idle threads and spilled registers.
    pub work: Work,
    pub traffic: f64,
    /// The cost of a workgroup that is very small or very large.
    pub overhead: f64,
    exchanges: usize,
    /// The number of workgroups for which a compute unit has registers.
    workgroups_by_registers: f64,
    subgroups_per_workgroup: f64,
    /// The cost of the predicted spills, and the overhead of a pass. These steer the choice of a kernel,
    /// and are not part of its estimated time.
    penalty: f64,
}

impl<'a> Estimate<'a> {
    pub fn new(config: &KernelConfig, work: Work, profile: &'a DeviceProfile) -> Self {
        let DeviceProfile { hardware, weights, .. } = profile;
        let subgroups = config.tile.threads.div_ceil(hardware.subgroup_size);
        let registers = registers_per_thread(config, work, weights);
        // This estimate of registers was fitted to times, and predicts occupancy. The one in `spills.rs`
        // was fitted to compilers' statistics, and predicts only whether a kernel spills at all.
        let max_registers = max_registers(config.tile.threads, hardware);
        let spilled = ((registers + weights.registers.headroom) / max_registers - 1.0).max(0.0);
        let slowdown = subgroup_slowdown(config, work, subgroups, profile)
            * (1.0 + weights.slowdown.spill * spilled);
        Self {
            profile,
            work: work.scaled(slowdown),
            traffic: traffic_cost(config, profile),
            overhead: size_overhead(config, work, weights),
            exchanges: config.exchanges(),
            workgroups_by_registers: ratio(
                hardware.registers_per_unit,
                subgroups * hardware.subgroup_size,
            ) / registers
                - weights.registers.rounding_loss,
            subgroups_per_workgroup: subgroups as f64,
            penalty: spill_cost(config.missing_registers(profile), config.spec.line, profile)
                + weights.overhead.pass / config.spec.expansion(),
        }
    }

    /// Returns a cost for throughput that no kind of exchange can beat.
    pub fn lower_bound(&self) -> f64 {
        let longer = self.traffic.max(self.work.lower_bound(&self.profile.weights));
        longer + self.overhead + self.penalty_with(self.work.instructions)
    }

    /// Returns the cost of `config`, which may differ from the one that this estimate was made for
    /// only in its kind of exchange.
    pub fn cost(&self, config: &KernelConfig) -> f64 {
        let instructions = self.instructions(config);
        let time = match config.spec.line.objective {
            Objective::Throughput => self.throughput_cost(config, instructions),
            Objective::Latency { points } => self.latency_cost(config, points),
        };
        time + self.penalty_with(instructions)
    }

    /// Returns the number of rounds in all exchanges, each of which has its own barriers.
    pub fn barriers(&self, config: &KernelConfig) -> f64 {
        (self.exchanges * config.slices * config.words_per_point()) as f64
    }

    fn instructions(&self, config: &KernelConfig) -> f64 {
        self.work.instructions + instructions::in_exchanges(config)
    }

    /// Returns the penalty, including the part for a kernel with this many instructions.
    fn penalty_with(&self, instructions: f64) -> f64 {
        self.penalty + self.profile.weights.overhead.thread_instruction * instructions
    }

    /// Returns the cost when every compute unit holds as many workgroups as fit.
    fn throughput_cost(&self, config: &KernelConfig, instructions: f64) -> f64 {
        let weights = &self.profile.weights;
        let instructions_per_byte = instructions * ratio(config.tile.threads, config.tile_bytes());
        let work = self.work.cost(config, weights)
            + weights.arithmetic.issue * instructions_per_byte * self.profile.compute_slowdown();
        let workgroups_by_memory = config.workgroups_by_memory(self.profile);
        let workgroups = self.workgroups_by_registers.min(workgroups_by_memory as f64).max(1.0);
        let subgroups = workgroups * self.subgroups_per_workgroup;

        let overlap = &weights.overlap;
        let imbalance = if workgroups < 2.0 { self.partition_imbalance() } else { 0.0 };
        let computing = work
            * (1.0 + overlap.half_speed_subgroups / subgroups)
            * (1.0 + weights.slowdown.uneven_partitions * imbalance);
        // Traffic and computing combine as a p-norm with p = 1 / serial. If `serial` is near 0, only
        // the longer of the two counts. If it is 1, they add up.
        let serial =
            overlap.base + overlap.one_workgroup / workgroups + overlap.one_subgroup / subgroups;
        let combined =
            self.traffic * (1.0 + (computing / self.traffic).powf(1.0 / serial)).powf(serial);
        combined + self.overhead + weights.overhead.barrier * self.barriers(config) / workgroups
    }

    /// Returns the fraction by which the busiest partition has more than its share of a workgroup's subgroups.
    fn partition_imbalance(&self) -> f64 {
        let share = self.subgroups_per_workgroup / self.profile.hardware.partitions_per_unit as f64;
        share.ceil() / share - 1.0
    }

    /// Returns the cost of a pass of a single transform of `points` complex points.
    fn latency_cost(&self, config: &KernelConfig, points: usize) -> f64 {
        let work = self.work.cost(config, &self.profile.weights);
        let weights = &self.profile.weights.latency;
        let compute_units = self.profile.hardware.compute_units as f64;
        let expansion = config.spec.expansion();
        let data_bytes = points * config.spec.line.precision.complex().bytes();
        let words = (data_bytes / WORD_BYTES) as f64 * expansion;
        let tile_words = (config.tile_bytes() / WORD_BYTES) as f64;
        let words_of_busiest_unit = tile_words * (words / tile_words / compute_units).ceil();

        // The computing takes as long as one thread or as the busiest compute unit.
        let thread_time = weights.thread_word * self.work.words_per_thread as f64;
        let unit_time = weights.unit_kiloword * words_of_busiest_unit / 1e3;
        let time = weights.launch
            + work * thread_time.max(unit_time)
            + weights.stage * config.stages.len() as f64
            + weights.barrier * self.barriers(config)
            + weights.cached_megaword * self.traffic * words / 1e6;
        let copy_time = weights.launch + weights.cached_megaword * words / 1e6 / expansion;
        time / copy_time / expansion
    }
}

/// Returns the most registers that each thread of a workgroup can have. The partition with the most
/// subgroups sets that limit.
pub fn max_registers(threads: usize, hardware: &Hardware) -> f64 {
    let allocated = threads.next_multiple_of(hardware.subgroup_size * hardware.partitions_per_unit);
    ratio(hardware.registers_per_unit, allocated).min(hardware.max_registers_per_thread as f64)
}

fn registers_per_thread(config: &KernelConfig, work: Work, weights: &Weights) -> f64 {
    let weights = &weights.registers;
    let per_word =
        if config.spec.convolves() { weights.per_convolved_word } else { weights.per_word };
    weights.base + per_word * work.words_per_thread as f64
}

/// Returns the factor by which work slows down in subgroups that are not full, or that diverge.
fn subgroup_slowdown(
    config: &KernelConfig,
    work: Work,
    subgroups: usize,
    profile: &DeviceProfile,
) -> f64 {
    let weights = &profile.weights.slowdown;
    let subgroup_size = profile.hardware.subgroup_size;
    let Tile { threads, lines, .. } = config.tile;
    let running_threads = (subgroups * subgroup_size).min(profile.limits.workgroup_threads);
    let straddles_lines = config.spec.line.orders.output == ThreadOrder::PointsFirst
        && lines > 1
        && !config.threads_per_transform().is_multiple_of(subgroup_size);
    let divergence = 1.0
        + weights.straddling_subgroups * f64::from(straddles_lines)
        + weights.guarded_stage * work.guarded_stages as f64;
    ratio(running_threads, threads) * divergence
}

fn size_overhead(config: &KernelConfig, work: Work, weights: &Weights) -> f64 {
    let weights = &weights.overhead;
    let tile_bytes = config.tile_bytes();
    weights.small_tile.below(tile_bytes)
        + weights.large_tile.above(tile_bytes)
        + weights.many_threads.above(config.tile.threads)
        + weights.many_words.above(work.words_per_thread)
}
