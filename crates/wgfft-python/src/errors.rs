//! Turns the library's errors into Python exceptions.

use pyo3::exceptions::{PyMemoryError, PyNotImplementedError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};
use wgfft::{ErrorKind, wgpu};

create_exception!(
    wgfft,
    UnsupportedError,
    PyNotImplementedError,
    "The call is valid, but this GPU or this process cannot run it. The message names the remedy."
);

create_exception!(
    wgfft,
    DeviceError,
    PyRuntimeError,
    "The GPU or its driver failed. If the device was lost, the next call opens a new one."
);

/// An exception that has not been raised yet. It is created without the GIL.
pub struct Failure {
    pub exception: PyErr,
    pub is_device_lost: bool,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<wgfft::Error> for Failure {
    fn from(error: wgfft::Error) -> Self {
        let message = error.to_string();
        let exception = match error.kind() {
            ErrorKind::InvalidTransform | ErrorKind::InvalidArgument => {
                PyValueError::new_err(message)
            }
            ErrorKind::Unsupported | ErrorKind::NoAdapter => UnsupportedError::new_err(message),
            ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
            _ => DeviceError::new_err(message),
        };
        Self { exception, is_device_lost: error.kind() == ErrorKind::DeviceLost }
    }
}

impl From<wgpu::Error> for Failure {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => PyMemoryError::new_err("the GPU is out of memory"),
            _ => DeviceError::new_err(error.to_string()),
        }
        .into()
    }
}

impl From<PyErr> for Failure {
    fn from(exception: PyErr) -> Self {
        Self { exception, is_device_lost: false }
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.exception
    }
}
