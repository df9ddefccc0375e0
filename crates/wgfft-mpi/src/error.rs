//! The error type of this crate.

use std::fmt;

use wgfft::ErrorKind;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error from this crate. After a collective call, every rank has the same one.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    pub(crate) rank: Option<usize>,
}

impl Error {
    /// Creates an error of your own, to give to [`agree`](crate::agree).
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), rank: None }
    }

    /// Returns the class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns the first rank that failed. It is `None` if all failed in the same way, or if the cause lies
    /// in the arguments of several ranks together.
    pub fn rank(&self) -> Option<usize> {
        self.rank
    }
}

impl From<wgfft::Error> for Error {
    fn from(error: wgfft::Error) -> Self {
        Self::new(error.kind(), error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rank.iter().try_for_each(|rank| write!(f, "on rank {rank}: "))?;
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] of the named kind unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::new(wgfft::ErrorKind::$kind, format!($($message)+)));
        }
    };
}

pub(crate) use ensure;
