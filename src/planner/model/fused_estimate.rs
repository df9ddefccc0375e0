//! Estimates the time of a fused dispatch, in copies of the data.
//!
//! Its workgroups need as many registers and as much workgroup memory as its largest pass does. So few of
//! them may share a compute unit that the latency of their tiles limits the speed, rather than the
//! memory traffic or the computing.

use super::config::KernelConfig;
use super::cost::ratio;
use super::estimate::{Estimate, max_registers};
use super::work::Work;
use crate::target::DeviceProfile;

/// What one pass contributes.
#[derive(Clone, Copy)]
pub struct PassEstimate {
    traffic: f64,
    computing: f64,
    overhead: f64,
    /// The cost if each compute unit ran only one tile at a time.
    latency: f64,
    tile_kibibytes: f64,
    registers: f64,
    workgroups_by_memory: usize,
}

impl PassEstimate {
    pub fn new(config: &KernelConfig, profile: &DeviceProfile) -> Self {
        let weights = &profile.weights.fusion;
        let estimate = Estimate::new(config, Work::new(config, profile), profile);
        let computing = estimate.work.cost(config, &profile.weights);
        let words = estimate.work.words_per_thread as f64;
        let per_word = weights.registers_per_word
            + weights.registers_per_convolved_word * f64::from(config.spec.convolves());
        let tile_kibibytes = ratio(config.tile_bytes(), 1 << 10);
        let tile_time = weights.tile_latency
            + weights.barrier_latency * estimate.barriers(config)
            + weights.word_latency * words * computing;
        Self {
            traffic: weights.traffic + weights.strided_traffic * (estimate.traffic - 1.0),
            computing,
            overhead: weights.overhead * estimate.overhead,
            latency: tile_time / tile_kibibytes,
            tile_kibibytes,
            registers: weights.base_registers + per_word * words,
            workgroups_by_memory: config.workgroups_by_memory(profile),
        }
    }
}

/// Returns the cost of running the `passes` in workgroups of this many `threads`.
pub fn fused_cost(passes: &[PassEstimate], threads: usize, profile: &DeviceProfile) -> f64 {
    let (weights, hardware) = (&profile.weights.fusion, &profile.hardware);
    let sum = |term: fn(&PassEstimate) -> f64| passes.iter().map(term).sum::<f64>();
    let largest = |term: fn(&PassEstimate) -> f64| passes.iter().map(term).fold(0.0, f64::max);

    let registers = largest(|pass| pass.registers);
    let by_registers = ratio(hardware.registers_per_unit, threads) / registers;
    let by_memory = passes.iter().map(|pass| pass.workgroups_by_memory).min().unwrap_or(1);
    // The compiler saves registers to fit one more workgroup, but only if that one nearly fits.
    let by_registers = by_registers.floor() + by_registers.fract().powi(3);
    let workgroups = by_registers.min(by_memory as f64).max(1.0);
    let spilled = (registers / max_registers(threads, hardware) - 1.0).max(0.0);

    let computing =
        weights.computing * sum(|pass| pass.computing) * (1.0 + weights.spill * spilled);
    // The pass with the smallest tile decides the number of workgroups, each of which has one fence.
    let fences = weights.fence_latency * largest(|pass| 1.0 / pass.tile_kibibytes);
    let latency = (sum(|pass| pass.latency) + fences) / workgroups;

    // The three limits combine as a p-norm with p = 1 / serial, as in a kernel's own estimate.
    let serial = weights.serial + weights.serial_with_one_workgroup / workgroups;
    let limits = [sum(|pass| pass.traffic), computing, latency];
    let combined = limits.iter().map(|limit| limit.powf(1.0 / serial)).sum::<f64>().powf(serial);
    let is_uneven = !threads.is_multiple_of(hardware.subgroup_size * hardware.partitions_per_unit);
    combined + sum(|pass| pass.overhead) + weights.uneven_partitions * f64::from(is_uneven)
}
