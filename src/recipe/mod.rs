//! Turns a problem and plain limits into passes. Knows nothing of wgpu or WGSL.

mod copy;
mod cost;
mod explain;
mod lines;
mod pass;
mod shape;
mod stockham;

pub use pass::{Pass, Role};

use crate::Result;
use crate::error::ensure;
use crate::transform::{Placement, Problem};
use lines::Lines;

/// What planning needs to know of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub workgroup_bytes: usize,
    pub workgroup_threads: usize,
    /// Along one dimension of a dispatch.
    pub workgroups: usize,
    pub binding_bytes: u64,
}

/// Plain data that says how a problem will be computed. Printing it is the plan's explanation.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub problem: Problem,
    pub passes: Vec<Pass>,
    pub scratch_bytes: u64,
}

impl Recipe {
    pub fn new(problem: Problem, limits: Limits) -> Result<Self> {
        check_bindings(&problem, limits)?;
        let lines = Lines::of(&problem)?;
        if problem.is_empty() {
            return Ok(Self { problem, passes: Vec::new(), scratch_bytes: 0 });
        }
        let in_place = problem.placement == Placement::InPlace;
        let (jobs, scratch_bytes) = if in_place && !problem.lines_keep_to_themselves() {
            // Room for either side, so that a real transform's inverse can use it too.
            let bytes = lines.packed_bytes().into_iter().fold(0, u64::max);
            let (transform, copy) = lines.through_scratch();
            (vec![transform, copy], bytes)
        } else {
            (vec![lines], 0)
        };
        let pass = |lines| Pass::new(lines, problem.placement, limits);
        let passes = jobs.into_iter().map(pass).collect::<Result<_>>()?;
        Ok(Self { problem, passes, scratch_bytes })
    }

    /// The same kernels and scratch, over only the first `count` along the outermost batch axis.
    pub fn with_outer_count(&self, count: usize) -> Result<Self> {
        let problem = self.problem.with_outer_count(count)?;
        let planned = self.problem.outer_count();
        let passes = self.passes.iter().filter(|_| count > 0);
        let passes = passes.map(|pass| pass.shrunk(count, planned)).collect();
        Ok(Self { problem, passes, ..*self })
    }
}

fn check_bindings(problem: &Problem, limits: Limits) -> Result<()> {
    let (input, output) = (problem.input.byte_range(), problem.output.byte_range());
    let (input_bytes, output_bytes) = (input.end - input.start, output.end - output.start);
    let bindings = match problem.placement {
        Placement::TwoBuffers => vec![("the input", input_bytes), ("the output", output_bytes)],
        Placement::SharedBuffer => vec![("the data", input_bytes + output_bytes)],
        Placement::InPlace => {
            vec![("the data", input.end.max(output.end) - input.start.min(output.start))]
        }
    };
    for (name, bytes) in bindings {
        ensure!(
            bytes <= limits.binding_bytes,
            Unsupported,
            "{name} of this {problem} spans {bytes} bytes, but the device binds at most {} at once: plan a smaller batch and run it in pieces",
            limits.binding_bytes
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests;
