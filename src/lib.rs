//! Fast Fourier transforms on any GPU that [`wgpu`] can drive.
//!
//! Describe a [`Transform`], plan it with a [`Context`], and run the [`Plan`]:
//!
//! ```
//! use wgfft::{Complex32, Context, Transform};
//!
//! let gpu = Context::new()?;
//! let plan = gpu.plan(&Transform::r2c(&[8]))?;
//! let bins: Vec<Complex32> = plan.run(&[1.0_f32; 8])?;
//! assert_eq!(bins[0].re, 8.0);
//! # Ok::<(), wgfft::Error>(())
//! ```
//!
//! | Your data is | Call |
//! | --- | --- |
//! | in a slice | [`Plan::run`], [`Plan::run_into`] or [`Plan::run_in_place`] |
//! | on the host, in another type or container | [`Plan::run_with`] |
//! | arriving in independent blocks | [`Plan::feed`] |
//! | one long signal, arriving in blocks | [`Context::stream`] |
//! | in a buffer or a texture | [`Plan::submit`] |
//! | in a buffer, between commands of your own | [`Plan::encode`] |
//! | in the same buffers again and again | [`Plan::bind`], then [`BoundPlan::dispatch`] |
//! | on the device, and larger than a buffer | [`Context::plan_arrays`], with [`DeviceArray`]s |
//!
//! [`Context::from_device`] works on a device that you already have, and [`cufft`] takes
//! `cufftPlanMany`'s arguments. Each method that waits has an `_async` version. A browser has only
//! those. On other targets they block their thread while the device works.
//!
//! # Cargo features
//!
//! | Feature | Effect |
//! | --- | --- |
//! | `wgpu-31` (the default) or `wgpu-30` | Selects the version of [`wgpu`]. |
//! | `vulkan`, `metal`, `dx12`, `gles`, `webgpu`, `noop` | Enables that back end of wgpu. |
//! | `static-dxc` | Links DXC into a Windows program. DX12 otherwise falls back to the much slower FXC. |
//! | `ndarray` | Adds `Plan::run_array` and `Transform::input_like`. |
//!
//! # Logging and debugging
//!
//! wgfft prints nothing. It logs through the [`log`] crate, under targets that start with `wgfft`:
//!
//! | Level | Records |
//! | --- | --- |
//! | warn | a software adapter, a device without compute shaders, the FXC compiler, a retry after running out of memory |
//! | info | the adapter, one line for each plan, and fallbacks such as timing with the wall clock |
//! | debug | each printed plan, each kernel's compile time, and cache hits |
//!
//! Its wgpu objects have labels such as `wgfft C2C of 1024 points: pass 2 arguments`, which appear
//! in wgpu's errors and in RenderDoc or Nsight captures. On Vulkan, a capture has them only if you
//! set `WGPU_DEBUG=1`.

#![forbid(unsafe_code)]
#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr)]
#![cfg_attr(
    target_family = "wasm",
    allow(clippy::arc_with_non_send_sync, reason = "wgpu's types are `Send` on other targets")
)]

#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31")))]
compile_error!("wgfft needs a version of wgpu: enable its feature `wgpu-31` or `wgpu-30`");

#[cfg(feature = "wgpu-30")]
extern crate naga_30 as naga;
#[cfg(not(feature = "wgpu-30"))]
extern crate naga_31 as naga;
#[cfg(feature = "wgpu-30")]
pub extern crate wgpu_30 as wgpu;
#[cfg(not(feature = "wgpu-30"))]
pub extern crate wgpu_31 as wgpu;

mod api;
mod basis;
mod boundary;
mod callbacks;
mod codegen;
mod contour;
mod element;
mod error;
mod host_data;
mod host_memory;
mod integers;
mod ir;
mod lock;
mod parallel;
mod planner;
mod problem;
mod raster;
mod reduction;
mod region;
mod runtime;
mod side;
mod storage;
mod strides;
mod target;
mod window;

pub use api::{
    ArrayPlan, BoundPlan, BufferRange, Context, ContextOptions, DeviceArray, Feed, Operand, Plan,
    Stream, Transform, cufft, distributed, fftfreq, next_fast_len, rfftfreq,
};
pub use basis::Basis;
pub use boundary::Boundary;
pub use bytemuck;
pub use callbacks::{Callbacks, Constant};
pub use contour::Contour;
pub use element::{Element, ElementType, Form, Precision};
pub use error::{Error, ErrorKind, Result};
#[doc(no_inline)]
pub use half::{bf16, f16};
pub use host_data::{Sink, Source};
#[cfg(feature = "ndarray")]
pub use ndarray;
#[doc(no_inline)]
pub use num_complex::{self, Complex, Complex32, Complex64};
pub use problem::{Detrend, Layout, Mode, Norm, Stft};
pub use reduction::Reduction;
pub use region::Region;
pub use runtime::timing::profile::{DispatchTime, Profile};
pub use storage::{Planes, Storage};
pub use target::GpuFamily;
pub use window::Window;

// These items make the Rust code in the README and the docs run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "ndarray"))]
#[doc = include_str!("../docs/migrating.md")]
struct Migrating;

// The guide creates a texture, whose descriptor has other fields in wgpu 30.
#[cfg(all(doctest, not(feature = "wgpu-30")))]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/large.md")]
struct Large;

#[cfg(doctest)]
#[doc = include_str!("../docs/platforms.md")]
struct Platforms;
