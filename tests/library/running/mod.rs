//! Tests of each way to run a plan.

mod buffers;
mod feed;
mod filters;
mod host;
mod inverse;
mod measuring;
mod plans;
mod scratch;
mod slice_lengths;
pub mod sources_and_sinks;
mod unified_memory;
