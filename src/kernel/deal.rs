//! Which thread holds which points of the tile.

use super::Tile;
use super::index::{Guard, Index};
use super::value::Value;

/// A way to share a tile out among the workgroup's threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Deal {
    pub hand: Hand,
    pub order: Order,
}

/// The points that go to one thread together. A thread gets as many hands as it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hand {
    /// The inputs of butterfly `j` of a segment of the line: its points `j + q * segment / radix`.
    Butterfly { radix: usize, segment: usize },
    /// Points `k` and `length - k`.
    MirroredPair { length: usize },
    /// One of a line's first `points`. These hands run on from one line into the next, so that
    /// short lines still make long runs in memory.
    Single { points: usize },
}

/// Where a thread's neighbour works. Access coalesces when that is also next door in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// On the next hand of the same line.
    Along,
    /// On the same hand of the next line.
    Across,
}

/// Where one hand of every thread lies in the tile.
#[derive(Clone)]
pub struct Place {
    pub line: Index,
    pub positions: Vec<Index>,
    /// Threads that fail this have run out of hands. They repeat another's, so that no load or
    /// barrier needs a branch, and write nothing.
    pub live: Option<Guard>,
    /// Positions add up to this, so the two of the middle hand are the same.
    pub mirror: Option<usize>,
}

/// One hand of every thread, in registers.
pub struct Held {
    pub place: Place,
    pub values: Vec<Value>,
}

impl Deal {
    pub fn places(self, tile: Tile) -> Vec<Place> {
        let n = tile.length;
        match self.hand {
            Hand::Butterfly { radix, segment } => self.line_by_line(tile, n / radix, |hand| {
                let step = segment / radix;
                let first = hand.clone() / step * segment + hand % step;
                (0..radix).map(|q| first.clone() + q * step).collect()
            }),
            Hand::MirroredPair { length } => {
                let places =
                    self.line_by_line(tile, length / 2 + 1, |k| vec![k.clone(), length - k]);
                places.into_iter().map(|place| Place { mirror: Some(length), ..place }).collect()
            }
            Hand::Single { points } => self.all_lines_as_one(tile, points),
        }
    }

    /// How many points of a line an exchange to or from this deal has to make room for.
    pub fn points(self, tile: Tile) -> usize {
        match self.hand {
            Hand::Single { points } => points,
            _ => tile.length,
        }
    }

    /// Each thread stays on one line, and takes turns at its `hands` with the others there.
    fn line_by_line(
        self,
        tile: Tile,
        hands: usize,
        positions: impl Fn(Index) -> Vec<Index>,
    ) -> Vec<Place> {
        let team = tile.threads / tile.lines;
        let (line, member) = self.order.split(Index::thread(tile.threads), tile.lines, team);
        rounds(member, team, hands)
            .map(|(hand, live)| Place {
                line: line.clone(),
                positions: positions(hand),
                live,
                mirror: None,
            })
            .collect()
    }

    fn all_lines_as_one(self, tile: Tile, points: usize) -> Vec<Place> {
        rounds(Index::thread(tile.threads), tile.threads, tile.lines * points)
            .map(|(hand, live)| {
                let (line, position) = self.order.split(hand, tile.lines, points);
                Place { line, positions: vec![position], live, mirror: None }
            })
            .collect()
    }
}

impl Place {
    /// Each of its positions, with the place itself.
    pub fn points(&self) -> impl Iterator<Item = (&Self, &Index)> {
        self.positions.iter().map(move |position| (self, position))
    }
}

impl Order {
    /// Splits a number below `lines * per_line` into a line and a number within that line.
    fn split(self, number: Index, lines: usize, per_line: usize) -> (Index, Index) {
        match self {
            Self::Along => (number.clone() / per_line, number % per_line),
            Self::Across => (number.clone() % lines, number / lines),
        }
    }
}

/// The hand that a member of a team takes in each round, and whether there was one left for it.
fn rounds(
    member: Index,
    team: usize,
    hands: usize,
) -> impl Iterator<Item = (Index, Option<Guard>)> {
    (0..hands).step_by(team).map(move |first| {
        let left = hands - first;
        (member.clone().min(left - 1) + first, member.below(left))
    })
}
