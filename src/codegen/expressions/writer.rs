//! Collects the straight-line body of a shader function.
//!
//! Arithmetic on a known 0, ±1 or ±i writes no code, so the algorithms need no special cases.

use std::fmt;

use num_complex::Complex64;

use super::double_single::DoubleSingle;
use super::index::{Guard, Index};
use super::listing::Listing;
use super::name::Name;
use super::value::{Real, Term, Value};
use crate::Precision;

/// A write to memory or a call, which runs only in the threads where all its conditions hold.
pub struct Statement {
    pub conditions: Vec<String>,
    pub text: String,
}

/// The body of a function.
pub struct Writer {
    precision: Precision,
    listing: Listing,
    table_reader: fn(&str) -> String,
}

impl AsMut<Writer> for Writer {
    fn as_mut(&mut self) -> &mut Writer {
        self
    }
}

/// Names and statements.
impl Writer {
    pub fn new(precision: Precision) -> Self {
        let table_reader = |entry: &str| format!("tables[{entry}]");
        Self { precision, listing: Listing::default(), table_reader }
    }

    /// Creates a writer of f32 in which `table_reader` returns the expression for an entry of the tables.
    pub fn with_table_reader(table_reader: fn(&str) -> String) -> Self {
        Self { table_reader, ..Self::new(Precision::Single) }
    }

    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Names an expression whose value never changes. The same expression gets the same name again.
    pub fn define(&mut self, expression: String) -> Name {
        self.listing.define(expression)
    }

    /// Names the value that an expression has at this point, such as a read of writable memory.
    pub fn read(&mut self, expression: &str) -> Name {
        self.listing.declare(expression)
    }

    /// Returns a new variable for a `Real`, which keeps its value between the iterations of
    /// [a loop](Self::finish_as_loop). It starts as 0.
    pub fn variable(&mut self) -> Name {
        let name = self.listing.new_name();
        self.listing.variables.push(name);
        name
    }

    /// Reads an entry of the buffer that holds all the tables.
    pub fn table_entry(&mut self, entry: &Index) -> Name {
        let entry = self.index(entry);
        self.define((self.table_reader)(&entry))
    }

    /// Writes statements. Consecutive ones with equal conditions share one `if`.
    pub fn statements(&mut self, statements: &[Statement]) {
        for group in statements.chunk_by(|a, b| a.conditions == b.conditions) {
            let texts = group.iter().map(|statement| &statement.text);
            if group[0].conditions.is_empty() {
                texts.for_each(|text| self.listing.line(text));
            } else {
                // The parentheses keep `a < b && c > d` from parsing as a template.
                self.listing.line(&format!("if ({}) {{", group[0].conditions.join(") && (")));
                texts.for_each(|text| self.listing.line(&format!("    {text}")));
                self.listing.line("}");
            }
        }
    }

    /// Changes a variable. No expression that was defined before is reused, since it may contain it.
    pub fn assign(&mut self, variable: &str, expression: &str) {
        self.listing.line(&format!("{variable} = {expression};"));
        self.listing.forget_definitions();
    }

    pub fn barrier(&mut self) {
        self.listing.line("workgroupBarrier();");
    }

    /// Starts a paragraph with a comment.
    pub fn heading(&mut self, text: impl fmt::Display) {
        self.listing.text.push('\n');
        self.listing.line(&format!("// {text}"));
    }

    pub fn finish(self) -> String {
        self.listing.text
    }

    /// Returns the code as the body of a loop, whose first lines are `header`.
    pub fn finish_as_loop(self, header: &str) -> String {
        let Listing { text, variables, .. } = self.listing;
        let declarations: String =
            variables.iter().map(|name| format!("    var {name}: Real;\n")).collect();
        let indented =
            |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
        let body: String = header.lines().chain(text.lines()).map(indented).collect();
        format!("{declarations}{body}    }}\n")
    }
}

/// Integers and conditions.
impl Writer {
    /// Returns a `u32` expression. It may be a sum, so it needs parentheses to be multiplied.
    pub fn index(&mut self, index: &Index) -> String {
        index.wgsl(&mut |expression| self.define(expression))
    }

