//! Chooses the lengths at which a convolution is computed, and the order of its axes.

use crate::error::error;
use crate::kernel::Order::{Across, Along};
use crate::recipe::draft::packed_bytes;
use crate::recipe::job::Core;
use crate::recipe::job::array::{Array, Role};
use crate::recipe::model::line::{Line, NO_OUTER};
use crate::recipe::model::method::Breadth;
use crate::recipe::model::pace::Pace;
use crate::recipe::model::planner::{Planner, fast_lengths, is_smooth};
use crate::recipe::model::price::{Priced, cheapest, price_of};
use crate::transform::{Convolution, Problem};
use crate::{Mode, Precision, Result};

/// What the recipes of one convolution agree on, so that they can share the filter's spectrum.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheme {
    pub is_real: bool,
    /// In the order of their forward transforms.
    pub axes: Vec<Padded>,
    /// The axis along which the signal's neighbours lie, if the filter's spectrum may follow it.
    pub innermost: Option<usize>,
}

/// One axis, as a circular convolution that wraps around only where no result is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Padded {
    pub axis: usize,
    /// The length of each pass along it.
    pub digits: Vec<usize>,
    /// The points before the first input, and before the first output.
    pub leads: [usize; 2],
    /// Overlap-save: the line goes in blocks, which start this far apart.
    pub hop: Option<usize>,
    /// The taps stand twice, this far apart, for a circle whose length has a large prime factor.
    pub period: Option<usize>,
}

/// An axis, and its place among the others.
struct Need<'a> {
    planner: &'a Planner,
    precision: Precision,
    is_real: bool,
    is_last: bool,
    is_alone: bool,
    is_contiguous: bool,
    /// That of the pass along its first digit.
    bundle: usize,
}

impl Scheme {
    pub fn choose(problem: &Problem, convolution: &Convolution, planner: &Planner) -> Result<Self> {
        let [input, output] = [0, 1].map(|side| Array::of(problem, side, planner.limits));
        let is_real = !problem.kind.is_complex()[0];
        let axes = order(problem, convolution, planner);
        let long = (0..problem.shape().len()).filter(|&axis| problem.shape()[axis] > 1);
        let innermost = long.min_by_key(|&axis| input.stride(axis));
        let padded = |(i, &axis): (usize, &usize)| {
            let need = Need {
                planner,
                precision: problem.precision,
                is_real: is_real && i == 0,
                is_last: i + 1 == axes.len(),
                is_alone: axes.len() == 1,
                is_contiguous: Some(axis) == innermost,
                bundle: if i == 0 { output.medium.bundle() } else { 1 },
            };
            need.padded(convolution, axis, problem.shape()[axis], i == 0).ok_or_else(|| {
                error!(Unsupported, "no kernels for this {problem} fit the device's workgroups: ask for the adapter's own limits")
            })
        };
        let axes = axes.iter().enumerate().map(padded).collect::<Result<_>>()?;
        let scheme = Self { is_real, axes, innermost };
        // A filter cannot be gathered, so a strided line of it has to fit any window.
        let spectrum = scheme.spectrum_shape(convolution.taps.shape());
        let fits = packed_bytes(&spectrum, problem.precision.complex())
            <= planner.limits.binding_bytes / 4;
        Ok(Self { innermost: innermost.filter(|_| fits), ..scheme })
    }

    /// How many values of each digit of the `i`th axis lie in memory between the passes.
    pub fn stored(&self, i: usize) -> Vec<usize> {
        let mut stored = self.axes[i].digits.clone();
        if self.is_real && i == 0 {
            stored[0] = stored[0] / 2 + 1;
        }
        stored
    }

    /// The axes along which the taps stand twice, and how far apart.
    pub fn periods(&self) -> impl Iterator<Item = (usize, usize)> {
        self.axes.iter().filter_map(|padded| Some((padded.axis, padded.period?)))
    }

    /// Whether the `i`th axis is padded and cropped within one kernel.
    pub fn is_never_stored(&self, i: usize) -> bool {
        i + 1 == self.axes.len() && self.axes[i].digits.len() == 1
    }

    /// `shape`, with room for a spectrum along each axis.
    pub fn spectrum_shape(&self, shape: &[usize]) -> Vec<usize> {
        let mut shape = shape.to_vec();
        (0..self.axes.len())
            .for_each(|i| shape[self.axes[i].axis] = self.stored(i).iter().product());
        shape
    }

    /// The filter's spectrum. Neighbouring threads should read neighbours in it, as they do in the
    /// signal. Where they run across a batch, a thread reads along the last axis.
    pub fn spectrum(&self, role: Role, precision: Precision, taps: &[usize]) -> Array {
        let mut nesting: Vec<_> = (0..taps.len()).map(|axis| 1 + 2 * taps.len() - axis).collect();
        for (depth, Padded { axis, .. }) in self.axes.iter().rev().enumerate() {
            nesting[*axis] = if Some(*axis) == self.innermost { 0 } else { 1 + depth };
        }
        let complex = precision.complex();
        Array::new(role, complex, nesting).packed(role, complex, &self.spectrum_shape(taps))
    }
}

impl Padded {
    pub fn length(&self) -> usize {
        self.digits.iter().product()
    }
}

