//! Keeps a convolution's filter, as its spectrum.

use std::sync::atomic::{AtomicBool, Ordering};

use super::compute::compiled::Compiled;
use super::compute::dispatch::Buffers;
use super::compute::stint::Stint;
use super::device::commands::Lap;
use super::host::run::check_length;
use super::operand::Side;
use super::range::Stretch;
use super::scratch::Scratch;
use crate::error::{ensure, error};
use crate::{BufferRange, Element, Layout, Plan, Result};

#[derive(Default)]
pub struct Filter {
    /// Each reads the buffer of the one before it. No step writes the gaps, which stay zero.
    pub steps: Vec<(Compiled, wgpu::Buffer)>,
    scratch: Scratch,
    is_set: AtomicBool,
}

impl Filter {
    /// `None` for a plan that convolves nothing.
    pub fn spectrum(&self) -> Result<Option<&wgpu::Buffer>> {
        check_is_set(self.steps.is_empty() || self.is_set.load(Ordering::Acquire))?;
        Ok(self.steps.last().map(|(_, buffer)| buffer))
    }
}

pub fn check_is_set(is_set: bool) -> Result<()> {
    ensure!(
        is_set,
        InvalidArgument,
        "this convolution has no filter yet: call `set_filter` or `encode_filter` first"
    );
    Ok(())
}

impl Plan {
    /// The layout in which a convolution takes its filter: that of the taps, or of their spectrum.
    pub fn filter(&self) -> Option<&Layout> {
        self.problem.convolution.as_ref().map(|convolution| convolution.given())
    }

    /// Submits a new filter for a convolution, and returns at once. Executions that were submitted
    /// before keep the old one. The plan's clones and bound plans share it, so a host run on
    /// another thread may change filters between two of its pieces.
    pub fn set_filter<T: Element>(&self, filter: &[T]) -> Result<()> {
        let (problem, layout) = (&self.problem, self.filter_layout()?);
        ensure!(
            T::TYPE == layout.element(),
            InvalidArgument,
            "the filter holds {}, but this {problem} takes one of {}",
            T::TYPE,
            layout.element()
        );
        check_length(problem, "filter", layout, filter)?;
        ensure!(
            filter.len() == layout.span(),
            InvalidArgument,
            "the filter has {} elements, but this {problem} takes {:?}: plan with its shape",
            filter.len(),
            layout.shape()
        );
        let mut commands = self.context.commands();
        self.record_filter(&self.context.upload(filter)?, &mut commands)?;
        commands.submit().map(drop)
    }

    /// The same from a buffer, recorded into your encoder. It takes effect in order with the
    /// executions around it, even within one submit. The plan counts as having a filter from now on, so
    /// submit the encoder before you run it.
    pub fn encode_filter<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        filter: impl Into<BufferRange<'a>>,
    ) -> Result<()> {
        let Filter { steps, scratch, is_set } = &*self.compute()?.filter;
        let mut source = filter.into().0;
        source.check_holds(self.filter_layout()?, "filter", &self.problem)?;
        let mut dispatches = Vec::new();
        for (compiled, sink) in steps {
            let buffers = Buffers {
                context: &self.context,
                compiled,
                sides: [source, Stretch::all(sink)].map(Side::from),
                scratch: scratch.buffer(&self.context, compiled.recipe.scratch_bytes())?,
                filter: None,
                callers: Vec::new(),
            };
            dispatches.extend(buffers.bind_all(&compiled.recipe.problem)?);
            source = Stretch::all(sink);
        }
        Stint::once(&dispatches).record(encoder, None);
        is_set.store(true, Ordering::Release);
        Ok(())
    }

    fn filter_layout(&self) -> Result<&Layout> {
        self.filter().ok_or_else(|| {
            error!(
                InvalidArgument,
                "this {} has no filter: plan with `Transform::convolve_real` or its kin",
                self.problem
            )
        })
    }
}
