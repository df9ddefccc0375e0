//! Plans a transform between arrays that are cut into parts, as ordinary transforms with transposes between them.
//!
//! `for_buffers.rs` chooses parts that fit the buffers of one device, `for_host_data.rs` adds sides that pass through
//! it in chunks, and `for_ranks.rs` chooses parts that balance the ranks of a cluster. All take their transforms
//! from a [partition](crate::problem::partition).

mod distribution;
mod for_buffers;
mod for_host_data;
mod for_ranks;
mod list;

pub use distribution::Distribution;
pub use for_buffers::stages_for_buffers;
pub use for_host_data::{STAGES_OF_AN_INPUT_CHUNK, stages_for_host_data};
pub use for_ranks::{Decomposition, stages_for_ranks};
pub use list::Stages;
