//! Gives a convolution a new filter.

use bytemuck::cast_slice;

use super::operand::check_region;
use super::runtime_plan::RuntimePlan;
use super::slices::check_length;
use crate::error::{ensure, error};
use crate::host_memory::zeros;
use crate::problem::Problem;
use crate::runtime::compute::batch::DispatchBatch;
use crate::runtime::device::buffer::{self, GENERAL, STORAGE};
use crate::runtime::device::commands::Commands;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::filter::spectrum::Spectrum;
use crate::runtime::primitives::region::BufferRegion;
use crate::runtime::transfer::host::HostInput;
use crate::runtime::transfer::memcpy;
use crate::{Element, Layout, Result};

/// A filter up to this size is also kept on the host, so that a run can be partitioned if the device is full.
const MAX_KEPT_BYTES: usize = 1 << 20;

/// Returns the layout in which a convolution takes its filter.
pub fn filter_layout(problem: &Problem) -> Option<&Layout> {
    problem.operation.convolution().map(|convolution| convolution.filter_layout())
}

/// Uploads the filter, and submits the passes that compute its spectrum.
pub fn from_slice<T: Element>(plan: &RuntimePlan, filter: &[T]) -> Result<()> {
    let RuntimePlan { gpu, problem, .. } = plan;
    let layout = required_layout(problem)?;
    let has_taps =
        problem.operation.convolution().is_some_and(|convolution| convolution.spectrum.is_none());
    let has_real_taps =
        has_taps && T::TYPE != layout.element() && T::TYPE == layout.element().part();
    ensure!(
        T::TYPE == layout.element() || has_real_taps,
        InvalidArgument,
        "the filter holds {}, but this {problem} takes one of {}",
        T::TYPE,
        layout.element()
    );
    let widened = has_real_taps.then(|| with_zero_imaginary_parts(filter)).transpose()?;
    let numbers = widened.as_deref().unwrap_or(filter);
    check_length(problem, "filter", layout, numbers)?;
    ensure!(
        filter.len() == layout.span(),
        InvalidArgument,
        "the filter has {} elements, but this {problem} takes {:?}: plan with its shape",
        filter.len(),
        layout.shape()
    );
    let Some(slot) = &plan.filter else { return Ok(()) };
    let (bytes, is_partitioned) = (cast_slice(numbers), plan.engine.partitioned().is_some());
    let kept = (is_partitioned || bytes.len() <= MAX_KEPT_BYTES)
        .then(|| memcpy::to_vec(HostInput::Slice(bytes), bytes.len()));
    let kept = kept.transpose()?;
    // The spectrum outlives the taps, so allocating it first leaves no hole in device memory.
    let spectrum = allocate_spectrum(gpu, plan)?;
    if !is_partitioned {
        let label = plan.label.with("filter");
        let mut commands = Commands::new(gpu, &label);
        let taps = buffer::with_contents(gpu, &label, bytes, GENERAL)?;
        plan.engine.record_filter(gpu, &taps, &spectrum, &mut commands)?;
        drop(taps);
        commands.submit()?;
    }
    slot.set(Spectrum::accepted(spectrum, kept));
    Ok(())
}

/// Submits the passes that compute the spectrum of `taps`.
pub fn submit_from_buffer(plan: &RuntimePlan, taps: BufferRegion<'_>) -> Result<()> {
    let plans = &plan.compute()?.filter_plans;
    check_region(&plan.problem, &taps, required_layout(&plan.problem)?, "filter", "")?;
    let Some(slot) = &plan.filter else { return Ok(()) };
    let spectrum = allocate_spectrum(&plan.gpu, plan)?;
    let mut commands = Commands::new(&plan.gpu, &plans.label);
    plans.record(&plan.gpu, taps, &spectrum, &mut commands)?;
    commands.submit()?;
    slot.set(Spectrum::accepted(spectrum, None));
    Ok(())
}

/// Records the passes that compute the spectrum of `taps` into the user's encoder.
pub fn encode_from_buffer(
    plan: &RuntimePlan,
    encoder: &mut wgpu::CommandEncoder,
    taps: BufferRegion<'_>,
) -> Result<()> {
    let plans = &plan.compute()?.filter_plans;
    check_region(&plan.problem, &taps, required_layout(&plan.problem)?, "filter", "")?;
    let Some(slot) = &plan.filter else { return Ok(()) };
    let gpu = &plan.gpu.recording_only();
    let spectrum = allocate_spectrum(gpu, plan)?;
    let dispatches = plans.bind(gpu, taps, &spectrum)?;
    slot.set(Spectrum::recorded(gpu, &plan.label, encoder, spectrum)?);
    DispatchBatch::new(&plans.label, &dispatches).encode(encoder);
    Ok(())
}

fn with_zero_imaginary_parts<T: Element>(taps: &[T]) -> Result<Vec<T>> {
    let mut parts = zeros(2 * taps.len(), "a complex copy of the filter")?;
    parts.iter_mut().step_by(2).zip(taps).for_each(|(part, &tap)| *part = tap);
    Ok(parts)
}

fn allocate_spectrum(gpu: &Gpu, plan: &RuntimePlan) -> Result<wgpu::Buffer> {
    buffer::allocate(
        gpu,
        &plan.label.with("filter spectrum"),
        plan.engine.spectrum_bytes(),
        STORAGE,
    )
}

fn required_layout(problem: &Problem) -> Result<&Layout> {
    filter_layout(problem).ok_or_else(|| {
        error!(
            InvalidArgument,
            "this {problem} has no filter: plan with `Transform::convolve_real` or another convolution"
        )
    })
}
