//! Consecutive passes that share a dispatch.

use std::ops::Range;
use std::time::Duration;

use super::dispatch::Dispatch;
use super::pass::Pass;
use crate::ir::{FusedArguments, FusedKernel, PassArguments, Shader};
use crate::planner::subproblem::{PerPort, Slabs};

/// The number of dispatches that fused passes take: the fused one, and its clean-up.
pub const DISPATCHES_OF_A_FUSION: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Fusion {
    /// The indices of the passes in their plan.
    pub passes: Range<usize>,
    pub kernel: FusedKernel,
    pub(in crate::planner) slabs: Slabs,
    /// How far each pass trails the one before it, in tiles.
    pub(in crate::planner) lag: usize,
    pub(in crate::planner) max_polls: u32,
}

/// The passes of a [`Fusion`], applied to one chunk of the data.
pub struct FusedDispatch<'a> {
    pub fusion: &'a Fusion,
    pub passes: Vec<Dispatch<'a>>,
}

impl Fusion {
    /// Returns the fused shader and that of its clean-up.
    pub fn shaders(&self) -> [Shader; DISPATCHES_OF_A_FUSION] {
        [Shader::Fused(self.kernel.clone()), Shader::CleanUp(self.kernel.clone())]
    }
}

/// Returns the number of tiles that a pass has in one slab.
pub fn tiles_in_a_slab(pass: &Pass, slabs: &Slabs) -> usize {
    slabs.first_of(&pass.subproblem).line_count().div_ceil(pass.kernel.tile.lines)
}

impl FusedDispatch<'_> {
    /// Returns the kernel's uniform. Each pass has its `bases`, as for [`Dispatch::arguments`].
    pub fn arguments(&self, bases: &[PerPort<i64>]) -> FusedArguments {
        let Fusion { slabs, lag, max_polls, .. } = self.fusion;
        let counts = slabs.counts(&self.passes[0].subproblem);
        let of_pass = |(pass, &bases)| self.pass_arguments(pass, bases);
        FusedArguments {
            slab_counts: std::array::from_fn(|i| counts.get(i).map_or(1, |&count| count as u32)),
            lag: *lag as u32,
            max_polls: *max_polls,
            passes: self.passes.iter().zip(bases).map(of_pass).collect(),
        }
    }

    pub fn bytes_moved(&self) -> u64 {
        self.passes.iter().map(Dispatch::bytes_moved).sum()
    }

    /// Returns the estimated time of the passes without fusion, which is an upper bound.
    pub fn estimated_time(&self) -> Duration {
        self.passes.iter().map(Dispatch::estimated_time).sum()
    }

    fn pass_arguments(&self, pass: &Dispatch<'_>, bases: PerPort<i64>) -> PassArguments {
        let slabs = &self.fusion.slabs;
        let first_slab = pass.with_subproblem(slabs.first_of(&pass.subproblem));
        let last_width = slabs.last_width(&pass.subproblem);
        let in_last_slab = |length: usize| (length / slabs.width * last_width) as u32;
        // Only the axis along which the slabs are cut is dynamic, so that marks the length to change.
        let (_, batch_axes) = first_slab.subproblem.kernel_axes(&slabs.axes[..1]);
        let last_length = |i: usize| match batch_axes.get(i) {
            Some(axis) if axis.is_dynamic => in_last_slab(axis.length),
            axis => axis.map_or(1, |axis| axis.length as u32),
        };
        let slab_stride = |i: usize| match slabs.axes.get(i) {
            Some(&axis) => pass.step_along(axis, if i == 0 { slabs.width } else { 1 }),
            None => [0; 4],
        };
        PassArguments {
            first_slab: first_slab.arguments_along(bases, &slabs.axes[..1]),
            slab_strides: std::array::from_fn(slab_stride),
            last_lengths: std::array::from_fn(last_length),
            last_lines: in_last_slab(first_slab.subproblem.line_count()),
            tiles: tiles_in_a_slab(pass.pass, slabs) as u32,
        }
    }
}
