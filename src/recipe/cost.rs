//! Estimates a shape's time without measuring it.
//!
//! A kernel moves data and computes. The more workgroups share a core, the better one hides behind
//! the other. Times are in copies of a tile of complex numbers.
//!
//! The weights were fitted to 4900 shapes of 175 problems on an H100. Each term is extra work, lost
//! coalescing or lost occupancy, which slow any GPU.

use super::Limits;
use super::shape::{Demand, MAX_RADIX, Shape};
use crate::Precision;
use crate::kernel::{Order, Tile, Word};

/// Threads run in groups of this many, however few of them have work.
const WARP: usize = 32;

/// What the workgroups on a core share. Cards of the last ten years have about this much.
const CORE_REGISTERS: f64 = 65536.0;
const CORE_BYTES: usize = 64 << 10;
const CORE_WORKGROUPS: usize = 32;

const THREAD_REGISTERS: f64 = 255.0;

/// A point's way through workgroup memory and its twiddle, at best.
const EXCHANGE: f64 = 0.073;

/// Instructions for each point of a butterfly, by radix: one more than each of its prime factors.
const BUTTERFLY: [usize; MAX_RADIX + 1] = {
    let (mut table, mut radix) = ([0; MAX_RADIX + 1], 2);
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

/// What a shape's time owes to its radices and its tile. Its kind of exchange may still vary.
pub struct Estimate<'a> {
    demand: &'a Demand,
    traffic: f64,
    /// The arithmetic apart from the exchanges, and how much each of those counts for.
    arithmetic: f64,
    exchanged: f64,
    /// How many workgroups a core has registers for, and the warps of each.
    workgroups: f64,
    warps: f64,
    overhead: f64,
}

impl<'a> Estimate<'a> {
    pub fn new(shape: &Shape, demand: &'a Demand, limits: Limits) -> Self {
        let words = shape.points_per_thread() * demand.precision.complex().bytes() / 4;
        let registers = 30.0 + if demand.convolves { 1.3 } else { 0.85 } * words as f64;
        let warps = shape.tile.threads.div_ceil(WARP);
        let room = CORE_REGISTERS / (warps * WARP) as f64;
        // A core has four parts, which each hold whole warps.
        let most =
            (CORE_REGISTERS / (warps.next_multiple_of(4) * WARP) as f64).min(THREAD_REGISTERS);
        let spills = ((registers + 91.0) / most - 1.0).max(0.0);
        let [arithmetic, exchanged] = work(shape, demand)
            .map(|work| work * waste(shape, demand, limits) * (1.0 + 0.5 * spills));

        // Small workgroups take long to start, and large ones to finish.
        let doublings = |amount: usize, over: usize| ratio(amount, over).log2().max(0.0);
        let overhead = 0.15 * doublings(2048, shape.tile_bytes(demand))
            + 0.008 * doublings(shape.tile_bytes(demand), 16 << 10)
            + 0.0036 * doublings(shape.tile.threads, 128)
            + 0.0057 * doublings(words, 16);
        let (traffic, workgroups) = (traffic(shape, demand), room / registers - 0.83);
        Self { demand, traffic, arithmetic, exchanged, workgroups, warps: warps as f64, overhead }
    }

    /// No kind of exchange takes less.
    pub fn least(&self) -> f64 {
        self.traffic.max(self.arithmetic + EXCHANGE * self.exchanged) + self.overhead
    }

    pub fn time(&self, shape: &Shape) -> f64 {
        let by_memory = (CORE_BYTES / (shape.bytes(self.demand) + 1024)).min(CORE_WORKGROUPS);
        let workgroups = self.workgroups.min(by_memory as f64).max(1.0);
        let warps = workgroups * self.warps;
        let work = self.arithmetic + exchange(shape, self.demand) * self.exchanged;
        let computing = work * (1.0 + 4.1 / warps);

        // At 0 only the longer of the two counts, and at 1 they add up.
        let serial = 0.13 + 0.2 / workgroups + 1.4 / warps;
        let both =
            self.traffic * (1.0 + (computing / self.traffic).powf(1.0 / serial)).powf(serial);
        let parts = if shape.word == Word::Scalar { 2 } else { 1 };
        let barriers = shape.exchanges(self.demand) * shape.slices * parts;
        both + self.overhead + 0.0007 * barriers as f64 / workgroups
    }
}

