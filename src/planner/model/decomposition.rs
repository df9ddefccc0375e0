//! Lists the ways to transform a line in one pass or in several, with their costs.

use super::cost::{WithCost, lowest_cost};
use super::lengths::fast_lengths;
use super::line::{Line, LineOperation};
use super::splits::{SearchWidth, SplitPass, SplitSearch};
use crate::integers::gcd;
use crate::ir::ThreadOrder::LinesFirst;
use crate::side::Io;
use crate::target::DeviceProfile;

/// How a line is divided into passes. Factors are in the order of the passes of the
/// [canonical](Line::canonical) line.
#[derive(Clone, Debug, PartialEq)]
pub enum Decomposition {
    OneKernel,
    /// The four-step algorithm, with a pass for each factor of the length.
    FourStep(Vec<usize>),
    /// Bluestein's algorithm, whose convolution has these factors. It has a forward and a backward
    /// pass for each factor but the last, and one pass for both directions of the last.
    Bluestein(Vec<usize>),
}

/// A search for the decompositions of one line.
pub struct DecompositionSearch<'a> {
    pub line: Line,
    pub profile: &'a DeviceProfile,
    pub width: SearchWidth,
    /// Whether two passes over the line would be fused.
    pub is_fusable: bool,
    /// Returns the cost of the best kernel for a line, if any kernel can hold it.
    pub kernel_cost: &'a dyn Fn(Line) -> Option<f64>,
}

impl DecompositionSearch<'_> {
    /// Returns the decompositions that are worth considering. Even if one kernel can hold the line,
    /// two passes that coalesce their accesses may be faster, though they may need scratch.
    pub fn run(&self) -> Vec<WithCost<Decomposition>> {
        let mut all = Vec::new();
        if let Some(cost) = (self.kernel_cost)(self.line) {
            all.push((cost, Decomposition::OneKernel));
        }
        if !self.line.is_short_trig() {
            all.extend(self.four_step(lowest_cost(&all)));
            all.extend(self.bluestein(lowest_cost(&all)));
        }
        all
    }

    fn four_step(&self, to_beat: f64) -> Vec<WithCost<Decomposition>> {
        let line = self.line;
        let pass_cost = |SplitPass { index, length, .. }| {
            if index > 0 {
                return (self.kernel_cost)(self.column(length));
            }
            let first = Line { length, orders: Io::new(LinesFirst, line.orders.output), ..line };
            let cost = (self.kernel_cost)(first)?;
            if !line.is_real() {
                return Some(cost);
            }
            // Two reals give two bins, so a real pass of that length would save nothing.
            (length > 2).then(|| cost + self.profile.weights.multi_pass.odd_rows / length as f64)
        };
        let discount = if self.is_fusable { self.profile.weights.fusion.two_passes } else { 1.0 };
        let splits = self.split_search(to_beat / discount).run(line.length, pass_cost).into_iter();
        let with_discount = |(cost, factors): WithCost<Vec<usize>>| {
            (
                if factors.len() == 2 { cost * discount } else { cost },
                Decomposition::FourStep(factors),
            )
        };
        splits.map(with_discount).collect()
    }

    fn bluestein(&self, to_beat: f64) -> Vec<WithCost<Decomposition>> {
        let line = self.line;
        let weights = &self.profile.weights.multi_pass;
        // The passes work on more data than the line has: it is padded, and reals become complex.
        let complex_ratio = if line.is_real() { 2.0 } else { 1.0 };
        let expansion = |padded: usize| complex_ratio * padded as f64 / line.length as f64;
        let shortest = line.unpacked_chirp().min_padded_length();
        // The convolution takes at least three passes.
        if !self.width.is_worth_trying(expansion(shortest) * 3.0 * weights.min_pass, to_beat) {
            return Vec::new();
        }

        let pass_cost = |SplitPass { length, is_last, .. }| {
            let column = self.column(length);
            if !is_last {
                return Some(2.0 * (self.kernel_cost)(column)?);
            }
            let orders = Io::splat(line.orders.output);
            let middle = Line { operation: LineOperation::Convolution, orders, ..column };
            Some((self.kernel_cost)(middle)? + self.misalignment_cost(length))
        };
        let alignment = self.profile.hardware.aligned_row_points;
        let mut all = Vec::new();
        for multiple in fast_lengths(shortest.div_ceil(alignment), usize::MAX) {
            let padded = multiple * alignment;
            let saved = weights.skipped_padding * (expansion(padded) - 1.0);
            for (cost, factors) in self.split_search(f64::INFINITY).run(padded, pass_cost) {
                all.push((cost * expansion(padded) - saved, Decomposition::Bluestein(factors)));
            }
        }
        all
    }

    /// Returns the line of a complex pass that is strided on both sides.
    fn column(&self, length: usize) -> Line {
        let orders = Io::splat(LinesFirst);
        Line { operation: LineOperation::Complex, length, orders, ..self.line }
    }

    fn split_search(&self, to_beat: f64) -> SplitSearch<'_> {
        let Self { profile, width, line, .. } = *self;
        SplitSearch { profile, precision: line.precision, width, to_beat }
    }

    /// Returns what a convolution's outer passes lose if their rows have `row_length` points. The
    /// loss falls with each factor of two in that length, and is 0 for aligned rows.
    fn misalignment_cost(&self, row_length: usize) -> f64 {
        let alignment = self.profile.hardware.aligned_row_points;
        let aligned_share = gcd(row_length, alignment).ilog2() as f64 / alignment.ilog2() as f64;
        self.profile.weights.multi_pass.misaligned_rows * (1.0 - aligned_share)
    }
}
