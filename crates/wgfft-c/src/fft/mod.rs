//! Runs a plan on any pointers, in either direction and either placement.

mod attachments;
mod call;
mod description;
mod host_run;
mod io;
mod plan;
mod planner;
mod precision;
mod runner;
mod variants;

pub use attachments::{Attachments, CallbackBuffer};
pub use call::Call;
pub use description::{Convolution, Description, Embedding, Operation, Scalar};
pub use io::Io;
pub use plan::FftPlan;
pub use planner::{set_measuring_budget, set_memory_limit};
pub use precision::allow_emulated_f64;
pub use runner::Runner;
