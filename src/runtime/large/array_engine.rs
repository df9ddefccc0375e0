//! Runs a transform between arrays that each consist of several buffers of one device.

use std::ops::Range;

use wgpu::Buffer;

use super::array::allocate_all;
use super::gpu_with_caches::GpuWithCaches;
use crate::Result;
use crate::error::ensure;
use crate::planner::{ArrayStages, Piece, PlanSet, Storage};
use crate::problem::Problem;
use crate::runtime::compute::batch::{DispatchBatch, add_dispatches};
use crate::runtime::compute::bound_side::BoundSide;
use crate::runtime::compute::callback_buffers::CallbackBuffers;
use crate::runtime::compute::engine::ComputeEngine;
use crate::runtime::compute::scratch::Scratch;
use crate::runtime::device::commands::Commands;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::label::Label;
use crate::runtime::primitives::region::BufferRegion;
use crate::side::Io;

pub struct ArrayEngine {
    pub gpu: Gpu,
    pub label: Label,
    pub plan: ArrayStages,
    pub needs: MemoryNeeds,
    /// For each stage, the engine of each template.
    engines: Vec<Vec<ComputeEngine>>,
}

/// The device memory that the stages need besides their arrays.
#[derive(Clone, Copy)]
pub struct MemoryNeeds {
    pub scratch: u64,
    pub tables: u64,
}

/// The memory that holds the results between two stages, and within one. Only the library's own submits
/// touch it, so an execution can be split into several.
pub struct ArrayScratch {
    temporaries: [Vec<Buffer>; 2],
    chunk_buffers: Vec<Buffer>,
    scratch: Scratch,
}

/// The buffers of one execution.
pub struct ArrayMemory<'a> {
    /// The buffers of arrays with the plan's distributions. A plan for host data needs none.
    pub sides: Io<&'a [Buffer]>,
    pub scratch: &'a ArrayScratch,
    pub callbacks: &'a CallbackBuffers,
}

/// The stages of a transform with their execution plans, before anything is compiled.
pub struct PlannedStages {
    pub plan: ArrayStages,
    pub needs: MemoryNeeds,
    plan_sets: Vec<Vec<PlanSet>>,
}

impl PlannedStages {
    /// A transform whose sides fit one buffer still takes a stage for each axis if its scratch does not.
    pub fn new(device: &GpuWithCaches, problem: &Problem) -> Result<Self> {
        let attempt = |splits_axes| {
            Self::of_plan(device, ArrayStages::new(problem, device.gpu.limits(), splits_axes)?)
        };
        let stages = attempt(false).or_else(|error| attempt(true).map_err(|_| error))?;
        let (needed, cap) = (
            stages.plan.temporary_bytes() + stages.needs.scratch,
            problem.max_scratch_bytes.unwrap_or(u64::MAX),
        );
        ensure!(
            needed <= cap,
            Unsupported,
            "this {problem} needs {needed} bytes of scratch on arrays of several buffers, but `max_scratch_bytes` allows {cap}: raise it, or plan with `overwrite_input`"
        );
        Ok(stages)
    }

    pub fn of_plan(device: &GpuWithCaches, plan: ArrayStages) -> Result<Self> {
        let of_template = |template| PlanSet::of_template(template, &device.cost_model);
        let of_stages =
            plan.stages.iter().map(|stage| stage.templates.iter().map(of_template).collect());
        let plan_sets: Vec<Vec<_>> = of_stages.collect::<Result<_>>()?;
        let all = || plan_sets.iter().flatten();
        let needs = MemoryNeeds {
            scratch: all().map(|plans| plans.for_host_data().scratch_bytes()).max().unwrap_or(0),
            tables: all().map(PlanSet::fixed_bytes).sum(),
        };
        Ok(Self { plan, needs, plan_sets })
    }

    pub async fn compile(
        self,
        device: &GpuWithCaches,
        label: &Label,
        callbacks: &CallbackBuffers,
    ) -> Result<ArrayEngine> {
        let engines = device.load(label, self.plan_sets, callbacks).await?;
        Ok(ArrayEngine {
            gpu: device.gpu.clone(),
            label: label.clone(),
            plan: self.plan,
            needs: self.needs,
            engines,
        })
    }
}

