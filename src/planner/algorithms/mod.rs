//! The algorithms, one in each file. Each adds the nodes that compute its kind of transform, and may
//! call another algorithm for a part of the work.
//!
//! Every node that they add has lines that fit one kernel. Overlapping sides, binding limits and the
//! layout of the scratch buffer are left to the steps in [`lowering`](super::lowering).

mod block_transforms;
mod bluestein;
mod chirp_z;
pub mod convolution;
mod detrend;
mod elementwise;
mod four_step;
mod grouping;
mod index_maps;
mod multi_axis;
mod one_axis;
mod reduction;
mod resized_output;
mod resizing;
mod round_trip;
mod stft;
mod trig;

pub use chirp_z::add_chirp_z;
pub use elementwise::{add_copy, add_product, add_sum};
pub use multi_axis::add_multi_axis_transform;
pub use reduction::add_with_combined_results;
pub use round_trip::add_round_trip;
pub use stft::{add_stft, overlap_add};
