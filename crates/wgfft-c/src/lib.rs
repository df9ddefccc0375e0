//! cuFFT's C interface, and the part of the CUDA runtime that FFT programs use, on any GPU.
//!
//! docs/c.md is the manual. Each module here imports only those below it:
//!
//! | Module | Its job |
//! | --- | --- |
//! | `exports` | the functions that the headers declare, which check their arguments |
//! | `handles` | the tables of devices, allocations, streams, events and plans |
//! | `queue` | keeps a device's calls in order, merges them, and decides when they run |
//! | `fft` | runs a plan on any pointers |
//! | `copy` | copies between any two kinds of memory |
//! | `recorder`, `timestamp` | collects dispatches, and submits them together; reads the GPU's clock |
//! | `memory` | gives buffers addresses, and describes strided arrays at those addresses |
//! | `gpu` | opens an adapter |
//! | `os`, `process`, `error` | virtual memory; `fork` and exit; error codes |

mod copy;
mod error;
mod exports;
mod fft;
mod gpu;
mod handles;
mod memory;
mod os;
mod process;
mod queue;
mod recorder;
mod timestamp;
