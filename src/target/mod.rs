//! Describes a GPU as plain data, which is all that the planner knows about it.
//!
//! A [`DeviceProfile`] joins the [`Limits`] that the device reports with what no API reports: the
//! [`Hardware`], its compiler's [`RegisterNeed`], and the [`Weights`] of the cost model.
//!
//! To add a GPU, give it a [`GpuFamily`], a row in `known_gpus.rs` and a rule in `identify.rs`.

mod budget;
mod family;
mod fusion;
mod h100;
mod hardware;
mod identify;
mod known_gpus;
mod limits;
mod profile;
mod register_need;
mod tuning;
mod weights;

pub use budget::MemoryBudget;
pub use family::GpuFamily;
pub use hardware::Hardware;
pub use identify::{AdapterIdentity, identify};
pub use limits::Limits;
pub use profile::DeviceProfile;
pub use register_need::RegisterNeed;
pub use weights::Weights;
