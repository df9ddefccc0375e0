//! The code that wgfft's tests, benchmarks, `report` example and browser demo share. It uses only
//! wgfft's public API.
//!
//! - [`oracle`], [`cosine`], [`convolution`] and [`cube`] compute expected results on the CPU in f64.
//! - [`case`] describes a transform with its memory layout, runs it and checks the result.
//! - [`self_test`] lists the cases that the demo runs in a browser.
//! - The other modules draw random cases, open devices and time work. Those that block or start
//!   threads do not exist on WebAssembly.
//!
//! Arrays are flat lists of *numbers*: a real element is one number, and a complex element is two.
//! That count is the element's *width*. An array of two values holds one for the input and one for
//! the output, and a [`Side`] indexes it.

#![forbid(unsafe_code)]

mod assertions;
pub mod case;
pub mod convolution;
pub mod cosine;
pub mod cube;
pub mod extras;
mod indexing;
pub mod oracle;
pub mod self_test;
mod side;
pub mod skip;

#[cfg(not(target_family = "wasm"))]
pub mod calls;
#[cfg(not(target_family = "wasm"))]
pub mod clock;
#[cfg(not(target_family = "wasm"))]
pub mod copy;
#[cfg(not(target_family = "wasm"))]
pub mod devices;
#[cfg(not(target_family = "wasm"))]
pub mod generate;
#[cfg(not(target_family = "wasm"))]
mod parallel;
#[cfg(not(target_family = "wasm"))]
pub mod sampling;
#[cfg(not(target_family = "wasm"))]
pub mod storage_case;
#[cfg(not(target_family = "wasm"))]
pub mod workload;

pub use assertions::assert_error;
pub use indexing::index_of;
#[cfg(not(target_family = "wasm"))]
pub use parallel::on_all_cores;
pub use side::Side;
