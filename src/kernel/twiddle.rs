//! The twiddles between two passes over a long line.
//!
//! There are as many as the line has points, so they are not tabled. Root `a * step + b` is the
//! product of a coarse root `a * step` and a fine one `b`, from a table of about `2√length`.

use num_complex::Complex64;

use super::deal::Place;
use super::index::Index;
use super::memory::line_number;
use super::root::root;
use super::tables::{Table, Tables};
use super::value::Value;
use super::writer::Writer;

/// `exp(-2πi * origin * position / (origins * points))` for each position of a hand.
pub fn of_hand(
    code: &mut Writer,
    tables: &Tables,
    place: &Place,
    [origins, points]: [usize; 2],
    stride: usize,
) -> Vec<Value> {
    let line = line_number(code, &place.line);
    let origin = code.define(format!("line_start({line}).w"));
    let length = origins * points;
    let power = |code: &mut Writer, position: Index| {
        let wrap =
            if position.greatest() < points { String::new() } else { format!(" % {length}u") };
        let position = code.index(&position);
        let exponent = code.define(format!("{origin} * ({position}){wrap}"));
        look_up(code, tables, length, Index::named(exponent, length))
    };

    // A butterfly's positions are evenly spaced, so only the first's twiddle differs between the
    // threads of a line. That leaves few scattered reads. The others are a giant and a baby step away.
    let positions: Vec<_> = place.positions.iter().map(|it| it.clone() / stride).collect();
    let spacing = positions.get(1).and_then(|second| second.steps_from(&positions[0])).unwrap_or(0);
    let giant = (positions.len() - 1).isqrt() + 1;
    let first = power(code, positions[0].clone());
    let twiddle = |(q, position): (usize, &Index)| {
        if position.steps_from(&positions[0]) != Some(q * spacing) {
            return power(code, position.clone());
        }
        let steps = [q - q % giant, q % giant].map(|step| step * spacing);
        steps.into_iter().filter(|&step| step > 0).fold(first, |x, step| {
            let factor = power(code, Index::from(step));
            code.multiply(x, factor)
        })
    };
    positions.iter().enumerate().map(twiddle).collect()
}

fn look_up(code: &mut Writer, tables: &Tables, length: usize, exponent: Index) -> Value {
    let (table, step) = (Table::Roots { length }, step(length));
    let fine = tables.look_up(code, &table, exponent.clone() % step);
    let coarse = tables.look_up(code, &table, exponent / step + step);
    let correction = code.multiply(coarse, fine);
    code.add(coarse, correction)
}

/// The fine roots, then the coarse ones. The fine lie near 1, so less 1 they keep more bits.
pub fn roots(length: usize) -> Vec<Complex64> {
    let less_one = |k| Complex64::new(-2.0 * root(k, 2 * length).im.powi(2), root(k, length).im);
    let coarse = (0..length).step_by(step(length)).map(|k| root(k, length));
    (0..step(length)).map(less_one).chain(coarse).collect()
}

pub fn root_count(length: usize) -> usize {
    step(length) + length.div_ceil(step(length))
}

fn step(length: usize) -> usize {
    length.isqrt().next_power_of_two()
}
