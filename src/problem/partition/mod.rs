//! Cuts a transform that is too large for the device into ordinary problems on parts of its arrays.
//!
//! A [`Partition`] is a list of *trips*, each of which takes the data through the device once. A trip
//! consists of [`Step`]s, and a step is a batch whose chunks fit the device. The transposes between two
//! trips are in the strides of their layouts.
//!
//! | File | Cuts |
//! | --- | --- |
//! | `separable.rs` | a transform of several axes into groups of axes |
//! | `long_line.rs` | one axis into two factors, by the four-step algorithm or by Bluestein's |
//! | `segments.rs` | a convolution, an STFT or a reduction into segments |
//! | `spectral.rs` | a round trip, or a convolution with a large filter, into a forward and an inverse transform |

mod builder;
mod candidates;
mod chain;
mod groups;
mod host_array;
mod line_formula;
mod long_line;
mod multipliers;
mod on_arrays;
mod real_bins;
mod segments;
mod separable;
mod spectral;
mod step;

pub use builder::Partition;
pub use candidates::{partitions, stages};
pub use host_array::Place;
pub use multipliers::{Formula, MultiplierSource, Multipliers};
pub use on_arrays::{on_parts, with_copy, with_packed_sides};
pub use step::Step;
