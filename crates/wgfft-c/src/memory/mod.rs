//! Gives buffers addresses, and describes strided arrays at those addresses.

pub mod address_space;
mod allocation;
mod pointer;
mod region;

pub use allocation::{Allocation, Kind};
pub use pointer::Pointer;
pub use region::{Axis, Region, are_nested, span};
