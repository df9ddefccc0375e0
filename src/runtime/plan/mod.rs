//! The [`RuntimePlan`](runtime_plan::RuntimePlan), and one file for each way to run it.

#[cfg(feature = "ndarray")]
pub mod arrays;
pub mod bind;
pub mod bound;
pub mod caches;
pub mod engine;
pub mod feed;
pub mod host_run;
pub mod on_arrays;
pub mod operand;
pub mod runtime_plan;
pub mod set_filter;
#[cfg(not(target_family = "wasm"))]
pub mod shares;
pub mod slices;
