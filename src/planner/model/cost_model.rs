//! Answers the planner's questions about lines, and caches the answers.

use super::config::KernelConfig;
use super::config_search::{all_configs, best_config};
use super::cost::{WithCost, cheapest};
use super::decomposition::{Decomposition, DecompositionSearch};
use super::fused_tiles::{FusedTiles, fused_tiles};
use super::line::Line;
use super::memo::Memo;
use super::spec::KernelSpec;
use super::splits::SearchWidth;
use crate::target::DeviceProfile;

/// The spec, the radices and the points per thread of each of several kernels. Fusion uses nothing else.
type FusionKey = Vec<(KernelSpec, Vec<usize>, usize)>;

/// Finds the cheapest kernels and decompositions for lines on one device.
pub struct CostModel {
    pub profile: DeviceProfile,
    best_configs: Memo<KernelSpec, Option<WithCost<KernelConfig>>>,
    best_decompositions: Memo<(Line, bool), Option<WithCost<Decomposition>>>,
    best_fused_tiles: Memo<FusionKey, Option<WithCost<FusedTiles>>>,
}

impl CostModel {
    pub fn new(profile: DeviceProfile) -> Self {
        Self {
            profile,
            best_configs: Memo::default(),
            best_decompositions: Memo::default(),
            best_fused_tiles: Memo::default(),
        }
    }

    /// Returns the cheapest kernel for the [canonical](Line::canonical) line, or `None` if no kernel
    /// can hold the whole line.
    pub fn best_kernel(&self, line: Line) -> Option<WithCost<KernelConfig>> {
        let specs = KernelSpec::all_for(line.canonical(), &self.profile);
        cheapest(specs.into_iter().filter_map(|spec| {
            self.best_configs.get_or_compute(spec, || best_config(spec, &self.profile))
        }))
    }

    /// Returns the cost of the [best kernel](Self::best_kernel).
    pub fn kernel_cost(&self, line: Line) -> Option<f64> {
        self.best_kernel(line).map(|(cost, _)| cost)
    }

    /// Returns whether even the [best kernel](Self::best_kernel) is predicted to spill registers.
    pub fn spills(&self, line: Line) -> bool {
        self.best_kernel(line).is_some_and(|(_, config)| config.spills(&self.profile))
    }

    /// Returns every kernel that can hold the whole canonical line.
    pub fn all_kernels(&self, line: Line) -> Vec<WithCost<KernelConfig>> {
        let specs = KernelSpec::all_for(line.canonical(), &self.profile);
        specs.into_iter().flat_map(|spec| all_configs(spec, &self.profile)).collect()
    }

    /// Returns the cheapest workgroup that the kernels can share, if there is any.
    pub fn best_fused_tiles(&self, kernels: &[KernelConfig]) -> Option<WithCost<FusedTiles>> {
        let key_of = |kernel: &KernelConfig| {
            (kernel.spec, kernel.radices.clone(), kernel.points_per_thread())
        };
        let key = kernels.iter().map(key_of).collect();
        self.best_fused_tiles.get_or_compute(key, || cheapest(fused_tiles(kernels, &self.profile)))
    }

    /// Returns the cheapest way to divide the canonical line into passes, if there is any.
    pub fn best_decomposition(&self, line: Line) -> Option<WithCost<Decomposition>> {
        self.best_decomposition_with_fusion(line, false)
    }

    /// Like [`best_decomposition`](Self::best_decomposition). If the line `is_fusable`, two passes cost less.
    pub fn best_decomposition_with_fusion(
        &self,
        line: Line,
        is_fusable: bool,
    ) -> Option<WithCost<Decomposition>> {
        let line = line.canonical();
        let best = || cheapest(self.search(line, SearchWidth::NARROW, is_fusable));
        self.best_decompositions.get_or_compute((line, is_fusable), best)
    }

    /// Returns the decompositions of a canonical line that a search of this width finds.
    pub fn decompositions(&self, line: Line, width: SearchWidth) -> Vec<WithCost<Decomposition>> {
        self.search(line, width, false)
    }

    fn search(
        &self,
        line: Line,
        width: SearchWidth,
        is_fusable: bool,
    ) -> Vec<WithCost<Decomposition>> {
        let search = DecompositionSearch {
            line: line.with_full_storage(),
            profile: &self.profile,
            width,
            is_fusable,
            kernel_cost: &|line| self.kernel_cost(line),
        };
        search.run()
    }
}
