//! A node of the finished graph.

use crate::Precision;
use crate::ir::{Kernel, Tables};
use crate::planner::model::KernelConfig;
use crate::planner::subproblem::{Aliasing, Subproblem};

/// One kernel, and the arrays that it runs over.
#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    pub kernel: Kernel,
    /// The configuration from which the kernel was made. A copy has none.
    pub(in crate::planner) config: Option<KernelConfig>,
    /// The cost model's time for each line. It is 0 for a copy, whose memory traffic gives its time.
    pub(in crate::planner) seconds_per_line: f64,
    /// The first chunk that the pass runs on, which is also the largest.
    pub(in crate::planner) subproblem: Subproblem,
    /// The axes along which a dispatch may be shorter than `subproblem`.
    pub(in crate::planner) dynamic_axes: Vec<usize>,
    pub(in crate::planner) aliasing: Aliasing,
    /// Whether the lines are numbered from the end of the outermost batch axis.
    pub(in crate::planner) is_backwards: bool,
}

impl Pass {
    /// Returns the contents of the filter port, if they are known at planning, as a window function's are.
    pub fn filter(&self) -> Tables {
        // The port also serves a convolution's spectrum, so an emulated kernel reads plain f64 from it.
        let precision = match self.subproblem.precision {
            Precision::EmulatedDouble => Precision::Double,
            native => native,
        };
        Tables::new(precision, Vec::from_iter(self.subproblem.table.clone()))
    }
}
