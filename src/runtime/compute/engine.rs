//! Everything that one plan holds on a device with compute shaders.

use std::fmt;
use std::sync::Arc;

use super::bound_side::BoundSide;
use super::callback_buffers::{BufferUse, CallbackBuffers};
use super::compiled::CompiledPlan;
use super::dispatch::{Binder, BoundDispatch, Uniforms};
use super::filter_plans::FilterPlans;
use super::launches::{bind_all, bind_with_uniforms};
use super::loader::ComputeLoader;
use super::scratch::Scratch;
use crate::Result;
use crate::error::ensure;
use crate::planner::{ExecPlan, PlanSet, Wisdom, explain};
use crate::problem::{BatchScope, Problem, chunks};
use crate::runtime::device::commands::Submitter;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::label::Label;
use crate::side::{Io, Side};

#[derive(Clone)]
pub struct ComputeEngine {
    label: Label,
    /// The label of the view of each side, if that side is a texture.
    pub texture_labels: Io<Label>,
    /// The tuning results that the plan was made with, if any.
    pub wisdom: Option<Arc<Wisdom>>,
    /// The plan for the whole batch, or the reason why the device cannot hold that.
    whole: Result<Arc<CompiledPlan>>,
    /// The plan for one chunk of a host run, if a host run does not use the whole plan.
    chunk: Option<Arc<CompiledPlan>>,
    pub filter_plans: Arc<FilterPlans>,
    pub callback_buffers: CallbackBuffers,
    pub scratch: Scratch,
}

/// The dispatches of one execution, with the filter and the scratch that they are bound to.
pub struct BoundExecution {
    pub dispatches: Vec<BoundDispatch>,
    pub spectrum: Option<wgpu::Buffer>,
    /// The scratch buffer, and the number of its bytes that are used.
    pub scratch: Option<(wgpu::Buffer, u64)>,
    /// Whether the dispatches may go in several submits, with other work between them.
    pub may_split: bool,
}

impl ComputeEngine {
    /// Loads the plans, whose programs the `loader` has already compiled.
    pub fn new(
        gpu: &Gpu,
        label: &Label,
        loader: &mut ComputeLoader<'_>,
        plans: PlanSet,
        wisdom: Option<Arc<Wisdom>>,
        callback_buffers: CallbackBuffers,
    ) -> Result<Self> {
        let whole = match plans.whole {
            Ok(exec_plan) => Ok(Arc::new(loader.load(exec_plan, label)?)),
            Err(too_large) => Err(too_large),
        };
        let chunk = match plans.chunk {
            Some(exec_plan) => Some(Arc::new(loader.load(exec_plan, &label.with("chunk"))?)),
            None => None,
        };
        let filter_plans = FilterPlans::new(gpu, label.with("filter"), loader, plans.filter)?;
        Ok(Self {
            label: label.clone(),
            texture_labels: Io::from_fn(|side| label.with(side)),
            wisdom,
            whole,
            chunk,
            filter_plans: Arc::new(filter_plans),
            callback_buffers,
            scratch: Scratch::default(),
        })
    }

    /// Returns this engine with other scratch, and other buffers for its callbacks.
    pub fn with_memory(&self, scratch: &Scratch, callback_buffers: &CallbackBuffers) -> Self {
        Self {
            scratch: scratch.clone(),
            callback_buffers: callback_buffers.clone(),
            ..self.clone()
        }
    }

    pub fn compiled(&self, scope: BatchScope) -> Result<&CompiledPlan> {
        scope.select(&self.whole, &self.chunk).map(Arc::as_ref)
    }

    pub fn all_compiled(&self) -> impl Iterator<Item = &CompiledPlan> {
        self.whole.iter().chain(&self.chunk).map(Arc::as_ref)
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.all_compiled().map(|compiled| compiled.exec_plan.scratch_bytes()).max().unwrap_or(0)
    }

    /// Returns the whole batch if the device can hold it, and otherwise a chunk.
    pub fn main_scope(&self) -> BatchScope {
        if self.whole.is_ok() { BatchScope::All } else { BatchScope::Chunk }
    }

    pub fn dispatch_count(&self, problem: &Problem) -> usize {
        let exec_plan = self.main_exec_plan();
        let shapes = chunks::distinct_shapes(problem, &exec_plan.problem);
        shapes.map(|(chunk, repeats)| exec_plan.dispatches(&chunk) * repeats).sum()
    }

