//! The error type of the whole crate.

use std::error::Error as StdError;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error from this crate. Its message names the argument, the numbers and the remedy.
///
/// The message is complete by itself. If the error began in wgpu, in naga or in an allocation,
/// [`source`](StdError::source) also returns the original error. In a browser, where a
/// [`wgpu::Error`] is not `Send`, it returns a copy of that error's text.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// The source is never modified, so a panic cannot leave it in a broken state.
    source: Option<Arc<AssertUnwindSafe<Box<dyn StdError + Send + Sync>>>>,
}

/// The class of an [`Error`], for programs that react to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The description is invalid on every device, for example because its outputs overlap.
    InvalidTransform,
    /// A buffer, slice or count does not suit the call that it was given to.
    InvalidArgument,
    /// The request is valid, but beyond this library or this device's limits.
    Unsupported,
    /// No GPU or software driver was found.
    NoAdapter,
    /// The device, or the host, has too little free memory. The context still works.
    OutOfMemory,
    /// wgpu or the driver refused something, such as a buffer that is mapped or destroyed.
    Device,
    /// The device was reset, removed or destroyed. Nothing that was created on it works any longer.
    /// In a browser this is reported as [`Device`](Self::Device).
    DeviceLost,
    /// A [`Feed`](crate::Feed) already has its maximum number of blocks in flight. Pop one, and push again.
    Full,
    /// A [`Source`](crate::Source) or a [`Sink`](crate::Sink) failed. The output may be partly written.
    Io,
}

impl Error {
    /// Returns the class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message, source: None }
    }

    /// Records the error that caused this one.
    pub(crate) fn with_source(self, source: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self { source: Some(Arc::new(AssertUnwindSafe(source.into()))), ..self }
    }

    /// Replaces the message, and keeps the source.
    pub(crate) fn with_message(self, message: String) -> Self {
        Self { message, ..self }
    }

    /// Replaces the kind, and keeps the source.
    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// `unwrap` and a `main` that returns an error print this format, so it has to read well too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.source.as_ref()?.0.as_ref())
    }
}

/// Creates an [`Error`] of the named kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`Error`] of the named kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($kind, $($message)+));
        }
    };
}

pub(crate) use {ensure, error};
