//! A transform that has been checked, and has its defaults filled in.

use std::fmt;

use super::overlap::{self, Overlap};
use super::{Axis, Kind, Layout, Placement, merge};
use crate::Result;
use crate::error::{ensure, error};

/// Axes are numbered as in the layouts, where the axis of `Transform::batch` comes first.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub kind: Kind,
    pub placement: Placement,
    /// The normalisation and the caller's factor together.
    pub scale: f64,
    pub input: Layout,
    pub output: Layout,
    /// The transformed axes; a real transform halves the last.
    pub(super) axes: Vec<usize>,
}

impl Problem {
    /// The transformed axes, with the lengths of the real side if there is one.
    pub fn transformed(&self) -> Vec<Axis> {
        self.axes.iter().map(|&axis| self.axis(axis)).collect()
    }

    /// The other axes, as few as they can be merged into.
    pub fn batch(&self) -> Vec<Axis> {
        merge(self.batch_axes().map(|axis| self.axis(axis)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.output.span() == 0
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

    /// Whether, in place, a line's output can fall only on its own input. If so, the lines can go
    /// in any order. A `false` may be over-cautious; a `true` is certain.
    pub fn lines_keep_to_themselves(&self) -> bool {
        let (input, output) = (self.input.byte_range(), self.output.byte_range());
        if self.input == self.output || input.end <= output.start || output.end <= input.start {
            return true;
        }
        // Otherwise both sides must step from line to line alike, clear of all that one line touches.
        let first_line_end = |layout: &Layout| {
            self.batch_axes().fold(layout.clone(), |layout, axis| layout.cut(axis, 1)).span_bytes()
        };
        let end = first_line_end(&self.input).max(first_line_end(&self.output));
        let mut shape = vec![(end - input.start.min(output.start)) as usize];
        let mut strides = vec![1];
        for axis in self.batch() {
            let stride = axis.input_stride * self.input.element().bytes();
            if stride != axis.output_stride * self.output.element().bytes() {
                return false;
            }
            shape.push(axis.length);
            strides.push(stride);
        }
        overlap::find(&shape, &strides) == Overlap::None
    }

    /// The shape as the caller gave it: that of the real side, if there is one.
    fn shape(&self) -> &[usize] {
        if self.kind == Kind::C2r { self.output.shape() } else { self.input.shape() }
    }

    fn batch_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.shape().len()).filter(|axis| !self.axes.contains(axis))
    }

    fn axis(&self, axis: usize) -> Axis {
        match self.shape()[axis] {
            1 => Axis::UNIT,
            length => Axis {
                length,
                input_stride: self.input.strides()[axis],
                output_stride: self.output.strides()[axis],
                shrinks: self.batch_axes().next() == Some(axis),
            },
        }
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
        match lengths(&mut self.batch_axes()) {
            batch if batch.is_empty() => Ok(()),
            batch => write!(f, " in a batch of {batch}"),
        }
    }
}
