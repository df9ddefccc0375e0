//! The public types. Each has its methods in one file, and they delegate to the layers below.

mod array_plan;
mod bound_plan;
mod context;
pub mod cufft;
mod device_array;
pub mod distributed;
mod feed;
mod frequencies;
mod operand;
mod options;
mod plan;
mod stream;
mod transform;

pub use array_plan::ArrayPlan;
pub use bound_plan::BoundPlan;
pub use context::Context;
pub use device_array::DeviceArray;
pub use feed::Feed;
pub use frequencies::{fftfreq, next_fast_len, rfftfreq};
pub use operand::{BufferRange, Operand};
pub use options::ContextOptions;
pub use plan::Plan;
pub use stream::Stream;
pub use transform::Transform;
