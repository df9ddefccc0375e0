//! Estimates how much a kernel computes: its arithmetic and its exchanges.

use super::config::KernelConfig;
use super::cost::ratio;
use super::instructions::{self, BUTTERFLY_INSTRUCTIONS};
use super::line::WORD_BYTES;
use super::spec::KernelSpec;
use crate::Precision;
use crate::ir::{Stage, ThreadOrder, Word};
use crate::target::{DeviceProfile, Weights};

/// The radix for which the weight of register pressure is given.
const REFERENCE_RADIX: usize = 16;

/// The rate of f64 arithmetic for which its slowdown is given, as the ratio of f32's rate to it.
const REFERENCE_F64_RATIO: usize = 2;

/// The part of an estimate that depends only on the radices and the threads per transform, and not
/// on the number of lines or the kind of exchange.
#[derive(Clone, Copy)]
pub struct Work {
    /// The cost of all computing apart from the exchanges.
    arithmetic: f64,
    /// The number of times that a point goes through workgroup memory, on average.
    exchanges_per_point: f64,
    /// The instructions of a thread, apart from those of the exchanges.
    pub instructions: f64,
    /// The most words of data that a thread holds at once.
    pub words_per_thread: usize,
    /// The number of stages in which only some threads have a butterfly.
    pub guarded_stages: usize,
}

impl Work {
    pub fn new(config: &KernelConfig, profile: &DeviceProfile) -> Self {
        let weights = &profile.weights.arithmetic;
        let spec = config.spec;
        let line = spec.line;
        let threads = config.threads_per_transform();
        // A step's share is the points that it processes, as a fraction of the tile. Idle threads
        // count as if they worked, so a share can exceed 1.
        let share = |groups: usize, points_per_group: usize| {
            ratio(groups.next_multiple_of(threads) * points_per_group, config.tile.length)
        };
        let stage_share =
            |stage: &Stage| share(stage.butterflies(), config.points_in_butterfly(stage));
        let real_pre_post_share = if line.packs_reals() {
            let row_points = if line.is_block() { line.points() } else { config.tile.length };
            share(line.rows() * (row_points / 2 + 1), 2)
        } else {
            0.0
        };

        let stage_cost = |stage: &Stage| {
            // A first stage has no twiddles, and no butterfly has one for its first input.
            let twiddles = if stage.span > 1 { 1.0 - ratio(1, stage.radix) } else { 0.0 };
            let instructions = BUTTERFLY_INSTRUCTIONS[stage.radix] as f64;
            let per_point = weights.instruction * instructions + weights.twiddle * twiddles;
            let pressure = ratio(
                stage.radix.pow(2) * stage.butterflies() * config.points_in_butterfly(stage),
                REFERENCE_RADIX.pow(2) * config.tile.length,
            );
            stage_share(stage) * per_point + weights.register_pressure * pressure
        };
        let load_and_store =
            weights.load_and_store + weights.chirps * f64::from(spec.is_bluestein());
        let arithmetic = config.stages.iter().map(stage_cost).sum::<f64>()
            + load_and_store * stage_share(&config.stages[0])
            + weights.real_pre_post * real_pre_post_share
            + weights.spectrum_product * f64::from(spec.convolves())
            + rader_permutation_cost(spec, &profile.weights);

        let between_stages: f64 =
            config.exchanges_between_stages().map(|[_, reader]| stage_share(reader)).sum();
        let is_guarded =
            |stage: &&Stage| !stage.is_inverse && !stage.butterflies().is_multiple_of(threads);
        let work = Self {
            arithmetic,
            exchanges_per_point: between_stages
                + real_pre_post_share
                + config.staged_sides() as f64,
            instructions: instructions::without_exchanges(config),
            words_per_thread: config.points_per_thread() * line.point_bytes() / WORD_BYTES,
            guarded_stages: config.stages.iter().filter(is_guarded).count(),
        };
        let work = work.scaled(profile.compute_slowdown());
        match line.precision {
            Precision::Single => work,
            Precision::EmulatedDouble => work.emulated(config, &profile.weights),
            Precision::Double => {
                let arithmetic =
                    work.arithmetic * ratio(profile.hardware.f64_ratio, REFERENCE_F64_RATIO);
                Self { arithmetic, ..work }.scaled(profile.weights.slowdown.double_precision)
            }
        }
    }

    fn emulated(mut self, config: &KernelConfig, weights: &Weights) -> Self {
        let long_code = weights.slowdown.emulated_points.above(config.points_per_thread());
        self.arithmetic *= weights.slowdown.emulated_arithmetic * (1.0 + long_code);
        self.scaled(weights.slowdown.double_precision)
    }

    /// Multiplies the costs by `factor`.
    pub fn scaled(mut self, factor: f64) -> Self {
        self.arithmetic *= factor;
        self.exchanges_per_point *= factor;
        self
    }

    /// Returns the cost with the cheapest kind of exchange.
    pub fn lower_bound(self, weights: &Weights) -> f64 {
        self.arithmetic + weights.exchange.base * self.exchanges_per_point
    }

    /// Returns the cost with the kind of exchange that `config` has.
    pub fn cost(self, config: &KernelConfig, weights: &Weights) -> f64 {
        self.arithmetic + exchange_cost(config, weights) * self.exchanges_per_point
    }
}

/// Returns the cost of reordering the points for Rader's algorithm, or 0 for another algorithm.
fn rader_permutation_cost(spec: KernelSpec, weights: &Weights) -> f64 {
    let Some(columns) = spec.rader_columns() else { return 0.0 };
    let weights = &weights.arithmetic;
    // The permutation scatters runs of `columns` points over the banks, so long runs conflict less.
    let contiguous_sides =
        spec.line.orders.iter().filter(|&&order| order == ThreadOrder::PointsFirst).count();
    weights.rader_permutation
        + weights.rader_scatter * contiguous_sides as f64 / (columns as f64).sqrt()
}

/// Returns the cost of sending every point through workgroup memory once.
fn exchange_cost(config: &KernelConfig, weights: &Weights) -> f64 {
    let weights = &weights.exchange;
    let split = weights.split * f64::from(config.word == Word::Scalar);
    let length = weights.not_power_of_two * f64::from(!config.tile.length.is_power_of_two());
    let per_slice = if config.spec.line.is_block() { weights.block_slice } else { weights.slice };
    weights.base * (1.0 + split + length + per_slice * (config.slices - 1) as f64)
}
