//! The entry point: a device, and the caches that its plans share.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
#[cfg(not(target_family = "wasm"))]
use pollster::block_on;

use super::array_plan::ArrayPlan;
use super::device_array::DeviceArray;
use super::operand::BufferRange;
use super::options::ContextOptions;
use super::plan::Plan;
use super::stream::Stream;
use super::transform::Transform;
use crate::runtime::device::gpu::Gpu;
#[cfg(not(target_family = "wasm"))]
use crate::runtime::device::wait::is_idle_within;
use crate::runtime::device::{adapter, buffer, commands, open, receipt};
use crate::runtime::plan::caches::PlanCaches;
use crate::runtime::plan::engine::Strategy;
use crate::runtime::plan::on_arrays::RuntimeArrayPlan;
use crate::runtime::plan::runtime_plan::RuntimePlan;
use crate::runtime::stream::runner::StreamRunner;
use crate::runtime::transfer::host::{AsBytes, HostInput, HostOutput};
use crate::runtime::transfer::user_buffers;
use crate::target::DeviceProfile;
use crate::{Element, GpuFamily, Result, Sink, Source};

/// A device to run transforms on, with the kernels that have been compiled for it so far.
///
/// Clones share the device and its caches. On native targets a context is `Send + Sync`.
#[derive(Clone)]
#[must_use]
pub struct Context {
    pub(crate) gpu: Gpu,
    pub(crate) caches: Arc<PlanCaches>,
    /// The time that each plan may spend on measuring, or `None` if plans do not measure.
    budget: Option<Duration>,
}

/// # Opening a device
impl Context {
    /// Opens the first of the [`adapters`](Self::adapters) that [can compute](Self::can_compute), or
    /// else the first that opens at all. The device gets the adapter's full limits.
    ///
    /// This honours wgpu's environment variables, such as `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`.
    /// Even in a debug build, wgpu's debug flags are off unless `WGPU_DEBUG` or `WGPU_VALIDATION`
    /// asks for them.
    #[cfg(not(target_family = "wasm"))]
    pub fn new() -> Result<Self> {
        block_on(Self::new_async())
    }

    /// The async version of [`new`](Self::new).
    pub async fn new_async() -> Result<Self> {
        Self::open_async(&ContextOptions::default()).await
    }

    /// Like [`new`](Self::new), but can open another adapter, or enable more features.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(options: &ContextOptions) -> Result<Self> {
        block_on(Self::open_async(options))
    }

    /// The async version of [`open`](Self::open).
    pub async fn open_async(options: &ContextOptions) -> Result<Self> {
        let features = Self::optional_features() | options.features;
        let gpu = match &options.adapter {
            Some(adapter) => open::chosen_adapter(adapter, features).await?,
            None => open::best_adapter(features).await?,
        };
        Ok(Self::from_gpu(gpu))
    }

    /// Uses a device that you already have, so that transforms can share its buffers.
    ///
    /// Plans stay within the limits that the device was requested with. Request `adapter.limits()`
    /// to get the fewest passes and the largest arrays.
    ///
    /// In a debug build, wgpu's default instance flags include `DEBUG`, which turns off DX12's
    /// shader optimiser. Create the instance without that flag.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        open::from_device(device, queue).map(Self::from_gpu)
    }

    /// Lists the adapters of the back ends that `WGPU_BACKEND` allows. Discrete GPUs come first, and
    /// software drivers last. A card is listed once for each back end that supports it.
    #[cfg(not(target_family = "wasm"))]
    pub fn adapters() -> Vec<wgpu::Adapter> {
        block_on(Self::adapters_async())
    }

    /// The async version of [`adapters`](Self::adapters).
    pub async fn adapters_async() -> Vec<wgpu::Adapter> {
        adapter::enumerate().await
    }

    /// Returns the features that [`new`](Self::new) enables if the adapter has them. None of them is
    /// required.
    ///
    /// For a device of your own, request `adapter.features() & Context::optional_features()`.
    ///
    /// On an integrated GPU, `new` also enables `MAPPABLE_PRIMARY_BUFFERS`, with which host runs skip
    /// their staging copies. Request that too if your own device is such a GPU.
    pub fn optional_features() -> wgpu::Features {
        wgpu::Features::SHADER_F64
            | wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::MEMORY_DECORATION_COHERENT
    }

    /// Returns whether the device has compute shaders.
    ///
    /// Without them, plans run as render passes. Such plans take slices in `f32`, and refuse buffers
    /// and callbacks.
    pub fn can_compute(&self) -> bool {
        self.gpu.can_compute()
    }

    /// Returns the device that plans run on.
    pub fn device(&self) -> &wgpu::Device {
        self.gpu.device()
    }

    /// Returns the queue that plans submit to.
    pub fn queue(&self) -> &wgpu::Queue {
        self.gpu.queue()
    }

    fn from_gpu(gpu: Gpu) -> Self {
        open::log_adapter(&gpu);
        Self { caches: Arc::new(PlanCaches::new(&gpu)), gpu, budget: None }
    }
}

