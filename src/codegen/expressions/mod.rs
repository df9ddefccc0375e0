//! The values that generated code computes with, and the [`Writer`] that turns them into text.
//!
//! An [`Index`] is an integer and a [`Value`] a complex number. Both fold whatever is known while the
//! shader is generated, so algorithms can be written for the general case and never handle text.
//!
//! In emulated f64 a [`Real`] is a pair of f32 with an exponent, and `double_single.rs` has its arithmetic.

pub mod arguments;
mod double_single;
mod index;
mod listing;
mod name;
mod renaming;
mod value;
mod words;
mod writer;

pub use double_single::split;
pub use index::{Guard, Index};
pub use name::Name;
pub use renaming::{is_not_in_name, rename};
pub use value::{Exponent, Format, Real, Value};
pub use words::{decode, encode, join_parts, part_selectors, read_uniform, real_type, word_type};
pub use writer::{Statement, Writer};
