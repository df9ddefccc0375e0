//! Computes a table that is a spectrum, within the table's own memory and on several threads.
//!
//! A long table is a matrix, which the four-step algorithm transforms. Both passes compute in f64. In
//! between, the values are stored in the table's format, which rounds them once more.

use std::sync::OnceLock;

use num_complex::Complex64;
use rustfft::FftPlanner;

use super::encoding::Encoding;
use super::host_fft::Spectrum;
use super::roots::root;
use crate::parallel::{at_most, for_each_parallel};
use crate::{Result, host_memory};

/// A table of up to this length is a single row.
const LONGEST_SINGLE_ROW: usize = 1 << 16;

/// A thread has work for at least this many points.
const POINTS_PER_THREAD: usize = 1 << 15;

/// The number of adjacent columns that are written together, to fill whole cache lines.
const COLUMNS_AT_ONCE: usize = 8;

const PURPOSE: &str = "the table that a line with a large prime factor needs";

/// The table as a matrix, whose height and width are the products of two lists of factors.
struct Matrix<'a> {
    row_factors: &'a [usize],
    column_factors: &'a [usize],
    rows: usize,
    columns: usize,
    encoding: Encoding,
    threads: usize,
}

/// Writes the DFT of `point(0)`, `point(1)` and so on. Its bins are in the order in which transforming
/// each factor in place leaves them.
pub fn write_spectrum(
    point: impl Fn(usize) -> Complex64 + Sync,
    factors: &[usize],
    encoding: Encoding,
    bytes: &mut [u8],
) -> Result<()> {
    let matrix = Matrix::new(factors, encoding);
    if matrix.rows == 1 {
        let points = host_memory::collect((0..matrix.columns).map(point), PURPOSE)?;
        matrix.write_row(points, bytes, &mut FftPlanner::new());
        return Ok(());
    }
    matrix.transform_columns(point, bytes);
    matrix.transform_rows(bytes)
}

impl<'a> Matrix<'a> {
    /// Divides the factors so that the matrix is as nearly square as possible.
    fn new(factors: &'a [usize], encoding: Encoding) -> Self {
        let product = |factors: &[usize]| factors.iter().product::<usize>();
        let longer_side = |&at: &usize| product(&factors[..at]).max(product(&factors[at..]));
        let splits = (0..factors.len()).filter(|_| product(factors) > LONGEST_SINGLE_ROW);
        let (row_factors, column_factors) =
            factors.split_at(splits.min_by_key(longer_side).unwrap_or(0));
        let (rows, columns) = (product(row_factors), product(column_factors));
        let threads = at_most(rows * columns / POINTS_PER_THREAD);
        Self { row_factors, column_factors, rows, columns, encoding, threads }
    }

    /// Stores the transform of each column, multiplied by the four-step twiddles.
    fn transform_columns(&self, point: impl Fn(usize) -> Complex64 + Sync, bytes: &mut [u8]) {
        let Self { rows, columns, encoding, .. } = *self;
        let (fft, entry_bytes) = (FftPlanner::new().plan_fft_forward(rows), encoding.entry_bytes());
        let width = columns.div_ceil(self.threads);
        let stripes = self.vertical_stripes(bytes, width).into_iter().enumerate();
        for_each_parallel(stripes, self.threads, |(index, mut stripe)| {
            let (start, end) = (index * width, columns.min((index + 1) * width));
            for first in (start..end).step_by(COLUMNS_AT_ONCE) {
                let group = first..end.min(first + COLUMNS_AT_ONCE);
                let indices =
                    group.clone().flat_map(|column| (column..).step_by(columns).take(rows));
                let mut points = Vec::from_iter(indices.map(&point));
                fft.process(&mut points);
                for (row, bytes) in stripe.iter_mut().enumerate() {
                    let k = digit_reversed(row, self.row_factors);
                    let entry = |column| {
                        points[(column - first) * rows + k] * root(k * column, rows * columns)
                    };
                    encoding.write(
                        &mut bytes[(first - start) * entry_bytes..],
                        group.clone().map(entry),
                    );
                }
            }
        });
    }

    /// Cuts the matrix into stripes of `width` columns. A stripe has a slice of each row.
    fn vertical_stripes<'b>(&self, bytes: &'b mut [u8], width: usize) -> Vec<Vec<&'b mut [u8]>> {
        let entry_bytes = self.encoding.entry_bytes();
        let mut stripes = Vec::from_iter((0..self.columns.div_ceil(width)).map(|_| Vec::new()));
        for row in bytes.chunks_mut(self.columns * entry_bytes) {
            stripes
                .iter_mut()
                .zip(row.chunks_mut(width * entry_bytes))
                .for_each(|(stripe, part)| stripe.push(part));
        }
        stripes
    }

    fn transform_rows(&self, bytes: &mut [u8]) -> Result<()> {
        let row_bytes = self.columns * self.encoding.entry_bytes();
        let (bands, failure) =
            (bytes.chunks_mut(self.rows.div_ceil(self.threads) * row_bytes), OnceLock::new());
        for_each_parallel(bands, self.threads, |band| {
            let mut planner = FftPlanner::new();
            let outcome = band.chunks_mut(row_bytes).try_for_each(|row| {
                let points = host_memory::collect(self.encoding.read(row), PURPOSE);
                points.map(|points| self.write_row(points, row, &mut planner))
            });
            if let Err(error) = outcome {
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn write_row(&self, points: Vec<Complex64>, bytes: &mut [u8], planner: &mut FftPlanner<f64>) {
        let spectrum = Spectrum::of(points, planner);
        let bins = (0..self.columns).map(|position| digit_reversed(position, self.column_factors));
        self.encoding.write(bytes, bins.map(|k| spectrum.bin(k)));
    }
}

/// Returns the bin that ends up at `position` when each factor is transformed in place.
fn digit_reversed(mut position: usize, factors: &[usize]) -> usize {
    let mut bin = 0;
    for factor in factors.iter().rev() {
        bin = bin * factor + position % factor;
        position /= factor;
    }
    bin
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_factors_give_rustffts_bins_in_digit_reversed_order() {
        let mut random = fastrand::Rng::with_seed(3);
        let lists: [&[usize]; 5] = [&[60], &[6, 10], &[1 << 17], &[301, 250], &[9, 35, 16, 14]];
        let encodings =
            [(Encoding::F32, 5e-8), (Encoding::F64, 1e-15), (Encoding::DoubleSingle, 3e-15)];
        for (factors, (encoding, bound)) in
            lists.into_iter().flat_map(|list| encodings.map(|pair| (list, pair)))
        {
            let length = factors.iter().product();
            let mut points = Vec::from_iter(
                (0..length).map(|_| Complex64::new(random.f64() - 0.5, random.f64() - 0.5)),
            );
            let mut bytes = vec![0; length * encoding.entry_bytes()];
            write_spectrum(|i| points[i], factors, encoding, &mut bytes).unwrap();
            FftPlanner::new().plan_fft_forward(length).process(&mut points);
            let differences = encoding
                .read(&bytes)
                .enumerate()
                .map(|(i, bin)| bin - points[digit_reversed(i, factors)]);
            let error: f64 = differences.map(|difference| difference.norm_sqr()).sum();
            let norm: f64 = points.iter().map(Complex64::norm_sqr).sum();
            assert!((error / norm).sqrt() < bound, "{factors:?}");
        }
    }
}
