//! The cost model: which kernels can transform a line, and how long each would take.
//!
//! The planner describes a [`Line`], and asks the [`CostModel`] two questions about it:
//!
//! 1. Which single kernel is best? Each algorithm that suits the line gives a [`KernelSpec`].
//!    `config_search` lists the [`KernelConfig`]s of each spec, and `estimate` gives each its cost.
//! 2. Which [`Decomposition`] is best: that one kernel, or several passes with shorter lines?
//!
//! A cost is an estimated time, in units of the time that a copy of the same data takes. All that
//! the model knows about the GPU comes from the [`DeviceProfile`](crate::target::DeviceProfile).

mod config;
mod config_search;
mod cost;
mod cost_model;
mod decomposition;
mod estimate;
mod fused_estimate;
mod fused_tiles;
mod instructions;
mod lengths;
mod line;
mod memo;
mod objective;
mod radices;
mod spec;
mod spills;
mod splits;
mod traffic;
mod work;

pub use config::KernelConfig;
pub use cost::{WithCost, cheapest, cost_of};
pub use cost_model::CostModel;
pub use decomposition::Decomposition;
pub use estimate::seconds_per_line;
pub use fused_tiles::{FusedTiles, fused_tiles};
pub use lengths::{fast_lengths, is_smooth};
pub use line::{Line, LineOperation, NO_OUTER_AXES};
pub use objective::Objective;
pub use spec::{Algorithm, KernelSpec};
pub use spills::has_spilling_prime;
pub use splits::{SearchWidth, SplitPass, SplitSearch};
