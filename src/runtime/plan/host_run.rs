//! Runs a plan on the library's own buffers: for host data, or for a profile.

use bytemuck::{cast_slice, cast_slice_mut};

use super::runtime_plan::RuntimePlan;
use super::slices::{Call, check_input, check_side, check_takes_host_data, check_types};
use crate::error::ensure;
use crate::host_memory::check_has_room;
use crate::problem::{BatchScope, Placement, chunks};
use crate::runtime::device::commands::{Commands, Submitter};
use crate::runtime::device::pool::SUBMITS_IN_FLIGHT;
use crate::runtime::large::step_run::{HostRun, RunState};
use crate::runtime::large::trips::run_partitioned;
use crate::runtime::timing::profile::Profile;
use crate::runtime::transfer::chunk_buffers::ChunkBuffers;
use crate::runtime::transfer::device_buffers::{DeviceBuffers, Execution};
use crate::runtime::transfer::host::{AsBytes, HostData, HostInput, HostOutput};
use crate::runtime::transfer::locked_bytes::{LockedBytes, PAGE_BYTES};
use crate::runtime::transfer::memcpy;
use crate::runtime::transfer::new_output::{self, LARGE_BYTES, while_preparing};
use crate::runtime::transfer::pipeline::TransferPipeline;
use crate::runtime::transfer::runs::Runs;
use crate::side::Side;
use crate::{Element, ErrorKind, Result, Sink, Source};

/// A device that has less memory than this left is considered full.
const MIN_FALLBACK_BYTES: u64 = 1 << 20;

