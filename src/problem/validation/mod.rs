//! Turns a `Description` into a `Problem`, or returns an error that says what is wrong with it.
//!
//! `validate.rs` calls the other files, each of which checks one topic. A function named `check_*`
//! only returns errors, and one named `checked_*` also returns a part of the problem.

mod axes;
mod bounds;
mod callbacks;
mod chirp_z;
mod convolution;
mod formats;
mod layouts;
mod pointwise;
mod reduction;
mod resizing;
mod stft;
mod stft_coverage;
mod validate;

pub use bounds::{MAX_LENGTH, check_is_indexable, check_rank};
pub use convolution::filter_transform;
pub use validate::{validate, validate_any_rank};
