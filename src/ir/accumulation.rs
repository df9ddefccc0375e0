//! A store that combines the results of several lines.

use super::arguments::{align, push_integers, push_reals};
use crate::{Precision, Reduction};

/// Makes a kernel repeat all its steps for a run of *terms*, and store only what they combine to. A term
/// is one line, or the two lines of a cross spectrum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Accumulation {
    /// A mean is a sum with a weight. Without a reduction, a run has one term.
    pub reduction: Option<Reduction>,
    /// Whether a term is the product of one line's conjugate and another line.
    pub has_pairs: bool,
}

/// The extra values that an accumulating kernel needs. It matches `shaders/terms.wgsl`, which explains
/// each field.
pub struct TermArguments {
    pub strides: [[u32; 4]; 2],
    pub pair_strides: [[u32; 4]; 2],
    pub lines_per_run: u32,
    pub run_length: u32,
    pub first: u32,
    pub end: u32,
    pub iterations: u32,
    pub adds_to_output: bool,
    pub weight: f64,
}

impl Accumulation {
    pub fn lines_per_term(self) -> usize {
        if self.has_pairs { 2 } else { 1 }
    }
}

impl TermArguments {
    /// Returns the contents of the uniform buffer.
    pub fn bytes(&self, precision: Precision) -> Vec<u8> {
        let mut bytes = Vec::new();
        push_integers(&mut bytes, self.strides.as_flattened());
        push_integers(&mut bytes, self.pair_strides.as_flattened());
        push_integers(&mut bytes, &[self.lines_per_run, self.run_length, self.first, self.end]);
        push_integers(&mut bytes, &[self.iterations, self.adds_to_output.into()]);
        push_reals(&mut bytes, &[self.weight], precision);
        align(&mut bytes);
        bytes
    }
}
