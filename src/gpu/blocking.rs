//! The blocking forms of the async calls. A browser cannot block, so it has none of these.

use bytemuck::Pod;
use pollster::block_on;

use crate::{BufferRange, Context, Element, Plan, Result, Transform};

impl Context {
    /// Opens the best adapter with its full limits. It honours wgpu's environment variables, such
    /// as `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`.
    pub fn new() -> Result<Self> {
        block_on(Self::new_async())
    }

    /// Checks a transform and compiles its kernels.
    ///
    /// Kernels are cached, and batch counts, offsets and strides other than 1 are not part of one.
    /// So a plan that differs from a recent one only in those usually compiles nothing.
    pub fn plan(&self, transform: &Transform) -> Result<Plan> {
        block_on(self.plan_async(transform))
    }

    /// Reads a buffer, or a slice of one, once the work submitted so far has finished.
    pub fn download<'a, T: Pod>(&self, source: impl Into<BufferRange<'a>>) -> Result<Vec<T>> {
        block_on(self.download_async(source))
    }

    /// Waits until the work submitted so far has finished.
    pub fn wait(&self) -> Result<()> {
        block_on(self.wait_async())
    }
}

impl Plan {
    /// Uploads `input`, transforms it and reads the result back.
    ///
    /// `input` holds at least the [input](Self::input)'s span. The result is the
    /// [output](Self::output)'s span, with zeros wherever the layout addresses nothing.
    pub fn run<I: Element, O: Element>(&self, input: &[I]) -> Result<Vec<O>> {
        block_on(self.run_async(input))
    }

    /// The plan of [`Transform::inverse`]. It shares this plan's tables and scratch, and for a C2C
    /// its pipelines too. Lent scratch has to be large enough for both.
    pub fn inverse(&self) -> Result<Plan> {
        block_on(self.inverse_async())
    }
}
