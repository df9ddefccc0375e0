//! The planner's result, and the dispatches that it unrolls to.

mod dispatch;
mod explain;
mod fusable;
mod fused;
mod pass;
mod plan;
mod schedule;

pub use dispatch::Dispatch;
pub use explain::{explain, write_title};
pub use fusable::FusablePasses;
pub use fused::{FusedDispatch, Fusion, tiles_in_a_slab};
pub use pass::Pass;
pub use plan::{ExecPlan, Launch, ScratchLayout, table_bytes};
pub use schedule::Schedule;
