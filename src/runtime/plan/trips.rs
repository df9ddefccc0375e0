//! Runs a partitioned plan, by streaming each step's chunks between host memory and the device.

use std::ops::Range;

use wgpu::Buffer;

use super::host_arrays::{HostArrays, StepArrays};
use super::runtime_plan::RuntimePlan;
use crate::Result;
use crate::planner::DeviceMemory;
use crate::problem::partition::{MultiplierSource, Multipliers, Place, Step};
use crate::problem::{BatchScope, Problem, chunks};
use crate::runtime::compute::batch::{DispatchBatch, add_dispatches};
use crate::runtime::compute::bound_side::BoundSide;
use crate::runtime::compute::engine::ComputeEngine;
use crate::runtime::compute::partitioned::PartitionedEngine;
use crate::runtime::compute::scratch::Scratch;
use crate::runtime::device::buffer::{self, GENERAL, STORAGE};
use crate::runtime::device::commands::{Commands, Submitter};
use crate::runtime::primitives::region::BufferRegion;
use crate::runtime::transfer::formula_source::FormulaSource;
use crate::runtime::transfer::host::HostInput;
use crate::runtime::transfer::pipeline::TransferPipeline;
use crate::side::Io;

/// How far a host run has come. It decides what can be done after an error.
#[derive(Default)]
pub struct RunState {
    /// Whether any kernel has been recorded. Until then, the run can start again.
    pub has_started: bool,
    /// Whether anything has been written to the caller's memory.
    pub has_stored: bool,
}

/// The buffers that all steps share.
struct RunBuffers {
    data: [Buffer; 2],
    multipliers: Buffer,
    scratch: Scratch,
}

/// One step, ready to run.
struct StepRun<'a> {
    plan: &'a RuntimePlan,
    step: &'a Step,
    links: Vec<LinkRun<'a>>,
    buffers: &'a RunBuffers,
}

struct LinkRun<'a> {
    engine: ComputeEngine,
    template: &'a Problem,
    /// The buffer of a convolution's spectrum, or that of the multipliers.
    filter: Option<Buffer>,
    multipliers: Option<(&'a Multipliers, MultiplierInput<'a>)>,
}

enum MultiplierInput<'a> {
    Stored(&'a [u8]),
    Computed(FormulaSource<'a>),
}

pub async fn run_trips(
    plan: &RuntimePlan,
    engine: &PartitionedEngine,
    mut arrays: HostArrays<'_>,
    state: &mut RunState,
) -> Result<()> {
    // Allocating first lets the run start again with smaller parts if the device is full.
    let buffers = RunBuffers::new(plan, engine.plan.device_memory)?;
    let (filter, total, mut done) =
        (arrays.filter.clone(), engine.plan.step_costs().sum::<f64>(), 0.0);
    let steps = engine.plan.steps().zip(engine.links.iter()).zip(engine.plan.step_costs());
    for (((step, templates), engines), cost) in steps {
        let StepArrays { sides, writes_output, temporaries } = arrays.of_step(step.places);
        let mut links = Vec::new();
        for ((link, template), link_engine) in step.links.iter().zip(templates).zip(engines) {
            let mut link_engine = link_engine.clone();
            (link_engine.scratch, link_engine.callback_buffers) =
                (buffers.scratch.clone(), engine.callback_buffers.clone());
            let multipliers = link
                .multipliers
                .as_ref()
                .map(|it| (it, MultiplierInput::new(plan, it, &temporaries)));
            let filter = match &filter {
                Some(taps) if template.operation.convolution().is_some() => {
                    Some(submit_spectrum(plan, &link_engine, taps)?)
                }
                _ => multipliers.is_some().then(|| buffers.multipliers.clone()),
            };
            links.push(LinkRun { engine: link_engine, template, filter, multipliers });
        }
        let mut pipeline =
            TransferPipeline::new(&plan.gpu, &plan.label, sides, plan.progress.as_deref());
        let progress = done / total..(done + cost) / total;
        let outcome = StepRun { plan, step, links, buffers: &buffers }
            .run(&mut pipeline, progress, state)
            .await;
        state.has_stored |= writes_output && pipeline.has_stored;
        outcome?;
        done += cost;
    }
    Ok(())
}

/// Computes the spectrum of a convolution's filter for one step.
fn submit_spectrum(plan: &RuntimePlan, engine: &ComputeEngine, filter: &[u8]) -> Result<Buffer> {
    let (gpu, plans) = (&plan.gpu, &engine.filter_plans);
    let spectrum = buffer::allocate(gpu, &plans.label, plans.spectrum_bytes, STORAGE)?;
    let filter = buffer::with_contents(gpu, &plans.label, filter, GENERAL)?;
    let mut commands = Commands::new(gpu, &plans.label);
    plans.record(gpu, BufferRegion::whole(&filter), &spectrum, &mut commands)?;
    commands.submit().map(|_| spectrum)
}

impl RunBuffers {
    fn new(RuntimePlan { gpu, label, .. }: &RuntimePlan, sizes: DeviceMemory) -> Result<Self> {
        let allocate = |purpose, bytes| buffer::allocate(gpu, &label.with(purpose), bytes, STORAGE);
        Ok(Self {
            data: [allocate("chunk", sizes.data[0])?, allocate("chunk", sizes.data[1])?],
            multipliers: allocate("multipliers", sizes.multipliers)?,
            scratch: Scratch::for_one_run(gpu, label, sizes.scratch)?,
        })
    }
}

impl<'a> MultiplierInput<'a> {
    fn new(plan: &RuntimePlan, multipliers: &'a Multipliers, temporaries: &[&'a [u8]]) -> Self {
        match &multipliers.source {
            MultiplierSource::Computed(formula) => {
                Self::Computed(FormulaSource::new(formula, plan.problem.precision))
            }
            &MultiplierSource::Stored(Place::Temporary(number)) => {
                Self::Stored(temporaries[number])
            }
            MultiplierSource::Stored(_) => unreachable!("stored multipliers are in a temporary"),
        }
    }

    fn as_input(&self) -> HostInput<'_> {
        match self {
            Self::Stored(bytes) => HostInput::Slice(bytes),
            Self::Computed(source) => HostInput::Source(source),
        }
    }
}

