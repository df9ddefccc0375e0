//! Lists adapters, and opens devices.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wgfft::{Context, ContextOptions, wgpu};

use crate::buffer::Buffer;
use crate::call;
use crate::elementwise::{self, Operand, View};
use crate::elementwise_kernel::Operation;
use crate::gpu::Gpu;
use crate::process::{LeakedAfterFork, is_forked};

/// An adapter's name, back end, type and driver, and whether it has f64.
type AdapterFields = (String, String, String, String, bool);

/// An open device.
#[pyclass(frozen, module = "wgfft._native")]
pub struct Device {
    pub gpu: LeakedAfterFork<Arc<Gpu>>,
    #[pyo3(get)]
    adapter: AdapterFields,
    #[pyo3(get)]
    pub has_f64: bool,
    #[pyo3(get)]
    can_compute: bool,
}

#[pyfunction]
pub fn adapters(py: Python<'_>) -> PyResult<Vec<AdapterFields>> {
    let fields = |adapter: wgpu::Adapter| adapter_fields(adapter.get_info(), adapter.features());
    call::without_gil(py, || Ok(Context::adapters().into_iter().map(fields).collect()))
}

#[pymethods]
impl Device {
    /// Opens the adapter that has this index in `adapters()`, or the best one.
    #[new]
    fn new(py: Python<'_>, index: Option<usize>) -> PyResult<Self> {
        call::without_gil(py, || {
            let mut options = ContextOptions::default();
            if let Some(index) = index {
                let missing = || PyValueError::new_err(format!("there is no adapter {index}"));
                options = options.adapter(Context::adapters().get(index).ok_or_else(missing)?);
            }
            let context = Context::open(&options)?;
            let features = context.device().features();
            Ok(Self {
                adapter: adapter_fields(context.device().adapter_info(), features),
                has_f64: features.contains(wgpu::Features::SHADER_F64),
                can_compute: context.can_compute(),
                gpu: LeakedAfterFork::new(Gpu::new(context)),
            })
        })
    }

    #[getter]
    fn has_failed(&self) -> bool {
        self.gpu.has_failed()
    }

    fn allocate(&self, py: Python<'_>, bytes: u64) -> PyResult<Buffer> {
        self.gpu.without_gil(py, || Buffer::new(&self.gpu, bytes))
    }

    /// Starts an operation on each element of arrays that all have this shape.
    fn elementwise(
        &self,
        py: Python<'_>,
        operation: Operation,
        shape: Vec<usize>,
        output: View,
        inputs: Vec<Operand>,
    ) -> PyResult<()> {
        self.gpu.start(py, || elementwise::run(&self.gpu, operation, &shape, &output, &inputs))
    }

    fn synchronize(&self, py: Python<'_>) -> PyResult<()> {
        self.gpu.synchronize(py)
    }

    fn export_wisdom(&self, py: Python<'_>) -> PyResult<String> {
        self.gpu.without_gil(py, || Ok(self.gpu.context.export_wisdom()))
    }

    fn import_wisdom(&self, py: Python<'_>, text: &str) -> PyResult<usize> {
        self.gpu.without_gil(py, || Ok(self.gpu.context.import_wisdom(text)?))
    }

    fn release_memory(&self, py: Python<'_>) -> PyResult<()> {
        if is_forked() || self.has_failed() {
            return Ok(());
        }
        self.gpu.without_gil(py, || self.gpu.release_memory())
    }
}

fn adapter_fields(info: wgpu::AdapterInfo, features: wgpu::Features) -> AdapterFields {
    let kind = match info.device_type {
        wgpu::DeviceType::DiscreteGpu => "discrete",
        wgpu::DeviceType::IntegratedGpu => "integrated",
        wgpu::DeviceType::VirtualGpu => "virtual",
        wgpu::DeviceType::Cpu => "software",
        wgpu::DeviceType::Other => "unknown",
    };
    let driver = format!("{} {}", info.driver, info.driver_info).trim().into();
    let has_f64 = features.contains(wgpu::Features::SHADER_F64);
    (info.name, info.backend.to_string(), kind.into(), driver, has_f64)
}
