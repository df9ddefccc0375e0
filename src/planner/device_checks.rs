//! Refuses problems that a device cannot hold or compute.

use super::exec_plan::ExecPlan;
use crate::error::ensure;
use crate::problem::Problem;
use crate::target::Limits;
use crate::{Precision, Result};

/// Each dispatch takes a bind group, and many more would exhaust the host or the driver.
pub const MAX_DISPATCHES: u64 = 1 << 20;

pub fn check_precision(limits: Limits, problem: &Problem) -> Result<()> {
    ensure!(
        limits.has_f64 || problem.precision != Precision::Double,
        Unsupported,
        "this {problem} needs f64, but the device lacks SHADER_F64: use `Precision::EmulatedDouble`, `Precision::Single`, or a Vulkan device that was requested with that feature"
    );
    Ok(())
}

pub fn check_buffer_size(limits: Limits, name: &str, bytes: u64, problem: &Problem) -> Result<()> {
    ensure!(
        bytes <= limits.buffer_bytes,
        Unsupported,
        "the {name} of this {problem} spans {bytes} bytes, but the device's largest buffer has {}: only a run on host memory can cut it into parts",
        limits.buffer_bytes
    );
    Ok(())
}

/// Checks the number of dispatches, and the size of each kernel's tables.
pub fn check_plan_size(exec_plan: &ExecPlan) -> Result<()> {
    let (problem, limits) = (&exec_plan.problem, exec_plan.profile.limits);
    let dispatches = exec_plan.max_dispatches();
    ensure!(
        dispatches <= MAX_DISPATCHES,
        Unsupported,
        "this {problem} would take {dispatches} dispatches, and a plan has at most {MAX_DISPATCHES}: allow more scratch, ask for the adapter's own limits, or plan a smaller batch"
    );
    let tables =
        exec_plan.passes.iter().map(|pass| pass.kernel.tables().bytes()).max().unwrap_or(0);
    ensure!(
        tables <= limits.binding_bytes,
        Unsupported,
        "this {problem} needs {tables} bytes of tables, but the device binds at most {} at once: ask for the adapter's own limits",
        limits.binding_bytes
    );
    Ok(())
}
