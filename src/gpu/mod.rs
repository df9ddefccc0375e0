//! Runs recipes on a wgpu device. Knows nothing of FFT mathematics.

mod ability;
mod adapter;
#[cfg(feature = "ndarray")]
mod arrays;
mod bind;
mod bindings;
#[cfg(not(target_family = "wasm"))]
mod blocking;
mod buffer;
mod cache;
mod clock;
mod commands;
mod compiled;
mod compute;
mod context;
mod convoy;
mod engine;
mod execute;
mod feed;
mod filter;
mod host;
mod leg;
mod mapping;
mod measure;
mod memcpy;
mod operand;
mod options;
mod plan;
mod pool;
mod profile;
mod program;
mod range;
mod raster;
mod scope;
mod scratch;
mod shelf;
mod signal;
mod stint;
mod stock;
mod texture;
mod threads;
mod track;
mod transfer;
mod version;
mod wait;
mod warm;
mod window;

pub use bind::BoundPlan;
pub use context::Context;
pub use feed::Feed;
pub use operand::Operand;
pub use options::ContextOptions;
pub use plan::Plan;
pub use profile::{DispatchTime, Profile};
pub use range::BufferRange;

/// Locks what a panic cannot leave half changed, so poisoning means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

#[cfg(test)]
mod tests;
