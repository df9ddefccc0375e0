//! An open device, with the work that waits to be submitted and the objects that are reused.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use pyo3::prelude::*;
use wgfft::{Context, wgpu};

use crate::buffer_pool::BufferPool;
use crate::call::{self, Cancellation, SIGNAL_INTERVAL, lock};
use crate::elementwise_kernel::Kernel;
use crate::errors::{DeviceError, Result};
use crate::process::{begin_exit, is_forked, skip_destructors_at_exit};
use crate::queue::{Queue, Work};

const MAX_BOUND_WORK: usize = 512;

/// A transfer up to this size ends soon on any GPU, and starting a thread for it would slow it down.
const MAX_UNINTERRUPTED_BYTES: u64 = 16 << 20;

/// Buffers are multiples of this size, so that arrays of similar sizes can reuse them.
const ALLOCATION_BYTES: u64 = 256;

/// Every device that has been opened, for [`shut_down`].
static OPENED: Mutex<Vec<Weak<Gpu>>> = Mutex::new(Vec::new());

pub struct Gpu {
    pub context: Context,
    /// On a discrete GPU this waits by spinning, which saves a small transfer a third of its time.
    short_wait_context: Context,
    pub pipelines: Mutex<HashMap<Kernel, wgpu::ComputePipeline>>,
    queue: Mutex<Queue>,
    pool: Mutex<BufferPool>,
    /// The size of the buffers that have been dropped since the host last waited.
    freed_bytes: AtomicU64,
    /// A loop reuses the same few buffers, so it finds its work here instead of binding it again.
    bound_work: Mutex<HashMap<WorkKey, Arc<Work>>>,
    /// On OpenGL each call holds this, because wgpu panics if it waits a few seconds for the context.
    opengl_lock: Option<Mutex<()>>,
    /// The error after which the device's arrays can no longer be trusted.
    failure: OnceLock<String>,
}

/// Identifies a piece of bound work.
#[derive(PartialEq, Eq, Hash)]
pub struct WorkKey {
    pub program: Program,
    /// Each buffer, with the range of its bytes that is bound.
    pub bindings: Vec<(wgpu::Buffer, Range<u64>)>,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Program {
    Plan { id: u64 },
    Elementwise { kernel: Kernel, arguments: Vec<u8> },
}

/// # Calls from Python
impl Gpu {
    pub fn new(context: Context) -> Arc<Self> {
        let info = context.device().adapter_info();
        let is_opengl = info.backend == wgpu::Backend::Gl;
        // Spinning would slow any other device, because that shares its cores or its power with the CPU.
        let is_discrete = info.device_type == wgpu::DeviceType::DiscreteGpu;
        let gpu = Arc::new(Self {
            short_wait_context: if is_discrete { context.spinning() } else { context.clone() },
            context,
            opengl_lock: is_opengl.then(Mutex::default),
            pipelines: Mutex::default(),
            queue: Mutex::default(),
            pool: Mutex::default(),
            freed_bytes: AtomicU64::new(0),
            bound_work: Mutex::default(),
            failure: OnceLock::new(),
        });
        let mut opened = lock(&OPENED);
        opened.retain(|gpu| gpu.strong_count() > 0);
        opened.push(Arc::downgrade(&gpu));
        gpu
    }

    /// Returns the context for work that moves this many bytes of host data.
    pub fn context_for(&self, bytes: u64) -> &Context {
        if bytes > MAX_UNINTERRUPTED_BYTES { &self.context } else { &self.short_wait_context }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// Does what [`call::without_gil`] does, unless the device has failed.
    pub fn without_gil<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> PyResult<T> {
        call::without_gil(py, || self.unless_failed(work))
    }

    /// Does what [`call::interruptible`] does, unless the device has failed.
    pub fn interruptible<T: Send + 'static>(
        self: &Arc<Self>,
        py: Python<'_>,
        work: impl FnOnce(&Arc<Self>, &Cancellation) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let gpu = self.clone();
        call::interruptible(py, move |cancellation| gpu.unless_failed(|| work(&gpu, cancellation)))
    }

    /// Runs `work`, which moves `bytes` of host data and waits for that, after all earlier work.
    pub fn transfer(
        self: &Arc<Self>,
        py: Python<'_>,
        bytes: u64,
        work: impl FnOnce(&Self, &Cancellation) -> Result<()> + Send + 'static,
    ) -> PyResult<()> {
        if bytes > MAX_UNINTERRUPTED_BYTES {
            return self.interruptible(py, |gpu, cancellation| {
                gpu.flush()?;
                work(gpu, cancellation)
            });
        }
        self.wait_for_earlier_work(py)?;
        self.without_gil(py, || work(self, &Cancellation::default()))
    }

    /// Does what [`synchronize`](Self::synchronize) does, if any work has been started since the last wait.
    pub fn wait_for_earlier_work(&self, py: Python<'_>) -> PyResult<()> {
        if self.without_gil(py, || Ok(lock(&self.queue).has_unawaited_work()))? {
            self.synchronize(py)?;
        }
        Ok(())
    }

    /// Runs `work`, which starts something on the device, and waits if the device is far behind.
    pub fn start(&self, py: Python<'_>, work: impl FnOnce() -> Result<()> + Send) -> PyResult<()> {
        let is_far_ahead = || lock(&self.queue).is_far_ahead(self.freed_bytes.load(Relaxed));
        if self.without_gil(py, || work().map(|()| is_far_ahead()))? {
            self.synchronize(py)
        } else {
            Ok(())
        }
    }

