//! Runs a stream: keeps the inputs that later blocks need, and turns each block into a few dispatches.

pub mod host;
mod plans;
mod recorder;
pub mod runner;
