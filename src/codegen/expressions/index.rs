//! Integers that depend on the thread's number, or on a value from the arguments.
//!
//! An [`Index`] knows its range, so most divisions and guards are decided while the shader is
//! generated, and a thread's many addresses come out as one base plus constants. It can also be
//! evaluated on the host for a given thread, which is how bank conflicts are counted.

use std::ops::{Add, BitXor, Div, Mul, Range, Rem, Sub};
use std::rc::Rc;

use super::name::Name;
use crate::integers::gcd;

/// A constant plus multiples of unknowns. The sum is never negative, although its terms may be.
#[derive(Clone, Debug, PartialEq)]
pub struct Index {
    constant: i64,
    /// Each unknown with its coefficient.
    terms: Vec<(i64, Rc<Unknown>)>,
}

/// An integer that only the running shader knows.
#[derive(Debug, PartialEq)]
enum Unknown {
    Thread {
        threads: i64,
    },
    Named {
        name: Name,
        limit: i64,
    },
    Quotient(Index, i64),
    Remainder(Index, i64),
    Min(Index, Index),
    Xor(Index, Index),
    Select {
        guard: Guard,
        then: Index,
        otherwise: Index,
    },
    /// One of `values`, which the kernel's tables hold from entry `start` on.
    TableEntry {
        index: Index,
        values: Rc<[usize]>,
        start: usize,
    },
}

/// A condition that may differ between threads.
#[derive(Clone, Debug, PartialEq)]
pub enum Guard {
    /// The condition `index < limit`.
    Below { index: Index, limit: usize },
    /// A `bool` of the shader, which depends on the arguments.
    Named(Name),
}

impl Index {
    /// Returns the thread's number in a workgroup of `threads`.
    pub fn thread(threads: usize) -> Self {
        match threads {
            1 => Self::from(0),
            _ => Unknown::Thread { threads: threads as i64 }.into(),
        }
    }

    /// Wraps a `u32` of the shader that is always below `limit`.
    pub fn named(name: Name, limit: usize) -> Self {
        Unknown::Named { name, limit: limit as i64 }.into()
    }

    /// Returns `values[self]`. The kernel's tables hold the values from entry `start` on, and no value
    /// may exceed `values.len()`.
    pub fn look_up(self, values: Rc<[usize]>, start: usize) -> Self {
        match self.greatest() {
            0 => Self::from(values[0]),
            _ => Unknown::TableEntry { index: self, values, start }.into(),
        }
    }

    /// Returns `self - self.least()`.
    pub fn minus_least(mut self) -> Self {
        self.constant -= self.bounds().0;
        self
    }

    /// Returns `self - other`, if that is a constant and not negative.
    pub fn constant_offset_from(&self, other: &Self) -> Option<usize> {
        usize::try_from(self.constant - other.constant).ok().filter(|_| self.terms == other.terms)
    }

    /// Returns a lower bound on the value in any thread.
    pub fn least(&self) -> usize {
        self.bounds().0 as usize
    }

    /// Returns an upper bound on the value in any thread.
    pub fn greatest(&self) -> usize {
        self.bounds().1 as usize
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if self.greatest() <= other.least() {
            self
        } else if other.greatest() <= self.least() {
            other
        } else {
            Unknown::Min(self, other).into()
        }
    }

    /// Returns the guard `self < limit`, or `None` if that holds in every thread.
    pub fn below(&self, limit: usize) -> Option<Guard> {
        (self.greatest() >= limit).then(|| Guard::Below { index: self.clone(), limit })
    }

    /// Returns the guards under which the index lies in `range`, or `None` if it does in no thread.
    pub fn within(&self, range: &Range<usize>) -> Option<Vec<Guard>> {
        let top = self.greatest();
        (self.least() < range.end && top >= range.start).then(|| {
            let from_start = (top - self.clone()).below(top - range.start + 1);
            self.below(range.end).into_iter().chain(from_start).collect()
        })
    }

    /// Returns `then` where `self < limit`, and `otherwise` elsewhere.
    pub fn select_below(&self, limit: usize, then: Self, otherwise: Self) -> Self {
        match self.below(limit) {
            None => then,
            Some(_) if self.least() >= limit => otherwise,
            Some(guard) => Unknown::Select { guard, then, otherwise }.into(),
        }
    }

    /// Clamps the index to `range`, and returns its distance from the start of the range.
    pub fn clamped_offset(self, range: &Range<usize>) -> Self {
        let (last, width) = (range.end - 1, range.len() - 1);
        match range.start {
            0 => self.min(last),
            _ => width - (last - self.min(last)).min(width),
        }
    }

    /// Evaluates the index on the host. It must not depend on the arguments.
    pub fn value_in_thread(&self, thread: usize) -> usize {
        let terms = self
            .terms
            .iter()
            .map(|(times, unknown)| times * unknown.value_in_thread(thread) as i64);
        (self.constant + terms.sum::<i64>()) as usize
    }

