//! Takes a problem of any rank as sweeps, each along one axis of the whole array.
//!
//! The first sweep goes from the input to the output and the others stay there. A C2R's output is
//! too small for that, so its complex sweeps stay in the input if they may, and else in scratch.

use std::cmp::Reverse;

use super::array::{Array, Role};
use super::draft::{Claim, Draft, packed_bytes};
use super::lines::Lines;
use super::schedule::Schedule;
use crate::Result;
use crate::transform::{Kind, Placement, are_distinct};

impl Draft<'_> {
    pub fn all_axes(&mut self) -> Result<Schedule> {
        let problem = self.problem;
        let (input, output) =
            (Array::of(Role::Input, &problem.input), Array::of(Role::Output, &problem.output));
        let axes = self.sweep_order(&input);
        if problem.kind != Kind::C2r || axes.len() == 1 {
            return self.sweeps(problem.shape(), &axes, [&input, &output, &output]);
        }
        let may_overwrite = problem.overwrite_input || problem.placement == Placement::InPlace;
        if may_overwrite && are_distinct(problem.input.shape(), problem.input.strides()) {
            return self.sweeps(problem.shape(), &axes, [&input, &input, &output]);
        }

        let mut batch: Vec<_> = problem.batch_axes().filter(|_| !problem.sides_meet()).collect();
        batch.sort_by_key(|&axis| input.stride(axis));
        let bytes = |piece: &[usize]| packed_bytes(&halved(piece, &axes), input.element);
        let claim = Claim { shape: problem.shape(), axes: &batch, bytes: &bytes, room: u64::MAX };
        self.through_scratch(claim, |draft, piece, role| {
            // This spectrum is over half of the problem's size, and all scratch should be within that.
            draft.room = draft.room.min(bytes(piece) / 4);
            let spectrum = input.packed(role, input.element, &halved(piece, &axes));
            draft.sweeps(piece, &axes, [&input, &spectrum, &output])
        })
    }

    /// A real transform's halved axis comes at its real end. Axes of one point need no sweep.
    fn sweep_order(&self, input: &Array) -> Vec<usize> {
        let (problem, mut axes) = (self.problem, self.problem.axes.clone());
        let halved = if matches!(problem.kind, Kind::C2c { .. }) { None } else { axes.pop() };
        axes.retain(|&axis| problem.shape()[axis] > 1);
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
