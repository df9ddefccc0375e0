//! Cuts a transform that is too large for the device into ordinary problems on parts of its arrays.
//!
//! A [`Partition`] is a list of *trips*, each of which takes the data through the device once. A trip
//! consists of [`Step`]s, and a step is a batch whose chunks fit the device. The transposes between two
//! trips are in the strides of their layouts.
//!
//! | File | Cuts |
//! | --- | --- |
//! | `separable.rs` | a transform of several axes into groups of axes |
//! | `long_axis.rs` | a resampling or a resized spectrum along one axis into plain lines, and the copies of `resizing.rs` |
//! | `long_line.rs` | a plain line into two factors, by the four-step algorithm or by Bluestein's |
//! | `long_frames.rs` | each frame of an STFT as a long line, after `trends.rs` has found its trend |
//! | `segments.rs` | a convolution, an STFT or a reduction into segments |
//! | `spectral.rs` | a round trip, or a convolution with a large filter, into a forward and an inverse transform |

mod builder;
mod candidates;
mod chain;
mod coefficients;
mod groups;
mod host_array;
mod line_formula;
mod long_axis;
mod long_frames;
mod long_line;
mod on_arrays;
mod real_bins;
mod resizing;
mod segments;
mod separable;
mod spectral;
mod step;
mod trends;

pub use builder::Partition;
pub use candidates::{partitions, stages};
pub use coefficients::{CoefficientSource, Coefficients, Formula};
pub use groups::GroupRule;
pub use host_array::Place;
pub use on_arrays::{copy_of, on_parts, with_copy, with_packed_sides};
pub use step::Step;
