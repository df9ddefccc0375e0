//! Moves data between host memory and the device.

pub mod chunk_buffers;
pub mod device_buffers;
pub mod host;
pub mod locked_bytes;
pub mod memcpy;
pub mod method;
pub mod new_output;
pub mod pipeline;
pub mod runs;
#[cfg(not(target_family = "wasm"))]
pub mod shared;
pub mod staged_submit;
pub mod user_buffers;
pub mod warm_up;
