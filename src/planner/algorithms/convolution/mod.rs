//! Convolution and correlation: a forward transform, a product with the filter's spectrum, and an
//! inverse transform.
//!
//! [`choose_config`] picks the padded lengths once for a plan. [`add_convolution`] then adds the nodes
//! that filter a signal, and [`add_filter_spectrum`] those that transform the filter's taps.
//! [`add_line_convolution`] lends the same nodes to round trips and chirp-z transforms.

mod config;
mod convolve;
mod factors;
mod filter;
mod lengths;
mod line;
mod nodes;
mod padding;
mod scales;

pub use config::ConvolutionConfig;
pub use convolve::add_convolution;
pub use factors::FactorSearch;
pub use filter::{add_filter_spectrum, add_repeated_taps};
pub use line::{Multiplier, add_line_convolution};
pub use padding::{all_paddings, choose_config};
pub use scales::Scales;
