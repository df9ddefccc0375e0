//! Chooses which axes share a pass over memory.
//!
//! Small axes go together as a block. Where two do not fit one kernel, the outer may be split into
//! two digits, as a long line is. One digit then joins the axes inside it, and one those outside.

use std::fmt;

use crate::integers::divisors;
use crate::recipe::draft::Draft;
use crate::recipe::job::Job;
use crate::recipe::job::array::Array;
use crate::recipe::model::line::NO_OUTER;
use crate::recipe::model::price::LEAST_PRICE;
use crate::recipe::model::weights::WEIGHTS;
use crate::transform::Kind;

/// How many of the largest digits that fit are tried.
const DIGITS_TRIED: usize = 3;

/// A split leaves both passes with large tiles, which cost at least this much more.
const LEAST_FOR_A_SPLIT: f64 = 0.1;

/// Rows with gaps between them waste too much of each sector if they are shorter.
const SHORTEST_ROW: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Grouping {
    /// From the inside out, as are the axes of each. A real transform's halved axis is the first.
    pub blocks: Vec<Vec<usize>>,
    /// Its digits count as two more axes, after the problem's own.
    pub split: Option<Split>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split {
    pub axis: usize,
    /// The first block ends with one, and the second starts with the other.
    pub digits: [usize; 2],
}

impl Draft<'_> {
    /// Those worth a look, with their prices. The `arrays` are the input, what holds the data
    /// between sweeps, and the output.
    pub fn groupings(&self, arrays: [&Array; 3]) -> Vec<(f64, Grouping)> {
        let blocks = self.swept_axes(arrays[1]).into_iter().map(|axis| vec![axis]).collect();
        let apart = Grouping { blocks, split: None };
        if apart.blocks.len() == 1 {
            return vec![(0.0, apart)];
        }
        let priced = |grouping: Grouping| (self.price(&grouping, arrays), grouping);
        let (mut best, mut joint) = (priced(apart), 0);
        let mut all = vec![best.clone()];
        while joint + 1 < best.1.blocks.len() {
            let joined = priced(best.1.joined(joint));
            all.push(joined.clone());
            if joined.0 < best.0 { best = joined } else { joint += 1 }
        }
        let could_win =
            |it: &Grouping| it.blocks.len() as f64 * LEAST_PRICE + LEAST_FOR_A_SPLIT < best.0;
        all.extend(self.splits(&best.1).into_iter().filter(could_win).map(priced));
        all
    }

    /// From the inside out. Axes of one point need no sweep.
    fn swept_axes(&self, between: &Array) -> Vec<usize> {
        let (problem, mut axes) = (self.problem, self.problem.axes.clone());
        let halved = axes.pop_if(|_| problem.kind.is_halved());
        let is_weighed = |axis| problem.window(axis).is_some() || problem.basis(axis).is_some();
        axes.retain(|&axis| problem.shape()[axis] > 1 || is_weighed(axis));
        axes.sort_by_key(|&axis| between.stride(axis));
        if halved.is_some() || axes.is_empty() {
            axes.insert(0, halved.unwrap_or(problem.axes[0]));
        }
        axes
    }

    /// The first block's pass moves the rows of a split axis, so it cannot work in place. A window
    /// or padding along that axis would differ from one block to the next.
    fn splits(&self, Grouping { blocks, .. }: &Grouping) -> Vec<Grouping> {
        let (problem, shape) = (self.problem, self.problem.shape());
        let [inner, middle, outer @ ..] = &blocks[..] else { return Vec::new() };
        let &[axis] = &middle[..] else { return Vec::new() };
        let is_even = problem.window(axis).is_none() && !problem.is_padded(axis);
        if problem.sides_meet() || !is_even || problem.basis(axis).is_some() {
            return Vec::new();
        }
        let points: usize = inner.iter().map(|&axis| shape[axis]).product();
        let reals = points * problem.kind.reals_per_point();
        let room = 2 * self.planner.limits.longest_line(problem.precision) / reals;
        let can_center = |digit: usize| {
            let top = [digit, shape[axis] / digit][Split::top_digit(problem.kind)];
            top.is_multiple_of(2) || !problem.centered.contains(&axis)
        };
        let fits = |&digit: &usize| {
            (2..shape[axis]).contains(&digit) && digit <= room && can_center(digit)
        };
        let both_ways = |digit: usize| {
            let (first_digit, second_digit) = (shape.len(), shape.len() + 1);
            let mut blocks = vec![inner.clone(), vec![second_digit]];
            blocks[0].push(first_digit);
            blocks.extend_from_slice(outer);
            let split = Some(Split { axis, digits: [digit, shape[axis] / digit] });
            let apart = Grouping { blocks, split };
            (!outer.is_empty()).then(|| apart.joined(1)).into_iter().chain([apart])
        };
        let digits = divisors(shape[axis]).into_iter().rev().filter(fits).take(DIGITS_TRIED);
        digits.flat_map(both_ways).collect()
    }

    /// It is infinite where some block cannot go through one kernel, or should not.
    fn price(&self, grouping: &Grouping, arrays: [&Array; 3]) -> f64 {
        let price = |sweep: &Job| match sweep.outer.len() {
            0 => self.planner.method(self.line(sweep)).map(|(price, _)| price),
            _ => lies_well(sweep).then(|| self.planner.price(self.line(sweep).widened()))?,
        };
        let sweeps = self.sweeps(self.problem.shape(), grouping, arrays);
        let twiddles = grouping.split.map_or(0.0, |_| WEIGHTS.arithmetic.long_twiddle);
        sweeps.iter().map(price).sum::<Option<f64>>().unwrap_or(f64::INFINITY) + twiddles
    }
}

/// Whether a block's threads find their neighbours' points next to their own, on both sides.
fn lies_well(block: &Job) -> bool {
    let has_rows = |array: &Array| {
        array.stride(block.axis()) == 1 && block.shape[block.axis()] >= SHORTEST_ROW
    };
    block.outer.len() <= NO_OUTER.len()
        && block.own_axes().all(|axis| block.shape[axis] > 1)
        && (0..).zip(&block.arrays).all(|(side, array)| block.carries_on(side) || has_rows(array))
}

impl Split {
    /// The most significant digit of the spectrum's index. Centring turns it by half its length.
    pub fn top_digit(kind: Kind) -> usize {
        usize::from(kind != Kind::C2c { inverse: true })
    }
}

impl Grouping {
    /// With a block and the one after it as one.
    fn joined(&self, block: usize) -> Self {
        let mut joined = self.clone();
        let outer = joined.blocks.remove(block + 1);
        joined.blocks[block].extend(outer);
        joined
    }
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = Vec::from_iter(self.blocks.iter().map(|block| block.len().to_string()));
        write!(f, "axes in groups of {}", counts.join(" + "))?;
        self.split
            .iter()
            .try_for_each(|Split { digits: [a, b], .. }| write!(f, ", one split {a} × {b}"))
    }
}
