//! A wgpu device and queue, with the state that all their users in this crate share.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::completion::CompletionCheck;
use super::pool::BufferPool;
use super::submit_lock::SubmitLock;
use super::table_cache::TableCache;
use crate::codegen::ExactProduct;
use crate::runtime::primitives::capabilities::{no_compute_reason, planning_limits};
use crate::runtime::util::threads::ThreadPool;
use crate::target::{DeviceProfile, GpuFamily, Limits, MemoryBudget};

/// A handle to a device. Clones share everything but the profile, the limit on memory and the two flags.
#[derive(Clone)]
pub struct Gpu {
    shared: Arc<Shared>,
    profile: Arc<DeviceProfile>,
    /// The most memory that a host run may take, with a pool that is small enough for it.
    memory_limit: Option<(u64, Arc<BufferPool>)>,
    /// Whether waits poll in a loop instead of sleeping.
    pub spins: bool,
    /// Whether this handle serves a call that only records, and so must neither submit nor wait.
    pub only_records: bool,
}

struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    no_compute_reason: Option<String>,
    submit_lock: SubmitLock,
    completion_check: OnceLock<CompletionCheck>,
    exact_product: OnceLock<Option<ExactProduct>>,
    copy_threads: ThreadPool,
    // These two hold device memory only for speed, and give it up when an allocation fails.
    pool: BufferPool,
    tables: TableCache,
}

impl Gpu {
    /// Returns a handle without a completion check. `open::from_device` adds that.
    pub(super) fn new(device: wgpu::Device, queue: wgpu::Queue, family: GpuFamily) -> Self {
        let profile = Arc::new(DeviceProfile::new(family, planning_limits(&device)));
        let shared = Shared {
            no_compute_reason: no_compute_reason(&device),
            device,
            queue,
            submit_lock: SubmitLock::default(),
            completion_check: OnceLock::new(),
            exact_product: OnceLock::new(),
            copy_threads: ThreadPool::default(),
            pool: BufferPool::default(),
            tables: TableCache::default(),
        };
        Self {
            shared: Arc::new(shared),
            profile,
            memory_limit: None,
            spins: false,
            only_records: false,
        }
    }

    pub(super) fn set_completion_check(&self, check: CompletionCheck) {
        self.shared.completion_check.get_or_init(|| check);
    }

    pub fn with_profile(&self, profile: DeviceProfile) -> Self {
        Self { profile: Arc::new(profile), ..self.clone() }
    }

    pub fn with_memory_limit(&self, bytes: u64) -> Self {
        let pool =
            BufferPool::for_transfers_of(MemoryBudget::new(self.limits(), bytes).transfer_bytes);
        Self { memory_limit: Some((bytes, Arc::new(pool))), ..self.clone() }
    }

    pub fn spinning(&self) -> Self {
        Self { spins: true, ..self.clone() }
    }

    pub fn recording_only(&self) -> Self {
        Self { only_records: true, ..self.clone() }
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.shared.device
    }

    pub fn queue(&self) -> &wgpu::Queue {
        &self.shared.queue
    }

    pub fn limits(&self) -> Limits {
        self.profile.limits
    }

    pub fn budget(&self) -> MemoryBudget {
        MemoryBudget::new(
            self.limits(),
            self.memory_limit.as_ref().map_or(u64::MAX, |(bytes, _)| *bytes),
        )
    }

    pub fn profile(&self) -> &DeviceProfile {
        &self.profile
    }

    pub fn can_compute(&self) -> bool {
        self.shared.no_compute_reason.is_none()
    }

    /// Returns why the device cannot run compute shaders, or `None` if it can.
    pub fn no_compute_reason(&self) -> Option<&str> {
        self.shared.no_compute_reason.as_deref()
    }

    pub fn is_software(&self) -> bool {
        self.device().adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Returns the threads that copy between host data and mapped memory.
    pub fn copy_threads(&self) -> &ThreadPool {
        &self.shared.copy_threads
    }

    pub fn pool(&self) -> &BufferPool {
        self.memory_limit.as_ref().map_or(&self.shared.pool, |(_, pool)| pool)
    }

    /// Drops the buffers and the tables that are kept only for speed.
    pub fn empty_caches(&self) {
        self.pool().clear();
        self.shared.pool.clear();
        self.tables().evict_large();
    }

    pub fn tables(&self) -> &TableCache {
        &self.shared.tables
    }

    /// Returns the result of the probe for emulated f64, which is `None` if the device failed it.
    pub fn exact_product(&self) -> &OnceLock<Option<ExactProduct>> {
        &self.shared.exact_product
    }

    pub(super) fn submit_lock(&self) -> &SubmitLock {
        &self.shared.submit_lock
    }

    /// Returns the completion check, or `None` if the back end does not need one.
    pub(super) fn completion_check(&self) -> Option<&CompletionCheck> {
        self.shared.completion_check.get()
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.device().adapter_info();
        write!(
            f,
            "{} on {:?}{}{}",
            // A browser may hide the name.
            if info.name.is_empty() { "an unnamed adapter" } else { &info.name },
            info.backend,
            if self.is_software() { ", a software driver" } else { "" },
            if self.can_compute() { "" } else { ", without compute shaders" }
        )
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu")
            .field("adapter", &self.device().adapter_info().name)
            .finish_non_exhaustive()
    }
}
