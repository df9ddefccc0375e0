//! Floating-point values in a shader. Arithmetic on a known 0, ±1 or ±i folds away here, so the
//! algorithms need no special cases.

use std::fmt;
use std::ops::Neg;

use num_complex::Complex64;

use super::index::Guard;
use super::writer::{Name, Writer};

/// A real number. Its sign travels beside its name, so negating costs no code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Real {
    Zero,
    Named { name: Name, component: &'static str, negated: bool },
}

/// A complex number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub re: Real,
    pub im: Real,
}

impl Real {
    pub fn scalar(name: Name) -> Self {
        Self::Named { name, component: "", negated: false }
    }

    /// Whether it is negated, and the text of what is. Zero has neither.
    fn signed_text(self) -> Option<(bool, String)> {
        match self {
            Self::Zero => None,
            Self::Named { name, component, negated } => {
                Some((negated, format!("{name}{component}")))
            }
        }
    }
}

impl Neg for Real {
    type Output = Self;

    fn neg(mut self) -> Self {
        if let Self::Named { negated, .. } = &mut self {
            *negated = !*negated;
        }
        self
    }
}

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.signed_text() {
            None => f.write_str("0.0"),
            Some((negated, text)) => write!(f, "{}{text}", if negated { "-" } else { "" }),
        }
    }
}

impl Value {
    pub const ZERO: Self = Self { re: Real::Zero, im: Real::Zero };

    pub fn real(re: Real) -> Self {
        Self { re, im: Real::Zero }
    }

    /// The components of a `vec2`.
    pub fn pair(name: Name) -> Self {
        let part = |component| Real::Named { name, component, negated: false };
        Self { re: part(".x"), im: part(".y") }
    }

    pub fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    pub fn times_minus_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "vec2({}, {})", self.re, self.im)
    }
}

impl Writer {
    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.weigh(&[(1.0, a), (1.0, b)])
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.weigh(&[(1.0, a), (-1.0, b)])
    }

    /// The sum of values, each times a known real weight.
    pub fn weigh(&mut self, terms: &[(f64, Value)]) -> Value {
        Value {
            re: self.linear(terms.iter().map(|&(weight, x)| (weight, x.re))),
            im: self.linear(terms.iter().map(|&(weight, x)| (weight, x.im))),
        }
    }

    /// The product with a known number.
    pub fn rotate(&mut self, x: Value, by: Complex64) -> Value {
        Value {
            re: self.linear([(by.re, x.re), (-by.im, x.im)]),
            im: self.linear([(by.re, x.im), (by.im, x.re)]),
        }
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        Value {
            re: self.products(&[(a.re, b.re), (-a.im, b.im)]),
            im: self.products(&[(a.re, b.im), (a.im, b.re)]),
        }
    }

    /// The sum of the pairs' products.
    pub fn products(&mut self, pairs: &[(Real, Real)]) -> Real {
        self.sum(pairs.iter().filter_map(|(a, b)| {
            let ((a_negated, a), (b_negated, b)) = (a.signed_text()?, b.signed_text()?);
            Some((a_negated != b_negated, format!("{a} * {b}")))
        }))
    }

    /// `then` where the condition holds. The other value has no effect there, even if it is NaN.
    pub fn select(&mut self, condition: &str, then: Real, otherwise: Real) -> Real {
        if then == otherwise {
            return then;
        }
        Real::scalar(self.define(format!("select({otherwise}, {then}, ({condition}))")))
    }

    /// Zero where the guard fails.
    pub fn mask(&mut self, x: Value, guard: Option<Guard>) -> Value {
        let Some(guard) = guard else { return x };
        let holds = self.guard(&guard);
        let [re, im] = [x.re, x.im].map(|part| self.select(&holds, part, Real::Zero));
        Value { re, im }
    }

    fn linear(&mut self, terms: impl IntoIterator<Item = (f64, Real)>) -> Real {
        let terms: Vec<_> = terms
            .into_iter()
            .filter(|&(weight, x)| weight != 0.0 && x != Real::Zero)
            .map(|(weight, x)| (weight.abs(), if weight < 0.0 { -x } else { x }))
            .collect();
        if let [(1.0, x)] = terms[..] {
            return x;
        }
        self.sum(terms.into_iter().filter_map(|(weight, x)| {
            let (negated, x) = x.signed_text()?;
            Some((negated, if weight == 1.0 { x } else { format!("{weight:?} * {x}") }))
        }))
    }

    /// Adds terms given as (negated, text). The first one's sign moves out to the result.
    fn sum(&mut self, mut terms: impl Iterator<Item = (bool, String)>) -> Real {
        let Some((negated, mut text)) = terms.next() else {
            return Real::Zero;
        };
        for (term_negated, term) in terms {
            text.extend([if term_negated == negated { " + " } else { " - " }, &term]);
        }
        Real::Named { name: self.define(text), component: "", negated }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_on_zero_one_and_i_writes_nothing() {
        let mut code = Writer::default();
        let x = Value::pair(code.read("x"));
        let zero = Value::ZERO;
        assert_eq!(code.add(x, zero), x);
        assert_eq!(code.multiply(x, zero), zero);
        assert_eq!(code.rotate(x, Complex64::ONE), x);
        assert_eq!(code.rotate(x, -Complex64::I), x.times_minus_i());
        assert_eq!(code.finish().trim(), "let v0 = x;");
    }
}
