//! General helpers that do not use wgpu.

pub mod cache;
pub mod signal;
pub mod threads;
