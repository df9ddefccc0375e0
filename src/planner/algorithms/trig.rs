//! Cosine and sine transforms.
//!
//! One thread transforms a short line directly, and only such lines can share a pass with other axes.
//! A longer line becomes a Fourier transform with an index map on each side.

use crate::ir::{Map, Trig, TrigAsFourier};
use crate::planner::graph::PlanContext;
use crate::planner::model::LineOperation;
use crate::planner::subproblem::Subproblem;
use crate::problem::{FourierKind, Operation, Problem};
use crate::side::{Io, Side};

/// Makes `transform` compute the problem's DCT or DST along each of its axes. It is returned unchanged
/// if the problem is a Fourier transform.
pub fn with_bases(context: PlanContext<'_>, transform: Subproblem) -> Subproblem {
    let Operation::Trig { ref bases, is_orthogonal, .. } = context.problem.operation else {
        return transform;
    };
    let trig_along = |axis| {
        let &(_, basis) = bases.iter().find(|(along, _)| *along == axis)?;
        Some(Trig { basis, is_orthogonal })
    };
    let Some(first) = trig_along(transform.axis()) else { return transform };
    let trigs = [0, 1, 2]
        .map(|i| transform.transformed_axes().nth(i).and_then(trig_along).unwrap_or(first));
    let direct = Subproblem {
        operation: LineOperation::ShortTrig(trigs),
        maps: Io::new(Vec::new(), vec![Map::Scale]),
        ..transform.clone()
    };
    let kernel = context.cost_model.best_kernel(context.line(&direct));
    let fits = kernel.is_some_and(|(_, config)| !config.spills(context.profile()));
    if fits || !transform.outer_axes.is_empty() {
        return direct;
    }
    as_fourier_transform(context.problem, transform, first)
}

fn as_fourier_transform(problem: &Problem, transform: Subproblem, trig: Trig) -> Subproblem {
    let axis = transform.axis();
    let TrigAsFourier { length, real_side, mut index_maps } = trig.as_fourier(transform.length());
    index_maps.input.window = problem.operation.window(axis).cloned();

    let elements = Io::from_fn(|side| transform.memory_shape(side)[axis]);
    let Subproblem { precision, mut shape, mut arrays, scale, .. } = transform;
    shape[axis] = length;
    for side in Side::both() {
        arrays[side].point_type = precision.element(real_side != Some(side));
        arrays[side].index_maps = vec![(axis, index_maps[side].clone().cropped(elements[side]))];
    }
    let kind = match real_side {
        Some(Side::Input) => FourierKind::R2c,
        Some(Side::Output) => FourierKind::C2r,
        None => FourierKind::C2c { inverse: false },
    };
    Subproblem { scale, ..Subproblem::transform(kind, precision, shape, axis, arrays) }
}
