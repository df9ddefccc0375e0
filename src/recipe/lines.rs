//! The job of one pass: a batch of lines, where they come from, and where they go.

use super::Role;
use crate::error::error;
use crate::kernel::Order;
use crate::transform::{Axis, Kind, Problem, merge};
use crate::{ElementType, Layout, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Lines {
    /// `None` only copies.
    pub kind: Option<Kind>,
    pub scale: f64,
    pub along: Axis,
    /// The first is the axis along which a tile's lines are neighbours. There is always one.
    pub batch: Vec<Axis>,
    pub input: Operand,
    pub output: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub role: Role,
    pub element: ElementType,
    pub offset: usize,
}

/// One side of [`Lines`], in its own elements.
pub struct Side {
    pub operand: Operand,
    /// The elements of a line.
    pub length: usize,
    pub stride: usize,
    pub batch_strides: Vec<usize>,
}

impl Lines {
    pub fn of(problem: &Problem) -> Result<Self> {
        let [along] = problem.transformed()[..] else {
            return Err(error!(
                Unsupported,
                "a {problem} has several transformed axes, and a plan takes only one: choose it with `axes`, and make a plan for each"
            ));
        };
        let operand = |role, layout: &Layout| Operand {
            role,
            element: layout.element(),
            offset: layout.offset(),
        };
        Ok(Self {
            kind: Some(problem.kind),
            scale: problem.scale,
            along,
            batch: tile_axis_first(problem.batch(), along),
            input: operand(Role::Input, &problem.input),
            output: operand(Role::Output, &problem.output),
        })
    }

    /// The same job as a transform into scratch and a copy out of it, so that all of the input is
    /// read before any output is written. Scratch is the output without its gaps, which makes the
    /// copy as contiguous as the output is.
    pub fn through_scratch(mut self) -> (Self, Self) {
        let [_, output] = self.sides();
        let scratch = Operand { role: Role::Scratch, offset: 0, ..self.output };
        self.output = scratch;

        let mut axes: Vec<_> = self.batch.iter_mut().map(|axis| (axis.length, axis)).collect();
        axes.push((output.length, &mut self.along));
        axes.sort_by_key(|(_, axis)| axis.output_stride);
        let mut packed = 1;
        let mut copied = Vec::new();
        for (length, axis) in axes {
            copied.push(Axis { length, input_stride: packed, ..*axis });
            axis.output_stride = packed;
            packed *= length;
        }
        let copy = Self {
            kind: None,
            scale: 1.0,
            along: Axis::UNIT,
            batch: tile_axis_first(merge(copied), Axis::UNIT),
            input: scratch,
            output: output.operand,
        };
        (self, copy)
    }

    pub fn count(&self) -> usize {
        self.batch.iter().map(|axis| axis.length).product()
    }

    /// The size of the input and of the output, without gaps or overlaps.
    pub fn packed_bytes(&self) -> [u64; 2] {
        self.sides()
            .map(|side| (side.length * side.operand.element.bytes()) as u64 * self.count() as u64)
    }

    /// The input and the output.
    pub fn sides(&self) -> [Side; 2] {
        let side = |operand, halved_by, stride: fn(&Axis) -> usize| Side {
            operand,
            length: match self.kind == Some(halved_by) {
                true => self.along.length / 2 + 1,
                false => self.along.length,
            },
            stride: stride(&self.along),
            batch_strides: self.batch.iter().map(stride).collect(),
        };
        [
            side(self.input, Kind::C2r, |axis| axis.input_stride),
            side(self.output, Kind::R2c, |axis| axis.output_stride),
        ]
    }
}

impl Side {
    /// The order of threads under which this side's accesses coalesce.
    pub fn order(&self) -> Order {
        if is_nearer(self.batch_strides[0], self.stride) { Order::Across } else { Order::Along }
    }
}

/// Whether the next line lies nearer in memory than the next element. A repeated line does not.
fn is_nearer(batch_stride: usize, line_stride: usize) -> bool {
    (1..line_stride).contains(&batch_stride)
}

/// Takes batch axes by increasing output stride. That suits the output, unless only the input is
/// strided: then its innermost axis is the one that a tile must run across.
fn tile_axis_first(mut batch: Vec<Axis>, along: Axis) -> Vec<Axis> {
    let Some(first) = batch.first() else {
        // With no second line there is nothing to run across, which a stride of 0 expresses.
        return vec![Axis { input_stride: 0, output_stride: 0, ..Axis::UNIT }];
    };
    let across_input = |axis: &Axis| is_nearer(axis.input_stride, along.input_stride);
    if !is_nearer(first.output_stride, along.output_stride) && batch.iter().any(across_input) {
        batch.sort_by_key(|axis| (!across_input(axis), axis.input_stride));
    }
    batch
}
