//! A transform between device arrays.

use std::fmt;

#[cfg(not(target_family = "wasm"))]
use pollster::block_on;

use super::device_array::DeviceArray;
use super::operand::BufferRange;
use crate::error::ensure;
use crate::runtime::large::array::ArrayBuffers;
use crate::runtime::plan::on_arrays::RuntimeArrayPlan;
use crate::side::Io;
use crate::{Element, Layout, Result};

/// A transform between [`DeviceArray`]s, which may each exceed the device's largest buffer.
/// [`Context::plan_arrays`](crate::Context::plan_arrays) creates one. Printing it with `{}` shows its stages.
///
/// ```
/// use wgfft::{Complex32, Context, Transform};
///
/// let (gpu, shape) = (Context::new()?, [16, 16, 16]);
/// let plan = gpu.plan_arrays(&Transform::r2c(&shape))?;
/// let field = gpu.array::<f32>(&shape)?;
/// let modes = gpu.array::<Complex32>(plan.output().shape())?;
/// field.write(&[1.0; 4096])?;
/// plan.submit(&field, &modes)?;
/// assert_eq!(modes.download()?[0].re, 4096.0);
/// # Ok::<(), wgfft::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct ArrayPlan(pub(super) RuntimeArrayPlan);

impl ArrayPlan {
    /// Submits the transform and returns without waiting. Later submits and reads see its result.
    pub fn submit<I: Element, O: Element>(
        &self,
        input: &DeviceArray<I>,
        output: &DeviceArray<O>,
    ) -> Result<()> {
        self.0.submit(Io::new(self.buffers_of(input)?, self.buffers_of(output)?), false)
    }

    /// Like [`submit`](Self::submit), for an [in-place](crate::Transform::in_place) plan.
    pub fn submit_in_place<T: Element>(&self, data: &DeviceArray<T>) -> Result<()> {
        self.0.submit(Io::splat(self.buffers_of(data)?), true)
    }

    /// Returns the plan that undoes this one, as [`Plan::inverse`](crate::Plan::inverse) does. It has its
    /// own scratch.
    #[cfg(not(target_family = "wasm"))]
    pub fn inverse(&self) -> Result<Self> {
        block_on(self.inverse_async())
    }

    /// The async version of [`inverse`](Self::inverse).
    pub async fn inverse_async(&self) -> Result<Self> {
        self.0.inverse().await.map(Self)
    }

    /// Returns this plan with a buffer for its callbacks, as [`Plan::with_binding`](crate::Plan::with_binding) does.
    pub fn with_binding<'a>(&self, name: &str, buffer: impl Into<BufferRange<'a>>) -> Result<Self> {
        self.0.with_callback_buffer(name, buffer.into().0).map(Self)
    }

    /// Returns the shape and the type of the input.
    pub fn input(&self) -> &Layout {
        &self.0.problem.input
    }

    /// Returns the shape and the type of the output.
    pub fn output(&self) -> &Layout {
        &self.0.problem.output
    }

    /// Returns how much device memory the plan allocates for intermediate results when it first runs.
    /// [`Transform::overwrite_input`](crate::Transform::overwrite_input) lets it use the input instead.
    pub fn scratch_bytes(&self) -> u64 {
        self.0.scratch_bytes()
    }

    fn buffers_of<'a, T>(&self, array: &'a DeviceArray<T>) -> Result<&'a ArrayBuffers> {
        ensure!(
            array.gpu.device() == self.0.engine.gpu.device(),
            InvalidArgument,
            "the array is on another device than the plan: create both with one context"
        );
        Ok(&array.array)
    }
}

impl fmt::Display for ArrayPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for ArrayPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ArrayPlan").field(&self.0.problem.to_string()).finish()
    }
}
