//! Plans transforms as render passes, for GPUs without compute shaders.
//!
//! An array is stored in a texture, row after row. Each pass draws one array from the previous one,
//! and each of its fragments computes one point. A fragment writes only its own texel and cannot
//! share data with its neighbours, so a pass has at most one Stockham stage.
//!
//! `operations` turns a problem into steps on whole arrays, `step_list` fuses those into passes,
//! `plan` gives the passes their textures, and `shader` writes the WGSL of each.
//!
//! A pass reads only one texture. If an OpenGL 3.3 driver lists compute shaders, as NVIDIA's does,
//! wgpu leaves every texture on the first texture unit. So a pass's tables and its filter's spectrum
//! are copied into the source texture, behind the array. Those texels are the *table region*.

mod array;
mod dft;
mod operations;
mod pass;
mod plan;
mod plan_set;
mod shader;
mod step;
mod step_list;
mod support;
mod texture_limits;

pub use pass::Pass;
pub use plan::RasterPlan;
pub use plan_set::RasterPlanSet;
pub use shader::wgsl;
pub use support::missing_feature;
pub use texture_limits::TextureLimits;
