//! Searches for the padded length of one axis of a convolution.

use std::collections::BTreeSet;

use crate::ir::ThreadOrder::{LinesFirst, PointsFirst};
use crate::planner::choice::Padding;
use crate::planner::model::{
    CostModel, Line, LineOperation, NO_OUTER_AXES, Objective, SearchWidth, SplitPass, SplitSearch,
    WithCost, cheapest, cost_of, fast_lengths, has_spilling_prime, is_smooth,
};
use crate::problem::Convolution;
use crate::side::Io;
use crate::{Mode, Precision};

/// A search for the padded length of one axis, and for the factors of that length.
pub struct LengthSearch<'a> {
    pub cost_model: &'a CostModel,
    pub convolution: &'a Convolution,
    pub precision: Precision,
    pub axis: usize,
    /// The length of the signal along the axis.
    pub length: usize,
    /// The position of the axis in the order of the forward transforms.
    pub level: usize,
    /// Whether the transform along this axis is an R2C.
    pub is_real: bool,
    /// Whether this is the last axis to be transformed.
    pub is_last: bool,
    pub is_contiguous: bool,
    /// The number of lines that share a texel in the pass along the first factor.
    pub lines_per_texel: usize,
}

impl LengthSearch<'_> {
    /// Returns the padding that the cost model prefers.
    pub fn best(&self) -> Option<Padding> {
        if let Some(factors) = self.unpadded_circular_factors() {
            return Some(self.whole(factors));
        }
        let whole = self.padded_factors();
        let is_one_pass =
            whole.as_ref().is_some_and(|(_, factors)| self.is_one_small_pass(factors));
        match cheapest(self.segments()) {
            Some((cost, segments)) if !is_one_pass && cost < cost_of(&whole) => Some(segments),
            _ => Some(self.whole(whole?.1)),
        }
    }

    /// Returns every padding that another cost model might prefer.
    pub fn all(&self) -> Vec<WithCost<Padding>> {
        let own = self.needs_no_padding().then_some(self.length);
        let lengths =
            [self.longest_unsliced_line(), usize::MAX].map(|most| self.padded_lengths(most));
        let lengths = BTreeSet::from_iter(lengths.into_iter().flatten().chain(own));
        let splits = lengths.into_iter().flat_map(|length| self.splits(length, SearchWidth::WIDE));
        splits.map(|(cost, factors)| (cost, self.whole(factors))).chain(self.segments()).collect()
    }

    pub fn taps(&self) -> usize {
        self.convolution.taps.shape()[self.axis]
    }

    fn whole(&self, factors: Vec<usize>) -> Padding {
        Padding { level: self.level, factors, is_segmented: false }
    }

    fn needs_no_padding(&self) -> bool {
        self.convolution.mode == Mode::Circular && is_smooth(self.length)
    }

    /// Returns the least length at which the results that wrap around are all discarded.
    fn min_padded_length(&self) -> usize {
        if self.convolution.mode == Mode::Circular {
            return 2 * self.length;
        }
        let kept = self.convolution.kept(self.axis, self.length);
        (self.length + (self.taps() - 1 - kept.start)).max(kept.end).max(self.taps())
    }

    /// Returns the factors of a circular convolution's own length, unless it is better to double it.
    fn unpadded_circular_factors(&self) -> Option<Vec<usize>> {
        let length = self.length;
        let (cost, factors) = self.needs_no_padding().then(|| self.factors(length))??;
        // Padding can avoid spills. But with several axes it would also double the work along the others.
        let may_pad = self.is_only_axis()
            && has_spilling_prime(length, self.line(0, length, true), &self.cost_model.profile);
        let is_padding_cheaper = may_pad && 2.0 * cost_of(&self.padded_factors()) < cost;
        (!is_padding_cheaper).then_some(factors)
    }

    /// Returns the ways to use overlap-save, in which each segment discards `taps - 1` results.
    fn segments(&self) -> Vec<WithCost<Padding>> {
        if self.level > 0 || self.convolution.mode == Mode::Circular {
            return Vec::new();
        }
        let (taps, longest) = (self.taps(), 2 * self.longest_unsliced_line());
        let lengths = (1..).map(|power| 1_usize << power).take_while(|&length| length <= longest);
        let with_cost = |length: usize| {
            let cost = self.factor_cost(0, length, true)?;
            let padding = Padding { level: self.level, factors: vec![length], is_segmented: true };
            Some((cost * length as f64 / (length - (taps - 1)) as f64, padding))
        };
        lengths.filter(|&length| length >= taps).filter_map(with_cost).collect()
    }

    /// Returns the factors of the cheapest length that is long enough.
    fn padded_factors(&self) -> Option<WithCost<Vec<usize>>> {
        let with_cost = |length: usize| {
            let (cost, factors) = self.factors(length)?;
            Some((cost * length as f64 / self.min_padded_length() as f64, factors))
        };
        let best_up_to = |max_points| {
            cheapest(self.padded_lengths(max_points).into_iter().filter_map(with_cost))
        };
        let one_pass = self.is_only_axis().then(|| best_up_to(self.longest_unsliced_line()));
        let one_pass =
            one_pass.flatten().filter(|(_, factors)| !self.is_one_spilling_pass(factors));
        one_pass.or_else(|| best_up_to(usize::MAX))
    }

    /// Returns the fast lengths that are long enough, and have at most this many complex points.
    fn padded_lengths(&self, max_points: usize) -> Vec<usize> {
        // A real line of even length is transformed as a complex one of half that length.
        let unit = if self.is_real { 2 } else { 1 };
        let points = fast_lengths(self.min_padded_length().div_ceil(unit), max_points);
        points.into_iter().map(|points| points * unit).collect()
    }

    /// Returns the cheapest way to divide a length into passes.
    fn factors(&self, length: usize) -> Option<WithCost<Vec<usize>>> {
        let one_pass = self.one_pass(length);
        // The docs promise one dispatch for a 1-D convolution that fits a workgroup.
        if one_pass.is_some() && self.is_only_axis() && self.is_one_small_pass(&[length]) {
            return one_pass;
        }
        cheapest(self.splits(length, SearchWidth::NARROW))
    }

    /// Returns the ways to divide a length into one pass or more that a search of this width finds.
    fn splits(&self, length: usize, width: SearchWidth) -> Vec<WithCost<Vec<usize>>> {
        let (one_pass, profile) = (self.one_pass(length), &self.cost_model.profile);
        let search =
            SplitSearch { profile, precision: self.precision, width, to_beat: cost_of(&one_pass) };
        let cost = |SplitPass { index, length, is_last }| self.factor_cost(index, length, is_last);
        one_pass.into_iter().chain(search.run(length, cost)).collect()
    }

    fn one_pass(&self, length: usize) -> Option<WithCost<Vec<usize>>> {
        self.factor_cost(0, length, true).map(|cost| (cost, vec![length]))
    }

    /// Returns the cost of the forward and the inverse pass along one factor. Along the very last
    /// factor, one kernel does both.
    fn factor_cost(&self, factor: usize, length: usize, is_last_factor: bool) -> Option<f64> {
        let cost = self.cost_model.kernel_cost(self.line(factor, length, is_last_factor))?;
        Some(if self.is_last && is_last_factor { cost } else { 2.0 * cost })
    }

    fn line(&self, factor: usize, length: usize, is_last_factor: bool) -> Line {
        let (is_real, convolves) = (self.is_real && factor == 0, self.is_last && is_last_factor);
        let order = if self.is_contiguous && is_last_factor { PointsFirst } else { LinesFirst };
        Line {
            operation: LineOperation::of_convolution(is_real, convolves),
            precision: self.precision,
            length,
            outer: NO_OUTER_AXES,
            orders: Io::splat(order),
            storage_ratio: Io::splat(1),
            lines_per_texel: if factor == 0 { self.lines_per_texel } else { 1 },
            objective: Objective::Throughput,
        }
    }

    /// Returns whether there is a single factor, and its line fits workgroup memory and the registers.
    fn is_one_small_pass(&self, factors: &[usize]) -> bool {
        let &[length] = factors else { return false };
        self.line(0, length, true).points() <= self.longest_unsliced_line()
            && !self.is_one_spilling_pass(factors)
    }

    fn is_one_spilling_pass(&self, factors: &[usize]) -> bool {
        let &[length] = factors else { return false };
        self.cost_model.spills(self.line(0, length, true))
    }

    fn is_only_axis(&self) -> bool {
        self.level == 0 && self.is_last
    }

    fn longest_unsliced_line(&self) -> usize {
        self.cost_model.profile.longest_unsliced_line(self.precision)
    }
}
