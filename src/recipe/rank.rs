//! Takes a problem of any rank as sweeps, each along one axis of the whole array, or a block of them.
//!
//! The first sweep goes from the input to the output and the others stay there. A real output is
//! too small for that, so the complex sweeps go to scratch, or stay in a C2R's input if they may.

use std::cmp::Reverse;

use super::array::{Array, Role};
use super::draft::{Claim, Draft, packed_bytes};
use super::lines::Lines;
use super::schedule::Schedule;
use super::shape::SECTOR_BYTES;
use crate::Result;
use crate::transform::{Kind, Problem, are_distinct};

impl Draft<'_> {
    pub fn all_axes(&mut self) -> Result<Schedule> {
        let problem = self.problem;
        let [input, output] = [0, 1].map(|side| Array::of(problem, side));
        let may_overwrite = problem.kind == Kind::C2r
            && problem.overwrite_input
            && are_distinct(problem.input.shape(), problem.input.strides());
        let at_hand = output.as_work().or(input.as_work().filter(|_| may_overwrite));
        let complex = problem.precision.complex();
        let scratch =
            |role, piece: &[usize]| input.packed(role, complex, &spectrum(problem, piece));
        let between = at_hand.clone().unwrap_or_else(|| scratch(Role::Scratch(0), problem.shape()));
        let blocks = self.sweep_order([&input, &between, &output]);
        if at_hand.is_some() || blocks.len() == 1 {
            return self.sweeps(problem.shape(), &blocks, [&input, &between, &output]);
        }

        let mut batch: Vec<_> =
            problem.batch_axes().filter(|_| !problem.transforms_collide()).collect();
        batch.sort_by_key(|&axis| input.stride(axis));
        let bytes = |piece: &[usize]| packed_bytes(&spectrum(problem, piece), complex);
        let claim = Claim { shape: problem.shape(), axes: &batch, bytes: &bytes, room: u64::MAX };
        self.through_scratch(claim, |draft, piece, role| {
            // This spectrum is over half of the problem's size, and all scratch should be within that.
            draft.room = draft.room.min(bytes(piece) / 4);
            draft.sweeps(piece, &blocks, [&input, &scratch(role, piece), &output])
        })
    }

    /// The complex axes, and a real transform's halved one. Axes of one point need no sweep.
    fn swept_axes(&self) -> (Vec<usize>, Option<usize>) {
        let (problem, mut axes) = (self.problem, self.problem.axes.clone());
        let halved = if matches!(problem.kind, Kind::C2c { .. }) { None } else { axes.pop() };
        axes.retain(|&axis| problem.shape()[axis] > 1 || problem.window(axis).is_some());
        if halved.is_none() && axes.is_empty() {
            axes.push(problem.axes[0]);
        }
        (axes, halved)
    }

    /// The axes of each sweep. The halved one comes at the real end.
    fn sweep_order(&self, arrays: [&Array; 3]) -> Vec<Vec<usize>> {
        let (problem, between) = (self.problem, arrays[1]);
        let ((axes, halved), shape) = (self.swept_axes(), &spectrum(problem, problem.shape()));
        let mut blocks = self.blocks(shape, &axes, arrays);
        // A long line may take several passes, which need no scratch only in the sweep that moves
        // the data. Otherwise a strided line runs best in that sweep, unless its rows split sectors:
        // then it has to write where it has just read.
        let long = self.planner.limits.longest_line(problem.precision) / 4;
        let splits_sectors = |axis| {
            between.stride(axis) > 1
                && between.bytes(between.stride(axis)) % SECTOR_BYTES as u64 != 0
        };
        blocks.sort_by_key(|block| {
            let (axis, length) = (block[0], shape[block[0]]);
            let is_long = length > long;
            Reverse((is_long, is_long || !splits_sectors(axis), length, arrays[0].stride(axis)))
        });
        let at = if problem.kind == Kind::R2c { 0 } else { blocks.len() };
        blocks.splice(at..at, halved.map(|axis| vec![axis]));
        blocks
    }

    fn sweeps(
        &mut self,
        shape: &[usize],
        blocks: &[Vec<usize>],
        [input, between, output]: [&Array; 3],
    ) -> Result<Schedule> {
        let (problem, mut sweeps) = (self.problem, Vec::new());
        let (complex, spectrum) =
            (Kind::C2c { inverse: problem.kind.is_inverse() }, spectrum(problem, shape));
        for (i, block) in blocks.iter().enumerate() {
            let (axis, last) = (block[0], i + 1 == blocks.len());
            let arrays =
                [if i == 0 { input } else { between }, if last { output } else { between }];
            let (kind, shape) = match problem.kind {
                Kind::R2c if i == 0 => (Kind::R2c, shape.to_vec()),
                Kind::C2r if last => (Kind::C2r, shape.to_vec()),
                _ => (complex, spectrum.clone()),
            };
            let sweep =
                Lines::transform(kind, problem.precision, shape, axis, arrays.map(Array::clone));
            let sweep = sweep.with_outer_axes(&block[1..]);
            let sweep = self.window_of(block).iter().fold(sweep, Lines::with_window);
            let sweep = Lines { scale: if last { problem.scale } else { 1.0 }, ..sweep };
            sweeps.push(if block.len() > 1 {
                self.in_one_kernel(sweep)?
            } else {
                self.sweep(sweep)?
            });
        }
        Ok(Schedule::Sequence(sweeps))
    }
}

/// The shape of the complex side, for a piece of the problem.
fn spectrum(problem: &Problem, piece: &[usize]) -> Vec<usize> {
    let (mut shape, halved) = (piece.to_vec(), problem.axes[problem.axes.len() - 1]);
    if matches!(problem.kind, Kind::R2c | Kind::C2r) {
        shape[halved] = shape[halved] / 2 + 1;
    }
    shape
}
