//! A transform that is ready to run.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "ndarray")]
use ndarray::{Array, ArrayRef, Dimension};
#[cfg(not(target_family = "wasm"))]
use pollster::block_on;

use super::bound_plan::BoundPlan;
use super::feed::Feed;
use super::operand::{BufferRange, Operand};
#[cfg(feature = "ndarray")]
use crate::runtime::plan::arrays;
use crate::runtime::plan::bind::{self, Operands};
use crate::runtime::plan::bound::ReusableExecution;
use crate::runtime::plan::runtime_plan::RuntimePlan;
use crate::runtime::plan::{host_run, set_filter};
use crate::side::Io;
use crate::{Element, Layout, Profile, Result, Sink, Source};

/// A transform that is ready to run, any number of times and from any number of threads.
/// [`Context::plan`](crate::Context::plan) creates one.
///
/// Printing a plan with `{}` shows what it will do: its dispatches, radices, scratch and memory
/// traffic. Clones share their objects on the device, but each has its own
/// [filter](Self::set_filter).
#[derive(Clone)]
#[must_use]
pub struct Plan(pub(crate) RuntimePlan);

/// # Running on host data
impl Plan {
    /// Uploads `input`, transforms it and reads the result back.
    ///
    /// `input` holds the span of the [input layout](Self::input), and may end with the padding of its
    /// last row. A longer slice is an error, because the rest would be ignored. The result has the
    /// span of the [output layout](Self::output), with zeros wherever that layout addresses nothing.
    ///
    /// Large data streams through the device in chunks, so it may exceed the device's buffers and its
    /// memory. A single transform of that size takes several [trips](Self::trips).
    #[cfg(not(target_family = "wasm"))]
    pub fn run<I: Element, O: Element>(&self, input: &[I]) -> Result<Vec<O>> {
        block_on(self.run_async(input))
    }

    /// The async version of [`run`](Self::run). On native targets it blocks its thread while the
    /// device works, because wgpu runs callbacks only on a thread that polls the device.
    pub async fn run_async<I: Element, O: Element>(&self, input: &[I]) -> Result<Vec<O>> {
        host_run::run(&self.0, input).await
    }

    /// Like [`run`](Self::run), but writes the result to your slice. The gaps in the output layout,
    /// and any elements after its span, are left unchanged.
    #[cfg(not(target_family = "wasm"))]
    pub fn run_into<I: Element, O: Element>(&self, input: &[I], output: &mut [O]) -> Result<()> {
        block_on(self.run_into_async(input, output))
    }

    /// The async version of [`run_into`](Self::run_into).
    pub async fn run_into_async<I: Element, O: Element>(
        &self,
        input: &[I],
        output: &mut [O],
    ) -> Result<()> {
        host_run::run_into(&self.0, input, output).await
    }

    /// Like [`run_into`](Self::run_into), for data that has to be converted, gathered or scattered on
    /// its way. The source and the sink must be exactly as long as the spans of their layouts.
    ///
    /// A transform's input is read before its output is written. So the two may be the same storage,
    /// if both sides have the same layout.
    #[cfg(not(target_family = "wasm"))]
    pub fn run_with<I: Element, O: Element>(
        &self,
        source: &dyn Source<I>,
        sink: &dyn Sink<O>,
    ) -> Result<()> {
        block_on(self.run_with_async(source, sink))
    }

    /// The async version of [`run_with`](Self::run_with).
    pub async fn run_with_async<I: Element, O: Element>(
        &self,
        source: &dyn Source<I>,
        sink: &dyn Sink<O>,
    ) -> Result<()> {
        host_run::run_with(&self.0, source, sink).await
    }

    /// Like [`run_into`](Self::run_into), for an [in-place](crate::Transform::in_place) plan. The
    /// slice may have the element type of either side.
    ///
    /// If one chunk's output can overwrite another's input, the input is first
    /// [copied](Self::host_scratch_bytes) on the host. If a run fails after it has changed the data, its
    /// error says that the data is partly transformed.
    #[cfg(not(target_family = "wasm"))]
    pub fn run_in_place<T: Element>(&self, data: &mut [T]) -> Result<()> {
        block_on(self.run_in_place_async(data))
    }

    /// The async version of [`run_in_place`](Self::run_in_place).
    pub async fn run_in_place_async<T: Element>(&self, data: &mut [T]) -> Result<()> {
        host_run::run_in_place(&self.0, data).await
    }

