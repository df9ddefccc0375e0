//! Wisdom in the form in which users store it. docs/wisdom.md specifies the text.
//!
//! Stored text only names choices. [`restore`] looks each name up among the choices that the planner
//! itself offers, so no text can make it build an invalid kernel.

mod names;
mod restore;
mod text;

pub use names::{choice_names, problem_name};
pub use restore::restore;
pub use text::{Entries, Entry, read, write};
