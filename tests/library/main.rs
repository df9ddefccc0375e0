//! Tests of the library through its public API.

mod exhaustive;
mod host_texture;
mod jobs;
mod large;
mod results;
mod rigs;
mod robustness;
mod running;
