use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::adapter::best_adapter;
use super::cache::Cache;
use super::measure::{Learned, Subject};
use super::pool::Pool;
use super::program::Program;
use super::shelf::Shelf;
use crate::error::{ensure, error};
use crate::kernel::Kernel;
use crate::recipe::{Limits, Planner};
use crate::{Plan, Result, Transform};

/// How many kernels, and how many sets of small tables, outlive the plans that used them.
pub const CACHED_KERNELS: usize = 128;

/// A lesson takes some tens of kilobytes, and seconds to learn again.
const CACHED_LESSONS: usize = 256;

/// A device to run transforms on, with the kernels compiled for it so far.
///
/// Clones share everything. On native targets it is `Send + Sync`.
#[derive(Clone)]
pub struct Context {
    pub(super) shared: Arc<Shared>,
    pub(super) spins: bool,
    /// How long a plan may measure, if it does.
    pub(super) budget: Option<Duration>,
}

pub(super) struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub planner: Planner,
    pub programs: Cache<Kernel, Program>,
    pub tables: Shelf,
    pub lessons: Cache<Subject, Learned>,
    pub pool: Pool,
}

impl Context {
    /// The async form of [`new`](Self::new).
    pub async fn new_async() -> Result<Self> {
        Self::with_features_async(wgpu::Features::empty()).await
    }

    /// The async form of [`with_features`](Self::with_features).
    pub async fn with_features_async(features: wgpu::Features) -> Result<Self> {
        let adapter = best_adapter().await?;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("wgfft"),
            required_features: adapter.features() & (Self::optional_features() | features),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|cause| {
            error!(Device, "{} could not be opened: {cause}", adapter.get_info().name)
        })?;
        Self::from_device(device, queue)
    }

    /// Works on a device that you already have, so that transforms can share its buffers.
    ///
    /// Plans keep within the limits that the device was requested with. Ask for `adapter.limits()`
    /// to get the fewest passes and the largest arrays.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        check_can_compute(&device.limits())?;
        let planner = Planner::new(planning_limits(&device));
        let shared = Arc::new(Shared {
            device,
            queue,
            planner,
            programs: Cache::new(CACHED_KERNELS),
            tables: Shelf::new(CACHED_KERNELS),
            lessons: Cache::new(CACHED_LESSONS),
            pool: Pool::default(),
        });
        Ok(Self { shared, spins: false, budget: None })
    }

    /// The features that [`new`](Self::new) enables where the adapter has them. None is required.
    ///
    /// For a device of your own, request `adapter.features() & Context::optional_features()`.
    pub fn optional_features() -> wgpu::Features {
        wgpu::Features::SHADER_F64 | wgpu::Features::TIMESTAMP_QUERY
    }

    /// The device that plans run on.
    pub fn device(&self) -> &wgpu::Device {
        &self.shared.device
    }

    /// The queue that plans submit to.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.shared.queue
    }

    /// The async form of [`plan`](Self::plan).
    pub async fn plan_async(&self, transform: &Transform) -> Result<Plan> {
        Plan::new(self, transform.clone(), None).await
    }

    pub(super) fn limits(&self) -> Limits {
        self.shared.planner.limits
    }
}

/// Names the adapter and its back end, and says so if it is a software one.
impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.device().adapter_info();
        let software = info.device_type == wgpu::DeviceType::Cpu;
        write!(
            f,
            "{} on {:?}{}",
            info.name,
            info.backend,
            if software { ", a software driver" } else { "" }
        )
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("adapter", &self.device().adapter_info().name)
            .finish_non_exhaustive()
    }
}

fn planning_limits(device: &wgpu::Device) -> Limits {
    let limits = device.limits();
    let threads =
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    Limits {
        workgroup_bytes: limits.max_compute_workgroup_storage_size as usize,
        workgroup_threads: threads as usize,
        workgroups: limits.max_compute_workgroups_per_dimension as usize,
        // Kernels index with u32.
        binding_bytes: limits.max_storage_buffer_binding_size.min(u32::MAX.into()),
        binding_alignment: limits.min_storage_buffer_offset_alignment.into(),
        buffer_bytes: limits.max_buffer_size,
        has_f64: device.features().contains(wgpu::Features::SHADER_F64),
    }
}

fn check_can_compute(limits: &wgpu::Limits) -> Result<()> {
    let binding = limits.max_storage_buffer_binding_size.min(u32::MAX.into()) as u32;
    for (name, limit, needed) in [
        ("max_compute_invocations_per_workgroup", limits.max_compute_invocations_per_workgroup, 1),
        ("max_compute_workgroup_size_x", limits.max_compute_workgroup_size_x, 1),
        ("max_compute_workgroups_per_dimension", limits.max_compute_workgroups_per_dimension, 1),
        ("max_storage_buffers_per_shader_stage", limits.max_storage_buffers_per_shader_stage, 4),
        (
            "max_storage_buffer_binding_size",
            binding,
            limits.min_storage_buffer_offset_alignment.saturating_mul(8),
        ),
    ] {
        ensure!(
            limit >= needed,
            Unsupported,
            "the device's {name} is {limit}, but compute kernels need {needed}: request the device with `adapter.limits()`, from an adapter that has compute shaders"
        );
    }
    Ok(())
}
