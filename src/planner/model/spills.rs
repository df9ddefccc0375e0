//! Predicts which kernels would spill registers to memory.
//!
//! A spilled register is written to memory and read back, so a few dozen spills add as much traffic
//! as another pass. These functions report no spills if the profile has no register need.

use super::lengths::MAX_RADIX;
use super::line::{Line, WORD_BYTES};
use crate::integers::prime_factors;
use crate::target::{DeviceProfile, Hardware, RegisterNeed};

/// Radices up to this one are always allowed, even if they are predicted to spill.
const MIN_RADIX: usize = 4;

/// The registers of a thread are allocated in groups of this many.
const ALLOCATION_UNIT: usize = 8;

/// The cost of the few spills that a profile tolerates. It is less than the cost of a pass.
const TOLERATED_SPILL_COST: f64 = 0.5;

/// The least cost of any other spills. It exceeds their traffic, so that another pass is preferred.
const SPILL_COST: f64 = 2.0;

/// The cost grows with the square of the missing registers, and this many add the cost of one copy.
const MISSING_REGISTERS_PER_COPY: f64 = 5.0;

/// What decides how many registers a thread needs.
#[derive(Clone, Copy)]
pub struct ThreadData {
    pub line: Line,
    /// The most points that the thread holds at once.
    pub points: usize,
    /// The largest prime factor of any radix.
    pub prime: usize,
    pub convolves: bool,
    /// Whether the points change their positions in a way that needs an address for each.
    pub renumbers: bool,
}

impl ThreadData {
    /// Describes a thread that holds a single butterfly.
    fn of_butterfly(line: Line, radix: usize, prime: usize) -> Self {
        let (convolves, renumbers) = (line.operation.is_convolution(), false);
        Self { line, points: radix, prime, convolves, renumbers }
    }

    /// Returns how many registers each thread would lack, in a workgroup of this many.
    pub fn missing_registers(self, threads: usize, profile: &DeviceProfile) -> f64 {
        let Some(need) = profile.register_need else { return 0.0 };
        (self.registers(need) - registers_available(threads, &profile.hardware) as f64).max(0.0)
    }

    fn spills_in_any_workgroup(self, profile: &DeviceProfile) -> bool {
        self.missing_registers(1, profile) > 0.0
    }

    fn registers(self, need: RegisterNeed) -> f64 {
        // The points of a short DCT are real, but it computes with as many complex ones.
        let words_per_point = (self.line.precision.complex().bytes() / WORD_BYTES) as f64;
        let per_word = need.per_word
            + need.per_convolved_word * f64::from(self.convolves)
            + need.per_renumbered_word * f64::from(self.renumbers);
        let per_point = per_word * self.points as f64 + need.per_prime_word * self.prime as f64;
        need.base + words_per_point * per_point
    }
}

/// Returns the cost of a kernel's spills, in copies of its tile. No spills are tolerated in a block,
/// because it can spill far more than is predicted.
pub fn spill_cost(missing_registers: f64, line: Line, profile: &DeviceProfile) -> f64 {
    let need = profile.register_need.filter(|_| !line.is_block());
    if missing_registers > need.map_or(0.0, |need| need.tolerated_spills) {
        SPILL_COST + (missing_registers / MISSING_REGISTERS_PER_COPY).powi(2)
    } else if missing_registers > 0.0 {
        TOLERATED_SPILL_COST
    } else {
        0.0
    }
}

/// Returns the largest radix whose butterfly fits a thread's registers, if its prime factors are small.
pub fn max_radix(line: Line, profile: &DeviceProfile) -> usize {
    let fits =
        |&radix: &usize| !ThreadData::of_butterfly(line, radix, 2).spills_in_any_workgroup(profile);
    (MIN_RADIX..=MAX_RADIX).rev().find(fits).unwrap_or(MIN_RADIX)
}

/// Returns whether `length` has a prime factor whose butterfly would spill even in the smallest kernel.
pub fn has_spilling_prime(length: usize, line: Line, profile: &DeviceProfile) -> bool {
    let spills =
        |prime| ThreadData::of_butterfly(line, prime, prime).spills_in_any_workgroup(profile);
    profile.register_need.is_some()
        && prime_factors(length).pop().is_some_and(|prime| prime > MIN_RADIX && spills(prime))
}

/// Returns the registers that each thread of a workgroup can have. The workgroup has to fit one compute
/// unit, in which the partition with the most subgroups sets the limit.
fn registers_available(threads: usize, hardware: &Hardware) -> usize {
    let allocated_threads =
        threads.next_multiple_of(hardware.subgroup_size * hardware.partitions_per_unit);
    let registers = hardware.registers_per_unit / allocated_threads;
    (registers - registers % ALLOCATION_UNIT).min(hardware.max_registers_per_thread)
}
