//! The state behind the public `BoundPlan`.

use std::sync::{Arc, Mutex};

use super::bind::{Operands, bind};
use super::runtime_plan::RuntimePlan;
use crate::Result;
use crate::lock::lock;
use crate::runtime::compute::batch::{DispatchBatch, add_dispatches};
use crate::runtime::compute::dispatch::BoundDispatch;
use crate::runtime::compute::engine::BoundExecution;
use crate::runtime::compute::scratch;
use crate::runtime::device::commands::{Commands, Submitter};
use crate::runtime::device::gpu::Gpu;
use crate::runtime::filter::slot::FilterSlot;
use crate::runtime::filter::submit_hook::Recorder;
use crate::runtime::primitives::error_scope::catch_now;
use crate::runtime::primitives::label::Label;
use crate::runtime::timing::profile::{Profile, profile_dispatches};

/// An execution that can be recorded any number of times. It always uses its plan's current filter.
#[derive(Clone, Debug)]
pub struct ReusableExecution {
    gpu: Gpu,
    label: Label,
    dispatches: Dispatches,
    /// The scratch buffer, and the number of its bytes that are used.
    scratch: Option<(wgpu::Buffer, u64)>,
    /// Whether the dispatches may go in several submits, with other work between them.
    may_split: bool,
}

#[derive(Clone, Debug)]
enum Dispatches {
    Fixed(Arc<[BoundDispatch]>),
    Convolution(Arc<ConvolutionDispatches>),
}

/// The dispatches of a convolution, which are bound again when its plan gets a new filter.
#[derive(Debug)]
struct ConvolutionDispatches {
    slot: FilterSlot,
    latest: Mutex<BoundToSpectrum>,
}

#[derive(Debug)]
struct BoundToSpectrum {
    spectrum: wgpu::Buffer,
    dispatches: Arc<[BoundDispatch]>,
}

impl ReusableExecution {
    pub fn new(plan: &RuntimePlan, operands: Operands<'_>) -> Result<Self> {
        let BoundExecution { dispatches, spectrum, scratch, may_split } =
            bind(plan, operands, Submitter::User)?;
        let dispatches = match plan.filter.as_ref().zip(spectrum) {
            None => Dispatches::Fixed(dispatches.into()),
            Some((slot, spectrum)) => Dispatches::Convolution(Arc::new(ConvolutionDispatches {
                slot: slot.share(),
                latest: Mutex::new(BoundToSpectrum { spectrum, dispatches: dispatches.into() }),
            })),
        };
        Ok(Self {
            gpu: plan.gpu.clone(),
            label: plan.label.clone(),
            dispatches,
            scratch,
            may_split,
        })
    }

    /// Records the dispatches into the user's compute pass.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        let dispatches = self.dispatches_to_record(Recorder::Pass(pass));
        for dispatch in dispatches.iter() {
            dispatch.record(pass);
        }
    }

    /// Records the dispatches into the user's encoder, as a compute pass of their own.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let dispatches = self.dispatches_to_record(Recorder::Encoder(encoder));
        DispatchBatch::new(&self.label, &dispatches).encode(encoder);
    }

    /// Returns the commands of one execution for the library to submit.
    pub fn record(&self) -> Result<Commands<'_>> {
        let dispatches = self.dispatches_to_submit()?;
        let mut commands = Commands::new(&self.gpu, &self.label);
        add_dispatches(&mut commands, DispatchBatch::new(&self.label, &dispatches), self.may_split);
        Ok(commands)
    }

    pub async fn profile(&self) -> Result<Profile> {
        let mut dispatches = self.dispatches_to_submit()?;
        // Each dispatch is a submit, so another thread's execution could overwrite shared scratch.
        if let Some((shared, bytes)) = &self.scratch {
            let own = scratch::allocate(&self.gpu, &self.label, *bytes)?;
            let device = self.gpu.device();
            dispatches =
                catch_now(device, "binding", || rebind(device, &dispatches, shared, &own))?;
        }
        profile_dispatches(&self.gpu, &self.label, &dispatches).await
    }

    /// Returns the dispatches for the user's encoder or pass.
    ///
    /// This cannot return an error, so it leaves errors to wgpu. If the plan's only filter was
    /// dropped with its encoder, the dispatches bind a destroyed buffer, which wgpu reports.
    fn dispatches_to_record(&self, recorder: Recorder<'_, '_>) -> Arc<[BoundDispatch]> {
        match &self.dispatches {
            Dispatches::Fixed(dispatches) => dispatches.clone(),
            Dispatches::Convolution(convolution) => {
                let Ok(spectrum) = convolution.slot.current(&self.gpu, Submitter::User) else {
                    return lock(&convolution.latest).dispatches.clone();
                };
                spectrum.require_order(self.gpu.device(), recorder);
                convolution.with_spectrum(self.gpu.device(), spectrum.buffer)
            }
        }
    }

    fn dispatches_to_submit(&self) -> Result<Arc<[BoundDispatch]>> {
        match &self.dispatches {
            Dispatches::Fixed(dispatches) => Ok(dispatches.clone()),
            Dispatches::Convolution(convolution) => {
                let spectrum = convolution.slot.current(&self.gpu, Submitter::Library)?.buffer;
                let device = self.gpu.device();
                catch_now(device, "binding", || convolution.with_spectrum(device, spectrum))
            }
        }
    }
}

impl ConvolutionDispatches {
    fn with_spectrum(&self, device: &wgpu::Device, spectrum: wgpu::Buffer) -> Arc<[BoundDispatch]> {
        let mut latest = lock(&self.latest);
        if latest.spectrum != spectrum {
            let dispatches = rebind(device, &latest.dispatches, &latest.spectrum, &spectrum);
            *latest = BoundToSpectrum { spectrum, dispatches };
        }
        latest.dispatches.clone()
    }
}

/// Returns the dispatches with `new` bound in place of `old`.
fn rebind(
    device: &wgpu::Device,
    dispatches: &[BoundDispatch],
    old: &wgpu::Buffer,
    new: &wgpu::Buffer,
) -> Arc<[BoundDispatch]> {
    dispatches.iter().map(|dispatch| dispatch.with_buffer_replaced(device, old, new)).collect()
}
