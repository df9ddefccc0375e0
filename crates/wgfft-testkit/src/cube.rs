//! A cube of any size whose transform is known, because it is the outer product of three random lines.

use wgfft::{Complex32, Complex64, Region};

use crate::oracle::{Kind, noise, relative_error};

/// The lines along the three axes.
pub struct Cube([Vec<Complex64>; 3]);

impl Cube {
    /// Returns a random cube with `edge` points along each axis, and its C2C transform.
    pub fn with_spectrum(edge: usize) -> (Self, Self) {
        let lines = [1, 2, 3].map(|seed| noise(2 * edge, seed));
        let spectra = lines.each_ref().map(|line| Kind::C2c.of_array(&[edge], &[0], line));
        (Self(lines.map(|line| to_complex(&line))), Self(spectra.map(|line| to_complex(&line))))
    }

    /// Returns the cube with its first two axes swapped.
    pub fn transposed(self) -> Self {
        let [first, second, third] = self.0;
        Self([second, first, third])
    }

    /// Returns the elements of a region, in row-major order.
    pub fn to_vec(&self, region: &Region) -> Vec<Complex32> {
        let mut elements = Vec::with_capacity(region.len());
        elements.extend(self.elements(region).map(|z| Complex32::new(z.re as f32, z.im as f32)));
        elements
    }

    /// Returns the relative error of `found`, which holds a region in row-major order.
    pub fn error_of(&self, found: &[Complex32], region: &Region) -> f64 {
        assert_eq!(found.len(), region.len());
        let pairs = found.iter().zip(self.elements(region));
        relative_error(
            pairs.flat_map(|(found, exact)| [(found.re, exact.re), (found.im, exact.im)]),
        )
    }

    fn elements(&self, region: &Region) -> impl Iterator<Item = Complex64> {
        let [planes, rows, columns] =
            [0, 1, 2].map(|axis| &self.0[axis][region.ranges()[axis].clone()]);
        let row_factors =
            planes.iter().flat_map(move |plane| rows.iter().map(move |row| plane * row));
        row_factors.flat_map(move |factor| columns.iter().map(move |column| factor * column))
    }
}

fn to_complex(numbers: &[impl Copy + Into<f64>]) -> Vec<Complex64> {
    Vec::from_iter(numbers.chunks(2).map(|pair| Complex64::new(pair[0].into(), pair[1].into())))
}
