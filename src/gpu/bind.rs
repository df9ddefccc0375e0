//! Aims a plan at buffers. Everything that can be wrong with them is found here, before anything
//! is recorded.

use super::commands::{Commands, Lap};
use super::range::{BufferRange, Stretch};
use super::scratch::Submitter;
use super::stint::Stint;
use super::window::{BoundDispatch, Buffers};
use crate::error::{ensure, error};
use crate::transform::{Placement, Portion, Problem};
use crate::{Context, Plan, Result};

/// A plan that has been checked against its buffers and bound to them, for hot loops.
///
/// It keeps alive all that it needs, so the plan and the buffer handles may be dropped.
#[derive(Clone, Debug)]
pub struct BoundPlan {
    pub(super) context: Context,
    pub(super) dispatches: Vec<BoundDispatch>,
    /// Whether other work may come between its dispatches.
    is_divisible: bool,
}

impl BoundPlan {
    /// Records the transform into your compute pass. It replaces the pass's pipeline and its bind
    /// groups 0 and 1, so set your own again afterwards.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        self.dispatches.iter().for_each(|dispatch| dispatch.record(pass));
    }

    /// Records the transform as a compute pass of its own.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        Stint::once(&self.dispatches).record(encoder, None);
    }

    /// Submits the transform, and returns at once. If it has scratch, that takes one submit however
    /// long it runs, where [`Plan::submit`] would cut it.
    pub fn submit(&self) -> Result<()> {
        let mut commands = self.context.commands();
        self.add_to(&mut commands);
        commands.submit().map(drop)
    }

    pub(super) fn add_to(&self, commands: &mut Commands) {
        let most = if self.is_divisible { self.context.limits().submit_bytes() } else { u64::MAX };
        Stint::once(&self.dispatches).cut(most).iter().for_each(|stint| commands.add(stint, None));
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
        self.bind_apart([input.into().0, output.into().0], Submitter::Caller)
    }

    /// [`bind`](Self::bind) for a plan of [`Transform::in_place`](crate::Transform::in_place).
    pub fn bind_in_place<'a>(&self, data: impl Into<BufferRange<'a>>) -> Result<BoundPlan> {
        self.bind_together(data.into().0, Submitter::Caller)
    }

    pub(super) fn bind_apart(
        &self,
        sides: [Option<Stretch<'_>>; 2],
        submitter: Submitter,
    ) -> Result<BoundPlan> {
        let [Some(input), Some(output)] = self.narrow(&sides)? else {
            return self.bind_to(Portion::Whole, &self.problem, sides, submitter);
        };
        let same_buffer = input.buffer == output.buffer;
        let wrong = match self.problem.placement {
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
            _ => return self.bind_to(Portion::Whole, &self.problem, sides, submitter),
        };
        Err(error!(InvalidArgument, "{wrong}"))
    }

    pub(super) fn bind_together(
        &self,
        data: Option<Stretch<'_>>,
        submitter: Submitter,
    ) -> Result<BoundPlan> {
        ensure!(
            self.problem.placement == Placement::InPlace,
            InvalidArgument,
            "this plan is out of place, but was given one buffer: give it an input and an output, or plan with `Transform::in_place`"
        );
        let sides = [data.clone(), data];
        self.narrow(&sides)?;
        self.bind_to(Portion::Whole, &self.problem, sides, submitter)
    }

    /// Checks each side, and keeps the bytes from its first element to its last.
    fn narrow<'a>(&self, sides: &[Option<Stretch<'a>>; 2]) -> Result<[Option<Stretch<'a>>; 2]> {
        self.compute()?.compiled(Portion::Whole)?;
        let narrow = |side: usize, name: &str, layout| {
            let replacing = self.problem.callbacks[side].as_ref().filter(|it| it.replaces_buffer);
            match (&sides[side], replacing) {
                (None, Some(_)) => Ok(None),
                (Some(_), Some(callback)) => Err(error!(
                    InvalidArgument,
                    "`{}` replaces this plan's {name}, but a buffer was given: give `()`",
                    callback.function
                )),
                (given, None) => BufferRange(given.clone())
                    .required(name)?
                    .holding(layout, name, &self.problem)
                    .map(Some),
            }
        };
        Ok([narrow(0, "input", self.input())?, narrow(1, "output", self.output())?])
    }

    /// Binds one of this plan's recipes to `sides` that are known to hold `problem`.
    pub(super) fn bind_to(
        &self,
        portion: Portion,
        problem: &Problem,
        sides: [Option<Stretch<'_>>; 2],
        submitter: Submitter,
    ) -> Result<BoundPlan> {
        let (context, compute) = (&self.context, self.compute()?);
        let (compiled, filter) = (compute.compiled(portion)?, compute.filter.spectrum()?);
        let (recipe, most) = (&compiled.recipe, context.limits().submit_bytes());
        let may_cut = submitter == Submitter::Library && recipe.scratch_bytes() > 0;
        let is_cut = may_cut && recipe.bytes_moved(&recipe.problem) > most;
        let private = compute.scratch.private().filter(|_| is_cut);
        let scratch =
            private.as_ref().unwrap_or(&compute.scratch).buffer(context, recipe.scratch_bytes())?;
        let is_divisible = scratch.is_none() || private.is_some();
        let writes = sides.iter().zip([problem.overwrite_input, true]);
        let mut ours: Vec<_> =
            writes.filter_map(|(side, writes)| Some((side.as_ref()?.buffer, writes))).collect();
        ensure!(
            ours.iter().all(|(buffer, _)| Some(*buffer) != scratch.as_ref()),
            InvalidArgument,
            "the buffer that was lent as scratch also holds the input or the output: lend another"
        );
        ours.extend(scratch.iter().map(|scratch| (scratch, true)));
        let callers = compute.bindings.beside(&ours)?;
        let dispatches =
            Buffers { context, compiled, sides, scratch, filter, callers }.bind_all(problem)?;
        Ok(BoundPlan { context: context.clone(), dispatches, is_divisible })
    }
}
