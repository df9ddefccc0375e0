//! Gives a transform the padding, the cropping, the centring and the window functions of its own axes.

use super::resizing::{load_resized, map_cropped};
use crate::ir::IndexMap;
use crate::planner::choice::SplitAxis;
use crate::planner::model::LineOperation;
use crate::planner::subproblem::Subproblem;
use crate::problem::{FourierKind, Operation, Problem};
use crate::side::Side;
use crate::{Result, Window};

/// Adds an index map for each transformed axis that is centred, or has another length in memory than
/// its line. An output that is padded gets none, because it takes a copy.
pub fn with_index_maps(
    problem: &Problem,
    mut transform: Subproblem,
    split: Option<SplitAxis>,
) -> Subproblem {
    let top_factor_axis = problem.shape().len() + most_significant_spectrum_factor(problem);
    for axis in Vec::from_iter(transform.transformed_axes()) {
        let problem_axis =
            split.filter(|_| axis == top_factor_axis).map_or(axis, |split| split.axis);
        for side in Side::both() {
            let is_spectrum = side == problem.spectrum_side();
            let is_centered = match is_spectrum {
                true => problem.operation.centered().contains(&problem_axis),
                false => problem.operation.is_signal_centered(),
            };
            let index_map = match problem.resized_spectra(axis).filter(|_| is_spectrum) {
                Some((points, elements)) if side == Side::Input => {
                    Some(load_resized(points, elements))
                }
                Some((points, elements)) => {
                    (elements.length < points.length).then(|| map_cropped(points, elements))
                }
                None => centered_or_padded(
                    problem,
                    side,
                    axis,
                    transform.side_shape(side)[axis],
                    is_centered,
                ),
            };
            transform.arrays[side].index_maps.extend(index_map.map(|index_map| (axis, index_map)));
        }
    }
    transform
}

/// Returns whether resizing the output along this axis needs more than each bin's own value. The axis
/// then cannot share a kernel with others.
pub fn needs_own_pass(problem: &Problem, axis: usize) -> bool {
    let length =
        problem.operation.resized_length(axis).filter(|_| problem.spectrum_side() == Side::Output);
    length.is_some_and(|length| length > problem.shape()[axis] || length.is_multiple_of(2))
}

fn centered_or_padded(
    problem: &Problem,
    side: Side,
    axis: usize,
    points: usize,
    is_centered: bool,
) -> Option<IndexMap> {
    let is_resized = problem.is_resized(side, axis);
    let elements = if is_resized { problem.layout(side).shape()[axis] } else { points };
    match is_centered {
        true => Some(IndexMap::centered(elements, points)),
        false => is_resized.then(|| IndexMap::padded(elements)),
    }
}

/// Returns which of the two factors of a split axis is the most significant in the index of the
/// spectrum. Centring the axis is the same as centring that factor, if its length is even.
pub fn most_significant_spectrum_factor(problem: &Problem) -> usize {
    usize::from(problem.operation.fourier_kind() != Some(FourierKind::C2c { inverse: true }))
}

/// Returns the product of the window functions along the axes of `transform`, in the order of its
/// points. Returns `None` if it has none, or is a long DCT or DST, whose index map has the window.
pub fn combined_window(problem: &Problem, transform: &Subproblem) -> Result<Option<Window>> {
    let window_of = |axis| problem.operation.window(axis);
    let is_in_index_map = matches!(problem.operation, Operation::Trig { .. })
        && !matches!(transform.operation, LineOperation::ShortTrig(_));
    if is_in_index_map || transform.transformed_axes().all(|axis| window_of(axis).is_none()) {
        return Ok(None);
    } else if transform.outer_axes.is_empty() && transform.arrays.input.index_maps.is_empty() {
        return Ok(window_of(transform.axis()).cloned());
    }
    let weight_of = |mut point: usize| {
        let mut product = 1.0;
        for axis in transform.transformed_axes() {
            let (index_map, points) =
                (transform.arrays.input.index_map(axis), transform.shape[axis]);
            if let Some(window) = window_of(axis) {
                product *= window_weight(window, index_map, points, point % points);
            }
            point /= points;
        }
        product
    };
    Window::tabulate(transform.length(), weight_of).map(Some)
}

/// Returns the weight of one point of a line. The window function spans the elements in memory, which
/// `index_map` leads to from the points.
pub fn window_weight(
    window: &Window,
    index_map: Option<&IndexMap>,
    points: usize,
    point: usize,
) -> f64 {
    let elements = index_map.map_or(points, |index_map| index_map.elements);
    let element = index_map.map_or(Some(point), |index_map| index_map.element(point));
    element.map_or(1.0, |element| window.weight(element, elements))
}
