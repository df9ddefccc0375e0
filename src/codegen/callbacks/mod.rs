//! The user's own WGSL: checks it, finds the buffers that it binds, and joins it to a kernel's code.

mod bindings;
mod check;
mod glsl_layout;
mod join;
mod signature;
mod user_module;

pub use bindings::{CallbackBinding, callback_bindings};
pub use join::{entry_point_name, join_callbacks};
