//! Cuts a stream into steps, each of which is an ordinary transform of a part of the signal.
//!
//! A *position* counts the samples of a signal, or the frames of its spectra, since the stream began.

mod block_layout;
mod steps;
mod timing;

pub use block_layout::BlockView;
pub use steps::StreamProblem;
