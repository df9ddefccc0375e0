//! The cost model: which kernels can take a line, and what each would cost.

pub mod candidates;
pub mod cost;
pub mod demand;
pub mod line;
pub mod memo;
pub mod method;
pub mod pace;
pub mod planner;
pub mod price;
pub mod shape;
pub mod weights;
