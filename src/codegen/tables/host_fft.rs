//! Transforms one row of a table on the host, in place.
//!
//! rustfft would allocate several times the table's size for a long line, and abort the program if
//! it could not. So a long row is itself treated as a matrix, and rustfft sees only its rows and columns.

use num_complex::Complex64;
use rustfft::FftPlanner;

use super::roots::root;
use crate::integers::divisors;

const LONGEST_ROW: usize = 1 << 16;

/// The number of adjacent columns that are read together, to use whole cache lines.
const COLUMNS_AT_ONCE: usize = 16;

/// The forward DFT of a table, computed by the four-step algorithm and stored transposed.
pub struct Spectrum {
    bins: Vec<Complex64>,
    rows: usize,
}

impl Spectrum {
    pub fn of(mut points: Vec<Complex64>, planner: &mut FftPlanner<f64>) -> Self {
        let fitting = divisors(points.len()).into_iter().filter(|&length| length <= LONGEST_ROW);
        let columns = fitting.max().unwrap_or(1);
        let rows = points.len() / columns;
        if rows > 1 {
            transform_columns(&mut points, rows, planner);
        }
        planner.plan_fft_forward(columns).process(&mut points);
        Self { bins: points, rows }
    }

    pub fn bin(&self, k: usize) -> Complex64 {
        self.bins[k % self.rows * (self.bins.len() / self.rows) + k / self.rows]
    }
}

/// Transforms each column of a matrix, and multiplies it by the four-step twiddles.
fn transform_columns(matrix: &mut [Complex64], rows: usize, planner: &mut FftPlanner<f64>) {
    let length = matrix.len();
    let columns = length / rows;
    let fft = planner.plan_fft_forward(rows);
    let mut gathered = Vec::new();
    for first in (0..columns).step_by(COLUMNS_AT_ONCE) {
        let group = first..columns.min(first + COLUMNS_AT_ONCE);
        let cells = || (0..rows).flat_map(|row| group.clone().map(move |column| (row, column)));
        gathered.resize(group.len() * rows, Complex64::ZERO);
        for (row, column) in cells() {
            gathered[(column - first) * rows + row] = matrix[row * columns + column];
        }
        fft.process(&mut gathered);
        for (row, column) in cells() {
            let twiddle = root(row * column, length);
            matrix[row * columns + column] = gathered[(column - first) * rows + row] * twiddle;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_and_long_tables_have_rustffts_spectrum() {
        let mut random = fastrand::Rng::with_seed(3);
        for length in [1, 60, LONGEST_ROW, 3 * LONGEST_ROW, 7 * 5_usize.pow(7)] {
            let mut points =
                Vec::from_iter((0..length).map(|_| Complex64::new(random.f64(), random.f64())));
            let spectrum = Spectrum::of(points.clone(), &mut FftPlanner::new());
            FftPlanner::new().plan_fft_forward(length).process(&mut points);
            let error: f64 = (0..length).map(|k| (spectrum.bin(k) - points[k]).norm_sqr()).sum();
            let norm: f64 = points.iter().map(Complex64::norm_sqr).sum();
            assert!((error / norm).sqrt() < 1e-15, "{length} points");
        }
    }
}