/// # Planning
impl Context {
    /// Checks a transform and compiles its kernels.
    ///
    /// This submits each new kernel once with no data, and waits for it, because a driver may defer
    /// work until a kernel's first use.
    ///
    /// Compute kernels are cached, and they do not depend on batch counts, offsets, strides other than 1,
    /// or the signal's length in an STFT or a long convolution. So a plan that differs from a recent one only in those usually compiles nothing.
    #[cfg(not(target_family = "wasm"))]
    pub fn plan(&self, transform: &Transform) -> Result<Plan> {
        block_on(self.plan_async(transform))
    }

    /// The async version of [`plan`](Self::plan).
    pub async fn plan_async(&self, transform: &Transform) -> Result<Plan> {
        let strategy = self.budget.map_or(Strategy::Estimate, Strategy::Measure);
        RuntimePlan::new(&self.gpu, &self.caches, &transform.description, strategy).await.map(Plan)
    }

    /// Plans a transform between [`DeviceArray`]s. Both sides must have their default layouts, and it cannot
    /// be a convolution. A measuring context does not measure these.
    ///
    /// A Fourier, cosine, sine or chirp-z transform or a round trip may span the parts of its arrays, if each of its
    /// lines fits one part. Any other transform has to fit one part, but its batch need not.
    #[cfg(not(target_family = "wasm"))]
    pub fn plan_arrays(&self, transform: &Transform) -> Result<ArrayPlan> {
        block_on(self.plan_arrays_async(transform))
    }

    /// The async version of [`plan_arrays`](Self::plan_arrays).
    pub async fn plan_arrays_async(&self, transform: &Transform) -> Result<ArrayPlan> {
        RuntimeArrayPlan::new(self.caches.with_gpu(&self.gpu), &transform.description)
            .await
            .map(ArrayPlan)
    }

    /// Plans a transform whose runs on host data are split over several contexts, which may be of different
    /// vendors. It can be a batch or one large transform. The plan takes no buffers.
    ///
    /// Devices of the same model get equal [shares](Plan::shares). Otherwise this times a small batch on
    /// each. The shares then stay fixed, so every run of the plan gives the same bits.
    ///
    /// ```
    /// use wgfft::{Complex32, Context, Transform};
    ///
    /// let gpus = [Context::new()?, Context::new()?];
    /// let plan = Context::plan_across(&gpus, &Transform::c2c(&[64]).batch(100_000))?;
    /// let bins: Vec<Complex32> = plan.run(&vec![Complex32::ONE; 6_400_000])?;
    /// assert_eq!(plan.shares(), [0.5, 0.5]);
    /// # Ok::<(), wgfft::Error>(())
    /// ```
    #[cfg(not(target_family = "wasm"))]
    pub fn plan_across(contexts: &[Self], transform: &Transform) -> Result<Plan> {
        let devices =
            Vec::from_iter(contexts.iter().map(|context| (&context.gpu, &context.caches)));
        block_on(crate::runtime::plan::shares::plan_across(&devices, &transform.description))
            .map(Plan)
    }

    /// Checks an STFT, an inverse STFT or a convolution along one axis, and compiles its kernels for a
    /// signal that arrives in blocks. A measuring context does not measure these.
    #[cfg(not(target_family = "wasm"))]
    pub fn stream(&self, transform: &Transform) -> Result<Stream> {
        block_on(self.stream_async(transform))
    }

