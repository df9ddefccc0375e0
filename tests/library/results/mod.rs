//! Tests that every kind of transform gives the right numbers, and writes nothing but its output.

pub mod accuracy;
#[cfg(feature = "ndarray")]
pub mod arrays;
pub mod callbacks;
pub mod centering_and_padding;
pub mod conjugation;
pub mod convolution;
pub mod cropping;
pub mod cufft;
pub mod emulated;
pub mod layouts;
pub mod pointwise;
pub mod profiles;
pub mod random;
pub mod range;
pub mod raster;
pub mod reports;
pub mod stft;
pub mod stft_conventions;
pub mod storage_formats;
pub mod textures;
pub mod trig;
