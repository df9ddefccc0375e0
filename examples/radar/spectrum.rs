//! What the GPU gives back.

use wgfft::Complex64;

use crate::common::options::Level;

pub struct Spectrum {
    /// `[channel][range bin][Doppler bin]`, with two numbers to a bin unless it is a level.
    pub numbers: Vec<f32>,
    pub level: Option<Level>,
}

impl Spectrum {
    /// A level has no phase.
    pub fn bin(&self, i: usize) -> Complex64 {
        let number = |i: usize| f64::from(self.numbers[i]);
        match self.level {
            Some(level) => level.power(number(i)).sqrt().into(),
            None => Complex64::new(number(2 * i), number(2 * i + 1)),
        }
    }

    /// The same, beside the complex number that it should come from.
    pub fn beside(&self, i: usize, expected: Complex64) -> (Complex64, Complex64) {
        (self.bin(i), if self.level.is_some() { expected.norm().into() } else { expected })
    }
}
