//! Runs execution plans on a wgpu device. This layer knows nothing of FFT mathematics.
//!
//! Each folder imports only those above it in this table.
//!
//! | Folder | Its job |
//! | --- | --- |
//! | [`util`] | Locks, threads and a cache. Nothing here uses wgpu. |
//! | [`primitives`] | Thin wrappers over wgpu, which need only a `wgpu::Device`. |
//! | [`device`] | The `Gpu`: opening it, allocating buffers, submitting and waiting. |
//! | [`transfer`] | Moving data between host memory and the device. |
//! | [`filter`] | Tracking which filter a convolution has. |
//! | [`compute`], [`raster`] | The two engines: compiling passes and binding them. |
//! | [`timing`] | Profiling a plan, and benchmarking candidate plans. |
//! | [`large`] | Transforms beyond one buffer or one device. |
//! | [`plan`] | The `RuntimePlan`, and all the ways to run it. |
//! | [`stream`] | Running plans on a signal that arrives in blocks. |

pub mod compute;
pub mod device;
pub mod filter;
pub mod large;
pub mod plan;
pub mod primitives;
pub mod raster;
pub mod stream;
pub mod timing;
pub mod transfer;
pub mod util;

#[cfg(test)]
mod tests;
