//! Aims a plan at buffers. Everything that can be wrong with them is found here, before anything
//! is recorded.

use super::window::{BoundDispatch, Buffers};
use crate::error::{ensure, error};
use crate::transform::Placement;
use crate::{BufferRange, Plan, Result};

/// A plan that has been checked against its buffers and bound to them, for hot loops.
///
/// It keeps alive all that it needs, so the plan and the buffer handles may be dropped.
#[derive(Clone, Debug)]
pub struct BoundPlan {
    dispatches: Vec<BoundDispatch>,
}

impl BoundPlan {
    /// Records the transform into your compute pass. It replaces the pass's pipeline and its bind
    /// group 0, so set your own again afterwards.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        for BoundDispatch { pipeline, bindings, grid: [x, y] } in &self.dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(*x, *y, 1);
        }
    }

    /// Records the transform as a compute pass of its own.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some("wgfft"), timestamp_writes: None };
        self.dispatch(&mut encoder.begin_compute_pass(&descriptor));
    }
}

impl Plan {
    /// Checks and binds the buffers once, for a transform that is recorded many times.
    ///
    /// Each is a whole buffer with `STORAGE` usage, or a slice of one that starts at a multiple of
    /// one complex number's size. Binding never submits, polls or compiles.
    ///
    /// wgpu does not show a library that a buffer is mapped, destroyed or another device's. Such a
    /// buffer reaches your device's error handler, which by default panics.
    pub fn bind<'a>(
        &self,
        input: impl Into<BufferRange<'a>>,
        output: impl Into<BufferRange<'a>>,
    ) -> Result<BoundPlan> {
        let sides = [input.into(), output.into()];
        let [input, output] = self.narrow(&sides)?;
        let same_buffer = input.buffer == output.buffer;
        let wrong = match self.recipe.problem.placement {
            Placement::InPlace => {
                "this plan is in place, but was given an input and an output: call the `_in_place` method, or plan without `Transform::in_place`"
            }
            Placement::TwoBuffers if same_buffer => {
                "the input and the output are one buffer: plan with `Transform::in_place` to overwrite the input, or with `Transform::shared_buffer` for disjoint ranges"
            }
            Placement::SharedBuffer if !same_buffer => {
                "this plan takes two ranges of one buffer, but was given two buffers: plan without `Transform::shared_buffer`"
            }
            Placement::SharedBuffer if input.overlaps(&output) => &format!(
                "the input at bytes {:?} overlaps the output at bytes {:?}: move them apart, or plan with `Transform::in_place`",
                input.bytes, output.bytes
            ),
            _ => return self.bind_checked(sides),
        };
        Err(error!(InvalidArgument, "{wrong}"))
    }

    /// [`bind`](Self::bind) for a plan of [`Transform::in_place`](crate::Transform::in_place).
    pub fn bind_in_place<'a>(&self, data: impl Into<BufferRange<'a>>) -> Result<BoundPlan> {
        ensure!(
            self.recipe.problem.placement == Placement::InPlace,
            InvalidArgument,
            "this plan is out of place, but was given one buffer: give it an input and an output, or plan with `Transform::in_place`"
        );
        let data = data.into();
        let sides = [data.clone(), data];
        self.narrow(&sides)?;
        self.bind_checked(sides)
    }

    fn narrow<'a>(&self, [input, output]: &[BufferRange<'a>; 2]) -> Result<[BufferRange<'a>; 2]> {
        let problem = &self.recipe.problem;
        Ok([
            input.holding(self.input(), "input", problem)?,
            output.holding(self.output(), "output", problem)?,
        ])
    }

    fn bind_checked(&self, [input, output]: [BufferRange<'_>; 2]) -> Result<BoundPlan> {
        let bytes = self.scratch_bytes();
        let scratch = (bytes > 0).then(|| self.scratch.buffer(&self.context, bytes)).transpose()?;
        ensure!(
            scratch
                .as_ref()
                .is_none_or(|scratch| scratch != input.buffer && scratch != output.buffer),
            InvalidArgument,
            "the buffer that was lent as scratch also holds the input or the output: lend another"
        );
        let buffers = Buffers { plan: self, input, output, scratch };
        let mut dispatches = Vec::new();
        self.recipe.for_each_dispatch(|dispatch| dispatches.push(buffers.bind(&dispatch)));
        Ok(BoundPlan { dispatches: dispatches.into_iter().collect::<Result<_>>()? })
    }
}
