//! Moves data between host memory and the device.

pub mod chunk_buffers;
pub mod device_buffers;
pub mod formula_source;
pub mod host;
pub mod memcpy;
pub mod method;
pub mod new_output;
pub mod pipeline;
pub mod runs;
pub mod staged_submit;
pub mod user_buffers;
pub mod warm_up;
