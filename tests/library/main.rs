//! The library, through its public API, on whichever adapter wgpu finds. Finding none is a failure.

mod accuracy;
#[cfg(feature = "ndarray")]
mod arrays;
mod buffers;
mod callbacks;
mod case;
mod convolution;
#[path = "../support/cosine.rs"]
mod cosine;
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
mod media;
mod medium;
#[path = "../support/oracle.rs"]
mod oracle;
mod plans;
mod pointwise;
mod random;
mod raster;
mod rig;
mod scratch;
mod shapes;
mod stft;
mod sweep;
mod textures;
mod trig;
