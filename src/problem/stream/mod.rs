//! Cuts a stream into steps, each of which is an ordinary transform of a part of the signal.
//!
//! Positions count the units along time since the stream began: samples of a signal, or frames of spectra.

mod steps;
mod timing;

pub use steps::{BlockView, StreamProblem};
