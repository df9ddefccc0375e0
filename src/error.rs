use std::fmt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Its message names the argument, the numbers and the remedy.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`], for programs that react to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The description is no transform on any device, as when its outputs overlap.
    InvalidTransform,
    /// A buffer, slice or count does not suit the call that it was given to.
    InvalidArgument,
    /// The request is sound, but beyond this library or this device's limits.
    Unsupported,
    /// No GPU or software driver was found.
    NoAdapter,
    /// The device, or the host, has too little free memory. The context still works.
    OutOfMemory,
    /// wgpu or the driver refused something, such as a buffer that is mapped or destroyed.
    Device,
    /// The device was reset, removed or destroyed. Nothing that was made on it works any longer.
    /// A browser does not tell this from [`Device`](Self::Device).
    DeviceLost,
    /// A [`Feed`](crate::Feed) has as many blocks in flight as it may. Pop one, and push again.
    Full,
}

impl Error {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// `unwrap` and a `main` that returns an error print this form, so it has to read well too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] of the named kind, with a formatted message.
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
