//! Moves a tile from one thread layout to another, through workgroup memory.
//!
//! An [`AccessPattern`] says which points each thread writes and reads. A `BankLayout` gives those
//! points addresses with few bank conflicts, and the [`Exchanger`] generates the code.

mod access_pattern;
mod bank_layout;
mod exchanger;
mod line_exponents;
mod paired_slices;

pub use access_pattern::AccessPattern;
#[cfg(test)]
pub use bank_layout::{BankLayout, bank_count};
pub use exchanger::Exchanger;
#[cfg(test)]
pub use paired_slices::PairedSlices;
