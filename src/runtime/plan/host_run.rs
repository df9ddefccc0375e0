//! Runs a plan on the library's own buffers: for host data, or for a profile.

use bytemuck::{cast_slice, cast_slice_mut};

use super::runtime_plan::RuntimePlan;
use super::slices::{Call, check_input, check_side, check_takes_host_data, check_types};
use crate::error::ensure;
use crate::host_memory::zeros;
use crate::problem::{BatchScope, Placement, chunks};
use crate::runtime::device::commands::{Commands, Submitter};
use crate::runtime::timing::profile::Profile;
use crate::runtime::transfer::chunk_buffers::ChunkBuffers;
use crate::runtime::transfer::device_buffers::{DeviceBuffers, Execution};
use crate::runtime::transfer::host::{AsBytes, HostData, HostInput, HostOutput};
use crate::runtime::transfer::new_output::{
    self, LARGE_BYTES, NewOutput, PAGE_BYTES, while_preparing,
};
use crate::runtime::transfer::pipeline::{SUBMITS_IN_FLIGHT, TransferPipeline};
use crate::runtime::transfer::runs::Runs;
use crate::side::Side;
use crate::{Element, Result, Sink, Source};

pub async fn run<I: Element, O: Element>(plan: &RuntimePlan, input: &[I]) -> Result<Vec<O>> {
    // The checks come first, so that a wrong call does not allocate the result.
    check_types::<I, O>(&plan.problem)?;
    check_input(plan, &plan.problem, input, Call::Run)?;
    let mut output = new_output::allocate(&plan.gpu, plan.problem.output.span(), "the result")?;
    if is_worth_preparing(plan)? {
        let sink = NewOutput::new(cast_slice_mut(&mut output));
        stream_to_sink(plan, HostInput::Slice(cast_slice(input)), &sink).await?;
    } else {
        run_into(plan, input, &mut output).await?;
    }
    Ok(output)
}

pub async fn run_into<I: Element, O: Element>(
    plan: &RuntimePlan,
    input: &[I],
    output: &mut [O],
) -> Result<()> {
    check_types::<I, O>(&plan.problem)?;
    check_input(plan, &plan.problem, input, Call::Run)?;
    check_side(&plan.problem, Side::Output, output)?;
    stream(plan, HostData::slices(cast_slice(input), cast_slice_mut(output))).await
}

pub async fn run_with<I: Element, O: Element>(
    plan: &RuntimePlan,
    source: &dyn Source<I>,
    sink: &dyn Sink<O>,
) -> Result<()> {
    let problem = &plan.problem;
    check_types::<I, O>(problem)?;
    let (lengths, spans) =
        ([source.length(), sink.length()], [problem.input.span(), problem.output.span()]);
    ensure!(
        lengths == spans,
        InvalidArgument,
        "the source and the sink have {lengths:?} elements, but the sides of this {problem} span {spans:?}: plan with the shape of the data"
    );
    stream_to_sink(plan, HostInput::Source(&AsBytes(source)), &AsBytes(sink)).await
}

pub async fn run_in_place<T: Element>(plan: &RuntimePlan, data: &mut [T]) -> Result<()> {
    let problem = &plan.problem;
    check_takes_host_data(problem)?;
    ensure!(
        problem.placement == Placement::InPlace,
        InvalidArgument,
        "this plan is out of place, but was given one slice: call `run_into`, or plan with `Transform::in_place`"
    );
    let (input, output) = (problem.input.element(), problem.output.element());
    ensure!(
        T::TYPE == input || T::TYPE == output,
        InvalidArgument,
        "the slice holds {}, but this {problem} takes {input} and gives {output}",
        T::TYPE
    );
    check_input(plan, problem, data, Call::Run)?;
    check_side(problem, Side::Output, data)?;
    let data: &mut [u8] = cast_slice_mut(data);
    let template = plan.engine.problem(BatchScope::Chunk)?;
    if chunks::split(problem, template).len() <= 1 || !problem.transforms_collide() {
        return stream(plan, HostData::InPlace(data)).await;
    }
    log::info!(
        "copying the input on the host, because a chunk could overwrite a later one's input"
    );
    let input_bytes = problem.input.span_bytes() as usize;
    let mut copy = zeros(input_bytes, "a copy of the input")?;
    copy.copy_from_slice(&data[..input_bytes]);
    stream(plan, HostData::slices(&copy, data)).await
}

