//! Slices an exchange so that every thread writes and reads half of its points in each half of it.
//!
//! Normally the first slice is the start of the line. A thread's points are then often all in one slice,
//! so its writes need a branch for each slice, and it holds points that it has already received while
//! it waits for its turn.
//!
//! One binary digit of a position tells the two halves of its writer's butterfly apart, and another
//! those of its reader's. Here the XOR of the two digits decides the half of the exchange. Points `q` and
//! `q + radix / 2` of any butterfly then go in different halves, and a conditional swap puts them in order.

use super::access_pattern::AccessPattern;
use crate::codegen::expressions::{Index, Value, Writer};
use crate::codegen::registers::{RegisterValues, TileIndices};
use crate::ir::WorkgroupMemory;

/// The digits that pair the points of an exchange. Each is given by its place value.
pub struct PairedSlices {
    writer_digit: usize,
    reader_digit: usize,
    half_line: usize,
}

impl PairedSlices {
    /// Returns `None` if the kernel pairs no slices, if the exchange needs no branches as it is,
    /// or if its points cannot be paired.
    pub fn of(pattern: &AccessPattern, memory: WorkgroupMemory) -> Option<Self> {
        if !memory.pairs_slices || pattern.has_fixed_slices() {
            return None;
        }
        let half_line = pattern.points_per_slice * pattern.slices / 2;
        let writer_digit = pairing_digit(&pattern.writes)?;
        let reader_digit = pairing_digit(&pattern.reads)?;
        let (low, high) = (writer_digit.min(reader_digit), writer_digit.max(reader_digit));
        let are_two_digits = high.is_multiple_of(2 * low) && half_line.is_multiple_of(high);
        are_two_digits.then_some(Self { writer_digit, reader_digit, half_line })
    }

    /// Returns the accesses of the swapped points, at their positions in workgroup memory.
    pub fn pattern(&self, pattern: &AccessPattern) -> AccessPattern {
        let writes = |first: Index| {
            let swapped = digit(&first, self.reader_digit);
            let step = self.without_reader_digit(self.writer_digit.into()).least();
            let start = self.without_reader_digit(first);
            [start.clone() + swapped.clone() * step, start + (1 - swapped) * step]
        };
        // The two points of a reader's pair differ only in the digit that is left out.
        let reads = |first: Index| [first.clone(), first].map(|p| self.without_reader_digit(p));
        let period_shrinks = pattern.write_period > self.reader_digit;
        AccessPattern {
            writes: self.moved(&pattern.writes, writes),
            reads: self.moved(&pattern.reads, reads),
            write_period: pattern.write_period / if period_shrinks { 2 } else { 1 },
            ..*pattern
        }
    }

    /// Brings the point that goes in the first half of the exchange to the front of each pair.
    pub fn swap_before_writing(&self, code: &mut Writer, groups: &mut [RegisterValues]) {
        groups.iter_mut().for_each(|group| swap_pairs(code, group, self.reader_digit));
    }

    /// Restores the order of each pair that was received.
    pub fn swap_after_reading(&self, code: &mut Writer, groups: &mut [RegisterValues]) {
        groups.iter_mut().for_each(|group| swap_pairs(code, group, self.writer_digit));
    }

    /// Gives each pair the two `offsets` of its first position, one in each half of the line.
    fn moved(
        &self,
        groups: &[TileIndices],
        offsets: impl Fn(Index) -> [Index; 2],
    ) -> Vec<TileIndices> {
        let mut groups = groups.to_vec();
        for (first, second) in groups.iter_mut().flat_map(|group| pairs(&mut group.positions)) {
            let [lower, upper] = offsets(first.clone());
            (*first, *second) = (lower, upper + self.half_line);
        }
        groups
    }

    fn without_reader_digit(&self, position: Index) -> Index {
        let place = self.reader_digit;
        position.clone() / (2 * place) * place + position % place
    }
}

/// Returns the digit that is 0 in the first half of every group, and is the only one to differ in the second.
fn pairing_digit(groups: &[TileIndices]) -> Option<usize> {
    let positions = &groups[0].positions;
    let place = positions[positions.len() / 2].constant_offset_from(&positions[0])?;
    let is_pair = |(first, second): (&Index, &Index)| {
        second.constant_offset_from(first) == Some(place) && digit(first, place).greatest() == 0
    };
    let has_pairs = |group: &TileIndices| {
        let (firsts, seconds) = group.positions.split_at(group.positions.len() / 2);
        firsts.len() == seconds.len() && firsts.iter().zip(seconds).all(is_pair)
    };
    (place > 0 && groups.iter().all(has_pairs)).then_some(place)
}

/// Swaps the values of each pair in the threads where the digit at `place` is 1.
fn swap_pairs(code: &mut Writer, group: &mut RegisterValues, place: usize) {
    for (position, (a, b)) in group.indices.positions.iter().zip(pairs(&mut group.values)) {
        let is_swapped = digit(position, place);
        let mut select = |swapped: Value, kept: Value| Value {
            re: code.select_above(&is_swapped, 0, swapped.re, kept.re),
            im: code.select_above(&is_swapped, 0, swapped.im, kept.im),
        };
        (*a, *b) = (select(*b, *a), select(*a, *b));
    }
}

fn digit(position: &Index, place: usize) -> Index {
    position.clone() / place % 2
}

/// Pairs each item in the first half with the corresponding one in the second.
fn pairs<T>(items: &mut [T]) -> impl Iterator<Item = (&mut T, &mut T)> {
    let (firsts, seconds) = items.split_at_mut(items.len() / 2);
    firsts.iter_mut().zip(seconds)
}
