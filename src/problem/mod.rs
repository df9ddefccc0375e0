//! Says what to compute, independently of any device. Nothing here knows of wgpu or WGSL.
//!
//! A [`Description`] records what the caller asked for, which may be invalid. [`validate`] checks it
//! and fills in its defaults to make a [`Problem`], which is what the planner works from.

mod arrays;
pub mod chunks;
mod convolution;
mod description;
mod filter;
mod inverse;
mod layout;
mod norm;
mod operation;
mod overlap;
pub mod partition;
mod round_trip;
mod spectrum;
mod stft;
mod stream;
mod validated;
mod validation;

pub use arrays::input_array_bytes;
#[cfg(feature = "ndarray")]
pub use arrays::uncropped_array;
pub use chunks::BatchScope;
pub use convolution::{Convolution, Filter, Mode};
pub use description::{Conflict, Description, Kind, Placement, ReducedAxis};
pub use filter::{filter_arrays, spectrum_to_taps};
pub use inverse::{exact_inverse, opposite_direction};
#[cfg(feature = "ndarray")]
pub use layout::StridedArray;
pub use layout::{Layout, WORD_BYTES};
pub use norm::Norm;
pub use operation::{FourierKind, Operation, RoundTrip, along};
pub use overlap::are_distinct;
pub use round_trip::{Half, half_of_round_trip};
pub use spectrum::{BinRun, Resizing, Spectrum};
pub use stft::{Detrend, Frames, Stft};
pub use stream::{BlockView, StreamProblem};
pub use validated::Problem;
pub use validation::{MAX_LENGTH, check_is_indexable, check_rank, validate};

#[cfg(test)]
mod tests;
