//! Everything that a plan holds on its devices, if its host data goes through them in parts.

use std::fmt;
use std::sync::Arc;

use super::array_engine::ArrayEngine;
use super::gpu_with_caches::GpuWithCaches;
use super::resident::{plan_resident, resident_bytes};
use crate::error::ensure;
use crate::planner::{DeviceMemory, PartitionPlan};
use crate::problem::Problem;
use crate::runtime::compute::callback_buffers::CallbackBuffers;
use crate::runtime::compute::engine::ComputeEngine;
use crate::runtime::primitives::label::Label;
use crate::{Error, Result};

#[derive(Clone)]
pub struct PartitionedEngine {
    pub plan: Arc<PartitionPlan>,
    pub workers: Arc<Vec<Worker>>,
    /// The fraction of each step's chunks that each worker takes.
    pub shares: Vec<f64>,
    /// A run uses this instead of its trips if the device has room for the whole arrays.
    pub resident: Option<Arc<ArrayEngine>>,
    pub callback_buffers: CallbackBuffers,
    /// Why the problem cannot run on buffers.
    pub why_host_only: Error,
}

/// One of the devices.
pub struct Worker {
    pub device: GpuWithCaches,
    /// For each step, the engine of each link. They have no scratch and no callback buffers until a run.
    pub links: Vec<Vec<ComputeEngine>>,
    pub memory: DeviceMemory,
}

impl PartitionedEngine {
    /// Partitions the problem within the budget of each device, and compiles the kernels of all steps.
    pub async fn new(
        devices: &[GpuWithCaches],
        label: &Label,
        problem: &Problem,
        callback_buffers: CallbackBuffers,
        why_host_only: Error,
    ) -> Result<Self> {
        ensure!(
            devices.len() == 1 || callback_buffers.bindings().next().is_none(),
            Unsupported,
            "a buffer belongs to one device, so the callbacks of a plan for several can declare none: use `Callbacks::constant`"
        );
        let budgets = Vec::from_iter(devices.iter().map(|it| (&*it.cost_model, it.gpu.budget())));
        let (plan, on_devices) = PartitionPlan::new(problem, &budgets)?;
        let mut workers = Vec::new();
        for (device, plans) in devices.iter().zip(on_devices) {
            let links = device.load(label, plans.links, &callback_buffers).await?;
            workers.push(Worker { device: device.clone(), links, memory: plans.memory });
        }
        let resident = match &workers[..] {
            [only] if plan.partition.trips.len() > 1 => {
                plan_resident(&only.device, label, problem, &callback_buffers, only.memory.fixed)
                    .await?
            }
            _ => None,
        };
        Ok(Self {
            plan: Arc::new(plan),
            shares: vec![1.0 / workers.len() as f64; workers.len()],
            workers: Arc::new(workers),
            resident: resident.map(Arc::new),
            callback_buffers,
            why_host_only,
        })
    }

    pub fn devices(&self) -> Vec<GpuWithCaches> {
        self.workers.iter().map(|worker| worker.device.clone()).collect()
    }

    /// Returns this engine with shares in the proportion of these weights.
    pub fn with_shares(&self, weights: &[f64]) -> Result<Self> {
        let total: f64 = weights.iter().sum();
        ensure!(
            weights.len() == self.workers.len()
                && total.is_normal()
                && weights.iter().all(|&it| it >= 0.0),
            InvalidArgument,
            "the shares are {weights:?}, but the plan has {} devices: give each a finite share that is not negative, and not all 0",
            self.workers.len()
        );
        Ok(Self { shares: weights.iter().map(|weight| weight / total).collect(), ..self.clone() })
    }

    /// Returns the most memory that the trips take on any one device, without the staging buffers.
    pub fn streaming_bytes(&self) -> u64 {
        self.workers.iter().map(|worker| worker.memory.total()).max().unwrap_or(0)
    }

    /// Like [`streaming_bytes`](Self::streaming_bytes), but for a run that may keep the data on the device.
    pub fn device_bytes(&self) -> u64 {
        let resident =
            self.resident.as_deref().map(|it| resident_bytes(it) + self.workers[0].memory.fixed);
        self.streaming_bytes().max(resident.unwrap_or(0))
    }

    /// Counts the dispatches of the trips, as if the first device ran all of them.
    pub fn dispatch_count(&self, problem: &Problem) -> usize {
        let of_steps =
            self.plan.partition.steps().zip(&self.workers[0].links).map(|(step, engines)| {
                let problems = step.problems(0, problem);
                let of_links =
                    engines.iter().zip(&problems).map(|(engine, link)| engine.dispatch_count(link));
                step.repeat_count() * of_links.sum::<usize>()
            });
        of_steps.sum()
    }

    /// Writes the printed plan.
    pub fn explain(&self, f: &mut fmt::Formatter<'_>, problem: &Problem) -> fmt::Result {
        self.plan.explain(f, problem)?;
        write!(f, "\ndispatches: {}", self.dispatch_count(problem))?;
        for (worker, share) in
            self.workers.iter().zip(&self.shares).filter(|_| self.workers.len() > 1)
        {
            write!(f, "\ndevice: {:.0}% on {}", 100.0 * share, worker.device.gpu)?;
        }
        if let Some(resident) = &self.resident {
            write!(
                f,
                "\nif the device has {} bytes free, the data stays on it instead\n",
                self.device_bytes()
            )?;
            resident.plan.explain_stages(f)?;
        }
        Ok(())
    }
}
