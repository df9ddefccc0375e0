//! Lists the shapes that fit a device, and picks the one that promises to be fastest.

use super::Limits;
use super::cost::Estimate;
use super::shape::{Demand, MAX_RADIX, Shape};
use crate::kernel::{Order, Tile, Word};

/// Beyond this a thread's values spill, and its code takes too long to compile.
const MAX_POINTS_PER_THREAD: usize = 64;

/// A thread takes at most this many butterflies of the largest radix, unless the device has too
/// few threads for that.
const MAX_ROUNDS: usize = 4;

const MAX_SLICES: usize = 5;

/// Less workgroup memory than this makes room for no more workgroups.
const LEAST_SLICE_BYTES: usize = 4 << 10;

/// The best shape and its time. The length has no factor above [`MAX_RADIX`].
pub fn choose(demand: &Demand, limits: Limits) -> Option<(f64, Shape)> {
    let (mut least, mut best) = (f64::INFINITY, None);
    for_each_tile(demand, limits, |shape| {
        let estimate = Estimate::new(shape, demand, limits);
        if estimate.least() < least {
            for_each_exchange(shape, demand, limits, |shape| {
                let time = estimate.time(shape);
                if time < least {
                    (least, best) = (time, Some(shape.clone()));
                }
            });
        }
    });
    Some((least, best?))
}

fn for_each_tile(demand: &Demand, limits: Limits, mut visit: impl FnMut(&mut Shape)) {
    let length = demand.length;
    for radices in radices_of_each_axis(demand) {
        let (tile, teams) =
            (Tile { length, lines: 1, threads: 1 }, teams(length, &radices, limits));
        let mut shape = Shape { radices, tile, word: Word::Pair, slices: 1, staged: [false; 2] };
        for team in teams {
            shape.staged = staged(demand, shape.radices[0], team);
            for lines in (0..).map(|power| 1 << power) {
                shape.tile = Tile { length, lines, threads: lines * team };
                if !fits_registers(&shape, demand, limits) {
                    break;
                }
                visit(&mut shape);
            }
        }
    }
}

/// The sides on which too few threads work side by side to fill a sector between them.
fn staged(demand: &Demand, first_radix: usize, team: usize) -> [bool; 2] {
    let runs = [demand.row().map_or(team, |row| team.min(row / first_radix)), team];
    let is_short = |side: usize| runs[side] < demand.sector_points() && demand.length > 1;
    [0, 1].map(|side| demand.orders[side] == Order::Along && is_short(side))
}

fn fits_registers(shape: &Shape, demand: &Demand, limits: Limits) -> bool {
    shape.tile.threads <= limits.workgroup_threads
        && shape.points_per_thread() <= MAX_POINTS_PER_THREAD
        && (shape.tile_bytes(demand) <= limits.tile_bytes() || shape.exchanges(demand) == 0)
}

fn for_each_exchange(
    shape: &mut Shape,
    demand: &Demand,
    limits: Limits,
    mut visit: impl FnMut(&Shape),
) {
    for word in [Word::Pair, Word::Scalar] {
        (shape.word, shape.slices) = (word, 1);
        let must_slice = shape.bytes(demand) > limits.workspace_bytes();
        for slices in 1..=MAX_SLICES {
            shape.slices = slices;
            let helps = must_slice || shape.bytes(demand) >= LEAST_SLICE_BYTES;
            let may_slice = slices == 1 || helps && slices_evenly(shape, demand);
            if may_slice && shape.bytes(demand) <= limits.workspace_bytes() {
                visit(shape);
            }
        }
    }
}

/// Whether each slice brings every butterfly the same share of its inputs.
fn slices_evenly(shape: &Shape, demand: &Demand) -> bool {
    let after_an_exchange = &shape.radices[usize::from(!demand.convolves)..];
    // A block's load may be staged or not as its data lies, and it has to fit either way.
    (shape.stagings() == 0 || demand.row().is_some())
        && shape.radices.len() > 1
        && after_an_exchange.iter().all(|radix| radix % shape.slices == 0)
}

/// The ways to factor every axis, in at most one stage more than they need between them.
fn radices_of_each_axis(demand: &Demand) -> Vec<Vec<usize>> {
    demand.axes().map(factorisations).fold(vec![Vec::new()], |inner, outer| {
        let joined =
            |inner: &Vec<usize>| Vec::from_iter(outer.iter().map(|it| [&inner[..], it].concat()));
        let mut all: Vec<_> = inner.iter().flat_map(joined).collect();
        let fewest = all.iter().map(Vec::len).min().unwrap_or(0);
        all.retain(|radices| radices.len() <= fewest + 1);
        all
    })
}

/// The ways to write `length` as radices, rising or falling, in at most one stage more than it needs.
fn factorisations(length: usize) -> Vec<Vec<usize>> {
    fn with_at_most(stages: u32, length: usize, largest: usize) -> Vec<Vec<usize>> {
        if length == 1 {
            return vec![Vec::new()];
        }
        let fits =
            |radix: &usize| length.is_multiple_of(*radix) && radix.saturating_pow(stages) >= length;
        let starting_with = |radix| {
            let rests = with_at_most(stages - 1, length / radix, radix).into_iter();
            rests.map(move |rest| [rest, vec![radix]].concat())
        };
        (2..=largest).rev().filter(fits).flat_map(starting_with).collect()
    }
    if length == 1 {
        return vec![vec![1]];
    }
    let fewest = (0..).find(|&stages| !with_at_most(stages, length, MAX_RADIX).is_empty());
    let rising = with_at_most(fewest.unwrap_or(0) + 1, length, MAX_RADIX);
    let both_ways = |radices: Vec<usize>| [radices.iter().rev().copied().collect(), radices];
    let mut all: Vec<_> = rising.into_iter().flat_map(both_ways).collect();
    all.dedup();
    all
}

/// Numbers of threads for a line that divide some stage's butterflies evenly, or nearly so.
fn teams(length: usize, radices: &[usize], limits: Limits) -> Vec<usize> {
    let shares =
        |&radix: &usize| (1..=MAX_ROUNDS).map(move |rounds| (length / radix).div_ceil(rounds));
    let mut teams: Vec<_> = radices.iter().flat_map(shares).collect();
    teams.iter_mut().for_each(|team| *team = limits.workgroup_threads.min(*team));
    teams.sort();
    teams.dedup();
    teams
}