    /// Returns a `u32` expression. `define` names each subexpression, and the sum of all added terms,
    /// so that indices which differ by a constant share them.
    pub(super) fn wgsl(&self, define: &mut impl FnMut(String) -> Name) -> String {
        let mut added = Vec::new();
        let mut subtracted = Vec::new();
        for (times, unknown) in &self.terms {
            let name = unknown.wgsl(define);
            let term = if times.abs() == 1 { name } else { format!("{name} * {}u", times.abs()) };
            if *times > 0 { added.push(term) } else { subtracted.push(term) }
        }
        if added.len() > 1 || added.iter().any(|term| term.contains('*')) {
            added = vec![define(added.join(" + ")).to_string()];
        }
        let constant = format!("{}u", self.constant.abs());
        if self.constant < 0 {
            subtracted.push(constant);
        } else if self.constant > 0 || added.is_empty() {
            added.push(constant);
        }
        subtracted.insert(0, added.join(" + "));
        subtracted.join(" - ")
    }

    /// Returns a lower and an upper bound, both inclusive.
    fn bounds(&self) -> (i64, i64) {
        let (mut low, mut high) = (self.constant, self.constant);
        for (times, unknown) in &self.terms {
            let (least, greatest) = unknown.bounds();
            let (a, b) = (times * least, times * greatest);
            low += a.min(b);
            high += a.max(b);
        }
        (low, high)
    }

    fn times(mut self, factor: i64) -> Self {
        self.constant *= factor;
        self.terms.iter_mut().for_each(|(times, _)| *times *= factor);
        self.terms.retain(|(times, _)| *times != 0);
        self
    }

    /// Returns `(whole, rest)` such that `self = whole * divisor + rest`. Every term whose coefficient
    /// the divisor divides goes to `whole`.
    fn split(self, divisor: i64) -> (Self, Self) {
        let (mut whole, terms): (Vec<_>, _) =
            self.terms.into_iter().partition(|(times, _)| times % divisor == 0);
        whole.iter_mut().for_each(|(times, _)| *times /= divisor);
        let mut rest = Self { constant: self.constant, terms };
        let carry = rest.bounds().0.div_euclid(divisor);
        rest.constant -= carry * divisor;
        (Self { constant: carry, terms: whole }, rest)
    }

    fn div_rem(self, divisor: usize) -> (Self, Self) {
        let (whole, rest) = self.split(divisor as i64);
        if rest.greatest() < divisor {
            return (whole, rest);
        }
        // (16a + b) / 32 equals a / 2 if b < 16, so all such indices can share one division.
        for (times, _) in &rest.terms {
            let common = gcd(times.unsigned_abs() as usize, divisor);
            let (high, low) = rest.clone().split(common as i64);
            if common > 1 && low.greatest() < common {
                let (quotient, remainder) = high.div_rem(divisor / common);
                return (whole + quotient, remainder * common + low);
            }
        }
        let quotient = Self::from(Unknown::Quotient(rest.clone(), divisor as i64));
        (whole + quotient, Unknown::Remainder(rest, divisor as i64).into())
    }
}

impl Unknown {
    fn bounds(&self) -> (i64, i64) {
        match self {
            Self::Thread { threads: limit } | Self::Named { limit, .. } => (0, limit - 1),
            Self::Quotient(index, divisor) => (0, index.bounds().1 / divisor),
            Self::Remainder(_, divisor) => (0, divisor - 1),
            Self::Min(a, b) => {
                let (a, b) = (a.bounds(), b.bounds());
                (a.0.min(b.0), a.1.min(b.1))
            }
            Self::Select { then, otherwise, .. } => {
                let (a, b) = (then.bounds(), otherwise.bounds());
                (a.0.min(b.0), a.1.max(b.1))
            }
            Self::TableEntry { values, .. } => (0, values.len() as i64),
            Self::Xor(a, b) => {
                (0, ((a.greatest() | b.greatest()) + 1).next_power_of_two() as i64 - 1)
            }
        }
    }

    fn value_in_thread(&self, thread: usize) -> usize {
        let value = |index: &Index| index.value_in_thread(thread);
        match self {
            Self::Thread { .. } => thread,
            Self::Named { .. } => unreachable!("only addresses in buffers depend on the arguments"),
            Self::Quotient(index, divisor) => value(index) / *divisor as usize,
            Self::Remainder(index, divisor) => value(index) % *divisor as usize,
            Self::Min(a, b) => value(a).min(value(b)),
            Self::Xor(a, b) => value(a) ^ value(b),
            Self::Select { guard, then, otherwise } => {
                value(if guard.holds_in(thread) { then } else { otherwise })
            }
            Self::TableEntry { index, values, .. } => values[value(index)],
        }
    }

