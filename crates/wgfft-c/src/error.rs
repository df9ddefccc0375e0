//! Errors, and the codes under which the CUDA runtime and cuFFT report them.

use std::any::Any;
use std::ffi::c_int;

use wgfft::ErrorKind;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub code: Code,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Code {
    InvalidValue,
    InvalidPitch,
    InvalidDirection,
    InvalidDevice,
    /// A stream or an event does not exist, or does not suit the call.
    InvalidHandle,
    InvalidPlan,
    InvalidType,
    InvalidSize,
    NoWorkspace,
    AlreadyRegistered,
    NotRegistered,
    NotReady,
    NotSupported,
    OutOfMemory,
    NoDevice,
    Forked,
    Exiting,
    /// The device, or work that was recorded for it, has failed.
    DeviceFailed,
    Panic,
}

impl Code {
    /// Returns the value of `cudaError_t`. include/driver_types.h has the names.
    pub fn cuda_error(self) -> c_int {
        match self {
            Self::InvalidValue | Self::InvalidPlan | Self::InvalidType => 1,
            Self::InvalidSize | Self::NoWorkspace => 1,
            Self::OutOfMemory => 2,
            Self::Forked => 3,
            Self::Exiting => 4,
            Self::InvalidPitch => 12,
            Self::InvalidDirection => 21,
            Self::NoDevice => 100,
            Self::InvalidDevice => 101,
            Self::InvalidHandle => 400,
            Self::NotReady => 600,
            Self::AlreadyRegistered => 712,
            Self::NotRegistered => 713,
            Self::DeviceFailed => 719,
            Self::NotSupported => 801,
            Self::Panic => 999,
        }
    }

    /// Returns the value of `cufftResult`. include/cufft.h has the names.
    pub fn cufft_result(self) -> c_int {
        match self {
            Self::InvalidPlan => 1,
            Self::OutOfMemory => 2,
            Self::InvalidType => 3,
            Self::InvalidValue | Self::InvalidPitch | Self::InvalidDirection => 4,
            Self::InvalidHandle | Self::AlreadyRegistered | Self::NotRegistered => 4,
            Self::Panic | Self::NotReady => 5,
            Self::DeviceFailed => 6,
            Self::NoDevice | Self::Forked | Self::Exiting => 7,
            Self::InvalidSize => 8,
            Self::InvalidDevice => 11,
            Self::NoWorkspace => 13,
            Self::NotSupported => 16,
        }
    }
}

impl Error {
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        error!(Panic, "wgfft has a bug, or the GPU's driver has failed: {text}")
    }
}

impl From<wgfft::Error> for Error {
    fn from(error: wgfft::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::InvalidTransform | ErrorKind::InvalidArgument => Code::InvalidValue,
            ErrorKind::Unsupported => Code::NotSupported,
            ErrorKind::NoAdapter => Code::NoDevice,
            ErrorKind::OutOfMemory => Code::OutOfMemory,
            _ => Code::DeviceFailed,
        };
        Self { code, message: error.to_string() }
    }
}

/// Creates an [`Error`] with the named code and a formatted message.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error { code: $crate::error::Code::$code, message: format!($($message)+) }
    };
}

/// Returns an [`Error`] with the named code unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($code, $($message)+));
        }
    };
}

pub(crate) use {ensure, error};