    /// Waits for the work that has been started so far. Ctrl-C interrupts this.
    pub fn synchronize(&self, py: Python<'_>) -> PyResult<()> {
        // Other threads may keep the device busy, so this cannot simply wait until it is idle.
        let has_finished = Arc::new(AtomicBool::new(false));
        let wait = || Ok(self.context.wait_for(SIGNAL_INTERVAL)? || has_finished.load(Relaxed));
        let mut is_done = self.without_gil(py, || {
            self.flush()?;
            lock(&self.queue).count_wait();
            self.freed_bytes.store(0, Relaxed);
            let flag = has_finished.clone();
            self.context.queue().on_submitted_work_done(move || flag.store(true, Relaxed));
            wait()
        })?;
        while !is_done {
            py.check_signals()?;
            is_done = self.without_gil(py, wait)?;
        }
        Ok(())
    }

    fn unless_failed<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check_has_not_failed()?;
        let _guard = self.opengl_lock.as_ref().map(lock);
        work().inspect_err(|failure| {
            if failure.is_device_lost {
                self.failure.get_or_init(|| "the device was lost".into());
            }
        })
    }

    fn check_has_not_failed(&self) -> Result<()> {
        let Some(cause) = self.failure.get() else { return Ok(()) };
        let message =
            format!("this array or plan is on a failed device: create it again ({cause})");
        Err(DeviceError::new_err(message).into())
    }
}

/// # Submitting
impl Gpu {
    /// Queues the work for `key`, with its estimated time. `bind` creates it unless it has run recently.
    pub fn enqueue(
        &self,
        key: WorkKey,
        time: Duration,
        bind: impl FnOnce(&WorkKey) -> Result<Work>,
    ) -> Result<()> {
        let cached = lock(&self.bound_work).get(&key).cloned();
        let work = match cached {
            Some(work) => work,
            None => self.remember(bind(&key)?, key),
        };
        self.with_queue(|queue| queue.push(&self.context, work, time))
    }

    /// Submits the queued work. Call this before anything else that uses the device's arrays.
    pub fn flush(&self) -> Result<()> {
        self.with_queue(|queue| queue.flush(&self.context))
    }

    /// Lets `submit` submit its own work, after the queued work.
    pub fn submit_now(&self, submit: impl FnOnce() -> wgfft::Result<()>) -> Result<()> {
        self.flush()?;
        lock(&self.queue).count_submit();
        Ok(submit()?)
    }

    fn with_queue(&self, submit: impl FnOnce(&mut Queue) -> wgfft::Result<()>) -> Result<()> {
        let mut queue = lock(&self.queue);
        // The results of lost work may belong to any thread, so all later calls have to fail.
        if let Err(error) = submit(&mut queue) {
            self.failure.get_or_init(|| error.to_string());
        }
        self.check_has_not_failed()
    }

    fn remember(&self, work: Work, key: WorkKey) -> Arc<Work> {
        let (work, mut bound_work) = (Arc::new(work), lock(&self.bound_work));
        if bound_work.len() >= MAX_BOUND_WORK {
            bound_work.clear();
        }
        bound_work.insert(key, work.clone());
        work
    }
}

/// # Memory
impl Gpu {
    /// Returns a buffer of at least `bytes`, whose contents are undefined.
    pub fn allocate(&self, bytes: u64) -> Result<wgpu::Buffer> {
        let bytes = bytes.max(1).checked_next_multiple_of(ALLOCATION_BYTES).unwrap_or(bytes);
        let idle = lock(&self.pool).take(bytes);
        Ok(idle.map_or_else(|| self.context.buffer::<u8>(bytes as usize), Ok)?)
    }

    pub fn recycle(&self, buffer: wgpu::Buffer) {
        let evicted = lock(&self.pool).put_back(buffer);
        if !evicted.is_empty() {
            self.freed_bytes.fetch_add(evicted.iter().map(wgpu::Buffer::size).sum(), Relaxed);
            // Bound work would keep the evicted buffers allocated.
            let is_kept = |(buffer, _): &(wgpu::Buffer, _)| !evicted.contains(buffer);
            lock(&self.bound_work).retain(|key, _| key.bindings.iter().all(is_kept));
        }
    }

    /// Drops the bound work of a plan, which would keep the plan's scratch allocated.
    pub fn forget_plan(&self, id: u64) {
        lock(&self.bound_work).retain(|key, _| key.program != Program::Plan { id });
    }

    /// Drops everything that is kept only for reuse.
    pub fn release_memory(&self) -> Result<()> {
        let unused = (mem::take(&mut *lock(&self.pool)), mem::take(&mut *lock(&self.bound_work)));
        drop(unused);
        self.flush()
    }
}

/// Waits until no thread and no device is working, so that the process can exit.
///
/// Python calls this last of all, after its exit handlers, which may still use wgfft.
pub extern "C" fn shut_down() {
    if is_forked() {
        return skip_destructors_at_exit();
    }
    begin_exit();
    for gpu in lock(&OPENED).iter().filter_map(Weak::upgrade) {
        // Nobody is left to read the results, so an error no longer matters.
        catch_unwind(AssertUnwindSafe(|| gpu.context.wait())).ok();
    }
}