pub async fn run<I: Element, O: Element>(plan: &RuntimePlan, input: &[I]) -> Result<Vec<O>> {
    // The checks come first, so that a wrong call does not allocate the result.
    check_types::<I, O>(&plan.problem)?;
    check_input(plan, &plan.problem, input, Call::Run)?;
    let no_room_for_scratch = check_room_for_result_and_scratch(plan)?.err();
    let mut output = new_output::allocate(&plan.gpu, plan.problem.output.span(), "the result")?;
    if plan.engine.partitioned().is_none() && is_worth_preparing(plan)? {
        let sink = LockedBytes::new(cast_slice_mut(&mut output));
        stream_to_sink(plan, HostInput::Slice(cast_slice(input)), &sink).await?;
    } else {
        let state = RunState { no_room_for_scratch, ..RunState::default() };
        let host = HostData::slices(cast_slice(input), cast_slice_mut(&mut output));
        stream(plan, host, state).await?;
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
    stream(plan, HostData::slices(cast_slice(input), cast_slice_mut(output)), RunState::default())
        .await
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
    stream(plan, HostData::InPlace(cast_slice_mut(data)), RunState::default()).await
}

/// Returns the host memory that a run on slices allocates, besides its result.
pub fn host_scratch_bytes(plan: &RuntimePlan) -> u64 {
    match plan.engine.partitioned() {
        Some(engine) => engine.plan.partition.host_scratch_bytes(&plan.problem),
        None if chunks_collide(plan) => plan.problem.input.span_bytes(),
        None => 0,
    }
}

/// Checks that the host can hold a new result together with the scratch. Separate checks would not show that,
/// because the result takes no memory until it is written.
///
/// A run that stays on the device needs no scratch. If the plan has such runs, the error is therefore the inner
/// one, which the caller keeps until it knows that the run has to stream.
fn check_room_for_result_and_scratch(plan: &RuntimePlan) -> Result<Result<()>> {
    let Some(engine) = plan.engine.partitioned().filter(|_| host_scratch_bytes(plan) > 0) else {
        return Ok(Ok(()));
    };
    let bytes = u128::from(plan.problem.output.span_bytes()) + u128::from(host_scratch_bytes(plan));
    let outcome =
        check_has_room(bytes, format_args!("the result of this {} with its scratch", plan.problem));
    if engine.resident.is_some() { Ok(outcome) } else { outcome.map(Ok) }
}

/// Returns the most device memory that a host run takes, with its staging and its scratch. A
/// mapped side takes less than this, since its buffers replace the staging buffers.
pub fn device_bytes(plan: &RuntimePlan) -> u64 {
    let scope = BatchScope::Chunk;
    let staging = SUBMITS_IN_FLIGHT as u64 * plan.gpu.budget().transfer_bytes;
    if let Some(engine) = plan.engine.partitioned() {
        return engine.device_bytes() + 2 * staging;
    }
    let (Ok(template), Ok(scratch)) =
        (plan.engine.problem(scope), plan.engine.scratch_bytes(scope))
    else {
        return 0;
    };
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
    while_preparing(&plan.gpu, sink, stream(plan, host, RunState::default())).await
}

/// Runs the plan. If the device is out of memory, the run is partitioned into ever smaller parts.
async fn stream(plan: &RuntimePlan, mut host: HostData<'_>, mut state: RunState) -> Result<()> {
    let mut outcome = attempt(plan, host.reborrow(), &mut state).await?;
    let mut bytes = u64::MAX;
    while let Err(error) = &outcome
        && error.kind() == ErrorKind::OutOfMemory
        && !state.has_started
        && (plan.filter.is_none() || plan.kept_filter()?.is_some())
    {
        bytes = bytes.min(device_bytes(plan)).min(plan.gpu.budget().bytes) / 2;
        if bytes < MIN_FALLBACK_BYTES {
            break;
        }
        let Ok(smaller) = plan.partitioned(bytes, error).await else { break };
        log::warn!(
            "the device has no room for this {}: trying again with {bytes} bytes",
            plan.problem
        );
        outcome = attempt(&smaller, host.reborrow(), &mut state).await?;
    }
    // An empty problem has no chunk that would report its end.
    if let Some(report) = plan.progress.as_ref().filter(|_| plan.problem.is_empty()) {
        report(1.0);
    }
    // The source and the sink of an in-place plan may be the same storage.
    let has_separate_slices =
        matches!(host, HostData::Separate { output: HostOutput::Slice(_), .. });
    let is_in_place = plan.problem.placement == Placement::InPlace && !has_separate_slices;
    match outcome {
        Err(error) if is_in_place && state.has_stored => {
            let message = format!("{error}. The data is partly transformed");
            Err(error.with_message(message))
        }
        outcome => outcome,
    }
}

/// Runs the plan once. The outer error comes from preparing the host's memory, and is final. The inner one
/// comes from the run itself, which smaller parts may avoid.
async fn attempt(
    plan: &RuntimePlan,
    mut host: HostData<'_>,
    state: &mut RunState,
) -> Result<Result<()>> {
    if let Some(engine) = plan.engine.partitioned() {
        let (filter, callback_buffers) = (plan.kept_filter()?, &engine.callback_buffers);
        let (filter, progress) =
            (filter.as_ref().map(|filter| &filter[..]), plan.progress.as_deref());
        let run = HostRun {
            label: &plan.label,
            problem: &plan.problem,
            filter,
            callback_buffers,
            progress,
        };
        return run_partitioned(engine, &run, host, state).await;
    } else if !matches!(host, HostData::InPlace(_)) || !chunks_collide(plan) {
        return Ok(run_chunks(plan, host, state).await);
    }
    log::info!(
        "copying the input on the host, because a chunk could overwrite a later one's input"
    );
    let copy = memcpy::to_vec(host.input(), plan.problem.input.span_bytes() as usize)?;
    Ok(run_chunks(
        plan,
        HostData::Separate { input: HostInput::Slice(&copy), output: host.output() },
        state,
    )
    .await)
}

/// Returns whether, in place, a chunk may overwrite the input of a later one.
fn chunks_collide(plan: &RuntimePlan) -> bool {
    let has_several = |template| chunks::split(&plan.problem, template).len() > 1;
    plan.problem.transforms_collide()
        && plan.engine.problem(BatchScope::Chunk).is_ok_and(has_several)
}

/// Uploads, transforms and downloads each chunk in turn.
async fn run_chunks(plan: &RuntimePlan, host: HostData<'_>, state: &mut RunState) -> Result<()> {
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
    let all_chunks = async {
        for (index, on_host) in host_chunks.enumerate() {
            let on_device = chunks::on_device(template, &on_host);
            pipeline.begin_chunk(index as f64 / count..(index + 1) as f64 / count).await?;
            let buffers = chunk_buffers.next_chunk(&plan.gpu)?;
            pipeline
                .upload_array(None, &buffers.sides().input, &on_host.input, &on_device.input)
                .await?;

            let spectrum = spectrum.as_ref();
            let execution = Execution { scope, problem: &on_device, buffers: &buffers, spectrum };
            plan.record(&execution, pipeline.commands())?;
            state.has_started = true;
            pipeline
                .download_array(&buffers.sides().output, &on_host.output, &on_device.output)
                .await?;
        }
        pipeline.finish().await
    };
    let outcome = all_chunks.await;
    state.has_stored = pipeline.has_stored;
    outcome.map(|()| chunk_buffers.release(&plan.gpu))
}