    /// The async version of [`stream`](Self::stream).
    pub async fn stream_async(&self, transform: &Transform) -> Result<Stream> {
        StreamRunner::new(&self.gpu, &self.caches, &transform.description).await.map(Stream)
    }

    /// Returns the family of GPUs whose profile the plans are made for.
    ///
    /// It is found from the adapter's description, unless the environment variable `WGFFT_PROFILE`
    /// names one.
    pub fn gpu_family(&self) -> GpuFamily {
        self.gpu.profile().family
    }

    /// Returns a context on the same device that plans for another family's profile. It compiles its
    /// own kernels.
    ///
    /// Every profile gives right results, which can differ in their last bits. Use this if your GPU
    /// is not recognised, or is faster with another profile.
    ///
    /// ```
    /// use wgfft::{Context, GpuFamily, Transform};
    ///
    /// let gpu = Context::new()?.with_gpu_family(GpuFamily::Kepler);
    /// let plan = gpu.plan(&Transform::c2c(&[64]))?;
    /// assert!(plan.to_string().contains("profile: kepler"));
    /// # Ok::<(), wgfft::Error>(())
    /// ```
    pub fn with_gpu_family(&self, family: GpuFamily) -> Self {
        self.with_profile(DeviceProfile::new(family, self.gpu.limits()))
    }

    pub(crate) fn with_profile(&self, profile: DeviceProfile) -> Self {
        let gpu = self.gpu.with_profile(profile);
        Self { caches: Arc::new(PlanCaches::new(&gpu)), gpu, budget: self.budget }
    }

    /// Returns a clone of this context whose plans take at most `bytes` of device memory in a run on host
    /// data. That includes their staging buffers, scratch, tables and filter.
    ///
    /// A transform that would need more is cut into [parts](Plan::trips), and then takes only host data. The
    /// limit applies to each run, and not to your own buffers, to device arrays or to streams. It has no effect on a device
    /// without compute shaders.
    ///
    /// ```
    /// use wgfft::{Context, Transform};
    ///
    /// let gpu = Context::new()?.with_memory_limit(1 << 20);
    /// let plan = gpu.plan(&Transform::c2c(&[512, 512]))?; // The array has 2 MiB.
    /// assert!(plan.trips() == Some(2) && plan.host_run_bytes() <= 1 << 20);
    /// # Ok::<(), wgfft::Error>(())
    /// ```
    pub fn with_memory_limit(&self, bytes: u64) -> Self {
        Self { gpu: self.gpu.with_memory_limit(bytes), ..self.clone() }
    }

    /// Returns a clone of this context that plans by timing candidate kernels on the device, for up
    /// to about `budget` per plan.
    ///
    /// Use it on a card that differs from what the cost model expects, or for a transform that is too
    /// small to fill the card. A few seconds find most of the gain.
    ///
    /// The context and its clones keep the results. A later measuring plan with the same lengths and
    /// about the same batch reuses them, and measures further only if its budget is larger. Plans
    /// that do not measure use them only after an [import](Self::import_wisdom).
    ///
    /// Measuring allocates dummy buffers for the data and the scratch, and keeps the device busy. It
    /// times the transform without its callbacks, and with buffers in place of textures. The fastest
    /// candidate may differ from run to run, and so may the last bits of the result and the
    /// [scratch size](Plan::scratch_bytes). Print the plan with `{:#}` to see the trials.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # let gpu = wgfft::Context::new()?;
    /// let transform = wgfft::Transform::c2c(&[60]).batch(100);
    /// let plan = gpu.measuring(Duration::from_secs(2)).plan(&transform)?;
    /// # Ok::<(), wgfft::Error>(())
    /// ```
    pub fn measuring(&self, budget: Duration) -> Self {
        Self { budget: Some(budget), ..self.clone() }
    }

    /// Returns what this context and its clones have [measured](Self::measuring) or imported, as text
    /// to store. FFTW calls such results wisdom.
    pub fn export_wisdom(&self) -> String {
        self.caches.wisdom.export(&self.gpu)
    }

