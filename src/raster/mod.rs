//! The same transforms as render passes, for cards without compute shaders.
//!
//! An array lies in a texture, row after row. A pass draws one array from the one before it, and
//! each of its fragments computes one point. A fragment writes nothing but its own texel and shares
//! nothing with its neighbours, so a pass has at most one Stockham stage.

mod chain;
mod draw;
mod explain;
mod recipe;
mod shader;
mod sheet;

pub use draw::{Draw, Pipeline};
pub use recipe::{Menu, Pass, Recipe};
pub use sheet::{Sheet, Sheets};

/// The largest texture that an array may fill.
#[derive(Clone, Copy, Debug)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
}

impl Canvas {
    /// As wide as the oldest cards allow. A power of two spares the shaders their divisions.
    const WIDEST: u32 = 8192;

    pub fn of(limits: &wgpu::Limits) -> Self {
        let side = limits.max_texture_dimension_2d.max(1);
        Self { width: 1 << side.min(Self::WIDEST).ilog2(), height: side as usize }
    }

    fn texels(self) -> usize {
        self.width * self.height
    }
}
