//! The arithmetic of emulated f64. It calls the functions in `shaders/emulated/`.
//!
//! A number is a double-single mantissa with an exponent. Each number that is loaded has an exponent of
//! its own, so products keep the whole range of f64. A sum first gives its terms the largest of their
//! exponents. Which numbers have equal exponents is known here, so most sums need no code for that.

use super::listing::Listing;
use super::value::{Exponent, Format, Real, Term, Value};

/// A constant that is this close to a power of two differs from it only by the host's rounding.
const HOST_ROUNDING: f64 = 1e-15;

/// Returns the high and the low part of a number that is within the range of f32.
pub fn split(x: f64) -> [f32; 2] {
    let high = x as f32;
    [high, (x - f64::from(high)) as f32]
}

/// Writes double-single operations into a function's body.
pub struct DoubleSingle<'a>(pub(super) &'a mut Listing);

/// Conversion to and from the shader's `Scaled`, which holds a mantissa and its exponent.
impl DoubleSingle<'_> {
    /// Names an expression of the type `Scaled`.
    pub fn define_scaled(&mut self, expression: String) -> Real {
        let name = self.0.define(expression);
        let exponent = Exponent::Own(self.0.define(format!("{name}.exponent")));
        Real::new(name, ".mantissa", Format::DoubleSingle(exponent))
    }

    pub fn scaled_expression(&mut self, x: Real) -> String {
        format!("Scaled({}, {})", self.mantissa(x), exponent_expression(x))
    }

    /// Returns the expression for a number's mantissa, with its deferred factor applied.
    pub fn mantissa(&mut self, x: Real) -> String {
        // naga turns `vec4(vec2<f32>(), vec2<f32>())` into invalid SPIR-V, so the zeros are spelled out.
        x.term().map_or("vec2<f32>(0.0, 0.0)".into(), |term| self.apply_constant(term))
    }
}

/// Exponents.
impl DoubleSingle<'_> {
    /// Gives all the values one exponent, which saves the sums among them from aligning their terms.
    /// It does nothing to floats.
    pub fn align(&mut self, values: &mut [Value]) {
        if let Some(exponent) = self.largest_exponent(values) {
            self.set_exponent(values, exponent);
        }
    }

    /// Returns the largest exponent of any part of the values, or `None` if none has an exponent.
    pub fn largest_exponent(&mut self, values: &[Value]) -> Option<Exponent> {
        self.largest_of(values.iter().flat_map(|z| [z.re, z.im]))
    }

    /// Rescales the mantissas to an exponent that is at least their own.
    pub fn set_exponent(&mut self, values: &mut [Value], exponent: Exponent) {
        for z in values {
            *z = Value { re: self.rescale(z.re, exponent), im: self.rescale(z.im, exponent) };
        }
    }

    fn largest_of(&mut self, numbers: impl Iterator<Item = Real>) -> Option<Exponent> {
        let mut exponents = Vec::from_iter(numbers.filter_map(Real::exponent));
        exponents.sort_unstable();
        exponents.dedup();
        exponents.into_iter().reduce(|a, b| Exponent::Own(self.0.define(format!("max({a}, {b})"))))
    }

    fn rescale(&mut self, x: Real, exponent: Exponent) -> Real {
        let (Some(term), Some(own)) = (x.term(), x.exponent()) else { return x };
        if own == exponent {
            return x;
        }
        let factor = self.0.define(format!("power_of_two({own} - {exponent})"));
        self.define_mantissa(format!("{} * {factor}", term.text), exponent).times(term.factor)
    }
}

