//! Times candidate plans for one problem, on dummy buffers.

use std::time::Duration;

use web_time::Instant;

use super::clock::{Timing, time_each};
use super::noise::{fill_with_noise, hash_of_contents};
use crate::Result;
use crate::planner::ExecPlan;
use crate::runtime::compute::batch::DispatchBatch;
use crate::runtime::compute::bound_side::BoundSide;
use crate::runtime::compute::compiled::CompiledPlan;
use crate::runtime::compute::dispatch::{Binder, BoundDispatch};
use crate::runtime::compute::launches::bind_all;
use crate::runtime::compute::loader::{CACHED_KERNELS, ComputeLoader, ProgramCache};
use crate::runtime::compute::scratch::LazyScratch;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::device::{buffer, open};
use crate::runtime::primitives::label::Label;
use crate::runtime::transfer::device_buffers::DeviceBuffers;
use crate::side::Io;

/// One sample repeats a small transform for about this long, within the limit on dispatches.
const SAMPLE_TIME: Duration = Duration::from_millis(2);
const MAX_DISPATCHES_PER_SAMPLE: u32 = 256;

/// Each plan is sampled this many times, in turn with the others, and its best sample counts.
const SAMPLES: u32 = 3;

/// A card lowers its clock rate while it waits for the compiler, and may have to work this long to
/// raise it again.
const MAX_WARM_UP: Duration = Duration::from_millis(300);

/// The card is warm once a time is within this factor of the previous round's best.
const WARM_TOLERANCE: f64 = 1.02;

pub struct Benchmark {
    // The benchmark has its own `Gpu` and program cache, so that the tables and the kernels of the
    // slower candidates evict nothing from the user's context.
    gpu: Gpu,
    programs: ProgramCache,
    label: Label,
    buffers: DeviceBuffers,
    scratch: LazyScratch,
    filter: wgpu::Buffer,
    /// The first plan of the previous round. It keeps alive tables that are too large for the cache.
    previous: Option<CompiledPlan>,
    /// The number of executions in one sample.
    repeats: u32,
    /// The time that each round may spend on raising the card's clock rate.
    warm_up_budget: Duration,
    /// The best time of the previous round.
    best_time: Duration,
    /// The estimated duration of one sample.
    sample_time: Duration,
    /// The longest time that compiling and binding a round has taken.
    prepare_time: Duration,
}

impl Benchmark {
    /// Creates the dummy buffers, and times the `first` plan to choose the length of a sample.
    pub async fn new(gpu: &Gpu, first: &ExecPlan, budget: Duration) -> Result<Self> {
        let gpu = open::from_device(gpu.device().clone(), gpu.queue().clone())?
            .with_profile(*gpu.profile());
        let label = Label::new(format_args!("benchmark of {}", first.problem));
        let buffers = DeviceBuffers::new(&gpu, &first.problem)?;
        let filter_label = label.with("dummy filter");
        let filter = buffer::allocate(&gpu, &filter_label, first.filter_bytes(), buffer::STORAGE)?;
        let mut benchmark = Self {
            gpu,
            programs: ProgramCache::new(CACHED_KERNELS),
            label,
            buffers,
            scratch: LazyScratch::default(),
            filter,
            previous: None,
            repeats: 1,
            warm_up_budget: MAX_WARM_UP.min(budget / 4),
            best_time: Duration::ZERO,
            sample_time: Duration::ZERO,
            prepare_time: Duration::ZERO,
        };
        let dispatches = benchmark.prepare(&[first]).await?.remove(0);
        // The first execution is slow, because it also clears the buffers.
        benchmark.time(&dispatches, 1).await?;
        let once = benchmark.time(&dispatches, 1).await?.time();
        let max_repeats = MAX_DISPATCHES_PER_SAMPLE / dispatches.len().max(1) as u32;
        benchmark.repeats = (SAMPLE_TIME.div_duration_f64(once) as u32).min(max_repeats).max(1);
        benchmark.sample_time = (once * benchmark.repeats).max(SAMPLE_TIME);
        Ok(benchmark)
    }

