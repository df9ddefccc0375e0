//! Tests of the plans that do more than one transform, against direct computations in f64.

mod callback_extras;
pub mod chirp_z;
mod combinations;
pub mod frames;
mod grid;
mod job;
pub mod partitioned;
pub mod reductions;
pub mod resizing;
pub mod round_trips;
pub mod streams;
mod types;
