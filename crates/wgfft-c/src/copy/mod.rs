//! Copies strided arrays between any two kinds of memory.

mod copier;
mod host;
mod kernel;
mod strided;

pub use copier::{Copier, MAX_INLINE_BYTES, Temporary};
pub use host::{HostSpan, gather};
pub use strided::{StridedCopy, longest_prefix};
