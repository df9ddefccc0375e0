//! Computes the coefficients of a partition's step while they are uploaded.

use std::io;
use std::ops::Range;

use bytemuck::cast_slice;
use num_complex::{Complex32, Complex64};

use crate::codegen::root;
use crate::problem::partition::Formula;
use crate::{Precision, Source};

/// This many values are computed at a time. They stay in the CPU's first cache.
const BLOCK_LENGTH: usize = 256;

/// The values of a formula, as the bytes of an array of complex numbers.
///
/// Each phase is the product of two roots, from tables of about the square root of their order. That is
/// several times faster than a sine and a cosine.
pub struct FormulaSource<'a> {
    formula: &'a Formula,
    precision: Precision,
    fine_bits: u32,
    fine: Vec<Complex64>,
    coarse: Vec<Complex64>,
}

impl<'a> FormulaSource<'a> {
    pub fn new(formula: &'a Formula, precision: Precision) -> Self {
        let (order, fine_bits) = (formula.order, formula.order.ilog2() / 2);
        let fine = (0..1 << fine_bits).map(|k| root(k, order)).collect();
        let coarse = (0..order).step_by(1 << fine_bits).map(|k| root(k, order)).collect();
        Self { formula, precision, fine_bits, fine, coarse }
    }

    fn value(&self, index: usize) -> Complex64 {
        let exponent = self.formula.exponent(index);
        let phase =
            self.coarse[exponent >> self.fine_bits] * self.fine[exponent & (self.fine.len() - 1)];
        let value = phase * self.formula.amplitude(index);
        self.formula.contour_factor.map_or(value, |factor| value * factor.at(index))
    }

    fn read_as<T: bytemuck::Pod>(
        &self,
        bytes: Range<usize>,
        convert: fn(Complex64) -> T,
        consume: &mut dyn FnMut(&[u8]),
    ) {
        let (end, mut block) = (bytes.end / size_of::<T>(), [T::zeroed(); BLOCK_LENGTH]);
        for start in (bytes.start / size_of::<T>()..end).step_by(BLOCK_LENGTH) {
            let block = &mut block[..BLOCK_LENGTH.min(end - start)];
            block
                .iter_mut()
                .zip(start..)
                .for_each(|(value, index)| *value = convert(self.value(index)));
            consume(cast_slice(block));
        }
    }
}

impl Source<u8> for FormulaSource<'_> {
    /// A formula has a value at any index.
    fn length(&self) -> usize {
        usize::MAX
    }

    fn read(&self, bytes: Range<usize>, consume: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        match self.precision {
            Precision::Single => {
                self.read_as(bytes, |z| Complex32::new(z.re as f32, z.im as f32), consume)
            }
            Precision::Double | Precision::EmulatedDouble => self.read_as(bytes, |z| z, consume),
        }
        Ok(())
    }
}
