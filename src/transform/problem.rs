//! A transform that has been checked, and has its defaults filled in.

use std::fmt;

use super::{Convolution, Kind, Layout, Placement};
use crate::callbacks::Callback;
use crate::error::{ensure, error};
use crate::{Form, Precision, Result, Window};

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
    pub windows: Vec<(usize, Window)>,
    pub form: Form,
    /// For the input and for the output.
    pub callbacks: [Option<Callback>; 2],
    pub convolution: Option<Convolution>,
    /// The batch axes that may be cut short after planning.
    pub elastic: Vec<usize>,
    /// The index of its first element in the problem that it is a piece of, if it is one.
    pub corner: Vec<usize>,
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

    pub fn window(&self, axis: usize) -> Option<&Window> {
        self.windows.iter().find(|(along, _)| *along == axis).map(|(_, window)| window)
    }

    /// Whether it is a transform and no more, which another can undo.
    pub fn is_plain(&self) -> bool {
        self.windows.is_empty() && self.form == Form::Value && self.callbacks == [None, None]
    }

    /// Whether it is one transform, and no batch of them.
    pub fn is_single(&self) -> bool {
        self.batch_axes().all(|axis| self.shape()[axis] == 1)
    }

    pub fn is_empty(&self) -> bool {
        self.shape().contains(&0)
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
        let lengths = |shape: &[usize], axes: &mut dyn Iterator<Item = usize>| {
            axes.map(|axis| shape[axis].to_string()).collect::<Vec<_>>().join(" × ")
        };
        let kind = match self.kind {
            Kind::C2c { inverse: false } => "C2C",
            Kind::C2c { inverse: true } => "inverse C2C",
            Kind::R2c => "R2C",
            Kind::C2r => "C2R",
            Kind::Convolution { real: true, .. } => "real",
            Kind::Convolution { real: false, .. } => "complex",
        };
        let points = lengths(self.shape(), &mut self.axes.iter().copied());
        match &self.convolution {
            None => write!(f, "{kind} of {points} points")?,
            Some(Convolution { correlates, taps, .. }) => {
                let sum = if *correlates { "correlation" } else { "convolution" };
                let taps = lengths(taps.shape(), &mut self.axes.iter().copied());
                write!(f, "{kind} {sum} of {points} points with {taps} taps")?;
            }
        }
        if self.precision != Precision::Single {
            write!(f, " of {}", self.precision.real())?;
        }
        match lengths(self.shape(), &mut self.batch_axes()) {
            batch if batch.is_empty() => Ok(()),
            batch => write!(f, " in a batch of {batch}"),
        }
    }
}
