//! Runs a stream on blocks that are NumPy arrays or device arrays.

use std::sync::{Arc, Mutex};

use pyo3::prelude::*;

use crate::buffer::Region;
use crate::call::lock;
use crate::description::Description;
use crate::device::Device;
use crate::errors::Result;
use crate::gpu::Gpu;
use crate::host_array::HostArray;
use crate::process::LeakedAfterFork;
use crate::scalar::{Dtype, with_value_type};

/// The Python layer allocates each output, with the length that it has asked the stream for.
#[pyclass(frozen, module = "wgfft._native")]
pub struct Stream(LeakedAfterFork<Arc<State>>);

struct State {
    gpu: Arc<Gpu>,
    stream: Mutex<wgfft::Stream>,
    input_dtype: Dtype,
    output_dtype: Dtype,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(py: Python<'_>, device: &Device, description: Description) -> PyResult<Self> {
        let input_dtype = description.input_dtype.check_is_value()?;
        let output_dtype = description.output_dtype.check_is_value()?;
        let transform = description.transform(device.has_f64)?;
        device.gpu.interruptible(py, move |gpu, _| {
            let stream = Mutex::new(gpu.context.stream(&transform)?);
            let state = State { gpu: gpu.clone(), stream, input_dtype, output_dtype };
            Ok(Self(LeakedAfterFork::new(Arc::new(state))))
        })
    }

    /// Sets a convolution's taps, which are converted to the type of the output.
    fn set_filter(&self, py: Python<'_>, taps: HostArray) -> PyResult<()> {
        self.with_stream(py, |stream| {
            Ok(with_value_type!(self.0.output_dtype, T => stream.set_filter(&taps.to_vec::<T>()?))?)
        })
    }

    fn output_length(&self, py: Python<'_>, block_length: usize) -> PyResult<usize> {
        self.with_stream(py, |stream| Ok(stream.output_length(block_length)))
    }

    fn final_length(&self, py: Python<'_>) -> PyResult<usize> {
        self.with_stream(py, |stream| Ok(stream.final_length()))
    }

    /// Transforms a block into a new NumPy array, each taken in row-major order, and waits.
    fn push(&self, py: Python<'_>, block: HostArray, output: HostArray) -> PyResult<()> {
        let State { input_dtype, output_dtype, .. } = **self.0;
        self.on_host(py, move |stream| {
            with_value_type!(input_dtype, I => with_value_type!(output_dtype, O => {
                Ok(output.fill_from(&stream.push::<I, O>(&block.to_vec()?)?)?)
            }))
        })
    }

    /// Writes the last results to a new NumPy array, and resets the stream.
    fn finish(&self, py: Python<'_>, output: HostArray) -> PyResult<()> {
        let dtype = self.0.output_dtype;
        self.on_host(py, move |stream| {
            with_value_type!(dtype, O => Ok(output.fill_from(&stream.finish::<O>()?)?))
        })
    }

    /// Starts what `push` does, on the device.
    fn submit(&self, py: Python<'_>, block: Region, length: usize, output: Region) -> PyResult<()> {
        let State { gpu, stream, .. } = &**self.0;
        gpu.start(py, || {
            let (block, output) = (block.slice_on(gpu)?, output.slice_on(gpu)?);
            gpu.submit_now(|| lock(stream).submit(block, length, output).map(drop))
        })
    }

    /// Starts what `finish` does, on the device.
    fn submit_finish(&self, py: Python<'_>, output: Region) -> PyResult<()> {
        let State { gpu, stream, .. } = &**self.0;
        gpu.start(py, || {
            let output = output.slice_on(gpu)?;
            gpu.submit_now(|| lock(stream).submit_finish(output).map(drop))
        })
    }

    fn reset(&self, py: Python<'_>) -> PyResult<()> {
        self.with_stream(py, |stream| {
            stream.reset();
            Ok(())
        })
    }
}

impl Stream {
    fn with_stream<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut wgfft::Stream) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.0.gpu.without_gil(py, || work(&mut lock(&self.0.stream)))
    }

    /// Runs `work` after all earlier work. Ctrl-C does not interrupt it, so no results are lost.
    fn on_host(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut wgfft::Stream) -> Result<()> + Send,
    ) -> PyResult<()> {
        self.0.gpu.wait_for_earlier_work(py)?;
        self.with_stream(py, work)
    }
}