/// Returns the most device memory that a host run takes, with its staging and its scratch. A
/// mapped side takes less than this, since its buffers replace the staging buffers.
pub fn device_bytes(plan: &RuntimePlan) -> u64 {
    let scope = BatchScope::Chunk;
    let (Ok(template), Ok(scratch)) =
        (plan.engine.problem(scope), plan.engine.scratch_bytes(scope))
    else {
        return 0;
    };
    let staging = SUBMITS_IN_FLIGHT as u64 * plan.gpu.limits().transfer_bytes();
    let is_one_chunk = chunks::split(&plan.problem, template).len() <= 1;
    let with_staging = |bytes: u64| bytes + if is_one_chunk { bytes.min(staging) } else { staging };
    with_staging(template.input.span_bytes()) + with_staging(template.output.span_bytes()) + scratch
}

/// Profiles the whole batch, or the first chunk if the plan takes only host data.
pub async fn profile(plan: &RuntimePlan) -> Result<Profile> {
    let RuntimePlan { gpu, label, engine, .. } = plan;
    check_takes_host_data(&plan.problem)?;
    let scope = engine.main_scope();
    let template = engine.problem(scope)?;
    let problem = match chunks::distinct_shapes(&plan.problem, template).next() {
        Some((first, _)) => first,
        None => chunks::on_device(template, &plan.problem),
    };
    let spectrum = plan.spectrum(Submitter::Library)?;
    let buffers = DeviceBuffers::new(gpu, &problem)?;
    let execution =
        Execution { scope, problem: &problem, buffers: &buffers, spectrum: spectrum.as_ref() };
    // The first execution on new buffers is slow, so it is not the one that is timed.
    let mut commands = Commands::new(gpu, label);
    plan.record(&execution, &mut commands)?;
    commands.submit()?;
    let profile = engine.profile(gpu, label, &execution).await;
    buffers.release(gpu);
    profile
}

/// Returns whether the output is large, has no gaps, and is written in runs of whole pages. Gaps need
/// no pages, and a lock for each short run would cost more than the page faults.
fn is_worth_preparing(plan: &RuntimePlan) -> Result<bool> {
    let (output, template) = (&plan.problem.output, plan.engine.problem(BatchScope::Chunk)?);
    let bytes = output.span_bytes() as usize;
    if bytes < LARGE_BYTES || Runs::without_gaps(output, output).run_bytes() < bytes {
        return Ok(false);
    }
    Ok(chunks::split(&plan.problem, template).next().is_some_and(|on_host| {
        let on_device = chunks::on_device(template, &on_host);
        Runs::without_gaps(&on_host.output, &on_device.output).run_bytes() >= PAGE_BYTES
    }))
}

async fn stream_to_sink(
    plan: &RuntimePlan,
    input: HostInput<'_>,
    sink: &dyn Sink<u8>,
) -> Result<()> {
    let host = HostData::Separate { input, output: HostOutput::Sink(sink) };
    while_preparing(&plan.gpu, sink, stream(plan, host)).await
}

/// Uploads, transforms and downloads each chunk in turn.
async fn stream(plan: &RuntimePlan, host: HostData<'_>) -> Result<()> {
    let scope = BatchScope::Chunk;
    let template = plan.engine.problem(scope)?;
    // All chunks use this filter, even if another thread sets a new one meanwhile.
    let spectrum = plan.spectrum(Submitter::Library)?;
    let host_chunks = chunks::split(&plan.problem, template);
    let methods = plan.engine.transfer_methods(&plan.gpu, scope, host_chunks.len())?;
    let chunk_buffers = ChunkBuffers::new(&plan.gpu, template, methods)?;
    let mut pipeline =
        TransferPipeline::new(&plan.gpu, &plan.label, host, plan.progress.as_deref());
    let count = host_chunks.len() as f64;
    for (index, on_host) in host_chunks.enumerate() {
        let on_device = chunks::on_device(template, &on_host);
        pipeline.begin_chunk(index as f64 / count..(index + 1) as f64 / count).await?;
        let buffers = chunk_buffers.next_chunk(&plan.gpu)?;
        let sides = buffers.sides();

        let runs = Runs::allowing_gaps(&on_host.input, &on_device.input);
        pipeline.upload(&sides.input, on_device.input.word_range(), &runs).await?;

        let spectrum = spectrum.as_ref();
        let execution = Execution { scope, problem: &on_device, buffers: &buffers, spectrum };
        plan.record(&execution, pipeline.commands())?;

        let runs = Runs::without_gaps(&on_host.output, &on_device.output);
        pipeline.download(&sides.output, on_device.output.word_range(), &runs).await?;
    }
    pipeline.finish().await?;
    chunk_buffers.release(&plan.gpu);
    // An empty problem has no chunk that would report its end.
    if let Some(report) = plan.progress.as_ref().filter(|_| plan.problem.is_empty()) {
        report(1.0);
    }
    Ok(())
}