    /// Like [`run`](Self::run), for an array or a view that has the input's shape and any strides.
    ///
    /// An array that is already in the plan's input layout is uploaded directly. Any other is first
    /// copied into that layout on the host.
    ///
    /// ```
    /// use wgfft::ndarray::{Array2, s};
    /// use wgfft::{Complex32, Context, Transform};
    ///
    /// let image = Array2::<f32>::ones((12, 16));
    /// let plan = Context::new()?.plan(&Transform::r2c(&[12, 8]))?;
    /// let bins: Array2<Complex32> = plan.run_array(&image.slice(s![.., ..;2]))?;
    /// assert_eq!((bins.dim(), bins[[0, 0]].re), ((12, 5), 96.0));
    /// # Ok::<(), wgfft::Error>(())
    /// ```
    #[cfg(all(feature = "ndarray", not(target_family = "wasm")))]
    pub fn run_array<I: Element, O: Element, D: Dimension, E: Dimension>(
        &self,
        input: &ArrayRef<I, D>,
    ) -> Result<Array<O, E>> {
        block_on(self.run_array_async(input))
    }

    /// The async version of [`run_array`](Self::run_array).
    #[cfg(feature = "ndarray")]
    pub async fn run_array_async<I: Element, O: Element, D: Dimension, E: Dimension>(
        &self,
        input: &ArrayRef<I, D>,
    ) -> Result<Array<O, E>> {
        arrays::run(&self.0, input).await
    }

    /// Creates a feed that holds at most `depth` blocks between their push and their pop.
    pub fn feed<I: Element, O: Element>(&self, depth: usize) -> Result<Feed<I, O>> {
        Feed::new(&self.0, depth)
    }
}

/// # Running on buffers and textures
impl Plan {
    /// Submits the transform and returns without waiting, as `cufftExec` does. Later submits and
    /// downloads see its result. The operands are as for [`bind`](Self::bind).
    ///
    /// A transform that moves gigabytes is split into several submits, so that a slow card can update
    /// its display between them.
    pub fn submit<'a>(
        &self,
        input: impl Into<Operand<'a>>,
        output: impl Into<Operand<'a>>,
    ) -> Result<()> {
        bind::record(&self.0, separate(input.into(), output.into()))?.submit().map(drop)
    }

    /// Like [`submit`](Self::submit), for an [in-place](crate::Transform::in_place) plan.
    pub fn submit_in_place<'a>(&self, data: impl Into<Operand<'a>>) -> Result<()> {
        bind::record(&self.0, Operands::InPlace(data.into().0))?.submit().map(drop)
    }

    /// Records the transform into your encoder, for you to submit. After an error the encoder is
    /// unchanged. The operands are as for [`bind`](Self::bind).
    pub fn encode<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        input: impl Into<Operand<'a>>,
        output: impl Into<Operand<'a>>,
    ) -> Result<()> {
        self.bind(input, output).map(|bound| bound.encode(encoder))
    }

    /// Like [`encode`](Self::encode), for an [in-place](crate::Transform::in_place) plan.
    pub fn encode_in_place<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        data: impl Into<Operand<'a>>,
    ) -> Result<()> {
        self.bind_in_place(data).map(|bound| bound.encode(encoder))
    }

    /// Checks and binds the operands once, for a transform that is recorded many times. Binding never
    /// submits, polls or compiles.
    ///
    /// A buffer needs `STORAGE` usage. A buffer slice must start at a multiple of 8 bytes, or of 16
    /// bytes in `f64`. [`Operand`] lists what else a side may be.
    ///
    /// wgpu checks whether a buffer is mapped or destroyed only when commands are submitted. If you
    /// submit them yourself, it reports that to your device's error handler, which panics by default.
    pub fn bind<'a>(
        &self,
        input: impl Into<Operand<'a>>,
        output: impl Into<Operand<'a>>,
    ) -> Result<BoundPlan> {
        ReusableExecution::new(&self.0, separate(input.into(), output.into())).map(BoundPlan)
    }

    /// Like [`bind`](Self::bind), for an [in-place](crate::Transform::in_place) plan.
    pub fn bind_in_place<'a>(&self, data: impl Into<Operand<'a>>) -> Result<BoundPlan> {
        ReusableExecution::new(&self.0, Operands::InPlace(data.into().0)).map(BoundPlan)
    }
}

