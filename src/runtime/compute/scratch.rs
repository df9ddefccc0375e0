//! The buffer in which a plan keeps its temporaries.

use std::sync::{Arc, Mutex};

use crate::Result;
use crate::error::ensure;
use crate::lock::lock;
use crate::problem::Problem;
use crate::runtime::device::buffer;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::label::Label;

#[derive(Clone)]
pub enum Scratch {
    /// The library's buffers, which the plan shares with its clones and its inverse.
    Owned {
        /// The buffer of executions that take one submit.
        common: LazyScratch,
        /// The buffer of executions that take several submits. The user's submits could come
        /// between those, so nothing that the user can record touches this buffer.
        private: LazyScratch,
    },
    /// The user's buffer.
    Lent(wgpu::Buffer),
}

/// A buffer that is allocated at its first use, and replaced when a larger one is needed. Clones
/// share it.
#[derive(Clone, Default)]
pub struct LazyScratch(Arc<Mutex<Option<wgpu::Buffer>>>);

impl Default for Scratch {
    fn default() -> Self {
        Self::Owned { common: LazyScratch::default(), private: LazyScratch::default() }
    }
}

impl Scratch {
    /// Returns scratch that is allocated now, for executions that only one run of the library submits.
    pub fn for_one_run(gpu: &Gpu, plan: &Label, bytes: u64) -> Result<Self> {
        let scratch = LazyScratch::default();
        scratch.buffer(gpu, plan, bytes)?;
        Ok(Self::Owned { common: scratch.clone(), private: scratch })
    }

    /// Returns the buffer for an execution that takes one submit, or `None` if `bytes` is 0.
    pub fn buffer(&self, gpu: &Gpu, plan: &Label, bytes: u64) -> Result<Option<wgpu::Buffer>> {
        match self {
            Self::Owned { common, .. } => common.buffer(gpu, plan, bytes),
            Self::Lent(buffer) => Ok((bytes > 0).then(|| buffer.clone())),
        }
    }

    /// Returns the scratch that can keep results from one submit to the next.
    /// Returns `None` for a buffer that the user supplied.
    pub fn private(&self) -> Option<&LazyScratch> {
        if let Self::Owned { private, .. } = self { Some(private) } else { None }
    }

    pub fn check_holds(&self, bytes: u64, problem: &Problem) -> Result<()> {
        let Self::Lent(buffer) = self else { return Ok(()) };
        ensure!(
            buffer.size() >= bytes,
            InvalidArgument,
            "the scratch buffer holds {} bytes, but this {problem} needs {bytes}: lend a larger one, or plan with `Transform::max_scratch_bytes`",
            buffer.size()
        );
        Ok(())
    }
}

impl LazyScratch {
    /// Returns a buffer of at least `bytes`, or `None` if that is 0. Dispatches that are bound to
    /// an earlier, smaller buffer keep using it.
    pub fn buffer(&self, gpu: &Gpu, plan: &Label, bytes: u64) -> Result<Option<wgpu::Buffer>> {
        if bytes == 0 {
            return Ok(None);
        }
        let is_enough = |buffer: &wgpu::Buffer| buffer.size() >= bytes;
        if !lock(&self.0).as_ref().is_some_and(is_enough) {
            let new = allocate(gpu, plan, bytes)?;
            // The lock is not held while allocating, so another thread may have stored a buffer.
            let mut current = lock(&self.0);
            *current = current.take().filter(is_enough).or(Some(new));
        }
        Ok(lock(&self.0).clone())
    }
}

/// Returns a new scratch buffer for the plan with this label.
pub fn allocate(gpu: &Gpu, plan: &Label, bytes: u64) -> Result<wgpu::Buffer> {
    buffer::allocate(gpu, &plan.with("scratch"), bytes, wgpu::BufferUsages::STORAGE)
}
