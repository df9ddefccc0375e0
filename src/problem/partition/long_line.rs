//! A transform along an axis whose lines do not fit the device.
//!
//! A line of `n1 * n2` points is a matrix. The four-step algorithm transforms its columns in one trip, and
//! its rows in another. A length without two such factors takes Bluestein's algorithm, which is a
//! convolution of a length that has them. So does a chirp-z transform.
//!
//! In the steps, the line's own axis counts the first factor, and a new last axis counts the second.

use std::ops::Range;

use super::builder::{Builder, Ending};
use super::chain::Chain;
use super::coefficients::{Coefficients, Formula};
use super::host_array::HostArray;
use super::line_formula::LineFormula;
use super::real_bins::{split_around, with_real_bins};
use crate::Result;
use crate::error::ensure;
use crate::integers::{divisors, next_smooth};
use crate::problem::operation::{FourierKind, Operation};

/// The factors of a line along `axis`, in an array of `rank` axes.
#[derive(Clone, Copy)]
struct Factors {
    axis: usize,
    rank: usize,
    lengths: [usize; 2],
}

/// A rectangle of the matrix, which has whole lines of one factor except for their padding.
#[derive(Clone)]
struct Rectangle {
    factors: Factors,
    /// The factor that is the most significant in the index of an element.
    outer: usize,
    /// The number of elements along that factor.
    count: usize,
    /// The indices along the other factor.
    lines: Range<usize>,
}

/// What the first trip over a line reads, and how it changes that before the transform.
struct Input<'a> {
    array: &'a HostArray,
    /// These elements lose their imaginary parts.
    real_bins: &'a [usize],
    addends: &'a [Coefficients],
    /// The sum is multiplied by these.
    weights: Formula,
}

/// Adds the trips of a line, and returns the array that holds the result.
pub fn add_long_line(
    builder: &mut Builder<'_>,
    line: &LineFormula,
    source: HostArray,
    ending: &Ending,
) -> Result<HostArray> {
    let (axis, rank) = (line.axis, source.shape().len());
    let longest = builder.capacity() / builder.whole.precision.complex().bytes() as u64;
    let first = divisors(line.length).into_iter().rfind(|&it| it <= line.length / it).unwrap_or(1);
    if line.is_dft() && (line.length / first) as u64 <= longest {
        add_four_step(
            builder,
            line,
            Factors { axis, rank, lengths: [first, line.length / first] },
            source,
            ending,
        )
    } else {
        let padded = source.shape()[axis] + line.results - 1;
        let first = 1 << padded.isqrt().ilog2();
        let lengths = [first, next_smooth(padded.div_ceil(first))];
        ensure!(
            lengths[1] as u64 <= longest,
            Unsupported,
            "a line of {} points has a factor of {} points, but a buffer or the memory limit has room for only {longest}: allow more memory",
            line.length,
            lengths[1]
        );
        add_bluestein(builder, line, Factors { axis, rank, lengths }, source, ending)
    }
}

/// The first trip transposes the matrix, so that the second can work in place.
fn add_four_step(
    builder: &mut Builder<'_>,
    line: &LineFormula,
    factors: Factors,
    source: HostArray,
    ending: &Ending,
) -> Result<HostArray> {
    let products = line.products(false);
    let middle = builder.add_temporary(&source.shape_with(line.axis, factors.length()), true)?;
    let input = Input::of(line, &source, products.input);
    add_columns(builder, factors.all(1), line.is_inverse, input, &middle)?;
    add_last_trip(
        builder,
        line,
        factors.rectangles(1, line.results),
        line.is_inverse,
        &middle,
        products.output,
        ending,
    )
}

