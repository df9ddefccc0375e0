//! Keeps a device's calls in order, merges them, and decides when they run.

mod command;
mod command_queue;
mod executor;
mod time_mark;

pub use command::Command;
pub use command_queue::{Queue, Ticket};
pub use time_mark::TimeMark;
