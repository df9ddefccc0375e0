//! One dispatch: a kernel, and the numbers that aim it at the data.

use super::lines::{Lines, Operand, Side};
use super::{Limits, copy, stockham};
use crate::error::ensure;
use crate::kernel::{Arguments, BatchAxis, Kernel, Port, Step, Tile, View, Word, Workspace};
use crate::transform::{Axis, Kind, Placement};
use crate::{ElementType, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    pub kernel: Kernel,
    pub(super) lines: Lines,
    scale: f64,
    max_workgroups: usize,
}

/// An algorithm's share of a kernel. The rest follows from where the data lies.
pub struct Design {
    pub tile: Tile,
    pub steps: Vec<Step>,
    pub views: [View; 2],
    pub workspace: Workspace,
    /// The factor by which the steps overshoot, for the scale to take back.
    pub gain: f64,
}

/// A buffer that a pass reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    Scratch,
}

impl Pass {
    pub(super) fn new(lines: Lines, placement: Placement, limits: Limits) -> Result<Self> {
        let Design { tile, steps, views, workspace, gain } = match lines.kind {
            Some(kind) => stockham::design(kind, &lines, limits)?,
            None => copy::design(&lines, limits),
        };
        let sides = lines.sides();
        let single_binding = placement != Placement::TwoBuffers
            && sides.iter().all(|side| side.operand.role != Role::Scratch);
        let [input, output] = ports(&sides, views, single_binding);
        let batch_axes = lines.batch.len();
        let kernel = Kernel { tile, steps, input, output, single_binding, batch_axes, workspace };
        let pass =
            Self { kernel, scale: lines.scale / gain, lines, max_workgroups: limits.workgroups };
        ensure!(
            pass.grid()[1] as usize <= limits.workgroups,
            Unsupported,
            "{} lines take more than the device's {} × {1} workgroups: plan a smaller batch and run it in pieces",
            pass.lines.count(),
            limits.workgroups
        );
        Ok(pass)
    }

    /// The buffers behind the input and the output port.
    pub fn roles(&self) -> [Role; 2] {
        [self.lines.input.role, self.lines.output.role]
    }

    /// Workgroups along x and y, with as few to spare as may be.
    pub fn grid(&self) -> [u32; 2] {
        let rows = self.workgroups().div_ceil(self.max_workgroups);
        [self.workgroups().div_ceil(rows) as u32, rows as u32]
    }

    /// `starts` are the bytes from the start of each port's binding to its first element.
    pub fn arguments(&self, starts: [u64; 2]) -> Arguments {
        let Lines { kind, along, batch, input, output, .. } = &self.lines;
        let ports = [self.kernel.input, self.kernel.output];
        let words =
            |bytes: [u64; 2]| [0, 1].map(|i| (bytes[i] / ports[i].word.bytes() as u64) as u32);
        let bytes = |stride: usize, operand: &Operand| (stride * operand.element.bytes()) as u64;
        let strides = |axis: &Axis| {
            words([bytes(axis.input_stride, input), bytes(axis.output_stride, output)])
        };
        Arguments {
            offsets: words(starts),
            strides: strides(along),
            lines: self.lines.count() as u32,
            grid_width: self.grid()[0],
            scale: self.scale as f32,
            inverse: kind.is_some_and(Kind::is_inverse),
            batch: (batch.iter())
                .map(|axis| BatchAxis { strides: strides(axis), length: axis.length as u32 })
                .collect(),
        }
    }

    /// With the outermost batch axis cut from `planned` to `count`.
    pub(super) fn shrunk(&self, count: usize, planned: usize) -> Self {
        let mut pass = self.clone();
        for axis in pass.lines.batch.iter_mut().filter(|axis| axis.shrinks) {
            axis.length = axis.length / planned * count;
        }
        pass
    }

    pub(super) fn workgroups(&self) -> usize {
        self.lines.count().div_ceil(self.kernel.tile.lines)
    }

    pub(super) fn bytes_moved(&self) -> u64 {
        self.lines.packed_bytes().iter().sum()
    }
}

/// Moves a whole point in one access where the alignment allows. One binding has one type of word.
fn ports(sides: &[Side; 2], views: [View; 2], single_binding: bool) -> [Port; 2] {
    let aligned = [0, 1].map(|i| points_are_aligned_pairs(&sides[i], views[i]));
    [0, 1].map(|i| Port {
        view: views[i],
        word: match aligned[i] && (aligned[1 - i] || !single_binding) {
            true => Word::Pair,
            false => Word::Scalar,
        },
        contiguous: sides[i].stride == 1,
    })
}

fn points_are_aligned_pairs(side: &Side, view: View) -> bool {
    let mut line_starts = side.batch_strides.iter().chain([&side.operand.offset]);
    side.operand.element == ElementType::Complex32
        || view == View::PairedReals && side.stride == 1 && line_starts.all(|start| start % 2 == 0)
}
