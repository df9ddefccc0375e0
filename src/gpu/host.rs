//! Runs a plan on host slices.

use super::transfer::{STORAGE, zeros};
use crate::error::ensure;
use crate::transform::Placement;
use crate::{Element, Layout, Plan, Result};

impl Plan {
    /// The async form of [`run`](Self::run). On native targets it occupies its thread while the
    /// device works, since wgpu runs callbacks only for a thread that polls.
    pub async fn run_async<I: Element, O: Element>(&self, input: &[I]) -> Result<Vec<O>> {
        self.check_host_data::<I, O>(input.len())?;
        let (context, output) = (&self.context, self.output());
        if output.span() == 0 {
            return Ok(Vec::new());
        }
        let (buffers, output_at) = self.borrow_buffers()?;
        let (source, sink) = (&buffers[0], buffers[buffers.len() - 1].slice(output_at..));
        let bound = match self.recipe.problem.placement {
            Placement::InPlace => self.bind_in_place(source)?,
            _ => self.bind(source, sink)?,
        };
        let mut result: Vec<O> = zeros(output.span())?;

        let used = &input[self.input().offset()..self.input().span()];
        context.queue().write_buffer(
            source,
            self.input().byte_range().start,
            bytemuck::cast_slice(used),
        );
        let mut encoder = context.encoder();
        bound.encode(&mut encoder);
        let written = sink.slice(output.byte_range()).into();
        context
            .read_back(encoder, written, |bytes| copy_addressed(bytes, output, &mut result))
            .await?;

        buffers.into_iter().for_each(|buffer| context.0.pool.put_back(buffer));
        Ok(result)
    }

    fn check_host_data<I: Element, O: Element>(&self, length: usize) -> Result<()> {
        let (problem, input, output) = (&self.recipe.problem, self.input(), self.output());
        ensure!(
            (I::TYPE, O::TYPE) == (input.element(), output.element()),
            InvalidArgument,
            "`run` was asked for {} in and {} out, but this {problem} takes {} and gives {}",
            I::TYPE,
            O::TYPE,
            input.element(),
            output.element()
        );
        ensure!(
            length >= input.span(),
            InvalidArgument,
            "the input slice holds {length} elements, but this {problem} needs {}: its input is {:?} with strides {:?} and offset {}",
            input.span(),
            input.shape(),
            input.strides(),
            input.offset()
        );
        Ok(())
    }

    /// The input goes at the start of the first buffer. The output goes into the last, from the
    /// byte that is returned.
    fn borrow_buffers(&self) -> Result<(Vec<wgpu::Buffer>, u64)> {
        let (input, output) = (self.input().span_bytes(), self.output().span_bytes());
        let after_input =
            input.next_multiple_of(self.recipe.problem.precision.complex().bytes() as u64);
        let (sizes, output_at) = match self.recipe.problem.placement {
            Placement::TwoBuffers => (vec![input, output], 0),
            Placement::SharedBuffer => (vec![after_input + output], after_input),
            Placement::InPlace => (vec![input.max(output)], 0),
        };
        let buffers = sizes.into_iter().map(|bytes| self.context.borrow(bytes, STORAGE));
        Ok((buffers.collect::<Result<_>>()?, output_at))
    }
}

/// `bytes` starts at the layout's first element. Its gaps hold whatever the borrowed buffer did,
/// so they stay behind.
fn copy_addressed<T: Element>(bytes: &[u8], layout: &Layout, result: &mut [T]) {
    layout.for_each_run(|run| {
        let target: &mut [u8] = bytemuck::cast_slice_mut(&mut result[run.clone()]);
        let start = (run.start - layout.offset()) * size_of::<T>();
        target.copy_from_slice(&bytes[start..][..target.len()]);
    });
}
