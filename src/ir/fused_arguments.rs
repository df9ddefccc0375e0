//! The contents of a fused kernel's uniform buffer.

use super::arguments::{Arguments, align, push_integers};
use super::fused_kernel::FusedKernel;
use crate::Precision;

/// The most axes along which slabs are numbered.
pub const MAX_SLAB_AXES: usize = 3;

/// The most batch axes that a pass may have within one slab.
pub const MAX_AXES_IN_A_SLAB: usize = 4;

/// The values that may differ between two dispatches of one fused kernel. It matches
/// `shaders/fusion.wgsl`, which explains each field.
#[derive(Clone, Debug, PartialEq)]
pub struct FusedArguments {
    pub slab_counts: [u32; MAX_SLAB_AXES],
    /// The lag, as a number of tiles.
    pub lag: u32,
    pub max_polls: u32,
    pub passes: Vec<PassArguments>,
}

/// The arguments of one of the fused passes.
#[derive(Clone, Debug, PartialEq)]
pub struct PassArguments {
    /// The arguments of a dispatch over the first slab alone.
    pub first_slab: Arguments,
    pub slab_strides: [[u32; 4]; MAX_SLAB_AXES],
    pub last_lengths: [u32; MAX_AXES_IN_A_SLAB],
    pub last_lines: u32,
    pub tiles: u32,
}

impl FusedArguments {
    /// Returns arguments without a slab, so that a dispatch runs no pass.
    pub fn idle(kernel: &FusedKernel) -> Self {
        let passes = kernel.passes.iter().map(|pass| PassArguments {
            first_slab: Arguments::idle(pass.kernel.batch_axes),
            slab_strides: Default::default(),
            last_lengths: Default::default(),
            last_lines: 0,
            tiles: 1,
        });
        Self { slab_counts: [0; MAX_SLAB_AXES], lag: 0, max_polls: 0, passes: passes.collect() }
    }

    pub fn slabs(&self) -> u32 {
        self.slab_counts.iter().product()
    }

    /// Returns the most tiles that any pass has in one slab.
    fn grid_width(&self) -> u32 {
        self.passes.iter().map(|pass| pass.tiles).max().unwrap_or(1)
    }

    /// Returns the fused dispatch's workgroups along x and y. The rows after the last slab's are those
    /// in which the later passes catch up.
    pub fn grid(&self) -> [u32; 2] {
        let lag_of_last_pass = self.lag * (self.passes.len() as u32 - 1);
        [self.grid_width(), self.slabs() + lag_of_last_pass.div_ceil(self.grid_width())]
    }

    /// Returns the size of the buffer of counters. It has one word of its own, and for each slab a
    /// counter and a word for each tile.
    pub fn progress_bytes(&self) -> u64 {
        let words = 1 + u64::from(self.slabs()) * (1 + u64::from(self.grid_width()));
        words * size_of::<u32>() as u64
    }

    /// Returns the contents of the uniform buffer.
    pub fn bytes(&self, precision: Precision) -> Vec<u8> {
        let (mut bytes, width) = (Vec::new(), self.grid_width());
        push_integers(&mut bytes, &self.slab_counts);
        push_integers(&mut bytes, &[self.slabs(), width, self.max_polls]);
        align(&mut bytes);
        let mut earlier_tiles = 0;
        for (index, pass) in (0..).zip(&self.passes) {
            let lag = index * self.lag;
            push_integers(&mut bytes, pass.slab_strides.as_flattened());
            push_integers(&mut bytes, &pass.last_lengths);
            push_integers(&mut bytes, &[pass.first_slab.lines, pass.last_lines]);
            push_integers(&mut bytes, &[pass.tiles, earlier_tiles, lag / width, lag % width]);
            align(&mut bytes);
            earlier_tiles += pass.tiles;
        }
        bytes.extend(self.passes.iter().flat_map(|pass| pass.first_slab.bytes(precision)));
        bytes
    }
}
