//! Divides the padded length of one axis of a convolution into passes.

use crate::Precision;
use crate::ir::ThreadOrder::{LinesFirst, PointsFirst};
use crate::planner::graph::PlanContext;
use crate::planner::model::{
    CostModel, Line, LineOperation, NO_OUTER_AXES, Objective, SearchWidth, SplitPass, SplitSearch,
    WithCost, cheapest, cost_of, fast_lengths,
};
use crate::planner::subproblem::Subproblem;
use crate::side::Io;

/// A search for the factors of a length, each of which has its own pass.
pub struct FactorSearch<'a> {
    pub cost_model: &'a CostModel,
    pub precision: Precision,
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

impl<'a> FactorSearch<'a> {
    /// Returns the search for a convolution along only the axis of `lines`, which is its forward transform.
    pub fn for_lines(context: PlanContext<'a>, lines: &Subproblem) -> Self {
        let line = context.line(lines);
        Self {
            cost_model: context.cost_model,
            precision: line.precision,
            level: 0,
            is_real: line.is_real(),
            is_last: true,
            is_contiguous: line.orders.input == PointsFirst,
            lines_per_texel: line.lines_per_texel,
        }
    }

    /// Returns the factors of the cheapest length from `min_length` up.
    pub fn padded_factors(&self, min_length: usize) -> Option<WithCost<Vec<usize>>> {
        let with_cost = |length: usize| {
            let (cost, factors) = self.factors(length)?;
            Some((cost * length as f64 / min_length as f64, factors))
        };
        let best_up_to = |max_points| {
            cheapest(self.padded_lengths(min_length, max_points).into_iter().filter_map(with_cost))
        };
        let one_pass = self.is_only_axis().then(|| best_up_to(self.longest_unsliced_line()));
        let one_pass =
            one_pass.flatten().filter(|(_, factors)| !self.is_one_spilling_pass(factors));
        one_pass.or_else(|| best_up_to(usize::MAX))
    }

    /// Returns the fast lengths from `min_length` up that have at most this many complex points.
    pub fn padded_lengths(&self, min_length: usize, max_points: usize) -> Vec<usize> {
        // A real line of even length is transformed as a complex one of half that length.
        let unit = if self.is_real { 2 } else { 1 };
        let points = fast_lengths(min_length.div_ceil(unit), max_points);
        points.into_iter().map(|points| points * unit).collect()
    }

    /// Returns the cheapest way to divide a length into passes.
    pub fn factors(&self, length: usize) -> Option<WithCost<Vec<usize>>> {
        let one_pass = self.one_pass(length);
        // The docs promise one dispatch for a 1-D convolution that fits a workgroup.
        if one_pass.is_some() && self.is_only_axis() && self.is_one_small_pass(&[length]) {
            return one_pass;
        }
        cheapest(self.splits(length, SearchWidth::NARROW))
    }

    /// Returns the ways to divide a length into one pass or more that a search of this width finds.
    pub fn splits(&self, length: usize, width: SearchWidth) -> Vec<WithCost<Vec<usize>>> {
        let (one_pass, profile) = (self.one_pass(length), &self.cost_model.profile);
        let search =
            SplitSearch { profile, precision: self.precision, width, to_beat: cost_of(&one_pass) };
        let cost = |SplitPass { index, length, is_last }| self.factor_cost(index, length, is_last);
        one_pass.into_iter().chain(search.run(length, cost)).collect()
    }

    pub fn one_pass(&self, length: usize) -> Option<WithCost<Vec<usize>>> {
        self.factor_cost(0, length, true).map(|cost| (cost, vec![length]))
    }

    /// Returns the cost of the forward and the inverse pass along one factor. Along the very last
    /// factor, one kernel does both.
    fn factor_cost(&self, factor: usize, length: usize, is_last_factor: bool) -> Option<f64> {
        let cost = self.cost_model.kernel_cost(self.line(factor, length, is_last_factor))?;
        Some(if self.is_last && is_last_factor { cost } else { 2.0 * cost })
    }

    pub fn line(&self, factor: usize, length: usize, is_last_factor: bool) -> Line {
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
    pub fn is_one_small_pass(&self, factors: &[usize]) -> bool {
        let &[length] = factors else { return false };
        self.line(0, length, true).points() <= self.longest_unsliced_line()
            && !self.is_one_spilling_pass(factors)
    }

    fn is_one_spilling_pass(&self, factors: &[usize]) -> bool {
        let &[length] = factors else { return false };
        self.cost_model.spills(self.line(0, length, true))
    }

    pub fn is_only_axis(&self) -> bool {
        self.level == 0 && self.is_last
    }

    pub fn longest_unsliced_line(&self) -> usize {
        self.cost_model.profile.longest_unsliced_line(self.precision)
    }
}
