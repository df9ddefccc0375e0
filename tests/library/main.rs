//! The library, through its public API, on whichever adapter wgpu finds. Finding none is a failure.

mod accuracy;
mod buffers;
mod case;
mod cufft;
mod devices;
mod errors;
mod field;
mod independence;
mod layouts;
#[path = "../support/oracle.rs"]
mod oracle;
mod plans;
mod random;
mod scratch;
mod sweep;
