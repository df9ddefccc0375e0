//! The extension module `wgfft._native`, on which the Python package is built.
//!
//! The Python layer checks SciPy's arguments and keeps the shapes of device arrays. This module owns
//! the GPU objects, moves NumPy arrays, and releases the GIL. `_native.pyi` lists what Python sees.

mod buffer;
mod buffer_pool;
mod call;
mod description;
mod device;
mod elementwise;
mod elementwise_kernel;
mod errors;
mod framing;
mod gpu;
mod host_array;
mod plan;
mod process;
mod queue;
mod scalar;
mod stream;

#[pyo3::pymodule]
mod _native {
    use pyo3::exceptions::PyImportError;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::buffer::Buffer;
    #[pymodule_export]
    use crate::device::{Device, adapters};
    #[pymodule_export]
    use crate::errors::{DeviceError, UnsupportedError};
    use crate::gpu::shut_down;
    #[pymodule_export]
    use crate::plan::Plan;
    #[pymodule_export]
    use crate::stream::Stream;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn next_fast_len(n: usize) -> usize {
        wgfft::next_fast_len(n)
    }

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        // SAFETY: The GIL is held, and the function does not use Python.
        if unsafe { pyo3::ffi::Py_AtExit(Some(shut_down)) } != 0 {
            return Err(PyImportError::new_err("Python has no room for wgfft's exit function"));
        }
        // Python's `logging` needs the GIL, which a thread that holds one of wgpu's locks must not wait for.
        let filter = env_logger::Env::default().default_filter_or("off");
        env_logger::try_init_from_env(filter).ok();
        Ok(())
    }
}
