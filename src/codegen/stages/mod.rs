//! The arithmetic of each step. Most work on the values that a thread already holds.

mod add_point;
mod butterfly;
mod detrend;
mod pointwise;
mod rader;
mod real_pre_post;
mod real_stage;
mod stockham;
mod trig;
mod twiddle;

pub use add_point::add_point;
pub use detrend::{LineThreads, remove_trend};
pub use pointwise::apply_map;
pub use rader::rader_multiply;
pub use real_pre_post::real_pre_post;
pub use real_stage::{combine_half_spectra, split_into_half_spectra};
pub use stockham::{stockham_stage, twiddled_butterfly};
pub use trig::short_trig;
