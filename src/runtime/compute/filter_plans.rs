//! The dispatches that turn a convolution's filter into its spectrum.

use std::time::Duration;

use wgpu::BufferUsages;

use super::batch::{DispatchBatch, add_dispatches};
use super::bound_side::BoundSide;
use super::compiled::CompiledPlan;
use super::dispatch::{Binder, BoundDispatch};
use super::launches::bind_all;
use super::loader::ComputeLoader;
use super::scratch::LazyScratch;
use crate::Result;
use crate::planner::ExecPlan;
use crate::runtime::device::buffer;
use crate::runtime::device::commands::Commands;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::label::Label;
use crate::runtime::primitives::region::BufferRegion;
use crate::side::Io;

/// A sequence of plans, each of which reads the output of the one before it. No plan writes the
/// gaps in its output, so they stay zero.
pub struct FilterPlans {
    pub label: Label,
    plans: Vec<CompiledPlan>,
    pub spectrum_bytes: u64,
    temporaries: Temporaries,
}

/// The buffers that hold results from one dispatch to the next.
struct Temporaries {
    /// The outputs of all plans but the last.
    outputs: Vec<wgpu::Buffer>,
    scratch: LazyScratch,
}

impl Temporaries {
    fn new(gpu: &Gpu, label: &Label, sizes: impl IntoIterator<Item = u64>) -> Result<Self> {
        let mut outputs = Vec::new();
        for (number, bytes) in (1..).zip(sizes) {
            let label = label.with(format_args!("step {number} output"));
            outputs.push(buffer::allocate(gpu, &label, bytes, BufferUsages::STORAGE)?);
        }
        Ok(Self { outputs, scratch: LazyScratch::default() })
    }
}

impl FilterPlans {
    /// Each of the `plans` comes with the size of its output in bytes.
    pub fn new(
        gpu: &Gpu,
        label: Label,
        loader: &mut ComputeLoader<'_>,
        plans: Vec<(ExecPlan, u64)>,
    ) -> Result<Self> {
        let (exec_plans, mut sizes): (Vec<_>, Vec<_>) = plans.into_iter().unzip();
        let spectrum_bytes = sizes.pop().unwrap_or(0);
        let mut plans = Vec::new();
        for (number, exec_plan) in (1..).zip(exec_plans) {
            plans.push(loader.load(exec_plan, &label.with(format_args!("step {number}")))?);
        }
        let temporaries = Temporaries::new(gpu, &label, sizes)?;
        Ok(Self { label, plans, spectrum_bytes, temporaries })
    }

    pub fn dispatch_count(&self) -> usize {
        self.plans.iter().map(|plan| plan.exec_plan.dispatches(&plan.exec_plan.problem)).sum()
    }

    /// Adds the dispatches to `commands`. Long work is split into several submits if there is memory
    /// for temporaries of its own, which the user's submits in between cannot overwrite.
    pub fn record(
        &self,
        gpu: &Gpu,
        taps: BufferRegion<'_>,
        spectrum: &wgpu::Buffer,
        commands: &mut Commands<'_>,
    ) -> Result<()> {
        let time: Duration = self.plans.iter().map(|plan| plan.exec_plan.estimated_time()).sum();
        let bind_to_new_temporaries = || {
            let sizes = self.temporaries.outputs.iter().map(wgpu::Buffer::size);
            self.bind_to(gpu, taps.clone(), spectrum, &Temporaries::new(gpu, &self.label, sizes)?)
        };
        let (dispatches, may_split) =
            match (time > commands.max_submit_time()).then(bind_to_new_temporaries) {
                Some(Ok(dispatches)) => (dispatches, true),
                _ => (self.bind(gpu, taps, spectrum)?, false),
            };
        add_dispatches(commands, DispatchBatch::new(&self.label, &dispatches), may_split);
        Ok(())
    }

    /// Returns dispatches that have to run in one submit.
    pub fn bind(
        &self,
        gpu: &Gpu,
        taps: BufferRegion<'_>,
        spectrum: &wgpu::Buffer,
    ) -> Result<Vec<BoundDispatch>> {
        self.bind_to(gpu, taps, spectrum, &self.temporaries)
    }

    fn bind_to(
        &self,
        gpu: &Gpu,
        taps: BufferRegion<'_>,
        spectrum: &wgpu::Buffer,
        temporaries: &Temporaries,
    ) -> Result<Vec<BoundDispatch>> {
        let mut dispatches = Vec::new();
        let mut input = taps;
        let outputs = temporaries.outputs.iter().chain([spectrum]).map(BufferRegion::whole);
        for (compiled, output) in self.plans.iter().zip(outputs) {
            let binder = Binder {
                gpu,
                compiled,
                sides: Io::new(input, output.clone()).map(BoundSide::from),
                scratch: temporaries.scratch.buffer(
                    gpu,
                    &self.label,
                    compiled.exec_plan.scratch_bytes(),
                )?,
                filter: None,
                callback_buffers: Vec::new(),
            };
            dispatches.extend(bind_all(&binder, &compiled.exec_plan.problem)?);
            input = output;
        }
        Ok(dispatches)
    }
}
