//! The steps that lower the algorithms' graph to passes that the device can run.
//!
//! Each step works on the whole graph, and knows nothing of the algorithm that added a node.
//! `make_plan.rs` lists them in order.

mod alternate_order;
mod assign_buffers;
mod binding_ranges;
mod drop_maps;
mod fusion;
mod gather;
mod in_place;
mod merge_nodes;
mod order_dispatches;
mod select_kernels;

pub use alternate_order::alternate_order;
pub use assign_buffers::assign_buffers;
pub use binding_ranges::split_into_binding_ranges;
pub use drop_maps::drop_redundant_maps;
pub use fusion::fuse_passes;
pub use gather::gather_wide_lines;
pub use in_place::protect_in_place_input;
pub use merge_nodes::merge_nodes;
pub use order_dispatches::order_dispatches;
pub use select_kernels::select_kernels;
