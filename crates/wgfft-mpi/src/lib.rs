//! Fast Fourier transforms of 2-D and 3-D arrays that are distributed over the ranks of an MPI program.
//!
//! Each rank gives the box of the input that it holds, and the box of the output that it wants. A [`Plan`] runs a
//! [`Schedule`](wgfft::distributed::Schedule), which alternates between transforms on slabs or pencils, and exchanges
//! between the ranks. The exchanges go through host memory, so any MPI library and any GPU will do.
//!
//! ```no_run
//! use wgfft::{Complex32, Transform};
//! use wgfft_mpi::{LocalBox, Plan, mpi, open_gpu};
//!
//! let universe = mpi::initialize().unwrap();
//! let (world, shape) = (universe.world(), [512, 512, 512]);
//! let gpu = open_gpu(&world)?;
//! let (held, wanted) = (LocalBox::slab(&shape, &world), LocalBox::transposed_slab(&shape, &world));
//! let mut plan = Plan::new(&gpu, &world, &Transform::c2c(&shape), &held, &wanted)?;
//! let bins: Vec<Complex32> = plan.run(&vec![Complex32::ONE; held.len()])?;
//! # Ok::<(), wgfft_mpi::Error>(())
//! ```
//!
//! A function that is *collective* has to be called by every rank of the communicator, in the same order. If
//! it fails on one rank, it returns an error on all of them.

#![forbid(unsafe_code)]
#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr)]

mod agreement;
mod error;
mod exchange;
mod gpu;
mod local_box;
mod message;
mod plan;

pub use agreement::agree;
pub use error::{Error, Result};
pub use gpu::open_gpu;
pub use local_box::LocalBox;
pub use mpi;
pub use plan::Plan;
pub use wgfft;
