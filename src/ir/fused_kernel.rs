//! The description of a compute shader that runs several passes in one dispatch.

use super::binding::Access;
use super::kernel::Kernel;
use crate::Precision;
use crate::side::Io;

/// The kernels of consecutive passes. They have equally many threads, and the same kind of word in
/// workgroup memory. `shaders/fusion.wgsl` explains how they share a dispatch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FusedKernel {
    pub passes: Vec<FusedPass>,
    /// The number of axes along which the slabs are numbered.
    pub slab_axes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FusedPass {
    /// Its batch axes are those within one slab.
    pub kernel: Kernel,
    /// The [data buffer](FusedBinding::Data) of each side.
    pub buffers: Io<usize>,
}

/// A buffer that a fused kernel binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FusedBinding {
    /// The uniform buffer of [`FusedArguments`](super::FusedArguments).
    Arguments,
    /// The counters through which the workgroups wait for each other.
    Progress,
    /// The input, the output or the scratch. They are numbered in the order of their first use.
    Data(usize),
    /// The tables of the pass with this index.
    Tables(usize),
    /// The filter of the pass with this index.
    Filter(usize),
}

impl FusedKernel {
    pub fn precision(&self) -> Precision {
        self.passes[0].kernel.precision
    }

    pub fn threads(&self) -> usize {
        self.passes[0].kernel.tile.threads
    }

    /// Returns the bindings, in the order of their binding numbers.
    pub fn bindings(&self) -> Vec<FusedBinding> {
        let last_buffer = self.passes.iter().flat_map(|pass| pass.buffers.iter().copied()).max();
        let mut bindings = vec![FusedBinding::Arguments, FusedBinding::Progress];
        bindings.extend((0..=last_buffer.unwrap_or(0)).map(FusedBinding::Data));
        for (index, FusedPass { kernel, .. }) in self.passes.iter().enumerate() {
            bindings.extend((!kernel.tables().is_empty()).then_some(FusedBinding::Tables(index)));
            bindings.extend(kernel.filter.is_some().then_some(FusedBinding::Filter(index)));
        }
        bindings
    }

    pub fn access(&self, binding: FusedBinding) -> Access {
        let is_written = |buffer| self.passes.iter().any(|pass| pass.buffers.output == buffer);
        match binding {
            FusedBinding::Arguments => Access::Uniform,
            FusedBinding::Progress => Access::ReadWrite,
            FusedBinding::Data(buffer) if is_written(buffer) => Access::ReadWrite,
            FusedBinding::Data(_) | FusedBinding::Tables(_) | FusedBinding::Filter(_) => {
                Access::Read
            }
        }
    }

    /// Returns whether one pass leaves results for the next in this data buffer.
    pub fn holds_intermediates(&self, buffer: usize) -> bool {
        self.passes[1..].iter().any(|pass| pass.buffers.input == buffer)
    }
}