    /// Reads text from [`export_wisdom`](Self::export_wisdom), and returns the number of problems that
    /// it has results for on this device. Results for another adapter, driver or profile are skipped.
    ///
    /// All later plans of this context and its clones use the results, whether they measure or not.
    /// They replace what the context knew about the same problems. Several exports can be joined end to
    /// end. Text that is damaged or edited gives an error, and changes nothing.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use wgfft::{Context, Transform};
    /// let transform = Transform::c2c(&[60]).batch(100);
    /// let first_run = Context::new()?.measuring(Duration::from_millis(100));
    /// let measured = first_run.plan(&transform)?;
    /// let text = first_run.export_wisdom();
    ///
    /// let later_run = Context::new()?;
    /// assert_eq!(later_run.import_wisdom(&text)?, 1);
    /// let with_the_same_kernels = later_run.plan(&transform)?;
    /// # Ok::<(), wgfft::Error>(())
    /// ```
    pub fn import_wisdom(&self, text: &str) -> Result<usize> {
        self.caches.wisdom.import(&self.gpu, text)
    }

    /// Returns a clone of this context with its own copy of the wisdom. What either of the two later
    /// measures or imports does not affect the other's plans. They still share their compiled kernels.
    pub fn with_own_wisdom(&self) -> Self {
        Self { caches: Arc::new(self.caches.with_own_wisdom()), ..self.clone() }
    }
}

/// # Buffers and transfers
impl Context {
    /// Creates a buffer of `length` zeros. Plans and their callbacks can use it, and it can be the
    /// source or the target of a copy. Its size is rounded up to a multiple of 4 bytes.
    pub fn buffer<T: Pod>(&self, length: usize) -> Result<wgpu::Buffer> {
        buffer::allocate(&self.gpu, "wgfft Context::buffer", bytes_of::<T>(length), buffer::GENERAL)
    }

    /// Creates an array of zeros, in as many buffers as it needs.
    pub fn array<T: Element>(&self, shape: &[usize]) -> Result<DeviceArray<T>> {
        DeviceArray::new(&self.gpu, shape)
    }

    /// Creates a [buffer](Self::buffer) that holds a copy of `data`, padded with zeros to a multiple
    /// of 4 bytes.
    ///
    /// This waits only if the device is out of memory. It allocates each time, so
    /// [`write`](Self::write) is faster for filling a buffer repeatedly.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<wgpu::Buffer> {
        buffer::with_contents(&self.gpu, "wgfft Context::upload", cast_slice(data), buffer::GENERAL)
    }

    /// Creates a buffer of zeros that plans can use, and that the host can either write or read
    /// without a copy on the device. [`write`](Self::write) and [`read`](Self::read) map it for you.
    ///
    /// The device needs `MAPPABLE_PRIMARY_BUFFERS`: see [`ContextOptions`]. On a discrete card, a
    /// readable buffer is in host memory, where transforms are many times slower.
    pub fn mappable_buffer<T: Pod>(
        &self,
        length: usize,
        mode: wgpu::MapMode,
    ) -> Result<wgpu::Buffer> {
        let label = "wgfft Context::mappable_buffer";
        buffer::allocate_mappable(&self.gpu, label, bytes_of::<T>(length), mode)
    }

    /// Copies `data` to the start of a buffer or of a buffer slice, after the work submitted so far,
    /// and waits until the copy has finished.
    #[cfg(not(target_family = "wasm"))]
    pub fn write<'a, T: Pod>(&self, target: impl Into<BufferRange<'a>>, data: &[T]) -> Result<()> {
        block_on(self.write_async(target, data))
    }

    /// The async version of [`write`](Self::write).
    pub async fn write_async<'a, T: Pod>(
        &self,
        target: impl Into<BufferRange<'a>>,
        data: &[T],
    ) -> Result<()> {
        user_buffers::write(&self.gpu, target.into().0, HostInput::Slice(cast_slice(data))).await
    }

    /// Like [`write`](Self::write), but takes all the elements of a [`Source`].
    #[cfg(not(target_family = "wasm"))]
    pub fn write_with<'a, T: Element>(
        &self,
        target: impl Into<BufferRange<'a>>,
        source: &dyn Source<T>,
    ) -> Result<()> {
        block_on(self.write_with_async(target, source))
    }

    /// The async version of [`write_with`](Self::write_with).
    pub async fn write_with_async<'a, T: Element>(
        &self,
        target: impl Into<BufferRange<'a>>,
        source: &dyn Source<T>,
    ) -> Result<()> {
        user_buffers::write(&self.gpu, target.into().0, HostInput::Source(&AsBytes(source))).await
    }

    /// Fills `data` from the start of a buffer or of a buffer slice, once the work submitted so far
    /// has finished.
    #[cfg(not(target_family = "wasm"))]
    pub fn read<'a, T: Pod>(
        &self,
        source: impl Into<BufferRange<'a>>,
        data: &mut [T],
    ) -> Result<()> {
        block_on(self.read_async(source, data))
    }

    /// The async version of [`read`](Self::read).
    pub async fn read_async<'a, T: Pod>(
        &self,
        source: impl Into<BufferRange<'a>>,
        data: &mut [T],
    ) -> Result<()> {
        user_buffers::read(&self.gpu, source.into().0, HostOutput::Slice(cast_slice_mut(data)))
            .await
    }

    /// Like [`read`](Self::read), but fills a [`Sink`].
    #[cfg(not(target_family = "wasm"))]
    pub fn read_with<'a, T: Element>(
        &self,
        source: impl Into<BufferRange<'a>>,
        sink: &dyn Sink<T>,
    ) -> Result<()> {
        block_on(self.read_with_async(source, sink))
    }

    /// The async version of [`read_with`](Self::read_with).
    pub async fn read_with_async<'a, T: Element>(
        &self,
        source: impl Into<BufferRange<'a>>,
        sink: &dyn Sink<T>,
    ) -> Result<()> {
        user_buffers::read_to_sink(&self.gpu, source.into().0, &AsBytes(sink)).await
    }

    /// [Reads](Self::read) all of a buffer or of a buffer slice into a new vector.
    #[cfg(not(target_family = "wasm"))]
    pub fn download<'a, T: Pod>(&self, source: impl Into<BufferRange<'a>>) -> Result<Vec<T>> {
        block_on(self.download_async(source))
    }

    /// The async version of [`download`](Self::download).
    pub async fn download_async<'a, T: Pod>(
        &self,
        source: impl Into<BufferRange<'a>>,
    ) -> Result<Vec<T>> {
        user_buffers::download(&self.gpu, source.into().0).await
    }
}

