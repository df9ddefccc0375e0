//! Runs transforms that exceed one buffer or one device, as ordinary plans on parts of their arrays.
//!
//! | Where the data is | Engine | Runs in |
//! | --- | --- | --- |
//! | in host memory, for one device or several | [`engine`] | [`trips`] |
//! | in several buffers of one device | [`array_engine`] | the same file |

pub mod array;
pub mod array_engine;
pub mod engine;
mod formula_source;
mod host_arrays;
#[cfg(not(target_family = "wasm"))]
mod in_parallel;
mod resident;
pub mod step_run;
pub mod target;
pub mod trips;