    /// Returns how many candidates, besides the best plan, one round can measure in this time.
    pub fn candidates_within(&self, time: Duration) -> usize {
        let for_samples = time.saturating_sub(self.prepare_time + self.warm_up_budget);
        (for_samples.div_duration_f64(self.sample_time * SAMPLES) as usize).saturating_sub(1)
    }

    /// Runs one round, and returns the time of one execution of each plan. The first plan should be
    /// the best so far.
    pub async fn time_all(&mut self, exec_plans: &[&ExecPlan]) -> Result<Vec<Duration>> {
        let executions = self.prepare(exec_plans).await?;
        self.warm_up(&executions[0]).await?;
        let mut best: Vec<Timing> = Vec::new();
        for _ in 0..SAMPLES {
            for (index, dispatches) in executions.iter().enumerate() {
                let timing = self.time(dispatches, self.repeats).await?;
                match best.get_mut(index) {
                    Some(best) => *best = best.best(timing),
                    None => best.push(timing),
                }
            }
        }
        let (times, _) = Timing::on_one_clock(&best);
        self.best_time = times.iter().copied().min().unwrap_or_default();
        Ok(times)
    }

    /// Returns whether the plans write exactly the same bits, from the same noise.
    pub async fn have_equal_results(&mut self, exec_plans: &[&ExecPlan]) -> Result<bool> {
        let mut hashes = Vec::new();
        for &exec_plan in exec_plans {
            // A pass that read too early could otherwise find the right values from the previous plan.
            self.scratch = LazyScratch::default();
            let dispatches = self.prepare(&[exec_plan]).await?.remove(0);
            let Io { input, output } = self.buffers.sides().map(|region| region.buffer);
            for buffer in [input, output, &self.filter] {
                fill_with_noise(&self.gpu, buffer).await?;
            }
            self.time(&dispatches, 1).await?;
            hashes.push(hash_of_contents(&self.gpu, output).await?);
        }
        Ok(hashes.iter().all(|&hash| hash == hashes[0]))
    }

    /// Runs the best plan until it is as fast as in the previous round, or the budget is spent.
    async fn warm_up(&self, best: &[BoundDispatch]) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() + self.sample_time * SAMPLES < self.warm_up_budget {
            let time = self.time(best, self.repeats * SAMPLES).await?.time();
            if time <= self.best_time.mul_f64(WARM_TOLERANCE) {
                break;
            }
        }
        Ok(())
    }

    /// Compiles each plan, and binds it to the dummy buffers.
    async fn prepare(&mut self, exec_plans: &[&ExecPlan]) -> Result<Vec<Vec<BoundDispatch>>> {
        let start = Instant::now();
        let gpu = &self.gpu;
        let mut loader = ComputeLoader::new(gpu, &self.programs, &[]);
        if let Some(previous) = self.previous.take() {
            loader.reuse(&previous);
        }
        loader.compile(exec_plans, Vec::new).await?;
        let scratch_bytes =
            exec_plans.iter().map(|exec_plan| exec_plan.scratch_bytes()).max().unwrap_or(0);
        let mut executions = Vec::new();
        for &exec_plan in exec_plans {
            let compiled = loader.load(exec_plan.clone(), &self.label)?;
            let binder = Binder {
                gpu,
                compiled: &compiled,
                sides: self.buffers.sides().map(BoundSide::from),
                scratch: self.scratch.buffer(gpu, &self.label, scratch_bytes)?,
                filter: Some(&self.filter),
                callback_buffers: Vec::new(),
            };
            executions.push(bind_all(&binder, &exec_plan.problem)?);
            self.previous.get_or_insert(compiled);
        }
        loader.warm_up(&self.label).await?;
        self.prepare_time = self.prepare_time.max(start.elapsed());
        Ok(executions)
    }

    /// Runs the dispatches `repeats` times, and returns the mean time of one execution.
    async fn time(&self, dispatches: &[BoundDispatch], repeats: u32) -> Result<Timing> {
        let batch = DispatchBatch { label: &self.label, dispatches, repeats };
        let batches = batch.split(self.gpu.profile().max_submit_time());
        let timings = time_each(&self.gpu, &self.label, &batches).await?;
        Ok(Timing::total(&timings).per_repeat(repeats))
    }
}
