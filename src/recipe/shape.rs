//! Chooses a kernel's shape: its radices, its threads, its lines and its kind of exchange.

use super::Limits;
use super::cost::cost;
use crate::Precision;
use crate::kernel::{Order, Tile, Word, Workspace};

/// A butterfly is straight-line code on registers, and larger ones run out of them.
pub const MAX_RADIX: usize = 32;

/// Beyond this a thread's values spill, and its code takes too long to compile.
const MAX_POINTS_PER_THREAD: usize = 64;

/// A thread takes at most this many butterflies of the largest radix, unless the device has too
/// few threads for that.
const MAX_ROUNDS: usize = 4;

/// From this many bytes on, so few workgroups share a core that losing one to padding hurts.
const LARGE_TILE: usize = 16 << 10;

const SECTOR_BYTES: usize = 32;

/// What a shape depends on. Batch counts and strides are not here, so they never cause a compile.
/// Pairs are `[input, output]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Demand {
    pub precision: Precision,
    /// The length of the complex transform.
    pub length: usize,
    /// The points that the load and the store move for each line.
    pub points: [usize; 2],
    pub orders: [Order; 2],
    pub mirrors: bool,
    /// The stages run twice: there, and back in the opposite order.
    pub convolves: bool,
    pub element_bytes: [usize; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub radices: Vec<usize>,
    pub tile: Tile,
    pub word: Word,
    /// Whether the load and the store take an exchange of their own, to move the tile in one run.
    pub staged: [bool; 2],
}

impl Demand {
    /// The same with the input and the output exchanged.
    pub fn reversed(mut self) -> Self {
        self.points.reverse();
        self.orders.reverse();
        self.element_bytes.reverse();
        self
    }

    /// The points in a sector, the least that memory moves.
    pub fn sector_points(&self) -> usize {
        SECTOR_BYTES / self.precision.complex().bytes()
    }

    pub fn transforms(&self) -> usize {
        1 + usize::from(self.convolves)
    }
}

impl Shape {
    /// The cheapest shape that fits, and its cost. The length has no factor above [`MAX_RADIX`].
    pub fn choose(demand: &Demand, limits: Limits) -> Option<(f64, Self)> {
        let costed = Self::candidates(demand, limits).map(|shape| (cost(&shape, demand), shape));
        costed.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn workspace(&self, demand: &Demand, limits: Limits) -> Workspace {
        // Padding cures bank conflicts, but too much of it keeps other workgroups off the core.
        let bytes = self.bytes(demand);
        let padded = if bytes < LARGE_TILE {
            bytes * 3 / 2 + 128
        } else {
            bytes.next_multiple_of(LARGE_TILE / 2)
        };
        let capacity = padded.min(limits.workspace_bytes()) / self.word.bytes(demand.precision);
        Workspace { word: self.word, capacity }
    }

    pub fn stagings(&self) -> usize {
        self.staged.iter().filter(|&&staged| staged).count()
    }

    pub fn exchanges(&self, demand: &Demand) -> usize {
        (self.radices.len() - 1) * demand.transforms()
            + usize::from(demand.mirrors)
            + self.stagings()
    }

    /// The workgroup memory that the tile takes without padding.
    pub fn bytes(&self, demand: &Demand) -> usize {
        let staged = (0..2).filter(|&side| self.staged[side]).map(|side| demand.points[side]);
        match self.exchanges(demand) {
            0 => 0,
            _ => {
                self.tile.lines
                    * staged.fold(demand.length, usize::max)
                    * self.word.bytes(demand.precision)
            }
        }
    }

    /// The threads on each line.
    pub fn team(&self) -> usize {
        self.tile.threads / self.tile.lines
    }

    /// The most points that a thread holds at once.
    pub fn points_per_thread(&self) -> usize {
        let held = |&radix: &usize| (self.tile.length / radix).div_ceil(self.team()) * radix;
        self.radices.iter().map(held).max().unwrap_or(1)
    }

    fn candidates(demand: &Demand, limits: Limits) -> impl Iterator<Item = Self> {
        let teamed = factorisations(demand.length).into_iter().flat_map(move |radices| {
            teams(demand.length, &radices, limits)
                .into_iter()
                .map(move |team| (radices.clone(), team))
        });
        teamed
            .flat_map(move |(radices, team)| Self::with_team(demand, radices, team, limits))
            .filter(move |shape| shape.points_per_thread() <= MAX_POINTS_PER_THREAD)
            .filter(move |shape| shape.bytes(demand) <= limits.workspace_bytes())
    }

    fn with_team(
        demand: &Demand,
        radices: Vec<usize>,
        team: usize,
        limits: Limits,
    ) -> impl Iterator<Item = Self> {
        let length = demand.length;
        // So few threads on a line cannot fill a sector between them.
        let needs_staging = team < demand.sector_points() && length > 1;
        let staged = demand.orders.map(|order| needs_staging && order == Order::Along);
        let lines = (0..).map(|power| 1 << power);
        let tiles = lines
            .map(move |lines| Tile { length, lines, threads: lines * team })
            .take_while(move |tile| tile.threads <= limits.workgroup_threads);
        tiles.flat_map(move |tile| {
            [Word::Pair, Word::Scalar].map(|word| Self {
                radices: radices.clone(),
                tile,
                word,
                staged,
            })
        })
    }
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
