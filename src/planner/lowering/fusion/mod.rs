//! Lets two or three consecutive passes share one dispatch.
//!
//! Each pass then reads its input from the cache, shortly after the pass before it has written that.
//! `shaders/fusion.wgsl` explains how the dispatch is scheduled. A plan has at most one fusion.

mod candidates;
mod choose;
mod fuse;

pub use choose::fuse_passes;