    /// Returns a `bool` expression.
    pub fn guard(&mut self, guard: &Guard) -> String {
        guard.wgsl(&mut |expression| self.define(expression))
    }

    /// Returns `a * b % modulus`, where `a` is below `a_limit`. The remainder is left out if the
    /// ranges allow.
    pub fn multiply_modulo(&mut self, a: Name, a_limit: usize, b: &Index, modulus: usize) -> Index {
        let may_wrap = b.greatest() >= modulus / a_limit;
        let remainder = if may_wrap { format!(" % {modulus}u") } else { String::new() };
        let b = self.index(b);
        Index::named(self.define(format!("{a} * ({b}){remainder}")), modulus)
    }

    /// Returns `then` where the condition holds, and `otherwise` elsewhere. The value that is not
    /// selected has no effect, even if it is NaN.
    pub fn select(&mut self, condition: &str, then: Real, otherwise: Real) -> Real {
        if then == otherwise {
            return then;
        } else if self.precision.is_emulated() {
            return self.double_single().select(condition, then, otherwise);
        }
        Real::scalar(self.define(format!("select({otherwise}, {then}, ({condition}))")))
    }

    /// Returns `then` where `index > limit`, and `otherwise` elsewhere.
    pub fn select_above(
        &mut self,
        index: &Index,
        limit: usize,
        then: Real,
        otherwise: Real,
    ) -> Real {
        let condition = format!("{} > {limit}u", self.index(index));
        self.select(&condition, then, otherwise)
    }

    /// Returns `then` where `index == n`, and `otherwise` elsewhere.
    pub fn select_equal(&mut self, index: &Index, n: usize, then: Real, otherwise: Real) -> Real {
        let condition = format!("{} == {n}u", self.index(index));
        self.select(&condition, then, otherwise)
    }

    /// Returns `otherwise` where there is a guard and it fails, and `then` elsewhere.
    pub fn choose(&mut self, guard: Option<&Guard>, then: Value, otherwise: Value) -> Value {
        let Some(guard) = guard else { return then };
        let condition = self.guard(guard);
        Value {
            re: self.select(&condition, then.re, otherwise.re),
            im: self.select(&condition, then.im, otherwise.im),
        }
    }

    /// Returns `x` where all the guards hold, and zero elsewhere.
    pub fn mask(&mut self, x: Value, guards: impl IntoIterator<Item = Guard>) -> Value {
        guards.into_iter().fold(x, |x, guard| self.choose(Some(&guard), x, Value::ZERO))
    }
}