    /// Binds the plan of this `scope` to `sides`, which are known to hold `problem`.
    pub fn bind(
        &self,
        gpu: &Gpu,
        scope: BatchScope,
        problem: &Problem,
        sides: Io<BoundSide<'_>>,
        spectrum: Option<wgpu::Buffer>,
        submitter: Submitter,
    ) -> Result<BoundExecution> {
        let gpu = match submitter {
            Submitter::Library => gpu,
            Submitter::User => &gpu.recording_only(),
        };
        let compiled = self.compiled(scope)?;
        let exec_plan = &compiled.exec_plan;
        let scratch_bytes = exec_plan.scratch_bytes();
        let wants_split = submitter == Submitter::Library
            && scratch_bytes > 0
            && exec_plan.estimated_time() > gpu.profile().max_submit_time();
        let private = self.scratch.private().filter(|_| wants_split);
        let scratch = match private {
            Some(private) => private.buffer(gpu, &self.label, scratch_bytes)?,
            None => self.scratch.buffer(gpu, &self.label, scratch_bytes)?,
        };
        let may_split = scratch.is_none() || private.is_some();

        let binder = self.binder(gpu, compiled, problem, sides, scratch)?;
        let binder = Binder { filter: spectrum.as_ref(), ..binder };
        let dispatches = bind_all(&binder, problem)?;
        let scratch = binder.scratch.map(|buffer| (buffer, scratch_bytes));
        Ok(BoundExecution { dispatches, spectrum, scratch, may_split })
    }

    /// Binds many executions of a plan that has no filter, for the library to submit in order.
    pub fn bind_many<'a>(
        &self,
        gpu: &Gpu,
        executions: impl Iterator<Item = (Problem, Io<BoundSide<'a>>)>,
    ) -> Result<Vec<BoundDispatch>> {
        let compiled = self.compiled(BatchScope::All)?;
        let scratch = self.scratch.buffer(gpu, &self.label, compiled.exec_plan.scratch_bytes())?;
        let (mut dispatches, mut uniforms) = (Vec::new(), Uniforms::new());
        for (problem, sides) in executions {
            let binder = self.binder(gpu, compiled, &problem, sides, scratch.clone())?;
            dispatches.extend(bind_with_uniforms(&binder, &problem, &mut uniforms)?);
        }
        Ok(dispatches)
    }

    /// Checks that the buffers of an execution do not conflict, and returns its binder without a filter.
    fn binder<'a>(
        &'a self,
        gpu: &'a Gpu,
        compiled: &'a CompiledPlan,
        problem: &Problem,
        sides: Io<BoundSide<'a>>,
        scratch: Option<wgpu::Buffer>,
    ) -> Result<Binder<'a>> {
        let uses = buffer_uses(problem, &sides, scratch.as_ref())?;
        let callback_buffers = self.callback_buffers.regions(uses)?;
        Ok(Binder { gpu, compiled, sides, scratch, filter: None, callback_buffers })
    }

    /// Writes the printed plan.
    pub fn explain(&self, f: &mut fmt::Formatter<'_>, problem: &Problem) -> fmt::Result {
        let exec_plan = self.main_exec_plan();
        explain(f, exec_plan, problem, chunks::distinct_shapes(problem, &exec_plan.problem))?;
        if let Some(chunk) = &self.chunk {
            let count = chunks::split(problem, &chunk.exec_plan.problem).len();
            let only = if self.whole.is_err() { " only" } else { "" };
            write!(f, "\nchunks: {count}, from host memory{only}")?;
        }
        if let count @ 1.. = self.filter_plans.dispatch_count() {
            write!(f, "\nsetting the filter: {count} more, once")?;
        }
        if let Some(wisdom) = &self.wisdom {
            writeln!(f)?;
            // This passes on the `#` flag, which lists the trials.
            fmt::Display::fmt(wisdom, f)?;
        }
        Ok(())
    }

    fn main_exec_plan(&self) -> &ExecPlan {
        let compiled = self.compiled(self.main_scope());
        &compiled.expect("a plan set has a whole plan or a chunk plan").exec_plan
    }
}

/// Lists the buffers of the sides and the scratch. It is an error if the scratch is also a side.
fn buffer_uses<'a>(
    problem: &Problem,
    sides: &Io<BoundSide<'a>>,
    scratch: Option<&'a wgpu::Buffer>,
) -> Result<Vec<BufferUse<'a>>> {
    let mut uses = Vec::new();
    for side in Side::both() {
        let is_written = side == Side::Output || problem.overwrite_input;
        let planes = sides[side].planes.iter();
        uses.extend(planes.map(|plane| BufferUse { buffer: plane.buffer, is_written }));
    }
    ensure!(
        uses.iter().all(|side| Some(side.buffer) != scratch),
        InvalidArgument,
        "the buffer that was lent as scratch also holds the input or the output: lend another"
    );
    uses.extend(scratch.map(|buffer| BufferUse { buffer, is_written: true }));
    Ok(uses)
}
