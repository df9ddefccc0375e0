//! Every way to run a plan does what it says.

mod buffers;
mod feed;
mod host;
mod measuring;
mod plans;
mod scratch;