/// # Submitting and waiting
impl Context {
    /// Lets `record` fill one compute pass with [bound plans](crate::BoundPlan::dispatch) and your own
    /// dispatches, and submits it without waiting.
    ///
    /// Many small transforms are much faster in one submit than in one each. Unlike with an encoder
    /// of your own, wgpu's errors are returned, and a later wait detects work that the device dropped.
    /// The pass is not split, so keep its [estimated time](Plan::estimated_time) below about 0.1 s.
    pub fn submit_pass(&self, record: impl FnOnce(&mut wgpu::ComputePass<'_>)) -> Result<()> {
        commands::submit_user_pass(&self.gpu, record)
    }

    /// Waits until the work submitted so far has finished.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(&self) -> Result<()> {
        block_on(self.wait_async())
    }

    /// The async version of [`wait`](Self::wait).
    pub async fn wait_async(&self) -> Result<()> {
        receipt::wait_and_check(&self.gpu).await
    }

    /// Like [`wait`](Self::wait), but gives up after `timeout`. Returns whether the work has finished.
    /// With a timeout of zero, this only asks.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait_for(&self, timeout: Duration) -> Result<bool> {
        let is_idle = is_idle_within(&self.gpu, timeout)?;
        if is_idle {
            block_on(receipt::check_completion(&self.gpu))?;
        }
        Ok(is_idle)
    }

    /// Returns a clone of this context that waits by spinning instead of sleeping, as do its plans.
    ///
    /// Spinning keeps a CPU core busy, and saves the tens of microseconds that a thread takes to
    /// wake. A browser never spins.
    pub fn spinning(&self) -> Self {
        Self { gpu: self.gpu.spinning(), ..self.clone() }
    }
}

/// Names the adapter and its back end, and says if it is a software driver or has no compute shaders.
impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.gpu, f)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("adapter", &self.device().adapter_info().name)
            .finish_non_exhaustive()
    }
}

fn bytes_of<T>(length: usize) -> u64 {
    (length as u64).saturating_mul(size_of::<T>() as u64)
}
