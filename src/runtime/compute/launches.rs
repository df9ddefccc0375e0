//! Binds all the dispatches of an execution, whether they are plain or fused.

use super::dispatch::{Binder, BoundDispatch, Uniforms};
use super::fused_dispatch::bind_fused;
use crate::Result;
use crate::planner::Launch;
use crate::problem::Problem;

/// Binds every dispatch of `problem`, which is the plan's own or the same with a smaller batch.
pub fn bind_all(binder: &Binder<'_>, problem: &Problem) -> Result<Vec<BoundDispatch>> {
    bind_with_uniforms(binder, problem, &mut Uniforms::new())
}

/// Like [`bind_all`], but shares uniform buffers with other executions of the same compiled plan.
pub(super) fn bind_with_uniforms(
    binder: &Binder<'_>,
    problem: &Problem,
    uniforms: &mut Uniforms,
) -> Result<Vec<BoundDispatch>> {
    let mut dispatches = Vec::new();
    binder.compiled.exec_plan.for_each_launch(problem, |launch| match launch {
        Launch::Plain(dispatch) => dispatches.push(binder.bind(&dispatch, uniforms)),
        Launch::Fused(dispatch) => match bind_fused(binder, &dispatch) {
            Ok(both) => dispatches.extend(both.map(Ok)),
            Err(error) => dispatches.push(Err(error)),
        },
    });
    dispatches.into_iter().collect()
}