    fn wgsl(&self, define: &mut impl FnMut(String) -> Name) -> String {
        let expression = match self {
            Self::Thread { .. } => return "thread".into(),
            Self::Named { name, .. } => return name.to_string(),
            Self::Quotient(index, divisor) => format!("({}) / {divisor}u", index.wgsl(define)),
            Self::Remainder(index, divisor) => format!("({}) % {divisor}u", index.wgsl(define)),
            Self::Min(a, b) => format!("min({}, {})", a.wgsl(define), b.wgsl(define)),
            Self::Xor(a, b) => format!("({}) ^ ({})", a.wgsl(define), b.wgsl(define)),
            Self::Select { guard, then, otherwise } => {
                let (otherwise, then) = (otherwise.wgsl(define), then.wgsl(define));
                format!("select({otherwise}, {then}, ({}))", guard.wgsl(define))
            }
            Self::TableEntry { index, start, .. } => {
                format!("u32(tables[{}].x)", (index.clone() + *start).wgsl(define))
            }
        };
        define(expression).to_string()
    }
}

impl Guard {
    /// Evaluates the condition on the host. It must not depend on the arguments.
    pub fn holds_in(&self, thread: usize) -> bool {
        match self {
            Self::Below { index, limit } => index.value_in_thread(thread) < *limit,
            Self::Named(_) => unreachable!("only accesses to buffers depend on the arguments"),
        }
    }

    pub(super) fn wgsl(&self, define: &mut impl FnMut(String) -> Name) -> String {
        match self {
            Self::Below { index, limit } => format!("{} < {limit}u", index.wgsl(define)),
            Self::Named(name) => name.to_string(),
        }
    }
}

impl From<usize> for Index {
    fn from(constant: usize) -> Self {
        Self { constant: constant as i64, terms: Vec::new() }
    }
}

impl From<Unknown> for Index {
    fn from(unknown: Unknown) -> Self {
        Self { constant: 0, terms: vec![(1, Rc::new(unknown))] }
    }
}

impl<T: Into<Index>> Add<T> for Index {
    type Output = Self;

    fn add(mut self, other: T) -> Self {
        let other = other.into();
        self.constant += other.constant;
        self.terms.extend(other.terms);
        self
    }
}

impl Sub<Index> for usize {
    type Output = Index;

    fn sub(self, other: Index) -> Index {
        other.times(-1).add(self)
    }
}

impl BitXor for Index {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        if self.terms.is_empty() && other.terms.is_empty() {
            Self::from(self.least() ^ other.least())
        } else if self.greatest() == 0 || other.greatest() == 0 {
            self + other
        } else {
            Unknown::Xor(self, other).into()
        }
    }
}

impl Mul<usize> for Index {
    type Output = Self;

    fn mul(self, factor: usize) -> Self {
        self.times(factor as i64)
    }
}

impl Div<usize> for Index {
    type Output = Self;

    fn div(self, divisor: usize) -> Self {
        self.div_rem(divisor).0
    }
}

impl Rem<usize> for Index {
    type Output = Self;

    fn rem(self, divisor: usize) -> Self {
        self.div_rem(divisor).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codegen::expressions::Writer;

    #[test]
    fn a_division_that_the_ranges_decide_writes_no_code() {
        let mut code = Writer::new(crate::Precision::Single);
        let position = Index::thread(64) * 10 + 7;
        assert_eq!(code.index(&(position.clone() / 10)), "thread");
        assert_eq!(code.index(&(position % 10)), "7u");
        assert_eq!(code.finish(), "");
    }

    #[test]
    fn folding_never_changes_a_value_or_understates_a_range() {
        const THREADS: usize = 48;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut index = Index::thread(THREADS);
            let mut plain: Vec<usize> = (0..THREADS).collect();
            for _ in 0..6 {
                let (n, top) = (random.usize(1..=24), index.greatest());
                let apply: Box<dyn Fn(usize, usize) -> usize>;
                (index, apply) = match random.u8(0..7) {
                    0 => (index * n, Box::new(|x, _| x * n) as Box<dyn Fn(_, _) -> _>),
                    1 => (index / n, Box::new(|x, _| x / n) as _),
                    2 => (index % n, Box::new(|x, _| x % n) as _),
                    3 => (index.min(n), Box::new(|x: usize, _| x.min(n)) as _),
                    4 => (top + n - index, Box::new(|x, _| top + n - x) as _),
                    5 => (index ^ Index::from(n), Box::new(|x, _| x ^ n) as _),
                    _ => (index + Index::thread(THREADS) % n, Box::new(|x, t| x + t % n) as _),
                };
                for (thread, x) in plain.iter_mut().enumerate() {
                    *x = apply(*x, thread);
                    assert_eq!(index.value_in_thread(thread), *x, "{index:?}");
                    assert!((index.least()..=index.greatest()).contains(x), "{index:?}");
                }
            }
        }
    }
}
