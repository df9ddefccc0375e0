//! Lists the tiles with which several kernels can share a dispatch.
//!
//! Fused kernels share their threads and their workgroup memory. Each keeps its radices, and so its
//! arithmetic and its tables.

use super::config::KernelConfig;
use super::config_search::{fits_a_workgroup, for_each_exchange};
use super::cost::{WithCost, cheapest};
use super::fused_estimate::{PassEstimate, fused_cost};
use crate::ir::Word;
use crate::target::DeviceProfile;

/// A thread may hold this many points even if it held fewer without fusion. More would make the fused
/// shader slow to compile.
const MAX_POINTS_PER_THREAD: usize = 32;

/// The number of tiles of each pass whose combinations are compared.
const TILES_TRIED: usize = 6;

/// The workgroup of a fused kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct FusedTiles {
    pub threads: usize,
    pub word: Word,
    /// The tile of each pass.
    pub tiles: Vec<TileShape>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileShape {
    pub lines: usize,
    pub slices: usize,
}

impl FusedTiles {
    /// Returns the `kernels` with these tiles, or `None` if one of them does not fit the device.
    pub fn apply(
        &self,
        kernels: &[KernelConfig],
        profile: &DeviceProfile,
    ) -> Option<Vec<KernelConfig>> {
        let with_shape = |(kernel, &shape): (&KernelConfig, &TileShape)| {
            let mut found = None;
            for_each_tile(kernel, self.threads, self.word, profile, |config| {
                found = found
                    .take()
                    .or_else(|| (TileShape::of(config) == shape).then(|| config.clone()));
            });
            found
        };
        kernels.iter().zip(&self.tiles).map(with_shape).collect()
    }
}

impl TileShape {
    fn of(config: &KernelConfig) -> Self {
        Self { lines: config.tile.lines, slices: config.slices }
    }
}

/// Returns the best tiles for each size of workgroup and each kind of word.
pub fn fused_tiles(kernels: &[KernelConfig], profile: &DeviceProfile) -> Vec<WithCost<FusedTiles>> {
    let subgroup = profile.hardware.subgroup_size;
    let sizes = (subgroup..=profile.limits.workgroup_threads).step_by(subgroup);
    let workgroups = sizes.flat_map(|threads| [(threads, Word::Pair), (threads, Word::Scalar)]);
    workgroups
        .filter_map(|(threads, word)| cheapest(all_tiles(kernels, threads, word, profile)))
        .collect()
}

/// Returns the combinations of the passes' most promising tiles in one workgroup.
fn all_tiles(
    kernels: &[KernelConfig],
    threads: usize,
    word: Word,
    profile: &DeviceProfile,
) -> Vec<WithCost<FusedTiles>> {
    let own_points = kernels.iter().map(KernelConfig::points_per_thread);
    let max_points = own_points.fold(MAX_POINTS_PER_THREAD, usize::max);
    let mut combinations = vec![(Vec::new(), Vec::new())];
    for kernel in kernels {
        let mut options = Vec::new();
        for_each_tile(kernel, threads, word, profile, |config| {
            if config.points_per_thread() <= max_points && !config.spills(profile) {
                let estimate = PassEstimate::new(config, profile);
                options.push((
                    fused_cost(&[estimate], threads, profile),
                    TileShape::of(config),
                    estimate,
                ));
            }
        });
        options.sort_by(|a, b| a.0.total_cmp(&b.0));
        options.truncate(TILES_TRIED);
        let extended = combinations.iter().flat_map(|(tiles, estimates)| {
            options.iter().map(move |&(_, tile, estimate)| {
                ([tiles, &[tile][..]].concat(), [estimates, &[estimate][..]].concat())
            })
        });
        combinations = extended.collect();
    }
    let with_cost = |(tiles, estimates): (_, Vec<_>)| {
        (fused_cost(&estimates, threads, profile), FusedTiles { threads, word, tiles })
    };
    combinations.into_iter().map(with_cost).collect()
}

/// Visits the configurations that have the kernel's radices, and these threads and this word.
fn for_each_tile(
    kernel: &KernelConfig,
    threads: usize,
    word: Word,
    profile: &DeviceProfile,
    mut visit: impl FnMut(&KernelConfig),
) {
    let mut config = kernel.clone();
    config.tile.threads = threads;
    for lines in (0..=threads.trailing_zeros()).map(|log2| 1 << log2) {
        config.tile.lines = lines;
        config.choose_staging(&profile.hardware);
        if config.points_per_thread() <= profile.hardware.max_points_per_thread
            && fits_a_workgroup(&config, profile)
        {
            for_each_exchange(&mut config, profile, |config| {
                if config.word == word {
                    visit(config);
                }
            });
        }
    }
}
