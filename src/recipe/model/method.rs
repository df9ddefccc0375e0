//! Chooses how many passes a line takes, and the length of each.

use super::line::Core;
use super::line::Line;
use super::planner::{Planner, fast_lengths};
use super::price::{LEAST_PRICE, Priced, cheapest};
use super::weights::WEIGHTS;
use crate::integers::{divisors, gcd, prime_factors};
use crate::kernel::Chirp;
use crate::kernel::Order::Across;

/// Passes across rows run fastest if those are a multiple of this long.
const ALIGNED_ROW: usize = 16;

/// A list is the digits of a line's index, in the order of their passes [forward](Line::forward).
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    OneKernel,
    FourStep(Vec<usize>),
    Bluestein(Vec<usize>),
}

/// How far a search for digits goes.
#[derive(Clone, Copy)]
pub struct Breadth {
    /// So many on either side of the even split are tried for each digit.
    divisors: usize,
    /// More passes are tried while they could come within this factor of the best.
    slack: f64,
}

impl Breadth {
    /// Enough to find the model's best.
    pub const NARROW: Self = Self { divisors: 2, slack: 1.0 };
    /// For where the model may be wrong.
    pub const WIDE: Self = Self { divisors: 8, slack: 2.0 };
}

impl Planner {
    /// Two passes that coalesce can beat one that does not, though they may need scratch.
    pub(crate) fn method(&self, line: Line) -> Priced<Method> {
        let line = line.forward();
        self.methods
            .get(line, || cheapest(self.methods(line, Breadth::NARROW).into_iter().map(Some)))
    }

    pub(crate) fn methods(&self, line: Line, breadth: Breadth) -> Vec<(f64, Method)> {
        let line = line.widened();
        let mut all = Vec::from_iter(self.price(line).map(|price| (price, Method::OneKernel)));
        if !line.is_short_trig() {
            all.extend(self.four_steps(line, least(&all), breadth));
            all.extend(self.bluesteins(line, least(&all), breadth));
        }
        all
    }

    fn four_steps(&self, line: Line, to_beat: f64, breadth: Breadth) -> Vec<(f64, Method)> {
        let price = |i: usize, length: usize, _| {
            let across = Line { core: Core::Complex, length, orders: [Across; 2], ..line };
            let first = Line { length, orders: [Across, line.orders[1]], ..line };
            let is_real = i == 0 && line.is_real();
            // Two reals give two bins, which would save nothing.
            let price = self
                .price(if i == 0 { first } else { across })
                .filter(|_| !is_real || length > 2)?;
            // A real pass leaves rows of an odd number of bins, whose ends fill no cache line.
            Some(price + if is_real { 32.0 / length as f64 } else { 0.0 })
        };
        let splits = self.splits(line, line.length, (to_beat, breadth), price).into_iter();
        splits.map(|(price, digits)| (price, Method::FourStep(digits))).collect()
    }

    fn bluesteins(&self, line: Line, to_beat: f64, breadth: Breadth) -> Vec<(f64, Method)> {
        // A real line goes as a complex one.
        let widening = if line.is_real() { 2.0 } else { 1.0 };
        let in_copies = |padded: usize| widening * padded as f64 / line.length as f64;
        let least = long_chirp(line).least_padding();
        if to_beat * breadth.slack <= in_copies(least) * 3.0 * LEAST_PRICE {
            return Vec::new();
        }
        let price = |_, length, is_last: bool| {
            let outer = Line { core: Core::Complex, length, orders: [Across; 2], ..line };
            let middle = Line { core: Core::Convolution, orders: [line.orders[1]; 2], ..outer };
            Some(if is_last {
                self.price(middle)? + misalignment(length)
            } else {
                2.0 * self.price(outer)?
            })
        };
        let padded = |length: usize| {
            // The first load and the last store skip the padding, which saves about half its time.
            let saved = 0.5 * (in_copies(length) - 1.0);
            let splits = self.splits(line, length, (f64::INFINITY, breadth), price).into_iter();
            splits.map(move |(price, digits)| {
                (price * in_copies(length) - saved, Method::Bluestein(digits))
            })
        };
        let rows = fast_lengths(least.div_ceil(ALIGNED_ROW), usize::MAX);
        rows.into_iter().flat_map(|rows| padded(rows * ALIGNED_ROW)).collect()
    }

    /// Digits of `length`, with the sum of the `price` of each one's number, length and being last.
    pub(crate) fn splits(
        &self,
        line: Line,
        length: usize,
        (to_beat, breadth): (f64, Breadth),
        price: impl Fn(usize, usize, bool) -> Option<f64>,
    ) -> Vec<(f64, Vec<usize>)> {
        let (primes, longest) = (prime_factors(length), self.limits.longest_line(line.precision));
        if primes.last().is_some_and(|&prime| prime > longest) {
            return Vec::new();
        }
        let (divisors, mut all) = (divisors(length), Vec::new());
        for passes in 2..=primes.len() {
            if passes as f64 * LEAST_PRICE >= to_beat.min(least(&all)) * breadth.slack {
                break;
            }
            let priced = |digits: Vec<usize>| {
                let prices = (0..passes).map(|i| price(i, digits[i], i + 1 == passes));
                let twiddles = (passes - 1) as f64 * WEIGHTS.arithmetic.long_twiddle;
                Some((prices.sum::<Option<f64>>()? + twiddles, digits))
            };
            // Trying several at each of many digits would multiply into too many.
            let tried = if passes <= 3 { breadth.divisors } else { 1 };
            all.extend(
                even_splits(length, passes, &divisors, tried).into_iter().filter_map(priced),
            );
        }
        all
    }
}

/// The DFT of a line that goes through several passes, where reals do not ride in pairs.
pub fn long_chirp(line: Line) -> Chirp {
    let (length, bins) = (line.length, line.bins());
    Chirp {
        length,
        points: if line.core == Core::ToReal { [bins, length] } else { [length, bins] },
    }
}

fn least<T>(options: &[(f64, T)]) -> f64 {
    options.iter().map(|(price, _)| *price).fold(f64::INFINITY, f64::min)
}

/// Ways to write `length` as so many digits of about one size. With a digit for each prime factor,
/// those are among them.
fn even_splits(length: usize, count: usize, divisors: &[usize], tried: usize) -> Vec<Vec<usize>> {
    if count == 1 {
        return vec![vec![length]];
    }
    let even = (length as f64).powf(1.0 / count as f64);
    let proper = |digit: &&usize| (2..length).contains(digit) && length.is_multiple_of(**digit);
    let below =
        divisors.iter().rev().filter(proper).filter(|&&digit| digit as f64 <= even).take(tried);
    let above = divisors.iter().filter(proper).filter(|&&digit| digit as f64 > even).take(tried);
    let starting_with = |&digit: &usize| {
        let rests = even_splits(length / digit, count - 1, divisors, tried).into_iter();
        rests.map(move |rest| [vec![digit], rest].concat())
    };
    below.chain(above).flat_map(starting_with).collect()
}

/// What a convolution's outer passes lose, there and back, if their rows are this long.
fn misalignment(row: usize) -> f64 {
    0.8 * (1.0 - gcd(row, ALIGNED_ROW).ilog2() as f64 / ALIGNED_ROW.ilog2() as f64)
}
