//! Cuts a stream into steps, each of which is an ordinary transform of a part of the signal.
//!
//! Positions count the steps in time since the stream began: samples of a signal, or frames of spectra.

mod block_layout;
mod steps;
mod timing;

pub use block_layout::BlockView;
pub use steps::StreamProblem;
