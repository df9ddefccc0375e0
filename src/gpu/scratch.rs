//! Where a plan keeps intermediate results.

use std::sync::{Arc, Mutex};

use super::lock;
use crate::error::ensure;
use crate::{Context, Plan, Result};

#[derive(Clone, Debug)]
pub enum Scratch {
    /// Allocated at first use, and shared with the plan's clones and its inverse.
    Own(Arc<Mutex<Option<wgpu::Buffer>>>),
    Lent(wgpu::Buffer),
}

impl Default for Scratch {
    fn default() -> Self {
        Self::Own(Arc::default())
    }
}

impl Scratch {
    /// A buffer of at least `bytes`, unless that is 0. What is bound to a smaller one keeps that.
    pub fn buffer(&self, context: &Context, bytes: u64) -> Result<Option<wgpu::Buffer>> {
        let mut own = match self {
            _ if bytes == 0 => return Ok(None),
            Self::Own(own) => lock(own),
            Self::Lent(buffer) => return Ok(Some(buffer.clone())),
        };
        if own.as_ref().is_none_or(|buffer| buffer.size() < bytes) {
            *own = Some(context.allocate("wgfft scratch", bytes, wgpu::BufferUsages::STORAGE)?);
        }
        Ok(own.clone())
    }
}

impl Plan {
    /// How much device memory the plan needs for intermediate results.
    ///
    /// None is allocated until the plan first runs or is bound, and none at all after
    /// [`with_scratch`](Self::with_scratch).
    pub fn scratch_bytes(&self) -> u64 {
        self.compiled().map(|compiled| compiled.recipe.scratch_bytes()).max().unwrap_or(0)
    }

    /// This plan, with your buffer as its scratch. It needs `STORAGE` usage and
    /// [`scratch_bytes`](Self::scratch_bytes), and cannot be the plan's input or output.
    ///
    /// Scratch carries nothing from one execution to the next, so one buffer can serve many plans.
    pub fn with_scratch(&self, buffer: &wgpu::Buffer) -> Result<Plan> {
        ensure!(
            buffer.usage().contains(wgpu::BufferUsages::STORAGE),
            InvalidArgument,
            "the scratch buffer has {:?}, but a kernel needs STORAGE: add it, or use `Context::buffer`",
            buffer.usage()
        );
        ensure!(
            buffer.size() >= self.scratch_bytes(),
            InvalidArgument,
            "the scratch buffer holds {} bytes, but this {} needs {}: lend a larger one, or plan with `Transform::max_scratch_bytes`",
            buffer.size(),
            self.problem,
            self.scratch_bytes()
        );
        Ok(Self { scratch: Scratch::Lent(buffer.clone()), ..self.clone() })
    }
}
