//! The memory of device arrays.

use std::ops::Range;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use wgfft::wgpu;

use crate::errors::Result;
use crate::gpu::Gpu;
use crate::host_array::HostArray;
use crate::process::LeakedAfterFork;
use crate::scalar::{Dtype, with_value_type};

/// A buffer on the device, which an array shares with its views.
#[pyclass(frozen, module = "wgfft._native")]
pub struct Buffer(LeakedAfterFork<Arc<Allocation>>);

/// A buffer that goes back to its device's pool once no array and no call uses it.
pub struct Allocation {
    gpu: Arc<Gpu>,
    buffer: wgpu::Buffer,
}

/// A range of a buffer. Python passes it as the tuple `(buffer, first byte, end byte)`.
pub struct Region {
    allocation: Arc<Allocation>,
    pub bytes: Range<u64>,
}

impl Buffer {
    pub fn new(gpu: &Arc<Gpu>, bytes: u64) -> Result<Self> {
        let allocation = Allocation { gpu: gpu.clone(), buffer: gpu.allocate(bytes)? };
        Ok(Self(LeakedAfterFork::new(Arc::new(allocation))))
    }

    /// Returns the wgpu buffer, or an error if it belongs to another device than `gpu`.
    pub fn on(&self, gpu: &Gpu) -> Result<&wgpu::Buffer> {
        self.0.on(gpu)
    }
}

#[pymethods]
impl Buffer {
    /// Converts the elements of `array` to `dtype`, and copies them to the start of this buffer.
    fn write(&self, py: Python<'_>, array: HostArray, dtype: Dtype) -> PyResult<()> {
        let (allocation, dtype) = (self.0.clone(), dtype.check_is_value()?);
        let bytes = (array.length() * dtype.bytes) as u64;
        self.0.gpu.transfer(py, bytes, move |gpu, cancellation| {
            let (target, source) = (&allocation.buffer, array.reader(cancellation));
            Ok(with_value_type!(dtype, T => gpu.context_for(bytes).write_with::<T>(target, &source))?)
        })
    }

    /// Fills a new `array` from the elements of `dtype` that begin at the byte `start`.
    fn read(&self, py: Python<'_>, start: u64, array: HostArray, dtype: Dtype) -> PyResult<()> {
        let dtype = dtype.check_is_value()?;
        let source = Region::new(self, start..self.0.buffer.size())?;
        let bytes = (array.length() * dtype.bytes) as u64;
        self.0.gpu.transfer(py, bytes, move |gpu, cancellation| {
            let (source, sink) = (source.slice_on(gpu)?, array.writer(cancellation, true)?);
            Ok(with_value_type!(dtype, T => gpu.context_for(bytes).read_with::<T>(source, &sink))?)
        })
    }
}

impl Allocation {
    fn on(&self, gpu: &Gpu) -> Result<&wgpu::Buffer> {
        if !std::ptr::eq(&*self.gpu, gpu) {
            let message = "the arrays and plans of one call must be on one device: move an array with wgfft.asarray(numpy.asarray(x))";
            return Err(PyValueError::new_err(message).into());
        }
        Ok(&self.buffer)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.gpu.recycle(self.buffer.clone());
    }
}

impl Region {
    fn new(buffer: &Buffer, bytes: Range<u64>) -> PyResult<Self> {
        if bytes.is_empty() || bytes.end > buffer.0.buffer.size() {
            return Err(PyValueError::new_err(format!("the buffer has no bytes {bytes:?}")));
        }
        Ok(Self { allocation: buffer.0.clone(), bytes })
    }

    /// Returns the wgpu buffer, or an error if it belongs to another device than `gpu`.
    pub fn buffer_on(&self, gpu: &Gpu) -> Result<&wgpu::Buffer> {
        self.allocation.on(gpu)
    }

    pub fn slice_on(&self, gpu: &Gpu) -> Result<wgpu::BufferSlice<'_>> {
        Ok(self.buffer_on(gpu)?.slice(self.bytes.clone()))
    }
}

impl<'py> FromPyObject<'_, 'py> for Region {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (buffer, start, end): (Bound<'py, Buffer>, u64, u64) = object.extract()?;
        Self::new(buffer.get(), start..end)
    }
}