impl ArrayEngine {
    pub fn allocate_scratch(&self) -> Result<ArrayScratch> {
        let Self { gpu, label, plan, needs, .. } = self;
        let temporary = |number: usize| {
            allocate_all(gpu, &label.with("temporary"), plan.temporaries[number].clone())
        };
        Ok(ArrayScratch {
            temporaries: [temporary(0)?, temporary(1)?],
            chunk_buffers: allocate_all(gpu, &label.with("chunk"), plan.chunk_buffers.clone())?,
            scratch: Scratch::for_one_run(gpu, label, needs.scratch)?,
        })
    }

    pub fn dispatch_count(&self) -> usize {
        let of_stages = self.plan.stages.iter().zip(&self.engines).flat_map(|(stage, engines)| {
            stage.pieces.iter().map(|piece| {
                engines[piece.template].dispatch_count(&stage.templates[piece.template])
            })
        });
        of_stages.sum()
    }

    /// Submits all stages.
    ///
    /// Binding all pieces can take over a millisecond, so the device gets the first stage before the others are
    /// bound. Another thread could run this plan in between, so that is done only if the first stage writes no
    /// temporary and no kernel needs scratch, since all threads share those buffers.
    pub fn submit(&self, memory: &ArrayMemory<'_>) -> Result<()> {
        let needs_shared_buffers =
            self.needs.scratch > 0 || !matches!(self.plan.storage[1], Storage::Side(_));
        let early_stages = usize::from(!needs_shared_buffers);
        let groups = [0..early_stages, early_stages..self.plan.stages.len()];
        for stages in groups.into_iter().filter(|stages| !stages.is_empty()) {
            let mut commands = Commands::new(&self.gpu, &self.label);
            self.record(&mut commands, memory, stages, |_| true)?;
            commands.submit()?;
        }
        Ok(())
    }

    /// Records those pieces of these stages for which `is_wanted` returns true.
    ///
    /// They share one wgpu compute pass, because beginning one can take a third as long as a piece's kernel.
    pub fn record(
        &self,
        commands: &mut Commands<'_>,
        memory: &ArrayMemory<'_>,
        stages: Range<usize>,
        is_wanted: impl Fn(&Piece) -> bool,
    ) -> Result<()> {
        let mut dispatches = Vec::new();
        for stage in stages {
            let pieces = &self.plan.stages[stage].pieces;
            for (template, engine) in self.engines[stage].iter().enumerate() {
                let wanted = pieces.iter().filter(|it| it.template == template && is_wanted(it));
                let executions = wanted.map(|piece| self.execution(stage, piece, memory));
                let engine = engine.with_memory(&memory.scratch.scratch, memory.callbacks);
                dispatches.extend(engine.bind_many(&self.gpu, executions)?);
            }
        }
        add_dispatches(commands, DispatchBatch::new(&self.label, &dispatches), true);
        Ok(())
    }

    fn execution<'a>(
        &self,
        stage: usize,
        piece: &Piece,
        memory: &ArrayMemory<'a>,
    ) -> (Problem, Io<BoundSide<'a>>) {
        let mut problem = self.plan.stages[stage].templates[piece.template].clone();
        problem.start_index.splice(..piece.start_index.len(), piece.start_index.clone());
        let storage = Io::new(self.plan.storage[stage], self.plan.storage[stage + 1]);
        let sides = Io::from_fn(|side| {
            let (part, start) = piece.places[side];
            let buffer = memory.buffer(storage[side], part);
            BoundSide::from(BufferRegion { buffer, bytes: start..buffer.size() })
        });
        (problem, sides)
    }
}

impl<'a> ArrayMemory<'a> {
    /// Returns the buffer that holds one part of an array.
    pub fn buffer(&self, storage: Storage, part: usize) -> &'a Buffer {
        match storage {
            Storage::Side(side) => &self.sides[side][part],
            Storage::Temporary(number) => &self.scratch.temporaries[number][part],
            Storage::ChunkBuffer(number) => &self.scratch.chunk_buffers[number],
        }
    }
}
