//! Assembles a shader's WGSL module: its declarations, its helper functions and its entry point.

#[cfg(test)]
mod audit;
mod body;
mod declarations;
mod emulation;
mod functions;
mod fused;
mod module;
mod plain;

#[cfg(test)]
pub use audit::{has_data_race, mean_conflict_degree};
pub use emulation::{ExactProduct, emulation_probe_wgsl};
pub use module::wgsl;
#[cfg(test)]
pub use module::wgsl_for_any_device;