/// A single tap needs no transform. The last axis does the most work, so it should be contiguous;
/// but halving gains most there too, and only the first axis can go in blocks.
fn order(problem: &Problem, convolution: &Convolution, planner: &Planner) -> Vec<usize> {
    let (shape, mut axes) = (problem.shape(), problem.axes.clone());
    axes.sort_by_key(|&axis| problem.input.strides()[axis]);
    let innermost = axes[0];
    axes.retain(|&axis| convolution.taps.shape()[axis] > 1);
    if axes.is_empty() {
        axes.push(innermost);
    }
    if problem.kind.is_complex()[0] {
        axes.reverse();
    }
    let longest = (0..axes.len()).max_by_key(|&i| shape[axes[i]]).unwrap_or(0);
    if shape[axes[longest]] > planner.limits.longest_unsliced_line(problem.precision) {
        axes[..=longest].rotate_right(1);
    }
    axes
}

impl Need<'_> {
    fn padded(
        &self,
        filter: &Convolution,
        axis: usize,
        n: usize,
        may_block: bool,
    ) -> Option<Padded> {
        let (m, kept) = (filter.taps.shape()[axis], filter.kept(axis, n));
        let padded = |digits, leads| Padded { axis, digits, leads, hop: None, period: None };
        // A correlation's results lie before the signal, and a convolution's after its start.
        let leads = |before, after| if filter.correlates { [before, 0] } else { [0, after] };
        if filter.mode == Mode::Circular {
            return match is_smooth(n).then(|| self.digits(n)).flatten() {
                Some((_, digits)) => Some(padded(digits, [0, 0])),
                None => {
                    Some(Padded { period: Some(n), ..padded(self.at_least(2 * n)?.1, leads(n, n)) })
                }
            };
        }
        let before = m - 1 - kept.start;
        let whole = self.at_least((n + before).max(kept.end).max(m));
        let fits = whole.as_ref().is_some_and(|(_, digits)| self.fits(digits));
        match self.block(m).filter(|(price, _)| may_block && !fits && *price < price_of(&whole)) {
            Some((_, length)) => {
                let leads = [before, leads(0, m - 1)[1]];
                Some(Padded { hop: Some(length - (m - 1)), ..padded(vec![length], leads) })
            }
            None => Some(padded(whole?.1, leads(before, kept.start))),
        }
    }

    /// The best length for blocks, of which the taps spoil the first few points.
    fn block(&self, taps: usize) -> Priced<usize> {
        let longest = 2 * self.planner.limits.longest_unsliced_line(self.precision);
        let lengths = (1..).map(|power| 1_usize << power).take_while(|&length| length <= longest);
        let priced = |length: usize| {
            Some((
                self.price(0, length, true)? * length as f64 / (length - (taps - 1)) as f64,
                length,
            ))
        };
        cheapest(lengths.filter(|&length| length >= taps).map(priced))
    }

    fn at_least(&self, least: usize) -> Priced<Vec<usize>> {
        // An even length lets reals ride in pairs.
        let unit = if self.is_real { 2 } else { 1 };
        let longest = self.planner.limits.longest_unsliced_line(self.precision);
        let lengths = [longest, usize::MAX].map(|most| fast_lengths(least.div_ceil(unit), most));
        let priced = |length: &usize| {
            let (price, digits) = self.digits(length * unit)?;
            Some((price * (length * unit) as f64 / least as f64, digits))
        };
        let one_pass = cheapest(lengths[0].iter().map(priced)).filter(|_| self.is_alone);
        one_pass.or_else(|| cheapest(lengths[1].iter().map(priced)))
    }

    /// Whether it is one pass, over a line that fits workgroup memory.
    fn fits(&self, digits: &[usize]) -> bool {
        let longest = self.planner.limits.longest_unsliced_line(self.precision);
        matches!(*digits, [length] if self.line(0, length, true).points() <= longest)
    }

    /// An axis that is alone is promised one dispatch where its line fits.
    fn digits(&self, length: usize) -> Priced<Vec<usize>> {
        let one = self.price(0, length, true).map(|price| (price, vec![length]));
        if one.is_some() && self.is_alone && self.fits(&[length]) {
            return one;
        }
        let price = |digit, length, is_last| self.price(digit, length, is_last);
        let several = self.planner.splits(
            self.line(0, length, true),
            length,
            (price_of(&one), Breadth::NARROW),
            price,
        );
        cheapest([one].into_iter().chain(several.into_iter().map(Some)))
    }

    /// Of a digit's passes, there and back.
    fn price(&self, digit: usize, length: usize, is_last_digit: bool) -> Option<f64> {
        let price = self.planner.price(self.line(digit, length, is_last_digit))?;
        Some(if self.is_last && is_last_digit { price } else { 2.0 * price })
    }

    fn line(&self, digit: usize, length: usize, is_last_digit: bool) -> Line {
        let core = Core::of_convolution(self.is_real && digit == 0, self.is_last && is_last_digit);
        let order = if self.is_contiguous && is_last_digit { Along } else { Across };
        Line {
            core,
            precision: self.precision,
            length,
            outer: NO_OUTER,
            orders: [order; 2],
            narrowing: [1; 2],
            bundle: if digit == 0 { self.bundle } else { 1 },
            pace: Pace::Throughput,
        }
    }
}
