//! Streams chunks of one step of a partition between host memory and one device.

use std::ops::Range;

use wgpu::Buffer;

use super::formula_source::FormulaSource;
use crate::planner::DeviceMemory;
use crate::problem::partition::{CoefficientSource, Coefficients, Place, Step};
use crate::problem::{BatchScope, Problem, chunks};
use crate::runtime::compute::batch::{DispatchBatch, add_dispatches};
use crate::runtime::compute::bound_side::BoundSide;
use crate::runtime::compute::callback_buffers::CallbackBuffers;
use crate::runtime::compute::engine::ComputeEngine;
use crate::runtime::compute::scratch::Scratch;
use crate::runtime::device::buffer::{self, GENERAL, STORAGE};
use crate::runtime::device::commands::{Commands, Submitter};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::label::Label;
use crate::runtime::primitives::region::BufferRegion;
use crate::runtime::transfer::host::{HostData, HostInput};
use crate::runtime::transfer::pipeline::{Progress, TransferPipeline};
use crate::side::Io;
use crate::{Error, Precision, Result};

/// The arguments of one run on host data, besides that data.
pub struct HostRun<'a> {
    pub label: &'a Label,
    /// The problem that was planned, or the same with a smaller batch.
    pub problem: &'a Problem,
    /// A convolution's filter, as the caller gave it.
    pub filter: Option<&'a [u8]>,
    pub callback_buffers: &'a CallbackBuffers,
    pub progress: Option<&'a Progress<'a>>,
}

/// How far a host run has come. It decides what can be done after an error.
#[derive(Default)]
pub struct RunState {
    /// Whether any kernel has been recorded. Until then, the run can start again.
    pub has_started: bool,
    /// Whether anything has been written to the caller's memory.
    pub has_stored: bool,
    /// Set if the host cannot hold both a new result and the scratch. A run that stays on the device needs no scratch.
    pub no_room_for_scratch: Option<Error>,
}

/// The buffers that all steps share on one device.
pub struct RunBuffers {
    gpu: Gpu,
    data: [Buffer; 2],
    coefficients: Buffer,
    scratch: Scratch,
}

/// One step, ready to run on one device.
pub struct StepRun<'a> {
    gpu: &'a Gpu,
    label: &'a Label,
    whole: &'a Problem,
    step: &'a Step,
    links: Vec<LinkRun<'a>>,
    buffers: &'a RunBuffers,
}

struct LinkRun<'a> {
    engine: ComputeEngine,
    template: &'a Problem,
    /// The buffer of a convolution's spectrum, or that of the coefficients.
    filter: Option<Buffer>,
    coefficients: Option<(&'a Coefficients, CoefficientInput<'a>)>,
}

enum CoefficientInput<'a> {
    Stored(&'a [u8]),
    Computed(FormulaSource<'a>),
}

/// Computes the spectrum of a convolution's filter for one step.
fn submit_spectrum(gpu: &Gpu, engine: &ComputeEngine, filter: &[u8]) -> Result<Buffer> {
    let plans = &engine.filter_plans;
    let spectrum = buffer::allocate(gpu, &plans.label, plans.spectrum_bytes, STORAGE)?;
    let filter = buffer::with_contents(gpu, &plans.label, filter, GENERAL)?;
    let mut commands = Commands::new(gpu, &plans.label);
    plans.record(gpu, BufferRegion::whole(&filter), &spectrum, &mut commands)?;
    commands.submit().map(|_| spectrum)
}

impl RunBuffers {
    pub fn new(gpu: &Gpu, label: &Label, sizes: DeviceMemory) -> Result<Self> {
        let allocate = |purpose, bytes| buffer::allocate(gpu, &label.with(purpose), bytes, STORAGE);
        Ok(Self {
            gpu: gpu.clone(),
            data: [allocate("chunk", sizes.data[0])?, allocate("chunk", sizes.data[1])?],
            coefficients: allocate("coefficients", sizes.coefficients)?,
            scratch: Scratch::for_one_run(gpu, label, sizes.scratch)?,
        })
    }
}

impl<'a> CoefficientInput<'a> {
    fn new(precision: Precision, coefficients: &'a Coefficients, temporaries: &[&'a [u8]]) -> Self {
        match &coefficients.source {
            CoefficientSource::Computed(formula) => {
                Self::Computed(FormulaSource::new(formula, precision))
            }
            &CoefficientSource::Stored(Place::Temporary(number)) => {
                Self::Stored(temporaries[number])
            }
            CoefficientSource::Stored(_) => unreachable!("stored coefficients are in a temporary"),
        }
    }

    fn as_input(&self) -> HostInput<'_> {
        match self {
            Self::Stored(bytes) => HostInput::Slice(bytes),
            Self::Computed(source) => HostInput::Source(source),
        }
    }
}

