//! Runs a plan on NumPy arrays and on device arrays.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::buffer::Region;
use crate::call::Cancellation;
use crate::description::{Callbacks, Description, Placement};
use crate::device::Device;
use crate::errors::Result;
use crate::gpu::{Gpu, Program, WorkKey};
use crate::host_array::HostArray;
use crate::process::LeakedAfterFork;
use crate::queue::{MAX_SUBMIT_TIME, Work};
use crate::scalar::{Dtype, with_value_type};

/// Measuring goes in steps of at least this length, between which it can be cancelled.
const MEASURING_STEP: Duration = Duration::from_secs(2);

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

#[pyclass(frozen, module = "wgfft._native")]
pub struct Plan(LeakedAfterFork<Arc<State>>);

struct State {
    gpu: Arc<Gpu>,
    plan: wgfft::Plan,
    input_dtype: Dtype,
    output_dtype: Dtype,
    /// The size of the input and the output together.
    bytes: u64,
    estimated_time: Option<Duration>,
    /// The key of the plan's cached bindings. It is `None` for a plan that was derived for one call, with
    /// that call's filter or a callback's buffer.
    id: Option<u64>,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        description: Description,
        placement: Placement,
        callbacks: Option<Callbacks>,
        measuring_budget: Duration,
    ) -> PyResult<Self> {
        let input_dtype = description.input_dtype.check_is_value()?;
        let output_dtype = description.output_dtype.check_is_value()?;
        let mut transform = placement.apply_to(description.transform(device.has_f64)?);
        if let Some(callbacks) = callbacks {
            transform = callbacks.apply_to(transform);
        }
        let bytes = description.bytes();
        device.gpu.interruptible(py, move |gpu, cancellation| {
            let context = gpu.context_for(bytes);
            let limited = placement.memory_limit.map(|bytes| context.with_memory_limit(bytes));
            let plan = plan_within(
                limited.as_ref().unwrap_or(context),
                &transform,
                measuring_budget,
                cancellation,
            )?;
            let id = Some(NEXT_ID.fetch_add(1, Ordering::Relaxed));
            let estimated_time = plan.estimated_time();
            Ok(State {
                gpu: gpu.clone(),
                plan,
                input_dtype,
                output_dtype,
                bytes,
                estimated_time,
                id,
            }
            .into())
        })
    }

    #[getter]
    fn scratch_bytes(&self, py: Python<'_>) -> PyResult<u64> {
        self.0.gpu.without_gil(py, || Ok(self.0.plan.scratch_bytes()))
    }

    /// Whether the transform is too large to be on the device at once.
    #[getter]
    fn is_partitioned(&self) -> bool {
        self.0.plan.trips().is_some()
    }

    /// The names of the callbacks' buffers, each with the WGSL type of its numbers if they have only one.
    #[getter]
    fn bindings(&self) -> Vec<(&str, Option<&str>)> {
        self.0.plan.bindings().collect()
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.0.gpu.without_gil(py, || Ok(self.0.plan.to_string()))
    }

    /// Transforms one NumPy array into another, each taken in row-major order, and waits.
    fn run(
        &self,
        py: Python<'_>,
        input: HostArray,
        output: HostArray,
        is_output_new: bool,
    ) -> PyResult<()> {
        let state = self.0.clone();
        self.0.gpu.transfer(py, self.0.bytes, move |_, cancellation| {
            let source = input.reader(cancellation);
            let sink = output.writer(cancellation, is_output_new)?;
            Ok(with_value_type!(state.input_dtype, I => {
                with_value_type!(state.output_dtype, O => state.plan.run_with::<I, O>(&source, &sink))
            })?)
        })
    }

    /// Starts the transform on the device. A plan that is in place takes no `output`.
    fn submit(&self, py: Python<'_>, input: Region, output: Option<Region>) -> PyResult<()> {
        self.0.gpu.start(py, || self.0.submit(&input, output.as_ref()))
    }

    /// Returns this convolution with a filter that is on the device.
    fn with_filter(&self, py: Python<'_>, filter: Region) -> PyResult<Self> {
        let State { gpu, plan, .. } = &**self.0;
        gpu.without_gil(py, || {
            let (plan, filter) = (plan.clone(), filter.slice_on(gpu)?);
            gpu.submit_now(|| plan.submit_filter(filter))?;
            Ok(self.0.derive(plan))
        })
    }

    /// Returns this convolution with a filter that is given as a NumPy array.
    fn with_host_filter(&self, py: Python<'_>, taps: HostArray) -> PyResult<Self> {
        let plan = self.0.gpu.without_gil(py, || Ok(self.0.derive(self.0.plan.clone())))?;
        plan.set_filter(py, taps).map(|()| plan)
    }

    /// Gives this convolution a filter for all later calls. It is converted to the type of the output.
    fn set_filter(&self, py: Python<'_>, filter: HostArray) -> PyResult<()> {
        let State { gpu, plan, output_dtype, .. } = &**self.0;
        gpu.without_gil(py, || {
            Ok(with_value_type!(*output_dtype, T => plan.set_filter(&filter.to_vec::<T>()?))?)
        })
    }

    /// Returns this plan with a buffer bound to a variable of its callbacks.
    fn with_binding(&self, py: Python<'_>, name: &str, region: Region) -> PyResult<Self> {
        let State { gpu, plan, .. } = &**self.0;
        gpu.without_gil(py, || Ok(self.0.derive(plan.with_binding(name, region.slice_on(gpu)?)?)))
    }
}

impl State {
    fn submit(&self, input: &Region, output: Option<&Region>) -> Result<()> {
        let Self { gpu, plan, .. } = self;
        let source = input.slice_on(gpu)?;
        let destination = output.map(|output| output.slice_on(gpu)).transpose()?;
        let time = self.estimated_time.filter(|&time| time <= MAX_SUBMIT_TIME);
        let Some((id, time)) = self.id.zip(time) else {
            // The library splits a long transform into submits that a slow GPU finishes in time.
            return gpu.submit_now(|| match destination {
                Some(destination) => plan.submit(source, destination),
                None => plan.submit_in_place(source),
            });
        };
        let binding = |slice: &wgfft::wgpu::BufferSlice<'_>| {
            (slice.buffer().clone(), slice.offset()..slice.offset() + slice.size())
        };
        let bindings = [&source].into_iter().chain(&destination).map(binding).collect();
        gpu.enqueue(WorkKey { program: Program::Plan { id }, bindings }, time, |_| {
            Ok(Work::Transform(match destination {
                Some(destination) => plan.bind(source, destination)?,
                None => plan.bind_in_place(source)?,
            }))
        })
    }

    fn derive(&self, plan: wgfft::Plan) -> Plan {
        Self { gpu: self.gpu.clone(), plan, id: None, ..*self }.into()
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            self.gpu.forget_plan(id);
        }
    }
}

impl From<State> for Plan {
    fn from(state: State) -> Self {
        Self(LeakedAfterFork::new(Arc::new(state)))
    }
}

/// Plans, and then measures for `budget`. The context keeps the trials, so each step continues the last.
fn plan_within(
    context: &wgfft::Context,
    transform: &wgfft::Transform,
    budget: Duration,
    cancellation: &Cancellation,
) -> Result<wgfft::Plan> {
    let start = Instant::now();
    let mut plan = context.plan(transform)?;
    // A step has to be long enough to compile its candidates.
    let step = MEASURING_STEP.max(4 * start.elapsed());
    let mut spent = Duration::ZERO;
    while spent < budget && cancellation.check().is_ok() {
        spent = budget.min(spent + step);
        plan = context.measuring(spent).plan(transform)?;
    }
    Ok(plan)
}
