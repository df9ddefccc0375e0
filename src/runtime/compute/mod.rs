//! The compute engine, which runs a plan's passes as compute shaders.

pub mod batch;
pub mod bound_side;
pub mod callback_buffers;
pub mod compiled;
pub mod dispatch;
pub mod emulation_probe;
pub mod engine;
pub mod filter_plans;
mod fused_dispatch;
mod kernel_checks;
pub mod launches;
pub mod loader;
pub mod program;
pub mod scratch;
pub mod texture;
pub mod warm_up;
