//! The contents of the tables that kernels read, and the code that reads them.
//!
//! Tables are computed on the host in f64, because WGSL promises only 11 bits of `sin` and `cos`.

mod chirp;
mod contents;
mod encoding;
mod host_fft;
mod look_up;
mod roots;
mod spectrum;

pub use contents::table_bytes;
pub use look_up::{look_up, look_up_two_level, window_weight};
pub use roots::{phase, root};
