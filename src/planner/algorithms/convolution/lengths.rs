//! Searches for the padded length of one axis of a convolution.

use std::collections::BTreeSet;

use super::factors::FactorSearch;
use crate::Mode;
use crate::planner::choice::Padding;
use crate::planner::model::{
    SearchWidth, WithCost, cheapest, cost_of, has_spilling_prime, is_smooth,
};
use crate::problem::{Convolution, MAX_LENGTH};

/// A segment of several passes is at least this many times as long as the filter.
const MIN_TAPS_PER_LONG_SEGMENT: usize = 4;

/// A signal of at least this many segments is always cut into them, so that its kernels serve any length.
const MIN_SEGMENTS_OF_A_LONG_SIGNAL: usize = 2;

/// A search for the padded length of one axis, and for the factors of that length.
pub struct LengthSearch<'a> {
    pub passes: FactorSearch<'a>,
    pub convolution: &'a Convolution,
    pub axis: usize,
    /// The length of the signal along the axis.
    pub length: usize,
    /// Whether the result must not depend on that length.
    pub is_streamed: bool,
}

impl LengthSearch<'_> {
    /// Returns the padding that the cost model prefers.
    pub fn best(&self) -> Option<Padding> {
        if let Some(factors) = self.unpadded_circular_factors() {
            return Some(self.whole(factors));
        }
        let segments = cheapest(self.segments());
        let is_long = |(_, padding): &WithCost<Padding>| {
            let length =
                padding.factors.iter().product::<usize>().max(self.passes.longest_unsliced_line());
            self.passes.is_only_axis() && self.length > MIN_SEGMENTS_OF_A_LONG_SIGNAL * length
        };
        if self.is_streamed || segments.as_ref().is_some_and(is_long) {
            return segments.map(|(_, padding)| padding);
        }
        let whole = self.passes.padded_factors(self.min_padded_length());
        let is_one_pass =
            whole.as_ref().is_some_and(|(_, factors)| self.passes.is_one_small_pass(factors));
        match segments.filter(|(_, padding)| padding.factors.len() == 1) {
            Some((cost, segments)) if !is_one_pass && cost < cost_of(&whole) => Some(segments),
            _ => Some(self.whole(whole?.1)),
        }
    }

    /// Returns every padding that another cost model might prefer.
    pub fn all(&self) -> Vec<WithCost<Padding>> {
        let (passes, own) = (&self.passes, self.needs_no_padding().then_some(self.length));
        let lengths = [passes.longest_unsliced_line(), usize::MAX]
            .map(|most| passes.padded_lengths(self.min_padded_length(), most));
        let lengths = BTreeSet::from_iter(lengths.into_iter().flatten().chain(own));
        let splits =
            lengths.into_iter().flat_map(|length| passes.splits(length, SearchWidth::WIDE));
        splits.map(|(cost, factors)| (cost, self.whole(factors))).chain(self.segments()).collect()
    }

    pub fn taps(&self) -> usize {
        self.convolution.taps.shape()[self.axis]
    }

    /// Returns the number of results that each segment of these factors discards. A store can tell them
    /// apart only along the first factor, so this is a whole number of its steps.
    pub fn segment_overlap(&self, factors: &[usize]) -> usize {
        let overlap = (self.taps() - 1).next_multiple_of(factors[1..].iter().product());
        // With an even decimation and an even hop, no segment needs its results at odd positions.
        let is_odd = self.convolution.decimation.is_multiple_of(2) && !overlap.is_multiple_of(2);
        (overlap + usize::from(is_odd)).min(factors.iter().product::<usize>() - 1)
    }

    fn whole(&self, factors: Vec<usize>) -> Padding {
        Padding { level: self.passes.level, factors, is_segmented: false }
    }

    fn needs_no_padding(&self) -> bool {
        self.convolution.mode == Mode::Circular && is_smooth(self.length)
    }

    /// Returns the least length at which the results that wrap around are all discarded.
    fn min_padded_length(&self) -> usize {
        if self.convolution.mode == Mode::Circular {
            return 2 * self.length;
        }
        self.convolution.min_padded_length(self.axis, self.length)
    }

    /// Returns the factors of a circular convolution's own length, unless it is better to double it.
    fn unpadded_circular_factors(&self) -> Option<Vec<usize>> {
        let (passes, length) = (&self.passes, self.length);
        let (cost, factors) = self.needs_no_padding().then(|| passes.factors(length))??;
        // Padding can avoid spills. But with several axes it would also double the work along the others.
        let may_pad = passes.is_only_axis()
            && has_spilling_prime(length, passes.line(0, length, true), &passes.cost_model.profile);
        let is_padding_cheaper =
            may_pad && 2.0 * cost_of(&passes.padded_factors(self.min_padded_length())) < cost;
        (!is_padding_cheaper).then_some(factors)
    }

    /// Returns the ways to use overlap-save. They depend only on the filter.
    fn segments(&self) -> Vec<WithCost<Padding>> {
        let (passes, taps) = (&self.passes, self.taps());
        if passes.level > 0 || self.convolution.mode == Mode::Circular {
            return Vec::new();
        }
        let longest = 2 * passes.longest_unsliced_line();
        let lengths = (1..).map(|power| 1_usize << power).take_while(|&length| length <= longest);
        let mut all = Vec::from_iter(
            lengths.filter(|&length| length >= taps).filter_map(|length| passes.one_pass(length)),
        );
        let long =
            taps.checked_mul(MIN_TAPS_PER_LONG_SEGMENT).and_then(usize::checked_next_power_of_two);
        if let Some(long) =
            long.filter(|&long| passes.is_only_axis() && long > longest / 2 && long <= MAX_LENGTH)
        {
            let splits = passes.splits(long, SearchWidth::NARROW).into_iter();
            all.extend(splits.filter(|(_, factors)| factors.len() > 1));
        }
        let with_overlap = |(cost, factors): WithCost<Vec<usize>>| {
            let length: usize = factors.iter().product();
            let cost = cost * length as f64 / (length - self.segment_overlap(&factors)) as f64;
            (cost, Padding { level: passes.level, factors, is_segmented: true })
        };
        all.into_iter().map(with_overlap).collect()
    }
}
