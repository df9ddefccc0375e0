//! A [`Subproblem`] is the work of one node of the plan graph: an operation on a batch of lines,
//! with the arrays that it reads and writes.

mod aliasing;
mod array;
mod batch_axes;
mod byte_ranges;
mod copies;
mod definition;
mod factors;
mod independence;
mod linear;
mod port;
mod slabs;
mod terms;

pub use aliasing::{Aliasing, aliasing, lines_can_collide, max_binding_range};
pub use array::{Array, FullLine, ValueId, packed_bytes};
pub use batch_axes::{KernelAxis, Strides};
pub use byte_ranges::{byte_range, hull, widest_byte_range};
pub use copies::{copied_type, reordering_copies, through_copy};
pub use definition::Subproblem;
pub use factors::{FactorAxes, least_significant_first, most_significant_first};
pub use independence::{buffers_of, independent_axes};
pub use linear::Linear;
pub use port::{PerPort, Port};
pub use slabs::{Slabs, output_bytes};
pub use terms::Terms;
