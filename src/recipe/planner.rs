//! Finds how one kernel can best transform a line on a device, and remembers what it found.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::block::{NO_OUTER, Outer};
use super::lines::Core;
use super::shape::{Demand, MAX_RADIX, Shape};
use super::{Limits, candidates};
use crate::Precision;
use crate::integers::{prime_factors, smooth_numbers};
use crate::kernel::Order;

/// A shape takes about 200 bytes to remember.
const REMEMBERED_SHAPES: usize = 1 << 15;

/// How many padded lengths are costed in full.
const PADDINGS_TRIED: usize = 3;

pub struct Planner {
    pub limits: Limits,
    shapes: Mutex<HashMap<Demand, Option<(f64, Shape)>>>,
}

/// A line, as far as the choice of a kernel goes.
#[derive(Clone, Copy)]
pub struct Line {
    pub core: Core,
    pub precision: Precision,
    pub length: usize,
    pub outer: Outer,
    pub orders: [Order; 2],
}

/// A kernel that holds a whole line.
pub struct Fit {
    /// Its time, roughly, in copies of its data.
    pub price: f64,
    pub demand: Demand,
    pub shape: Shape,
    /// It takes Bluestein's algorithm, on a tile longer than the line.
    pub is_padded: bool,
}

impl Planner {
    pub fn new(limits: Limits) -> Self {
        Self { limits, shapes: Mutex::default() }
    }

    pub fn fit(&self, line: Line) -> Option<Fit> {
        if line.core == Core::ToReal {
            // It takes the shape of the R2C that it undoes, so that the two share their tables.
            let mut fit = self.fit(line.reversed())?;
            fit.shape.staged.reverse();
            return Some(Fit { demand: fit.demand.reversed(), ..fit });
        }
        let demand = line.demand();
        if demand.length > self.limits.longest_line(line.precision) {
            None
        } else if prime_factors(demand.length).iter().all(|&prime| prime <= MAX_RADIX) {
            let (time, shape) = self.shape(demand)?;
            Some(Fit { price: time * demand.widening(), demand, shape, is_padded: false })
        } else {
            (line.outer == NO_OUTER).then(|| self.padded_fit(demand))?
        }
    }

    fn padded_fit(&self, unpadded: Demand) -> Option<Fit> {
        let longest = self.limits.longest_line(unpadded.precision);
        let fit = |length| {
            let demand = Demand {
                length,
                points: [length; 2],
                convolves: true,
                is_half_empty: true,
                ..unpadded
            };
            let (time, shape) = self.shape(demand)?;
            let price = time * unpadded.widening() * length as f64 / unpadded.length as f64;
            Some(Fit { price, demand, shape, is_padded: true })
        };
        let paddings = paddings(unpadded.points[1], longest);
        paddings.into_iter().filter_map(fit).min_by(|a, b| a.price.total_cmp(&b.price))
    }

    fn shape(&self, demand: Demand) -> Option<(f64, Shape)> {
        let lock = || self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().get(&demand) {
            return known.clone();
        }
        let chosen = candidates::choose(&demand, self.limits);
        let mut shapes = lock();
        if shapes.len() >= REMEMBERED_SHAPES {
            shapes.clear();
        }
        shapes.insert(demand, chosen.clone());
        chosen
    }
}

impl Line {
    /// The R2C that a C2R undoes.
    pub fn reversed(self) -> Self {
        Self { core: Core::FromReal, orders: [self.orders[1], self.orders[0]], ..self }
    }

    /// Whether reals ride two to a point. An odd real line has no such trick, and goes as a complex
    /// one: pairing two lines would let a NaN in one reach the other.
    pub fn mirrors(self) -> bool {
        self.is_real() && self.length.is_multiple_of(2)
    }

    fn is_real(self) -> bool {
        matches!(self.core, Core::FromReal | Core::ToReal | Core::RealConvolution)
    }

    /// The length of its complex transform.
    pub fn points(self) -> usize {
        if self.mirrors() { self.length / 2 } else { self.length }
    }

    /// The points that the load and the store move. A mirror has one more bin on its outer side.
    pub fn moved(self) -> [usize; 2] {
        [Core::ToReal, Core::FromReal]
            .map(|core| self.points() + usize::from(self.mirrors() && self.core == core))
    }

    fn demand(self) -> Demand {
        let element =
            |real| self.precision.element(![real, Core::RealConvolution].contains(&self.core));
        Demand {
            precision: self.precision,
            length: self.points(),
            outer: self.outer,
            points: self.moved(),
            orders: self.orders,
            mirrors: self.mirrors(),
            convolves: matches!(self.core, Core::Convolution | Core::RealConvolution),
            is_half_empty: self.is_real() && !self.mirrors(),
            element_bytes: [Core::FromReal, Core::ToReal].map(|real| element(real).bytes()),
        }
    }
}

/// The most promising lengths, up to `longest`, for Bluestein's convolution of so many points.
fn paddings(points: usize, longest: usize) -> Vec<usize> {
    // The chirp is even, so its two farthest lags can share a point.
    fast_lengths((2 * points - 2).max(points), longest)
}

/// The lengths from `least` to `longest` that promise the least work.
pub fn fast_lengths(least: usize, longest: usize) -> Vec<usize> {
    let most = least.next_power_of_two().min(longest);
    let with_factors = |odd_primes: &&[usize]| {
        let work = |mut length: usize| {
            let (points, mut per_point) = (length as u64, 0);
            for &prime in [2].iter().chain(*odd_primes) {
                while length.is_multiple_of(prime) {
                    (length, per_point) = (length / prime, per_point + prime as u64 + 1);
                }
            }
            points * per_point
        };
        let doubled = |odd: usize| odd.checked_mul(least.div_ceil(odd).next_power_of_two());
        let lengths = smooth_numbers(odd_primes, most).into_iter().filter_map(doubled);
        let mut lengths: Vec<_> = lengths.filter(|&n| n <= most).map(|n| (work(n), n)).collect();
        lengths.sort_unstable();
        let best: Vec<_> = lengths.into_iter().take(PADDINGS_TRIED).map(|(_, n)| n).collect();
        Some(best).filter(|best| !best.is_empty())
    };
    let primes: [&[usize]; 2] = [&[3, 5, 7], &[3, 5, 7, 11, 13, 17, 19, 23, 29, 31]];
    primes.iter().filter(|_| least <= most).find_map(with_factors).unwrap_or_default()
}
