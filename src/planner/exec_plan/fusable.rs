//! Consecutive passes that could share a dispatch, and the choices for doing so.

use std::ops::Range;

use crate::planner::choice::FusionChoice;
use crate::planner::model::{CostModel, FusedTiles, KernelConfig, WithCost, fused_tiles};
use crate::problem::{FourierKind, Problem};
use crate::target::DeviceProfile;

#[derive(Clone, Debug, PartialEq)]
pub struct FusablePasses {
    /// The indices of the passes in their plan.
    pub passes: Range<usize>,
    /// The axes along which the passes are independent, outermost first.
    pub independent_axes: Vec<usize>,
    /// The kernels that the passes have without fusion.
    pub kernels: Vec<KernelConfig>,
    /// The position of the passes, as a [`FusionChoice`] gives it.
    position: usize,
    /// Whether the plan is that of a C2R, whose choices list the passes backwards.
    is_reversed: bool,
}

impl FusablePasses {
    /// The passes start with number `first` of the plan's `pass_count`.
    pub fn new(
        problem: &Problem,
        first: usize,
        pass_count: usize,
        kernels: Vec<KernelConfig>,
        independent_axes: Vec<usize>,
    ) -> Self {
        let passes = first..first + kernels.len();
        let is_reversed = problem.operation.fourier_kind() == Some(FourierKind::C2r);
        let position = if is_reversed { pass_count - passes.end } else { first };
        Self { passes, independent_axes, kernels, position, is_reversed }
    }

    pub fn is_subject_of(&self, choice: &FusionChoice) -> bool {
        choice.first_pass == self.position && choice.workgroup.tiles.len() == self.passes.len()
    }

    /// Returns the kernels of the passes with the choice's tiles, or `None` if those do not fit.
    pub fn configs(
        &self,
        choice: &FusionChoice,
        profile: &DeviceProfile,
    ) -> Option<Vec<KernelConfig>> {
        self.in_other_order(choice.workgroup.clone()).apply(&self.kernels, profile)
    }

    /// Returns the workgroup that the cost model prefers, as a choice.
    pub fn best_choice(&self, cost_model: &CostModel) -> Option<WithCost<FusionChoice>> {
        let (cost, workgroup) = cost_model.best_fused_tiles(&self.kernels)?;
        Some((cost, self.choice(workgroup, cost_model.profile.fusion.lag_bytes)))
    }

    /// Returns every workgroup that the passes could share, as a choice with this lag.
    pub fn all_choices(
        &self,
        lag_bytes: u64,
        profile: &DeviceProfile,
    ) -> Vec<WithCost<FusionChoice>> {
        let all = fused_tiles(&self.kernels, profile).into_iter();
        all.map(|(cost, workgroup)| (cost, self.choice(workgroup, lag_bytes))).collect()
    }

    fn choice(&self, workgroup: FusedTiles, lag_bytes: u64) -> FusionChoice {
        FusionChoice {
            first_pass: self.position,
            workgroup: self.in_other_order(workgroup),
            lag_bytes,
        }
    }

    /// Converts between the order in which the passes run and that in which a choice lists them.
    fn in_other_order(&self, mut workgroup: FusedTiles) -> FusedTiles {
        if self.is_reversed {
            workgroup.tiles.reverse();
        }
        workgroup
    }
}
