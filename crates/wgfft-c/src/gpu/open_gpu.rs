//! An open GPU.

use std::env;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::ReentrantMutex;
use wgfft::wgpu::{self, Backend, DeviceType, Features};
use wgfft::{Context, ContextOptions};

use super::adapters::memory_bytes;
use super::vulkan::{self, Importer};
use crate::error::Result;

pub struct Gpu {
    pub limits: Limits,
    pub is_discrete: bool,
    /// The size of the memory that buffers come from, if that is known.
    pub memory_bytes: Option<usize>,
    /// The size of the buffers of all allocations.
    pub allocated_bytes: AtomicUsize,
    spins: AtomicBool,
    sleeping_context: Context,
    spinning_context: Context,
    importer: Option<Importer>,
    /// On OpenGL one thread works at a time, because wgpu panics if it waits long for the context.
    opengl_lock: Option<ReentrantMutex<()>>,
}

/// Sizes in bytes.
#[derive(Clone, Copy)]
pub struct Limits {
    pub buffer: usize,
    pub binding: usize,
    /// The size up to which work is put through a temporary at one time.
    pub staging: usize,
}

impl Gpu {
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let info = adapter.get_info();
        let timestamps = Features::TIMESTAMP_QUERY_INSIDE_PASSES;
        // Metal and OpenGL can return timestamps that were never written.
        let has_timestamps = matches!(info.backend, Backend::Vulkan | Backend::Dx12);
        let features = if has_timestamps { timestamps } else { Features::empty() };
        let (context, importer) = match vulkan::open_with_importer(adapter, features) {
            Some((device, queue, importer)) => {
                (Context::from_device(device, queue)?, Some(importer))
            }
            None => {
                let options = ContextOptions::default().adapter(adapter).features(features);
                (Context::open(&options)?, None)
            }
        };
        // The default handler panics. An invalid object also fails the submit that uses it.
        context.device().on_uncaptured_error(Arc::new(|error| log::error!("{error}")));
        let is_discrete = info.device_type == DeviceType::DiscreteGpu;
        Ok(Self {
            limits: Limits::of(&context.device().limits()),
            is_discrete,
            memory_bytes: memory_bytes(adapter),
            allocated_bytes: AtomicUsize::new(0),
            spins: AtomicBool::new(is_discrete),
            spinning_context: context.spinning(),
            sleeping_context: context,
            importer,
            opengl_lock: (info.backend == Backend::Gl).then(ReentrantMutex::default),
        })
    }

    pub fn context(&self) -> &Context {
        if self.spins.load(Relaxed) { &self.spinning_context } else { &self.sleeping_context }
    }

    pub fn device(&self) -> &wgpu::Device {
        self.context().device()
    }

    /// Chooses how threads wait. With `None` they spin only for a discrete GPU, because any other
    /// shares its cores or its power with the CPU.
    pub fn set_spinning(&self, spins: Option<bool>) {
        self.spins.store(spins.unwrap_or(self.is_discrete), Relaxed);
    }

    /// Returns whether several threads can use the driver at the same time.
    pub fn allows_threads(&self) -> bool {
        self.opengl_lock.is_none()
    }

    /// Runs `work`, which uses the driver. It must not wait for another thread that does.
    pub fn with_driver<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.opengl_lock.as_ref().map(ReentrantMutex::lock);
        work()
    }

    /// Returns the alignment of the ranges that [`import`](Self::import) takes, if it takes any.
    pub fn import_alignment(&self) -> Option<usize> {
        self.importer.as_ref().map(Importer::alignment)
    }

    /// Returns a buffer whose contents are this range of host memory, if the driver accepts that.
    /// `owner` is dropped once the driver no longer uses the memory.
    ///
    /// # Safety
    /// The range must be aligned, and must stay writable until `owner` is dropped.
    pub unsafe fn import(
        &self,
        range: Range<usize>,
        owner: impl Send + Sync + 'static,
    ) -> Option<wgpu::Buffer> {
        // SAFETY: The caller's contract is the same.
        unsafe { self.importer.as_ref()?.import(self.device(), range, owner) }
    }
}

impl Limits {
    fn of(limits: &wgpu::Limits) -> Self {
        // The tests lower the limits, so that small arrays take the paths of huge ones.
        if cfg!(debug_assertions) && env::var("WGFFT_TEST_LIMITS").is_ok_and(|name| name == "small")
        {
            return Self { buffer: 1 << 20, binding: 256 << 10, staging: 128 << 10 };
        }
        Self {
            buffer: usize::try_from(limits.max_buffer_size).unwrap_or(usize::MAX),
            // The copy kernel counts bytes in a `u32`.
            binding: limits.max_storage_buffer_binding_size.min(1 << 31) as usize,
            staging: 64 << 20,
        }
    }
}