/// # The filter of a convolution
impl Plan {
    /// Returns the layout in which a convolution takes its filter, as taps or as their spectrum.
    /// Returns `None` for other plans.
    pub fn filter(&self) -> Option<&Layout> {
        set_filter::filter_layout(&self.0.problem)
    }

    /// Gives a convolution a new filter. This does not wait for the filter's spectrum to be computed.
    /// A complex convolution also takes real taps.
    ///
    /// An execution uses the filter that was set when it was recorded, or when its host run began.
    /// The bound plans and the feeds that were created from this plan use the new filter too. A clone
    /// starts with this plan's filter and is independent afterwards, as is the result of each `with_`
    /// method.
    pub fn set_filter<T: Element>(&self, filter: &[T]) -> Result<()> {
        set_filter::from_slice(&self.0, filter)
    }

    /// Like [`set_filter`](Self::set_filter), but reads the filter from the start of a buffer, after the
    /// work submitted so far.
    pub fn submit_filter<'a>(&self, filter: impl Into<BufferRange<'a>>) -> Result<()> {
        set_filter::submit_from_buffer(&self.0, filter.into().0)
    }

    /// Like [`set_filter`](Self::set_filter), but reads the filter from a buffer, and records the work
    /// into your encoder.
    ///
    /// Executions that you record afterwards use the new filter, so submit them with this encoder or
    /// after it. Otherwise your device's error handler gets an error. Executions that wgfft submits
    /// use the new filter once you have submitted the encoder. If you drop the encoder instead, or
    /// wgpu refuses it, the plan keeps its previous filter.
    pub fn encode_filter<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        filter: impl Into<BufferRange<'a>>,
    ) -> Result<()> {
        set_filter::encode_from_buffer(&self.0, encoder, filter.into().0)
    }
}

/// # Deriving other plans
impl Plan {
    /// Returns the plan that undoes this one. It reads where this one writes, writes where this one
    /// reads, and divides by this one's [`scale`](crate::Transform::scale). With
    /// [`Norm::None`](crate::Norm::None), the two together still multiply by the number of points.
    ///
    /// It is an error if this plan loses information, as it can with a window function, a
    /// [`Form`](crate::Form), a callback, a conversion, a padded or cropped side, or a filter. It is also
    /// an error if its inputs overlap or are 8-bit integers. For the opposite direction with the same layouts,
    /// plan [`Transform::inverse`](crate::Transform::inverse).
    ///
    /// With compute shaders, the inverse shares this plan's scratch, and every table and pipeline that
    /// both use. A [scratch buffer of yours](Self::with_scratch) has to be large enough for both.
    #[cfg(not(target_family = "wasm"))]
    pub fn inverse(&self) -> Result<Plan> {
        block_on(self.inverse_async())
    }

    /// The async version of [`inverse`](Self::inverse).
    pub async fn inverse_async(&self) -> Result<Plan> {
        self.0.inverse().await.map(Self)
    }

    /// Returns this plan for only the first `count` entries of its outermost batch axis, such as the
    /// last rows of a file. This is cheap: it compiles nothing, and allocates nothing on the device.
    pub fn with_batch(&self, count: usize) -> Result<Plan> {
        self.0.with_batch(count).map(Self)
    }

    /// Returns this plan with your buffer as its scratch. The buffer needs `STORAGE` usage and
    /// [`scratch_bytes`](Self::scratch_bytes) bytes, and cannot be the plan's input or output.
    ///
    /// Scratch keeps nothing from one execution to the next, so many plans can use one buffer. To make
    /// that safe, each execution stays in one submit, however long it takes.
    pub fn with_scratch(&self, buffer: &wgpu::Buffer) -> Result<Plan> {
        self.0.with_scratch(buffer).map(Self)
    }

    /// Returns this plan with a buffer bound to the variable `name` of its
    /// [callbacks](crate::Callbacks). Every such variable needs a buffer before the plan runs.
    ///
    /// A buffer that the callbacks or the plan write can be bound only once. The bytes are not
    /// converted, so an `array<Real>` in a single-precision plan takes `f32`.
    pub fn with_binding<'a>(&self, name: &str, buffer: impl Into<BufferRange<'a>>) -> Result<Plan> {
        self.0.with_callback_buffer(name, buffer.into().0).map(Self)
    }

    /// Returns a plan [for several devices](crate::Context::plan_across) with other shares of the work. Give a
    /// number for each device. Only their proportions matter.
    pub fn with_shares(&self, shares: &[f64]) -> Result<Plan> {
        self.0.with_shares(shares).map(Self)
    }

    /// Returns this plan with a progress callback. As the results of a host run arrive, it calls
    /// `report` with the fraction of the work that is done. The last call passes 1.
    pub fn with_progress(&self, report: impl Fn(f64) + Send + Sync + 'static) -> Plan {
        Self(self.0.with_progress(Arc::new(report)))
    }
}

