//! The components that detrending removes from a line.

use super::table::Table;
use crate::window::{Weights, ramp_norm_squared};

/// The projection of a line's first `samples` onto a constant or onto a ramp. The two are orthogonal, so
/// removing one after the other removes the straight line that fits best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trend {
    pub is_slope: bool,
    pub samples: usize,
    /// Whether each point holds two real samples.
    pub has_paired_reals: bool,
}

impl Trend {
    /// Returns the table of the ramp. A constant needs none.
    pub fn table(self) -> Option<Table> {
        self.is_slope.then_some(Table::Window { window: Weights::Ramp, length: self.samples })
    }

    /// Returns the sum of the squares of the constant 1, or of the ramp.
    pub fn norm_squared(self) -> f64 {
        if self.is_slope { ramp_norm_squared(self.samples) } else { self.samples as f64 }
    }
}
