//! Times work on the device, to profile a plan or to choose between candidate plans.

pub mod benchmark;
pub mod clock;
pub mod noise;
pub mod profile;
pub mod tuning;
pub mod wisdom_store;
