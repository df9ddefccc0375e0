//! The functions that the headers in include/ declare. The headers document them.
//!
//! A pointer that is only compared or looked up, such as a device pointer or a stream, is a `usize`
//! here. Every C ABI passes the two alike.

#![allow(non_snake_case)]

mod arguments;
mod boundary;
mod copies;
mod descriptions;
mod devices;
mod errors;
mod execution;
mod extensions;
mod memory;
mod planning;
mod planning_many;
mod properties;
mod streams;
mod wisdom;