impl<'a> StepRun<'a> {
    /// `engines` has the engine of each link, and `temporaries` the memory of any stored coefficients.
    pub fn new(
        run: &HostRun<'a>,
        (step, templates): (&'a Step, &'a [Problem]),
        engines: &[ComputeEngine],
        buffers: &'a RunBuffers,
        temporaries: &[&'a [u8]],
    ) -> Result<Self> {
        let (gpu, mut links) = (&buffers.gpu, Vec::new());
        for ((link, template), engine) in step.links.iter().zip(templates).zip(engines) {
            let with_input = |it| (it, CoefficientInput::new(template.precision, it, temporaries));
            let coefficients = link.coefficients.as_ref().map(with_input);
            let filter = match run.filter.filter(|_| template.operation.convolution().is_some()) {
                Some(filter) => Some(submit_spectrum(gpu, engine, filter)?),
                None => coefficients.is_some().then(|| buffers.coefficients.clone()),
            };
            let engine = engine.with_memory(&buffers.scratch, run.callback_buffers);
            links.push(LinkRun { engine, template, filter, coefficients });
        }
        Ok(Self { gpu, label: run.label, whole: run.problem, step, links, buffers })
    }

    /// Runs the chunks in this range of fractions of all the step's chunks, and waits for the last. The
    /// progress goes from 0 to 1 meanwhile.
    pub async fn run(
        &self,
        host: HostData<'_>,
        share: Range<f64>,
        report: &Progress<'_>,
        state: &mut RunState,
    ) -> Result<()> {
        let mut pipeline = TransferPipeline::new(self.gpu, self.label, host, Some(report));
        let outcome = self.run_chunks(&mut pipeline, share, state).await;
        state.has_stored = pipeline.has_stored;
        outcome
    }

    async fn run_chunks(
        &self,
        pipeline: &mut TransferPipeline<'_>,
        share: Range<f64>,
        state: &mut RunState,
    ) -> Result<()> {
        let per_repeat =
            chunks::split(&self.step.problems(0, self.whole)[0], self.links[0].template).len();
        let number_at = |fraction: f64| {
            (fraction * (per_repeat * self.step.repeat_count()) as f64).round() as usize
        };
        let numbers = number_at(share.start)..number_at(share.end);
        let progress = |done: usize| done as f64 / numbers.len() as f64;
        for (done, number) in numbers.clone().enumerate() {
            let problems = self.step.problems(number / per_repeat, self.whole);
            let chunk = |(problem, link): (&Problem, &LinkRun<'_>)| {
                chunks::numbered(problem, link.template, number % per_repeat)
            };
            pipeline.begin_chunk(progress(done)..progress(done + 1)).await?;
            self.run_chunk(pipeline, problems.iter().zip(&self.links).map(chunk).collect(), state)
                .await?;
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
            if let Some((coefficients, source)) = &link.coefficients {
                let layouts = [
                    coefficients.layout.part(&on_host.start_index, on_host.shape()),
                    coefficients.on_device(link.template).part(&[], on_host.shape()),
                ];
                let target = BufferRegion::whole(&self.buffers.coefficients);
                pipeline
                    .upload_array(Some(source.as_input()), &target, &layouts[0], &layouts[1])
                    .await?;
            }
            let sides = Io::new(input, output.clone()).map(BoundSide::from);
            let bound = link.engine.bind(
                self.gpu,
                BatchScope::All,
                &on_device,
                sides,
                link.filter.clone(),
                Submitter::Library,
            )?;
            add_dispatches(
                pipeline.commands(),
                DispatchBatch::new(self.label, &bound.dispatches),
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
