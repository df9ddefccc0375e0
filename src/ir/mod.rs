//! A kernel as plain data: all that the planner and the shader generator share.
//!
//! A [`Kernel`] is a [`Tile`] and a list of [`Step`]s over it. The tile is the set of lines that one
//! workgroup holds in its threads' registers, and a [`ThreadLayout`] says which thread holds which
//! points. Only loads, stores and exchanges move data. An [`IoConfig`] says how a load or a store
//! finds its points in memory. A [`FusedKernel`] runs the kernels of several passes in one dispatch.
//!
//! Nothing here writes WGSL or computes a table's contents: that is the job of `codegen`.

mod accumulation;
mod arguments;
mod binding;
mod chirp;
mod fused_arguments;
mod fused_kernel;
mod index_map;
mod io_config;
mod kernel;
mod map;
mod overlap_add;
mod phases;
mod rader;
mod renumbering;
mod shader;
mod signal;
mod stage;
mod step;
mod storage_format;
mod strided_range;
mod table;
mod thread_layout;
mod tile;
mod trend;
mod trig;
mod word;

pub use accumulation::{Accumulation, TermArguments};
pub use arguments::{Arguments, BatchAxis, FormatArguments};
pub use binding::{Access, Binding, Sharing};
pub use chirp::Chirp;
pub use fused_arguments::{FusedArguments, MAX_AXES_IN_A_SLAB, MAX_SLAB_AXES, PassArguments};
pub use fused_kernel::{FusedBinding, FusedKernel, FusedPass};
pub use index_map::{IndexMap, IndexMapKind};
pub use io_config::{IoConfig, SubLine, View, form_name};
pub use kernel::{Kernel, WorkgroupMemory};
pub use map::Map;
pub use overlap_add::OverlapAdd;
pub use phases::Phases;
pub use rader::Rader;
pub use renumbering::Renumbering;
pub use shader::Shader;
pub use signal::Signal;
pub use stage::Stage;
pub use step::Step;
pub use storage_format::{Imaginary, StorageFormat};
pub use strided_range::StridedRange;
pub use table::{Table, Tables};
pub use thread_layout::{PointGroup, ThreadLayout};
pub use tile::{ThreadOrder, Tile};
pub use trend::Trend;
pub use trig::{Trig, TrigAsFourier, TrigRoundTrip};
pub use word::Word;