/// The counterparts of the writer's operations on floats.
impl DoubleSingle<'_> {
    pub(super) fn sum(&mut self, numbers: &[Real]) -> Real {
        let Some(exponent) = self.largest_of(numbers.iter().copied()) else { return Real::Zero };
        let mut terms =
            Vec::from_iter(numbers.iter().filter_map(|&x| self.rescale(x, exponent).term()));
        let Some(leading) = Term::take_leading(&mut terms) else { return Real::Zero };
        let factor = leading.factor;
        terms.insert(0, leading);
        terms.iter_mut().for_each(|term| term.factor /= factor);
        let sum = self.pairwise_sum(terms);
        self.define_mantissa(sum, exponent).times(factor)
    }

    /// Adds the sums of the two halves. A running sum would let its low part grow with each term, and
    /// the 16 terms of a butterfly of radix 31 would then have four times the error.
    fn pairwise_sum(&mut self, mut terms: Vec<Term>) -> String {
        if terms.len() == 1 {
            return self.apply_constant(terms.remove(0));
        }
        let later = terms.split_off(terms.len() / 2);
        let [first, second] = [terms, later].map(|half| self.pairwise_sum(half));
        self.0.define(format!("add({first}, {second})")).to_string()
    }

    pub(super) fn product(&mut self, a: Real, b: Real) -> Real {
        let (Some(first), Some(second)) = (a.term(), b.term()) else { return Real::Zero };
        let (a_text, b_text) = (first.text, second.text);
        let (text, exponent) = match (a.exponent(), b.exponent()) {
            (Some(a), Some(b)) => {
                (format!("multiply({a_text}, {b_text})"), self.add_exponents(a, b))
            }
            // A float is a power of two, so its product with each part is exact.
            (a, b) => (format!("{a_text} * {b_text}"), a.or(b).expect("data has an exponent")),
        };
        self.define_mantissa(text, exponent).times(first.factor * second.factor)
    }

    pub(super) fn select(&mut self, condition: &str, then: Real, otherwise: Real) -> Real {
        let select = |then, otherwise| format!("select({otherwise}, {then}, ({condition}))");
        let exponent = match (then.exponent(), otherwise.exponent()) {
            (Some(a), Some(b)) if a == b => a,
            (Some(shared @ (Exponent::Zero | Exponent::Line(_))), None)
            | (None, Some(shared @ (Exponent::Zero | Exponent::Line(_)))) => shared,
            // The exponent of a number that is masked must not affect the others.
            _ => Exponent::Own(
                self.0.define(select(exponent_expression(then), exponent_expression(otherwise))),
            ),
        };
        let text = select(self.mantissa(then), self.mantissa(otherwise));
        self.define_mantissa(text, exponent)
    }

    pub(super) fn apply_factor(&mut self, x: Real) -> Real {
        let mantissa = self.mantissa(x);
        self.define_mantissa(mantissa, x.exponent().expect("data has an exponent"))
    }

    fn define_mantissa(&mut self, expression: String, exponent: Exponent) -> Real {
        Real::new(self.0.define(expression), "", Format::DoubleSingle(exponent))
    }

    fn add_exponents(&mut self, a: Exponent, b: Exponent) -> Exponent {
        match (a, b) {
            (Exponent::Zero, other) | (other, Exponent::Zero) => other,
            _ => Exponent::Own(self.0.define(format!("{a} + {b}"))),
        }
    }

    /// Returns the expression for a mantissa times its constant factor. The sign stays outside the
    /// product, so that a butterfly's sum and difference share it.
    fn apply_constant(&mut self, Term { factor, text }: Term) -> String {
        let (sign, size) = (if factor < 0.0 { "-" } else { "" }, factor.abs());
        let power_of_two = size.log2().round().exp2();
        let product = if (size / power_of_two - 1.0).abs() < HOST_ROUNDING {
            Term { factor: power_of_two, text }.without_sign()
        } else {
            let [high, low] = split(size);
            self.0.define(format!("multiply({text}, vec2({high:?}f, {low:?}f))")).to_string()
        };
        format!("{sign}{product}")
    }
}

fn exponent_expression(x: Real) -> String {
    x.exponent().map_or("ZERO_EXPONENT".into(), |exponent| exponent.to_string())
}
