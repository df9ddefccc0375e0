//! Cuts the data of fused passes into slabs, which go through all those passes independently.

use super::array::packed_bytes;
use super::definition::Subproblem;
use crate::ir::MAX_SLAB_AXES;
use crate::side::Side;
use crate::target::DeviceProfile;

/// A slab has `width` indices along the first of the `axes`, and one index along each of the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Slabs {
    pub axes: Vec<usize>,
    pub width: usize,
}

impl Slabs {
    /// Cuts along as few of the `independent` axes as it takes to reach the profile's size of a slab.
    /// They are listed outermost first. `tile_lines` has the lines in a tile of each pass.
    pub fn choose(
        passes: &[&Subproblem],
        tile_lines: &[usize],
        independent: &[usize],
        profile: &DeviceProfile,
    ) -> Option<Self> {
        let target_bytes = profile.fusion.slab_bytes;
        let mut slabs = Self { axes: Vec::new(), width: 1 };
        for &axis in independent.iter().take(MAX_SLAB_AXES) {
            slabs.axes.insert(0, axis);
            if slabs.bytes(passes) <= 2 * target_bytes {
                break;
            }
        }
        let &axis = slabs.axes.first()?;
        let for_size = (target_bytes / slabs.bytes(passes)) as usize;
        let for_coalescing = passes
            .iter()
            .zip(tile_lines)
            .map(|(pass, &lines)| min_width(pass, axis, lines, profile));
        slabs.width = for_coalescing.fold(for_size, usize::max).next_power_of_two();
        if slabs.width >= passes[0].shape[axis] {
            let outer = &independent[..slabs.axes.len() - 1];
            return Self::choose(passes, tile_lines, outer, profile);
        }
        Some(slabs)
    }

    /// Returns the first slab of a pass. It has the full width, even if the pass has less.
    pub fn first_of(&self, pass: &Subproblem) -> Subproblem {
        let mut slab = pass.clone();
        self.axes.iter().for_each(|&axis| slab.shape[axis] = 1);
        slab.shape[self.axes[0]] = self.width;
        slab
    }

    /// Returns the number of slabs along each axis.
    pub fn counts(&self, pass: &Subproblem) -> Vec<usize> {
        let mut counts = Vec::from_iter(self.axes.iter().map(|&axis| pass.shape[axis]));
        counts[0] = counts[0].div_ceil(self.width);
        counts
    }

    /// Returns the number of slabs in all.
    pub fn count(&self, pass: &Subproblem) -> usize {
        self.counts(pass).iter().product()
    }

    /// Returns the width of the last slab along the first axis.
    pub fn last_width(&self, pass: &Subproblem) -> usize {
        (pass.shape[self.axes[0]] - 1) % self.width + 1
    }

    /// Returns the most bytes that one of the `passes` leaves for the next in one slab.
    pub fn bytes(&self, passes: &[&Subproblem]) -> u64 {
        let earlier = passes[..passes.len() - 1].iter();
        earlier.map(|pass| output_bytes(&self.first_of(pass))).max().unwrap_or(0)
    }

    /// Returns the bytes that have to stay in the cache, which are one slab between each two `passes`.
    pub fn bytes_in_cache(&self, passes: &[&Subproblem]) -> u64 {
        self.bytes(passes) * (passes.len() as u64 - 1)
    }
}

pub fn output_bytes(pass: &Subproblem) -> u64 {
    packed_bytes(&pass.memory_shape(Side::Output), pass.arrays.output.stored_type())
}

/// Returns the fewest indices along `axis` that fill a cache line on both sides. If the lines of a tile
/// follow one another along that axis, they also have to fill a tile.
fn min_width(pass: &Subproblem, axis: usize, tile_lines: usize, profile: &DeviceProfile) -> usize {
    let cache_line = profile.hardware.cache_line_bytes as u64;
    let strides = pass.arrays.iter().map(|array| array.bytes(array.stride(axis)));
    let for_cache_lines = strides.filter_map(|stride| cache_line.checked_div(stride)).max();
    let (_, batch_axes) = pass.kernel_axes(&[]);
    let is_innermost = batch_axes[0].strides == pass.kernel_axis(axis, &[]).strides;
    (for_cache_lines.unwrap_or(0) as usize).max(if is_innermost { tile_lines } else { 1 })
}
