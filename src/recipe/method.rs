//! Chooses how many passes a line takes, and the length of each.

use super::lines::{Core, Lines};
use super::planner::{Line, Planner, fast_lengths};
use crate::Result;
use crate::error::error;
use crate::integers::{divisors, gcd, prime_factors};
use crate::kernel::Order::{Across, Along};

/// No pass of several is cheaper, so this tells when more of them cannot win.
const LEAST_PRICE: f64 = 1.05;

/// Passes across rows run fastest if those are a multiple of this long.
const ALIGNED_ROW: usize = 16;

/// How many divisors on either side of the even split are tried for each digit.
const DIVISORS_TRIED: usize = 2;

/// A list is the digits of a line's index, in the order of their passes.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    OneKernel,
    FourStep(Vec<usize>),
    Bluestein(Vec<usize>),
}

/// A time, roughly, in copies of the data; and what takes it.
pub type Priced<T> = Option<(f64, T)>;

impl Planner {
    /// Two passes that coalesce can beat one that does not, though they may need scratch.
    /// A tile of up to `one_pass_to` points is taken whatever its price.
    pub fn method(&self, sweep: &Lines, one_pass_to: usize) -> Result<Method> {
        let (line, fit) = (sweep.line(), self.fit(sweep.line()));
        let mut best = fit.as_ref().map(|fit| (fit.price, Method::OneKernel));
        if fit.is_none_or(|fit| fit.demand.length > one_pass_to) {
            best = cheapest([best.clone(), self.four_step(line, price_of(&best))]);
            best = cheapest([best.clone(), self.bluestein(line, price_of(&best))]);
        }
        best.map(|(_, method)| method).ok_or_else(|| {
            error!(
                Unsupported,
                "no kernel for a line of {} points fits this device's {} bytes of workgroup memory: ask for the adapter's own limits",
                line.length,
                self.limits.workgroup_bytes
            )
        })
    }

    fn four_step(&self, line: Line, to_beat: f64) -> Priced<Method> {
        if line.core == Core::ToReal {
            let (price, Method::FourStep(mut digits)) = self.four_step(line.reversed(), to_beat)?
            else {
                return None;
            };
            digits.reverse();
            return Some((price, Method::FourStep(digits)));
        }
        let price = |i: usize, length: usize, _| {
            let across = Line { core: Core::Complex, length, orders: [Across; 2], ..line };
            let first = Line { length, orders: [Across, line.orders[1]], ..line };
            // Two reals give two bins, which would save nothing.
            let is_useless = i == 0 && line.core == Core::FromReal && length == 2;
            let fit = self.fit(if i == 0 { first } else { across }).filter(|_| !is_useless)?;
            // A real pass leaves rows of an odd number of bins, whose ends fill no cache line.
            let is_real = i == 0 && line.core == Core::FromReal;
            Some(fit.price + if is_real { 32.0 / length as f64 } else { 0.0 })
        };
        let (price, digits) = self.split(line, line.length, to_beat, price)?;
        Some((price, Method::FourStep(digits)))
    }

    fn bluestein(&self, line: Line, to_beat: f64) -> Priced<Method> {
        // Twice the data in three passes at the least; and a real line goes as a complex one.
        let widening = if line.core == Core::Complex { 1.0 } else { 2.0 };
        if to_beat <= widening * 2.0 * 3.0 * LEAST_PRICE {
            return None;
        }
        let is_strided = line.orders[usize::from(line.core != Core::ToReal)] == Across;
        let price = |_, length, is_last: bool| {
            let outer = Line { core: Core::Complex, length, orders: [Across; 2], ..line };
            let orders = [if is_strided { Across } else { Along }; 2];
            let fit = self.fit(if is_last {
                Line { core: Core::Convolution, orders, ..outer }
            } else {
                outer
            })?;
            Some(if is_last { fit.price + misalignment(length) } else { 2.0 * fit.price })
        };
        let padded = |length: usize| {
            let (price, digits) = self.split(line, length, f64::INFINITY, price)?;
            Some((price * widening * length as f64 / line.length as f64, Method::Bluestein(digits)))
        };
        let rows = fast_lengths((2 * line.length - 2).div_ceil(ALIGNED_ROW), usize::MAX);
        cheapest(rows.into_iter().map(|rows| padded(rows * ALIGNED_ROW)))
    }

    /// The cheapest digits of `length`, by the `price` of a digit's number, length and being last.
    pub fn split(
        &self,
        line: Line,
        length: usize,
        mut to_beat: f64,
        price: impl Fn(usize, usize, bool) -> Option<f64>,
    ) -> Priced<Vec<usize>> {
        let (primes, longest) = (prime_factors(length), self.limits.longest_line(line.precision));
        if primes.last().is_some_and(|&prime| prime > longest) {
            return None;
        }
        let (divisors, mut best) = (divisors(length), None);
        for passes in 2..=primes.len() {
            if passes as f64 * LEAST_PRICE >= to_beat {
                break;
            }
            let priced = |digits: Vec<usize>| {
                let prices = (0..passes).map(|i| price(i, digits[i], i + 1 == passes));
                Some((prices.sum::<Option<f64>>()?, digits))
            };
            let splits = even_splits(length, passes, &divisors).into_iter();
            best = cheapest([best].into_iter().chain(splits.map(priced)));
            to_beat = to_beat.min(price_of(&best));
        }
        best
    }
}

/// Ways to write `length` as so many digits of about one size. With a digit for each prime factor,
/// those are among them.
fn even_splits(length: usize, count: usize, divisors: &[usize]) -> Vec<Vec<usize>> {
    if count == 1 {
        return vec![vec![length]];
    }
    let even = (length as f64).powf(1.0 / count as f64);
    let proper = |digit: &&usize| (2..length).contains(digit) && length.is_multiple_of(**digit);
    // Trying several at each of many digits would multiply into too many.
    let tried = if count <= 3 { DIVISORS_TRIED } else { 1 };
    let below =
        divisors.iter().rev().filter(proper).filter(|&&digit| digit as f64 <= even).take(tried);
    let above = divisors.iter().filter(proper).filter(|&&digit| digit as f64 > even).take(tried);
    let starting_with = |&digit: &usize| {
        let rests = even_splits(length / digit, count - 1, divisors).into_iter();
        rests.map(move |rest| [vec![digit], rest].concat())
    };
    below.chain(above).flat_map(starting_with).collect()
}

/// What a convolution's outer passes lose, there and back, if their rows are this long.
fn misalignment(row: usize) -> f64 {
    0.8 * (1.0 - gcd(row, ALIGNED_ROW).ilog2() as f64 / ALIGNED_ROW.ilog2() as f64)
}

pub fn cheapest<T>(choices: impl IntoIterator<Item = Priced<T>>) -> Priced<T> {
    choices.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))
}

pub fn price_of<T>(priced: &Priced<T>) -> f64 {
    priced.as_ref().map_or(f64::INFINITY, |(price, _)| *price)
}
