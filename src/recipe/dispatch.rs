//! A pass, aimed at one piece of the data.

use std::ops::Range;

use super::Pass;
use super::axis::Axis;
use super::lines::Lines;
use super::schedule::Piece;
use crate::kernel::{Arguments, BatchAxis};

pub struct Dispatch<'a> {
    /// The pass's number in its recipe.
    pub number: usize,
    pub pass: &'a Pass,
    pub(super) lines: Lines,
    max_workgroups: usize,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(
        number: usize,
        pass: &'a Pass,
        pieces: &[Piece],
        max_workgroups: usize,
    ) -> Self {
        let mut lines = pass.lines.clone();
        for Piece { axis, range, reused } in pieces {
            lines.narrow(*axis, range.clone(), *reused);
        }
        Self { number, pass, lines, max_workgroups }
    }

    /// The bytes that each port reaches, counted from the start of its role's data.
    pub fn byte_ranges(&self) -> Vec<Range<u64>> {
        self.lines.byte_ranges()
    }

    /// Workgroups along x and y, with as few to spare as may be.
    pub fn grid(&self) -> [u32; 2] {
        let workgroups = self.lines.count().div_ceil(self.pass.kernel.tile.lines);
        let rows = workgroups.div_ceil(self.max_workgroups);
        [workgroups.div_ceil(rows) as u32, rows as u32]
    }

    /// `bases` are the bytes from the start of each port's binding to the start of its role's data.
    pub fn arguments(&self, bases: &[i64]) -> Arguments {
        let (lines, kernel) = (&self.lines, &self.pass.kernel);
        let (along, mut batch) = lines.axes(&self.pass.shrinking);
        // A short last piece may have fewer axes.
        batch.resize(kernel.batch_axes, Axis::UNIT);

        // Pairs of reals halve a count, and scalar access to complex numbers doubles it.
        let ports = [kernel.input, kernel.output].into_iter().chain(kernel.filter);
        let ports: Vec<_> = lines.ports().zip(ports).collect();
        let in_words = |mut counts: [usize; 4], bases: &[i64]| {
            for (i, (array, port)) in ports.iter().enumerate() {
                let bytes = array.bytes(counts[i]) as i64 + bases.get(i).unwrap_or(&0);
                counts[i] = (bytes / port.word.bytes(lines.precision) as i64) as usize;
            }
            counts.map(|count| count as u32)
        };
        let (mut offsets, mut strides) = ([0, 0, 0, lines.origin.offset], along.strides);
        for (i, (array, _)) in ports.iter().enumerate() {
            offsets[i] = array.address.offset;
            strides[i] = array.whole.map_or(strides[i], |whole| whole.stride);
        }
        let batch_axis = |axis: Axis| BatchAxis {
            strides: in_words(axis.strides, &[]),
            length: axis.length as u32,
        };
        Arguments {
            offsets: in_words(offsets, bases),
            strides: in_words(strides, &[]),
            scale: lines.scale,
            inverse: lines.inverse,
            lines: lines.count() as u32,
            grid_width: self.grid()[0],
            batch: batch.into_iter().map(batch_axis).collect(),
        }
    }
}
