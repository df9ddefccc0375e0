//! Plans a transform between arrays that are cut into parts, as ordinary transforms with transposes between them.
//!
//! `for_buffers.rs` chooses parts that fit the buffers of one device, and `for_ranks.rs` chooses parts that
//! balance the ranks of a cluster. Both take their transforms from a [partition](crate::problem::partition).

mod distribution;
mod for_buffers;
mod for_ranks;
mod list;

pub use distribution::Distribution;
pub use for_buffers::stages_for_buffers;
pub use for_ranks::{Decomposition, stages_for_ranks};
pub use list::Stages;