/// The spectra are only multiplied, so no trip transposes them into the order of their frequencies.
fn add_bluestein(
    builder: &mut Builder<'_>,
    line: &LineFormula,
    factors: Factors,
    source: HostArray,
    ending: &Ending,
) -> Result<HostArray> {
    let (products, all, axes) = (line.products(true), factors.all(0), [factors.rank]);
    let chirp = add_chirp_spectrum(builder, line, source.shape()[line.axis], factors)?;
    let middle = builder.add_temporary(&source.shape_with(line.axis, factors.length()), true)?;
    add_columns(builder, all.clone(), false, Input::of(line, &source, products.input), &middle)?;

    let chirp = Coefficients::stored(&chirp, middle.shape());
    let (rows, lengths) = (all.of(&middle), [[factors.lengths[1]; 2]]);
    let chain = Chain::new(builder.whole, rows.clone(), &axes)
        .transform(c2c(false), &lengths, 1.0)
        .multiply([all.of_coefficients(&chirp)])
        .transform(c2c(true), &lengths, 1.0)
        .multiply([all.of_coefficients(&all.twiddles(builder, &middle, true))]);
    builder.add_trip([chain.finish(&rows)]);
    add_last_trip(
        builder,
        line,
        factors.rectangles(0, line.results),
        true,
        &middle,
        products.output,
        ending,
    )
}

/// Returns the spectrum of Bluestein's filter, which includes the normalisation of the convolution.
fn add_chirp_spectrum(
    builder: &mut Builder<'_>,
    line: &LineFormula,
    inputs: usize,
    factors: Factors,
) -> Result<HostArray> {
    let (length, all) = (factors.length(), factors.all(0));
    let mut shape = vec![1; factors.rank];
    shape[factors.axis] = length;
    let ones = HostArray::ones(builder.whole.precision, &shape);
    let spectrum = builder.add_temporary(&shape, true)?;
    let chirp =
        Input { array: &ones, real_bins: &[], addends: &[], weights: line.chirp(inputs, length) };
    add_columns(builder, all.clone(), false, chirp, &spectrum)?;
    let rows = all.of(&spectrum);
    let chain = Chain::new(builder.whole, rows.clone(), &[factors.rank]);
    builder.add_trip([chain
        .transform(c2c(false), &[[factors.lengths[1]; 2]], 1.0 / length as f64)
        .finish(&rows)]);
    Ok(spectrum)
}

/// Adds the trip that transforms along the first factor and applies the twiddles. `stored` gives the order
/// of the factors in `target`.
fn add_columns(
    builder: &mut Builder<'_>,
    stored: Rectangle,
    is_inverse: bool,
    Input { array: source, real_bins, addends, weights }: Input<'_>,
    target: &HostArray,
) -> Result<()> {
    let Factors { axis, rank, lengths } = stored.factors;
    let (whole, inputs) = (builder.whole, source.shape()[axis]);
    if inputs < lengths[1] {
        // The columns that have no input stay zeros.
        builder.keep_out_of_output(target);
    }
    let weights = coefficients_unless_one(builder, axis, source.shape(), weights);
    let twiddles = stored.of_coefficients(&stored.twiddles(builder, target, is_inverse));
    let step = |columns: Rectangle, source: HostArray| {
        let layout = twiddles.layout.restricted(rank, columns.lines.clone());
        Chain::new(whole, source, &[axis])
            .plus(addends.iter().map(|addends| columns.of_coefficients(addends)))
            .multiply(weights.iter().map(|weights| columns.of_coefficients(weights)))
            .transform(c2c(is_inverse), &[[lengths[0]; 2]], 1.0)
            .multiply([Coefficients { layout, ..twiddles.clone() }])
            .finish(&stored.of(target).restricted(rank, columns.lines))
    };
    let mut steps = Vec::new();
    for (columns, real_rows) in stored.factors.columns(inputs, real_bins) {
        let (source, copies) = match &real_rows[..] {
            [] => (columns.of(source), Vec::new()),
            _ => with_real_bins(builder, &columns.of(source), axis, &real_rows)?,
        };
        steps.extend(copies.into_iter().chain([step(columns, source)]));
    }
    builder.add_trip(steps);
    Ok(())
}

