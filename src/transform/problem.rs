//! A transform that has been checked, and has its defaults filled in.

use std::fmt;

use super::{Kind, Layout, Placement};
use crate::error::{ensure, error};
use crate::{Precision, Result};

/// Axes are numbered as in the layouts, where the axis of `Transform::batch` comes first.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub kind: Kind,
    pub precision: Precision,
    pub placement: Placement,
    pub overwrite_input: bool,
    pub max_scratch_bytes: Option<u64>,
    /// The normalisation and the caller's factor together.
    pub scale: f64,
    pub input: Layout,
    pub output: Layout,
    /// The transformed axes; a real transform halves the last.
    pub axes: Vec<usize>,
}

impl Problem {
    /// The shape as the caller gave it: that of the real side, if there is one.
    pub fn shape(&self) -> &[usize] {
        if self.kind == Kind::C2r { self.output.shape() } else { self.input.shape() }
    }

    /// The axes that are not transformed, outermost first.
    pub fn batch_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.shape().len()).filter(|axis| !self.axes.contains(axis))
    }

    pub fn is_empty(&self) -> bool {
        self.output.span() == 0
    }

    /// Whether the input and the output share any stretch of memory.
    pub fn sides_meet(&self) -> bool {
        let (input, output) = (self.input.byte_range(), self.output.byte_range());
        self.placement == Placement::InPlace && input.start < output.end && output.start < input.end
    }

    /// The length of the outermost batch axis. A single transform is a batch of one.
    pub fn outer_count(&self) -> usize {
        self.batch_axes().next().map_or(1, |axis| self.shape()[axis])
    }

    /// The same with the outermost batch axis cut short.
    pub fn with_outer_count(&self, count: usize) -> Result<Self> {
        let Some(axis) = self.batch_axes().next() else {
            return Err(error!(
                InvalidArgument,
                "this plan has no batch axis to cut to {count}: plan it with `Transform::batch`"
            ));
        };
        let planned = self.outer_count();
        ensure!(
            count <= planned,
            InvalidArgument,
            "a batch of {count} is more than the {planned} that this plan was made for: plan for the largest batch"
        );
        let (input, output) = (self.input.cut(axis, count), self.output.cut(axis, count));
        Ok(Self { input, output, ..self.clone() })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths = |axes: &mut dyn Iterator<Item = usize>| {
            axes.map(|axis| self.shape()[axis].to_string()).collect::<Vec<_>>().join(" × ")
        };
        let kind = match self.kind {
            Kind::C2c { inverse: false } => "C2C",
            Kind::C2c { inverse: true } => "inverse C2C",
            Kind::R2c => "R2C",
            Kind::C2r => "C2R",
        };
        write!(f, "{kind} of {} points", lengths(&mut self.axes.iter().copied()))?;
        if self.precision != Precision::Single {
            write!(f, " of {}", self.precision.real())?;
        }
        match lengths(&mut self.batch_axes()) {
            batch if batch.is_empty() => Ok(()),
            batch => write!(f, " in a batch of {batch}"),
        }
    }
}
