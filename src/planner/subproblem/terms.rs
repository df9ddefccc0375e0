//! How an output combines the results of several lines.

use crate::Reduction;
use crate::ir::Accumulation;

/// The terms that go into the elements of an output.
///
/// The terms along the reduced axis are cut into *runs* of equal length, and each run gives one result. So
/// the output's stride along that axis leads to the next run. A chunk of the work may start in the middle
/// of a run, and then continues the result that the chunk before it has stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// With a reduction the output has to be a plain array, because it may be read back.
    pub reduction: Option<Reduction>,
    pub axis: Option<usize>,
    /// The axis of a cross spectrum's two inputs, which is never cut into chunks.
    pub pair_axis: Option<usize>,
    pub run_length: usize,
    /// The position of the first term in its run.
    pub first: usize,
    /// The factor of each result.
    pub weight: f64,
    /// Whether every result is combined with what the output holds already.
    pub adds_to_output: bool,
}

impl Terms {
    /// Makes each result of a single term.
    pub const SINGLE: Self = Self {
        reduction: None,
        axis: None,
        pair_axis: None,
        run_length: 1,
        first: 0,
        weight: 1.0,
        adds_to_output: false,
    };

    /// Adds each result, times `weight`, to its element of the output.
    pub fn added_to_output(weight: f64) -> Self {
        Self { reduction: Some(Reduction::Sum), weight, adds_to_output: true, ..Self::SINGLE }
    }

    /// Returns the axes that a kernel loops over.
    pub fn axes(self) -> impl Iterator<Item = usize> {
        self.axis.into_iter().chain(self.pair_axis)
    }

    /// Returns the number of terms in work of this shape.
    pub fn count(self, shape: &[usize]) -> usize {
        self.axis.map_or(1, |axis| shape[axis])
    }

    /// Returns the number of runs that work of this shape has terms of.
    pub fn runs(self, shape: &[usize]) -> usize {
        (self.first + self.count(shape)).div_ceil(self.run_length)
    }

    /// Skips terms, and returns the number of runs that were passed.
    pub fn skip(&mut self, terms: usize) -> usize {
        let position = self.first + terms;
        self.first = position % self.run_length;
        position / self.run_length
    }

    /// Returns what the kernel needs to know.
    pub fn accumulation(self) -> Accumulation {
        let reduction =
            self.reduction.map(|kind| if kind == Reduction::Mean { Reduction::Sum } else { kind });
        Accumulation { reduction, has_pairs: self.pair_axis.is_some() }
    }
}
