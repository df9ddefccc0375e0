//! Takes a problem of any rank as sweeps, each along one axis of the whole array.
//!
//! The first sweep goes from the input to the output and the others stay there. A real output is
//! too small for that, so the complex sweeps go to scratch, or stay in a C2R's input if they may.

use std::cmp::Reverse;

use super::array::Array;
use super::draft::{Claim, Draft, packed_bytes};
use super::lines::Lines;
use super::schedule::Schedule;
use crate::Result;
use crate::transform::{Kind, are_distinct};

impl Draft<'_> {
    pub fn all_axes(&mut self) -> Result<Schedule> {
        let problem = self.problem;
        let [input, output] = [0, 1].map(|side| Array::of(problem, side));
        let axes = self.sweep_order(&input);
        if axes.len() == 1 {
            return self.sweeps(problem.shape(), &axes, [&input, &output, &output]);
        }
        let may_overwrite = problem.kind == Kind::C2r
            && problem.overwrite_input
            && are_distinct(problem.input.shape(), problem.input.strides());
        if let Some(between) = output.as_work().or(input.as_work().filter(|_| may_overwrite)) {
            return self.sweeps(problem.shape(), &axes, [&input, &between, &output]);
        }

        let mut batch: Vec<_> =
            problem.batch_axes().filter(|_| !problem.transforms_collide()).collect();
        batch.sort_by_key(|&axis| input.stride(axis));
        let spectrum = |piece: &[usize]| match problem.kind {
            Kind::R2c => halved(piece, &axes[..1]),
            Kind::C2r => halved(piece, &axes),
            _ => piece.to_vec(),
        };
        let complex = problem.precision.complex();
        let bytes = |piece: &[usize]| packed_bytes(&spectrum(piece), complex);
        let claim = Claim { shape: problem.shape(), axes: &batch, bytes: &bytes, room: u64::MAX };
        self.through_scratch(claim, |draft, piece, role| {
            // This spectrum is over half of the problem's size, and all scratch should be within that.
            draft.room = draft.room.min(bytes(piece) / 4);
            draft.sweeps(
                piece,
                &axes,
                [&input, &input.packed(role, complex, &spectrum(piece)), &output],
            )
        })
    }

    /// A real transform's halved axis comes at its real end. Axes of one point need no sweep.
    fn sweep_order(&self, input: &Array) -> Vec<usize> {
        let (problem, mut axes) = (self.problem, self.problem.axes.clone());
        let halved = if matches!(problem.kind, Kind::C2c { .. }) { None } else { axes.pop() };
        axes.retain(|&axis| problem.shape()[axis] > 1 || problem.window(axis).is_some());
        // The longest line is the likeliest to take several passes, which need no scratch only in
        // the sweep that moves the data. Of equal lines, the strided one is.
        axes.sort_by_key(|&axis| Reverse((problem.shape()[axis], input.stride(axis))));
        match halved {
            Some(halved) if problem.kind == Kind::R2c => axes.insert(0, halved),
            Some(halved) => axes.push(halved),
            None if axes.is_empty() => axes.push(problem.axes[0]),
            None => {}
        }
        axes
    }

    fn sweeps(
        &mut self,
        shape: &[usize],
        axes: &[usize],
        [input, between, output]: [&Array; 3],
    ) -> Result<Schedule> {
        let problem = self.problem;
        let complex = Kind::C2c { inverse: problem.kind.is_inverse() };
        let mut sweeps = Vec::new();
        for (i, &axis) in axes.iter().enumerate() {
            let last = i + 1 == axes.len();
            let arrays =
                [if i == 0 { input } else { between }, if last { output } else { between }];
            let (kind, shape) = match problem.kind {
                Kind::R2c if i > 0 => (complex, halved(shape, &axes[..1])),
                Kind::C2r if !last => (complex, halved(shape, axes)),
                kind => (kind, shape.to_vec()),
            };
            let sweep =
                Lines::transform(kind, problem.precision, shape, axis, arrays.map(Array::clone));
            let sweep = problem.window(axis).into_iter().fold(sweep, Lines::with_window);
            sweeps.push(
                self.sweep(Lines { scale: if last { problem.scale } else { 1.0 }, ..sweep })?,
            );
        }
        Ok(Schedule::Sequence(sweeps))
    }
}

/// The shape of the spectrum, if the last of `axes` is the halved one.
fn halved(shape: &[usize], axes: &[usize]) -> Vec<usize> {
    let (mut shape, axis) = (shape.to_vec(), axes[axes.len() - 1]);
    shape[axis] = shape[axis] / 2 + 1;
    shape
}
