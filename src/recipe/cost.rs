//! Ranks shapes without measuring them.
//!
//! A cost is roughly the share of a copy's time that a shape loses. The weights were fitted to the
//! times of 7500 shapes of 107 problems on an H100, so that the cheapest is seldom far from the
//! fastest. Each term is extra work, lost coalescing or lost occupancy, which slow any GPU.

use super::shape::{Demand, MAX_RADIX, Shape};
use crate::kernel::Order;

/// Instructions for each point of a stage beside its butterfly: a twiddle and an exchange.
const STAGE_OVERHEAD: usize = 14;

/// The same for moving a point through workgroup memory only to coalesce it.
const STAGING_OVERHEAD: usize = 10;

/// Threads run in groups of this many, however few of them have work.
const WARP: usize = 32;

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

pub fn cost(shape: &Shape, demand: &Demand) -> f64 {
    arithmetic(shape, demand) + scattering(shape, demand) + crowding(shape, demand)
}

fn arithmetic(shape: &Shape, demand: &Demand) -> f64 {
    let length = demand.length;
    // Idle threads count as if they worked.
    let step = |hands: usize, points: usize, instructions: usize| {
        hands.next_multiple_of(shape.team()) * points * (instructions + STAGE_OVERHEAD)
    };
    let stages: usize = shape.radices.iter().map(|&r| step(length / r, r, BUTTERFLY[r])).sum();
    let stages = stages * demand.transforms();
    let mirror = if demand.mirrors { step(length / 2 + 1, 2, 0) } else { 0 };
    let staging = shape.stagings() * length * STAGING_OVERHEAD;

    let idle_lanes = ratio(shape.tile.threads.next_multiple_of(WARP), shape.tile.threads);
    // The first stage has no twiddles, so a small radix wastes it.
    0.0036 * ratio(stages + mirror + staging, length) * idle_lanes + 0.079 / shape.radices[0] as f64
}

/// Short runs in memory waste the rest of each transaction.
fn scattering(shape: &Shape, demand: &Demand) -> f64 {
    let across = |side: usize| ratio(64, shape.tile.lines * demand.element_bytes[side]);
    // Along a line, what one load leaves of a sector waits in the cache for the next.
    let load = if demand.orders[0] == Order::Across { 0.193 * across(0) } else { 0.0 };
    let store = match demand.orders[1] {
        Order::Across => 0.223 * across(1),
        Order::Along if shape.staged[1] => 0.0,
        Order::Along => short_stores(shape, demand),
    };
    load + store
}

fn short_stores(shape: &Shape, demand: &Demand) -> f64 {
    let last_radix = shape.radices[if demand.convolves { 0 } else { shape.radices.len() - 1 }];
    let (butterflies, sector) = (demand.length / last_radix, demand.sector_points());
    let hands = if demand.mirrors { demand.length / 2 + 1 } else { butterflies };
    let run = shape.team().min(hands);
    let splits_sectors = demand.mirrors || run % sector != 0 || hands % sector != 0;
    let interleaves = butterflies > shape.team();
    (0.120 * f64::from(splits_sectors) + 0.096 * f64::from(interleaves)) * ratio(sector, run)
}

/// What one workgroup takes of a core's registers, memory and slots is lost to the others.
fn crowding(shape: &Shape, demand: &Demand) -> f64 {
    let doublings = |amount: usize, over: usize| ratio(amount, over).log2().max(0.0);
    let (bytes, threads) = (shape.bytes(demand), shape.tile.threads);
    let held = shape.points_per_thread() * demand.precision.complex().bytes();

    let registers = 0.053 * doublings(held, 64) + 0.352 * doublings(held, 256);
    let memory = 0.052 * doublings(bytes, 4 << 10) + 0.088 * doublings(bytes, 16 << 10);
    // With few workgroups on a core, little else can run while one waits at a barrier.
    let barriers = 0.029 * shape.exchanges(demand) as f64 * doublings(bytes, 8 << 10);
    let too_large = 0.006 * doublings(threads, 128) + 0.053 * doublings(threads, 512);
    let too_small =
        0.008 * doublings(64, threads) + 0.459 * doublings(256, shape.tile.lines * demand.length);
    registers + memory + barriers + too_large + too_small
}

fn ratio(a: usize, b: usize) -> f64 {
    a as f64 / b as f64
}
