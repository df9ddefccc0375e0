//! An array of complex numbers in f64, with the operations from which expected results are made.

use std::f64::consts::TAU;

use rustfft::{FftDirection, FftPlanner};
use wgfft::{Complex64, Precision};
use wgfft_testkit::oracle::noise_in;

/// A row-major array. A real one has zeros as its imaginary parts.
#[derive(Clone, Debug)]
pub struct Grid {
    pub shape: Vec<usize>,
    pub values: Vec<Complex64>,
}

impl Grid {
    pub fn noise(shape: &[usize], is_complex: bool, precision: Precision, seed: u64) -> Self {
        let numbers = noise_in(precision, 2 * shape.iter().product::<usize>(), seed);
        let value =
            |parts: &[f64]| Complex64::new(parts[0], if is_complex { parts[1] } else { 0.0 });
        Self { shape: shape.to_vec(), values: numbers.chunks(2).map(value).collect() }
    }

    /// Returns each value with its index.
    pub fn indexed(&self) -> impl Iterator<Item = (Vec<usize>, Complex64)> {
        self.values.iter().enumerate().map(|(mut rest, &value)| {
            let mut index = vec![0; self.shape.len()];
            for (i, length) in index.iter_mut().zip(&self.shape).rev() {
                (*i, rest) = (rest % length, rest / length);
            }
            (index, value)
        })
    }

    pub fn map(&self, change: impl Fn(Complex64, &[usize]) -> Complex64) -> Self {
        let values = self.indexed().map(|(index, value)| change(value, &index)).collect();
        Self { shape: self.shape.clone(), values }
    }

    pub fn times(&self, factor: f64) -> Self {
        self.map(|value, _| value * factor)
    }

    /// Replaces each line along `axis`. All new lines must have the same length.
    pub fn map_lines(
        &self,
        axis: usize,
        change: impl Fn(Vec<Complex64>) -> Vec<Complex64>,
    ) -> Self {
        let (length, inner) = (self.shape[axis], self.shape[axis + 1..].iter().product());
        let (mut shape, mut values) = (self.shape.clone(), Vec::new());
        for block in self.values.chunks(length * inner) {
            let lines = Vec::from_iter(
                (0..inner).map(|i| change(block[i..].iter().step_by(inner).copied().collect())),
            );
            shape[axis] = lines[0].len();
            values.extend((0..shape[axis]).flat_map(|k| lines.iter().map(move |line| line[k])));
        }
        Self { shape, values }
    }

    /// Returns the unnormalised DFT along each of the `axes`.
    pub fn dft(&self, axes: &[usize], direction: FftDirection) -> Self {
        axes.iter().fold(self.clone(), |grid, &axis| {
            let fft = FftPlanner::new().plan_fft(grid.shape[axis], direction);
            grid.map_lines(axis, |mut line| {
                fft.process(&mut line);
                line
            })
        })
    }

    /// Pads each line with zeros at its end, or crops it there.
    pub fn with_length(&self, axis: usize, length: usize) -> Self {
        self.map_lines(axis, |mut line| {
            line.resize(length, Complex64::ZERO);
            line
        })
    }

    /// Returns the real array of `length` points along the last of the `axes` whose half spectrum this is.
    pub fn c2r(&self, axes: &[usize], length: usize) -> Self {
        let (&last, others) = axes.split_last().unwrap();
        let whole = |half: Vec<Complex64>| {
            (0..length)
                .map(|k| half.get(k).copied().unwrap_or_else(|| half[length - k].conj()))
                .collect()
        };
        let rows = self.dft(others, FftDirection::Inverse).map_lines(last, whole);
        rows.dft(&[last], FftDirection::Inverse).map(|value, _| value.re.into())
    }

    /// Multiplies by a periodic Hamming window.
    pub fn with_hamming(&self, axis: usize) -> Self {
        let n = self.shape[axis] as f64;
        let weight =
            |j: usize| if n == 1.0 { 1.0 } else { 0.54 - 0.46 * (TAU * j as f64 / n).cos() };
        self.map(|value, index| value * weight(index[axis]))
    }

    /// Pads or crops a spectrum in its middle. An even length's Nyquist bin is half of each frequency that
    /// it stands for, and the bins of frequencies that then coincide add up.
    pub fn resized(&self, axis: usize, length: usize) -> Self {
        self.map_lines(axis, |bins| {
            let (old, mut resized) = (bins.len() as isize, vec![Complex64::ZERO; length]);
            let highest = old.min(length as isize) / 2;
            for frequency in -highest..=highest {
                let share = if 2 * frequency.abs() == old { 0.5 } else { 1.0 };
                resized[frequency.rem_euclid(length as isize) as usize] +=
                    share * bins[frequency.rem_euclid(old) as usize];
            }
            resized
        })
    }

    /// Moves point 0 to the middle of each line, or back from there.
    pub fn shifted(&self, axis: usize, to_middle: bool) -> Self {
        self.map_lines(axis, |mut line| {
            let half = line.len() / 2;
            if to_middle {
                line.rotate_right(half)
            } else {
                line.rotate_left(half)
            }
            line
        })
    }
}