/// Adds the trip that transforms along the outer factor of the `rectangles`, which cover the results.
fn add_last_trip(
    builder: &mut Builder<'_>,
    line: &LineFormula,
    rectangles: Vec<Rectangle>,
    is_inverse: bool,
    source: &HostArray,
    formula: Formula,
    ending: &Ending,
) -> Result<HostArray> {
    let (whole, shape) = (builder.whole, source.shape_with(line.axis, line.results));
    let target = builder.target(source, &shape, line.is_result_complex, ending)?;
    let weights = coefficients_unless_one(builder, line.axis, &shape, formula);
    let step = |results: Rectangle| {
        let (factors, outer) = (results.factors, results.outer);
        let lines = Rectangle { count: factors.lengths[outer], ..results.clone() };
        Chain::new(whole, lines.of(source), &[factors.axes()[outer]])
            .transform(c2c(is_inverse), &[[lines.count, results.count]], ending.scale)
            .multiply(
                weights.iter().chain(&ending.coefficients).map(|it| results.of_coefficients(it)),
            )
            .finish(&results.of(&target))
    };
    builder.add_trip(rectangles.into_iter().map(step));
    Ok(HostArray::plain(target.place, target.layout))
}

fn coefficients_unless_one(
    builder: &Builder<'_>,
    axis: usize,
    shape: &[usize],
    formula: Formula,
) -> Option<Coefficients> {
    (!formula.is_one()).then(|| Coefficients::along(axis, shape, builder.whole.precision, formula))
}

fn c2c(inverse: bool) -> Operation {
    Operation::plain_fourier(FourierKind::C2c { inverse })
}

impl<'a> Input<'a> {
    fn of(line: &'a LineFormula, array: &'a HostArray, weights: Formula) -> Self {
        Self { array, real_bins: &line.real_bins, addends: &line.addends, weights }
    }
}

impl Factors {
    fn length(self) -> usize {
        self.lengths[0] * self.lengths[1]
    }

    /// Returns the axis that counts each factor.
    fn axes(self) -> [usize; 2] {
        [self.axis, self.rank]
    }

    /// Returns the whole matrix, with this factor as the most significant.
    fn all(self, outer: usize) -> Rectangle {
        Rectangle {
            factors: self,
            outer,
            count: self.lengths[outer],
            lines: 0..self.lengths[1 - outer],
        }
    }

    /// Covers the first `elements` of a line with columns. A column that has any of the `marked` elements is a
    /// rectangle of its own, and comes with their rows.
    fn columns(self, elements: usize, marked: &[usize]) -> Vec<(Rectangle, Vec<usize>)> {
        let width = self.lengths[1];
        let marked = || marked.iter().filter(|&&element| element < elements);
        let marked_columns = Vec::from_iter(marked().map(|element| element % width));
        let mut columns = Vec::new();
        for rectangle in self.rectangles(0, elements) {
            for lines in split_around(rectangle.lines.clone(), &marked_columns) {
                let rows =
                    marked().filter(|&it| lines.contains(&(it % width))).map(|it| it / width);
                columns.push((Rectangle { lines: lines.clone(), ..rectangle }, rows.collect()));
            }
        }
        columns
    }

    /// Covers the first `elements` of a line. The first lines of the outer factor have one more than the others.
    fn rectangles(self, outer: usize, elements: usize) -> Vec<Rectangle> {
        let line_count = self.lengths[1 - outer];
        let (count, longer) = (elements / line_count, elements % line_count);
        let both = [(count + 1, 0..longer), (count, longer..line_count)].into_iter();
        let existing = both.filter(|(count, lines)| *count > 0 && !lines.is_empty());
        existing.map(|(count, lines)| Rectangle { factors: self, outer, count, lines }).collect()
    }
}

impl Rectangle {
    fn of(&self, array: &HostArray) -> HostArray {
        let Factors { axis, lengths, .. } = self.factors;
        let (mut shape, mut steps) = ([self.lines.end; 2], [1; 2]);
        (shape[self.outer], steps[self.outer]) = (self.count, lengths[1 - self.outer]);
        let inner_axis = self.factors.axes()[1 - self.outer];
        array.with_split_axis(axis, shape, steps).restricted(inner_axis, self.lines.clone())
    }

    fn of_coefficients(&self, coefficients: &Coefficients) -> Coefficients {
        coefficients.viewed(|array| self.of(array))
    }

    /// Returns the twiddles of an array whose factors are in this rectangle's order.
    fn twiddles(&self, builder: &Builder<'_>, array: &HostArray, is_inverse: bool) -> Coefficients {
        let formula = Formula::twiddles(
            self.factors.length(),
            self.factors.lengths[1 - self.outer],
            is_inverse,
        );
        Coefficients::along(self.factors.axis, array.shape(), builder.whole.precision, formula)
    }
}
