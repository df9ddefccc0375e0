//! The kinds of compute shader that a plan can have.

use super::fused_kernel::FusedKernel;
use super::kernel::Kernel;
use crate::Precision;

/// Everything that decides the text of one WGSL module, so equal shaders share a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shader {
    /// Runs one pass.
    Plain(Box<Kernel>),
    /// Runs several passes in one dispatch.
    Fused(FusedKernel),
    /// Runs the tiles that the fused shader of the same kernel has abandoned.
    CleanUp(FusedKernel),
}

impl From<Kernel> for Shader {
    fn from(kernel: Kernel) -> Self {
        Self::Plain(Box::new(kernel))
    }
}

impl Shader {
    /// Returns the kernel of each pass.
    pub fn kernels(&self) -> Vec<&Kernel> {
        match self {
            Self::Plain(kernel) => vec![kernel],
            Self::Fused(fused) | Self::CleanUp(fused) => {
                fused.passes.iter().map(|pass| &pass.kernel).collect()
            }
        }
    }

    pub fn has_callback(&self) -> bool {
        self.kernels().iter().any(|kernel| kernel.callback().is_some())
    }

    pub fn precision(&self) -> Precision {
        self.kernels()[0].precision
    }
}
