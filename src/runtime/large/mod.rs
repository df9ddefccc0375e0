//! Runs transforms that exceed one buffer or one device, as ordinary plans on parts of their arrays.
//!
//! - For data in host memory, [`engine`] holds what a plan needs on its devices, and [`trips`] runs it.
//! - For data in several buffers of one device, [`array_engine`] does both.

pub mod array;
pub mod array_engine;
pub mod engine;
mod formula_source;
pub mod gpu_with_caches;
mod host_arrays;
#[cfg(not(target_family = "wasm"))]
mod in_parallel;
mod resident;
pub mod step_run;
pub mod trips;