/// The time of the arithmetic, and how many times a point goes through an exchange.
fn work(shape: &Shape, demand: &Demand) -> [f64; 2] {
    let (length, team, radices) = (demand.length, shape.team(), &shape.radices);
    // Idle threads count as if they worked.
    let load = |hands: usize, points: usize| ratio(hands.next_multiple_of(team) * points, length);
    let stage = |&radix: &usize| load(length / radix, radix);
    // A large butterfly also runs short of registers.
    let butterfly =
        |&r: &usize| 0.0043 * stage(&r) * BUTTERFLY[r] as f64 + 0.0086 * ratio(r * r, 256);
    let butterflies: f64 = radices.iter().map(butterfly).sum();
    let mirror = if demand.mirrors { load(length / 2 + 1, 2) } else { 0.0 };
    let chirps = f64::from(demand.convolves && demand.is_half_empty);
    let arithmetic = butterflies * demand.transforms() as f64
        + 0.061 * stage(&radices[0]) * (1.0 + chirps)
        + 0.052 * mirror
        + 0.029 * f64::from(demand.convolves);

    let way_back = if demand.convolves { &radices[..radices.len() - 1] } else { &[] };
    let between_stages: f64 = radices[1..].iter().chain(way_back).map(stage).sum();
    [arithmetic, between_stages + mirror + shape.stagings() as f64]
}

/// The factor by which work slows in warps that are not full, that straddle lines, or in which only
/// some threads have a butterfly.
fn waste(shape: &Shape, demand: &Demand, limits: Limits) -> f64 {
    let Tile { threads, lines, .. } = shape.tile;
    let straddles =
        demand.orders[1] == Order::Along && lines > 1 && !shape.team().is_multiple_of(WARP);
    let is_guarded = |radix: &&usize| !(demand.length / **radix).is_multiple_of(shape.team());
    let guarded = shape.radices.iter().filter(is_guarded).count();
    // The unit, a copy, takes twice as long for doubles.
    let width = if demand.precision == Precision::Double { 0.81 } else { 1.0 };
    width
        * ratio(threads.next_multiple_of(WARP).min(limits.workgroup_threads), threads)
        * (1.0 + 0.13 * f64::from(straddles) + 0.045 * guarded as f64)
}

/// Other lengths than powers of two take divisions, and meet bank conflicts.
fn exchange(shape: &Shape, demand: &Demand) -> f64 {
    let split = 0.16 * f64::from(shape.word == Word::Scalar);
    let uneven = 0.22 * f64::from(!demand.length.is_power_of_two());
    // Within a block's row, a thread cannot tell which slice brings its points, and reads each.
    let per_slice = if demand.row().is_some() { 0.3 } else { 0.11 };
    EXCHANGE * (1.0 + split + uneven + per_slice * (shape.slices - 1) as f64)
}

/// Short runs in memory waste the rest of each transaction.
fn traffic(shape: &Shape, demand: &Demand) -> f64 {
    let shortfall = |side: usize| ratio(64, shape.tile.lines * demand.element_bytes[side]);
    let load = match demand.orders[0] {
        // Twice the fitted weight, since rows that lie further apart than the fit's lose more.
        Order::Across => 0.2 * (shortfall(0).max(0.5) - 0.4),
        Order::Along if shape.staged[0] => 0.0,
        // Along a line, what one load leaves of a sector waits in the cache for the next.
        Order::Along => demand.row().map_or(0.0, |row| {
            0.08 * ratio(demand.sector_points() * shape.radices[0], row).powi(2)
        }),
    };
    let store = match demand.orders[1] {
        // Part of a sector has to be read before it is written.
        Order::Across => 0.126 * shortfall(1).max(0.35) + 2.4 * f64::from(shortfall(1) > 2.0),
        Order::Along if shape.staged[1] => 0.0,
        Order::Along => short_stores(shape, demand),
    };
    // A larger first radix has more loads in flight.
    (1.0 + load + store + 0.007 / shape.radices[0] as f64) / demand.widening()
}

fn short_stores(shape: &Shape, demand: &Demand) -> f64 {
    let last_radix = shape.radices[if demand.convolves { 0 } else { shape.radices.len() - 1 }];
    let (butterflies, sector) = (demand.length / last_radix, demand.sector_points());
    let hands = if demand.mirrors { demand.length / 2 + 1 } else { butterflies };
    let run = shape.team().min(hands);
    let splits_sectors = demand.mirrors || run % sector != 0 || hands % sector != 0;
    let interleaves = butterflies > shape.team();
    (0.085 * f64::from(splits_sectors) + 0.15 * f64::from(interleaves)) * ratio(sector, run)
}

fn ratio(a: usize, b: usize) -> f64 {
    a as f64 / b as f64
}