/// # Inspecting a plan
impl Plan {
    /// Returns the layout of the input: its shape, strides and span.
    pub fn input(&self) -> &Layout {
        &self.0.problem.input
    }

    /// Returns the layout of the output: its shape, strides and span.
    pub fn output(&self) -> &Layout {
        &self.0.problem.output
    }

    /// Returns the name of each buffer that the callbacks declare, with the WGSL type of its numbers:
    /// `f32`, `f64`, `i32` or `u32`. The type is `None` for a struct that mixes them.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let buffers = self.0.engine.callback_buffers(&self.0.gpu).into_iter();
        let bindings = buffers.flat_map(|buffers| buffers.bindings());
        bindings.map(|binding| (&binding.name[..], binding.scalar_type))
    }

    /// Returns the number of dispatches in one execution on buffers. If only the host can hold the
    /// data, this counts the dispatches of all the chunks. Without compute shaders, it counts draws.
    pub fn dispatch_count(&self) -> usize {
        self.0.dispatch_count()
    }

    /// Estimates the time of one execution on buffers, from the [profile](crate::Context::gpu_family) of
    /// the GPU's family. It can be off by several times. Returns `None` if the plan takes only host data.
    pub fn estimated_time(&self) -> Option<Duration> {
        self.0.estimated_time()
    }

    /// Returns how much device memory the plan needs for intermediate results.
    ///
    /// None is allocated until the plan first runs or is bound, and none at all after
    /// [`with_scratch`](Self::with_scratch). A plan that [`submit`](Self::submit) splits into several
    /// submits allocates this much a second time if you also bind or encode it.
    pub fn scratch_bytes(&self) -> u64 {
        self.0.scratch_bytes()
    }

    /// Returns the most device memory that a host run takes, including staging buffers and scratch.
    ///
    /// This stops growing with the batch at about 64 MiB plus the scratch, unless a single transform
    /// needs more.
    pub fn host_run_bytes(&self) -> u64 {
        host_run::device_bytes(&self.0)
    }

    /// Returns the host memory that a run on slices allocates, besides the result of [`run`](Self::run).
    ///
    /// It is 0 unless the data takes several [trips](Self::trips) and the output cannot hold the results
    /// in between, or an in-place run has to copy its input. The memory is allocated before anything is
    /// written. [`run_with`](Self::run_with) can need the size of the output in addition, if its sink
    /// [cannot be read](Sink::as_source) or could be the same storage as its source.
    pub fn host_scratch_bytes(&self) -> u64 {
        host_run::host_scratch_bytes(&self.0)
    }

    /// Returns how many times a host run takes data through the device, if the plan is cut into parts
    /// because of its size or its several devices. Returns `None` for any other plan.
    ///
    /// A run takes only one trip if it finds room on the device for all of its data. The printed plan says
    /// how much that is.
    pub fn trips(&self) -> Option<usize> {
        self.0.engine.partitioned().map(|engine| engine.plan.partition.trips.len())
    }

    /// Returns the fraction of a host run that each of the plan's devices takes, up to whole chunks.
    pub fn shares(&self) -> &[f64] {
        self.0.shares()
    }

    /// Executes the plan twice on the library's own buffers, and [profiles](BoundPlan::profile) the
    /// second execution. A batch that takes only host data profiles its first chunk, and a plan that has
    /// [trips](Self::trips) returns an error.
    ///
    /// Callbacks run both times, on the buffers that you have bound for them. To profile a plan on
    /// textures or on planes in two buffers, [bind](Self::bind) it first.
    #[cfg(not(target_family = "wasm"))]
    pub fn profile(&self) -> Result<Profile> {
        block_on(self.profile_async())
    }

    /// The async version of [`profile`](Self::profile).
    pub async fn profile_async(&self) -> Result<Profile> {
        host_run::profile(&self.0).await
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

fn separate<'a>(input: Operand<'a>, output: Operand<'a>) -> Operands<'a> {
    Operands::Separate(Io::new(input.0, output.0))
}
