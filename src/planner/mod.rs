//! Turns a [`Problem`](crate::problem::Problem) and a [`DeviceProfile`](crate::target::DeviceProfile)
//! into an [`ExecPlan`]. It needs no GPU, and knows nothing of wgpu or WGSL.
//!
//! 1. The `algorithms` add nodes to a `graph`. Each node is a `subproblem` whose lines fit one kernel.
//!    The cost `model` makes each `choice` on the way.
//! 2. The steps in `lowering` merge the nodes, split them to fit the device's limits, give them
//!    `kernels`, fuse passes, assign buffers and order the dispatches.
//!
//! `make_plan.rs` runs both for one execution plan, and `plan_set.rs` is the entry point.
//! `partition_plan.rs`, `stages` and `array_plan.rs` cut a larger problem into ones that it can plan.

mod algorithms;
mod array_plan;
mod choice;
mod chunking;
mod device_checks;
mod exec_plan;
mod graph;
mod kernels;
mod lowering;
mod make_plan;
mod model;
mod partition_plan;
mod plan_set;
pub mod saved;
mod search;
mod stages;
mod subproblem;

pub use algorithms::overlap_add;
pub use array_plan::{ArrayStages, Piece, Storage};
pub use chunking::host_chunk;
pub use device_checks::check_precision;
pub use exec_plan::{Dispatch, ExecPlan, FusedDispatch, Launch, explain};
pub use model::{CostModel, Objective, is_smooth};
pub use partition_plan::{DeviceMemory, PartitionPlan};
pub use plan_set::PlanSet;
pub use search::{Search, Wisdom};
pub use stages::{Decomposition, Distribution, STAGES_OF_AN_INPUT_CHUNK, Stages, stages_for_ranks};
pub use subproblem::{PerPort, Port, ValueId};

#[cfg(test)]
mod tests;
