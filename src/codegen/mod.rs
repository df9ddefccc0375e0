//! Turns one [`Shader`](crate::ir::Shader) into WGSL, and computes its tables. It knows nothing of
//! transforms or devices.
//!
//! Start reading at `shader/body.rs`, which walks a kernel's steps. Each folder imports only those
//! below it in this table.
//!
//! | Folder | Its job |
//! | --- | --- |
//! | `shader/` | assembles the module: declarations, helper functions and the entry point |
//! | `callbacks/` | checks the user's WGSL, and joins it to a kernel's |
//! | `stages/` | the arithmetic: butterflies, Stockham stages, Rader's algorithm, pointwise maps |
//! | `memory/` | loads and stores: from a position in the tile to words or texels |
//! | `exchange/` | moves points between threads, through workgroup memory |
//! | `registers/` | computes which points of the tile each thread holds |
//! | `tables/` | computes tables on the host, and reads them in a shader |
//! | `expressions/` | indices and complex values that fold constants, and the writer of their code |
//!
//! The raster engine builds its fragment shaders from the same expressions, butterflies and tables.

mod callbacks;
mod exchange;
mod expressions;
pub mod hermitian;
mod memory;
mod registers;
mod shader;
mod stages;
mod tables;

pub use callbacks::{CallbackBinding, callback_bindings, entry_point_name};
pub use expressions::{Index, Real, Value, Writer};
pub use memory::{MappedIndex, component_of, form, load_mapped, with_axis};
pub use shader::{ExactProduct, emulation_probe_wgsl, wgsl};
#[cfg(test)]
pub use shader::{has_data_race, mean_conflict_degree, wgsl_for_any_device};
pub use stages::twiddled_butterfly;
pub use tables::{look_up, root, table_bytes, window_weight};
