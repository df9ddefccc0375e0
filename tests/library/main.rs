//! The library, through its public API, on whichever adapter wgpu finds. Finding none is a failure.

mod accuracy;
mod buffers;
mod callbacks;
mod case;
mod convolution;
mod cufft;
mod devices;
#[path = "../support/direct.rs"]
mod direct;
mod errors;
mod extras;
mod feed;
mod field;
mod host;
mod independence;
mod layouts;
mod measuring;
#[path = "../support/oracle.rs"]
mod oracle;
mod plans;
mod pointwise;
mod random;
mod raster;
mod rig;
mod scratch;
mod sweep;