impl StepRun<'_> {
    /// Runs every chunk, and waits for the last. The step covers this range of the overall progress.
    async fn run(
        &self,
        pipeline: &mut TransferPipeline<'_>,
        progress: Range<f64>,
        state: &mut RunState,
    ) -> Result<()> {
        let repeats = self.step.repeat_count();
        for repeat in 0..repeats {
            let problems = self.step.problems(repeat, &self.plan.problem);
            let of_links = problems
                .iter()
                .zip(&self.links)
                .map(|(problem, link)| chunks::split(problem, link.template));
            let mut of_links = Vec::from_iter(of_links);
            let count = of_links[0].len();
            let left =
                |done: usize| 1.0 - (repeat * count + done) as f64 / (repeats * count) as f64;
            let at = |done| progress.end - left(done) * (progress.end - progress.start);
            for index in 0..count {
                pipeline.begin_chunk(at(index)..at(index + 1)).await?;
                self.run_chunk(
                    pipeline,
                    of_links.iter_mut().filter_map(Iterator::next).collect(),
                    state,
                )
                .await?;
            }
        }
        pipeline.finish().await
    }

    /// `chunks` has the chunk of each link.
    async fn run_chunk(
        &self,
        pipeline: &mut TransferPipeline<'_>,
        chunks: Vec<Problem>,
        state: &mut RunState,
    ) -> Result<()> {
        for (index, (link, on_host)) in self.links.iter().zip(&chunks).enumerate() {
            let on_device = chunks::on_device(link.template, on_host);
            let [input, output] = DeviceMemory::buffers_of(index, link.template)
                .map(|it| BufferRegion::whole(&self.buffers.data[it]));
            if index == 0 {
                pipeline.upload_array(None, &input, &on_host.input, &on_device.input).await?;
            }
            if let Some((multipliers, source)) = &link.multipliers {
                let layouts = [
                    multipliers.layout.part(&on_host.start_index, on_host.shape()),
                    multipliers.on_device(link.template).part(&[], on_host.shape()),
                ];
                let target = BufferRegion::whole(&self.buffers.multipliers);
                pipeline
                    .upload_array(Some(source.as_input()), &target, &layouts[0], &layouts[1])
                    .await?;
            }
            let sides = Io::new(input, output.clone()).map(BoundSide::from);
            let bound = link.engine.bind(
                &self.plan.gpu,
                BatchScope::All,
                &on_device,
                sides,
                link.filter.clone(),
                Submitter::Library,
            )?;
            add_dispatches(
                pipeline.commands(),
                DispatchBatch::new(&self.plan.label, &bound.dispatches),
                bound.may_split,
            );
            state.has_started = true;
            if index + 1 == chunks.len() {
                pipeline.download_array(&output, &on_host.output, &on_device.output).await?;
            }
        }
        Ok(())
    }
}
