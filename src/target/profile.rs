//! Everything that the planner knows about a GPU.

use std::time::Duration;

use super::family::GpuFamily;
use super::fusion::FusionTuning;
use super::h100;
use super::hardware::Hardware;
use super::known_gpus::tuning;
use super::limits::Limits;
use super::register_need::RegisterNeed;
use super::tuning::Tuning;
use super::weights::{SizePenalty, Weights};
use crate::Precision;

/// The system resets a GPU that drives a display if a submit takes about two seconds. This limit on the
/// estimated time leaves room for a GPU that is much slower than its profile.
const MAX_SUBMIT_TIME: Duration = Duration::from_millis(100);

/// The extra cost of each pass on a GPU whose kernels have not been timed. An extra pass always moves the
/// data again, whereas the gain from its smaller tiles has been measured only on the H100.
const UNTIMED_PASS_OVERHEAD: f64 = 1.0;

/// A shader's length is proportional to the words that a thread holds. With this cost, a kernel takes
/// more stages to hold fewer words, but a plan rarely takes more passes.
const WORDS_WITH_A_SLOW_COMPILER: SizePenalty = SizePenalty { threshold: 16, per_doubling: 0.25 };

/// Describes a GPU to the planner, as plain data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeviceProfile {
    pub family: GpuFamily,
    pub limits: Limits,
    pub hardware: Hardware,
    /// If this is set, the planner avoids kernels that it predicts would spill registers.
    pub register_need: Option<RegisterNeed>,
    pub weights: Weights,
    pub fusion: FusionTuning,
}

impl DeviceProfile {
    pub fn new(family: GpuFamily, limits: Limits) -> Self {
        let &Tuning { hardware, register_need } = tuning(family);
        let mut weights = h100::WEIGHTS;
        let uses_h100_kernels =
            matches!(family, GpuFamily::V100 | GpuFamily::H100 | GpuFamily::Software);
        if !uses_h100_kernels {
            weights.overhead.pass = UNTIMED_PASS_OVERHEAD;
        }
        if limits.has_slow_compiler {
            weights.overhead.many_words = WORDS_WITH_A_SLOW_COMPILER;
        }
        let fusion = FusionTuning::new(family, &hardware, limits);
        Self { family, limits, hardware, register_need, weights, fusion }
    }

    /// Returns the factor by which computing costs more than the weights say. Their unit is the time of
    /// a copy on an H100, so it depends on how much arithmetic a GPU can do for each byte that it moves.
    pub fn compute_slowdown(&self) -> f64 {
        let (own, reference) = (&self.hardware, &h100::HARDWARE);
        (own.gigabytes_per_second * reference.gigaflops) as f64
            / (own.gigaflops * reference.gigabytes_per_second) as f64
    }

    /// Returns the longest estimated time of one of the library's own submits. A device with small
    /// buffers is likely to be slow too, so the time is at most that of reading its largest buffer.
    pub fn max_submit_time(&self) -> Duration {
        MAX_SUBMIT_TIME.min(self.hardware.traffic_time(self.limits.buffer_bytes))
    }

    /// Returns the size of the largest tile that has several lines or a block. It can exceed workgroup
    /// memory, because an exchange can send the tile in slices while the rest stays in registers.
    pub fn max_tile_bytes(&self) -> usize {
        self.hardware.tile_to_workgroup_memory_ratio * self.limits.workgroup_memory_bytes()
    }

    /// Returns the most complex points that a block of several axes can have.
    pub fn largest_block(&self, precision: Precision) -> usize {
        self.longest_line(precision).min(self.max_tile_bytes() / precision.complex().bytes())
    }

    /// Returns the most complex points that a line can have if it is a whole tile. The line's tables take up
    /// to four times its size, and must fit one binding.
    pub fn longest_line(&self, precision: Precision) -> usize {
        let (hardware, memory) = (&self.hardware, self.limits.workgroup_memory_bytes());
        let bytes = match memory >= hardware.workgroup_bytes_per_unit {
            true => hardware.line_to_workgroup_memory_ratio * memory,
            false => self.max_tile_bytes(),
        };
        (bytes as u64).min(self.limits.binding_bytes / 4) as usize / precision.complex().bytes()
    }

    /// Returns the workgroup memory that the exchanges of a tile with this many lines can use. In
    /// emulated f64, a second array holds an exponent for each line.
    pub fn exchange_memory_bytes(&self, precision: Precision, lines: usize) -> usize {
        let exponents = if precision.is_emulated() { lines * size_of::<i32>() } else { 0 };
        self.limits.workgroup_memory_bytes().saturating_sub(exponents.next_multiple_of(16))
    }

    /// Returns the most complex points that a line can have without being exchanged in slices.
    /// Every length up to this one fits a kernel, if its prime factors are small.
    pub fn longest_unsliced_line(&self, precision: Precision) -> usize {
        let reals = self.exchange_memory_bytes(precision, 1) / precision.real().bytes();
        reals.min(self.longest_line(precision))
    }
}