/// Floating-point arithmetic.
impl Writer {
    /// Returns the operations that only emulated f64 has.
    pub fn double_single(&mut self) -> DoubleSingle<'_> {
        DoubleSingle(&mut self.listing)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.weighted_sum(&[(1.0, a), (1.0, b)])
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.weighted_sum(&[(1.0, a), (-1.0, b)])
    }

    /// Returns the sum of the values, each multiplied by its constant weight.
    pub fn weighted_sum(&mut self, terms: &[(f64, Value)]) -> Value {
        Value {
            re: self.real_weighted_sum(terms.iter().map(|&(weight, x)| (weight, x.re))),
            im: self.real_weighted_sum(terms.iter().map(|&(weight, x)| (weight, x.im))),
        }
    }

    /// Multiplies by a constant, which is usually a root of unity.
    pub fn rotate(&mut self, x: Value, by: Complex64) -> Value {
        Value {
            re: self.real_weighted_sum([(by.re, x.re), (-by.im, x.im)]),
            im: self.real_weighted_sum([(by.re, x.im), (by.im, x.re)]),
        }
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        Value {
            re: self.sum_of_products(&[(a.re, b.re), (-a.im, b.im)]),
            im: self.sum_of_products(&[(a.re, b.im), (a.im, b.re)]),
        }
    }

    pub fn multiply_reals(&mut self, a: Real, b: Real) -> Real {
        self.sum_of_products(&[(a, b)])
    }

    pub fn sum_of_products(&mut self, pairs: &[(Real, Real)]) -> Real {
        if self.precision.is_emulated() {
            let product = |&(a, b): &(Real, Real)| (1.0, self.double_single().product(a, b));
            let products = Vec::from_iter(pairs.iter().map(product));
            return self.real_weighted_sum(products);
        }
        let product = |(a, b): &(Real, Real)| {
            let (a, b) = (a.term()?, b.term()?);
            Some(Term { factor: a.factor * b.factor, text: format!("{} * {}", a.text, b.text) })
        };
        self.sum(pairs.iter().filter_map(product).collect())
    }

    /// Multiplies by the number's deferred factor now, so that no later sum can move that factor.
    pub fn apply_factor(&mut self, x: Real) -> Real {
        match x {
            Real::Zero => Real::Zero,
            _ if self.precision.is_emulated() => self.double_single().apply_factor(x),
            Real::Named { .. } => Real::scalar(self.define(x.to_string())),
        }
    }

    fn real_weighted_sum(&mut self, terms: impl IntoIterator<Item = (f64, Real)>) -> Real {
        let weighted = terms.into_iter().map(|(weight, x)| x.times(weight));
        let non_zero: Vec<_> = weighted.filter(|&x| x != Real::Zero).collect();
        match non_zero[..] {
            [x] => x,
            _ if self.precision.is_emulated() => self.double_single().sum(&non_zero),
            _ => self.sum(non_zero.into_iter().filter_map(Real::term).collect()),
        }
    }

    fn sum(&mut self, mut terms: Vec<Term>) -> Real {
        let Some(Term { factor, mut text }) = Term::take_leading(&mut terms) else {
            return Real::Zero;
        };
        for mut term in terms {
            term.factor /= factor;
            text += if term.factor < 0.0 { " - " } else { " + " };
            text += &term.without_sign();
        }
        Real::scalar(self.define(text)).times(factor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codegen::expressions::Exponent;

    #[test]
    fn arithmetic_on_zero_one_and_i_writes_nothing() {
        let mut code = Writer::new(Precision::Single);
        let x = Value::pair(code.read("x"));
        let zero = Value::ZERO;
        assert_eq!(code.add(x, zero), x);
        assert_eq!(code.multiply(x, zero), zero);
        assert_eq!(code.rotate(x, Complex64::ONE), x);
        assert_eq!(code.rotate(x, -Complex64::I), x.times_minus_i());
        assert_eq!(code.finish().trim(), "let v0 = x;");
    }

    #[test]
    fn a_constant_factor_is_deferred_to_the_next_sum() {
        let mut code = Writer::new(Precision::Single);
        let [x, y] = ["x", "y"].map(|name| Value::pair(code.read(name)));
        let rotated = code.rotate(y, Complex64::new(0.5, 0.25));
        code.add(Value::real(rotated.re), Value::real(x.re));
        let lines = Vec::from_iter(code.finish().lines().map(|line| line.trim().to_owned()));
        assert_eq!(
            [&lines[2], &lines[4]],
            ["let v2 = v1.x - 0.5 * v1.y;", "let v4 = v0.x + 0.5 * v2;"]
        );
    }

    #[test]
    fn aligned_double_single_values_are_added_without_rescaling() {
        let mut code = Writer::new(Precision::EmulatedDouble);
        let mut values =
            ["x", "y"].map(|name| Value::real(code.double_single().define_scaled(name.into())));
        code.double_single().align(&mut values);
        let [x, y] = values;
        let (sum, difference) = (code.add(x, y), code.subtract(x, y));
        code.add(sum, difference);
        let text = code.finish();
        assert_eq!(
            ["power_of_two(", "add("].map(|call| text.matches(call).count()),
            [2, 3],
            "{text}"
        );
    }

    #[test]
    fn a_double_single_sum_is_pairwise() {
        let mut code = Writer::new(Precision::EmulatedDouble);
        let pairs =
            ["a", "b"].map(|name| Value::double_single_pair(code.read(name), Exponent::Zero));
        code.real_weighted_sum(pairs.iter().flat_map(|z| [(1.0, z.re), (1.0, z.im)]));
        let text = code.finish();
        assert!(text.contains("add(v1.xy, v1.zw)") && text.contains("add(v2, v3)"), "{text}");
    }
}
