//! Builds the copies that move one side of a subproblem to or from a temporary.

use std::mem::{replace, take};
use std::ops::Range;

use super::array::Array;
use super::definition::Subproblem;
use super::linear::Linear;
use super::terms::Terms;
use crate::ElementType;
use crate::ir::{IndexMap, IndexMapKind, StridedRange};
use crate::planner::model::LineOperation;
use crate::side::{Io, Side};

/// Returns the type of the temporary that [`through_copy`] needs.
pub fn copied_type(subproblem: &Subproblem, side: Side) -> ElementType {
    let array = &subproblem.arrays[side];
    let is_complex =
        matches!(subproblem.operation, LineOperation::Complex | LineOperation::Convolution);
    match array.full_line {
        // The copy may multiply a real line by a chirp.
        Some(_) if is_complex => subproblem.precision.complex(),
        Some(_) => array.point_type,
        None => array.mapped_type(),
    }
}

/// Replaces one side of `subproblem` with `temporary`, and adds the copy between the two. Returns
/// the two subproblems in the order in which they run.
///
/// `temporary` must have that side's [shape in memory](Subproblem::memory_shape).
pub fn through_copy(subproblem: &Subproblem, side: Side, temporary: &Array) -> [Subproblem; 2] {
    let shape = subproblem.memory_shape(side);
    let mut copy = Subproblem::copy(subproblem.precision, shape, Io::splat(temporary.clone()));
    let mut main = subproblem.clone();
    let mut original = replace(&mut main.arrays[side], temporary.clone());

    // The copy applies the index map of a full line. Any other index map stays with the transform.
    if original.full_line.is_some() {
        copy.origin = subproblem.origin.clone();
    } else {
        main.arrays[side].point_type = replace(&mut original.point_type, temporary.point_type);
        main.arrays[side].index_maps = take(&mut original.index_maps);
    }
    // A window function or a chirp spans as much memory as the line, so it goes to the copy too. It
    // has to stay if an index map or a step on whole lines comes between it and memory.
    let is_next_to_memory =
        main.arrays[side].index_maps.is_empty() && main.line_steps[side].is_empty();
    if subproblem.filtered_side() == Some(side) && is_next_to_memory {
        copy.maps[side] = take(&mut main.maps[side]);
        copy.filter = main.filter.take();
        copy.table = main.table.take();
        copy.inverse = subproblem.inverse;
        copy.scale = subproblem.scale;
    }
    let owned = original.full_line.as_mut().and_then(|full_line| full_line.owned.take());
    copy.arrays[side] = original;
    if let Some(owned) = owned {
        // The points of an STFT's frame that follow its segment are zeros.
        if side == Side::Input {
            main.arrays[side].index_maps.push((subproblem.axis(), IndexMap::padded(owned.end)));
        }
        copy.restrict(subproblem.axis(), owned);
    }
    match side {
        Side::Input => [copy, main],
        Side::Output => [main, copy],
    }
}

/// Returns the copies between one side of `transform`, which has `index_map`, and `temporary`, which
/// holds that side's points in order.
///
/// There is one copy for each strided range of the map, so that adjacent points have nearby elements
/// within each copy.
pub fn reordering_copies(
    transform: &Subproblem,
    side: Side,
    index_map: &IndexMap,
    temporary: &Array,
) -> Vec<Subproblem> {
    let (axis, shape) = (transform.axis(), transform.side_shape(side));
    let original = transform.arrays[side].as_full_lines(axis, shape[axis]);
    let copy_of = |range: Option<&StridedRange>, points: Range<usize>, temporary: &Array| {
        let one_range = IndexMap {
            window: index_map.window.clone(),
            ..IndexMap::of_points(index_map.elements, Vec::from_iter(range.cloned()))
        };
        let mut arrays = Io::splat(temporary.clone());
        let point_type =
            if index_map.has_parts() { temporary.point_type } else { original.point_type };
        arrays[side] =
            Array { point_type, index_maps: vec![(axis, one_range)], ..original.clone() };
        let mut copy = Subproblem::copy(transform.precision, shape.clone(), arrays);
        copy.origin = Linear::index_along(axis);
        copy.restrict(axis, points);
        copy
    };
    let mut copies = Vec::new();
    for (component, ranges) in index_map.components().iter().enumerate() {
        if matches!(index_map.kind, IndexMapKind::Sums(_)) && component > 0 {
            let sum = Array { terms: Some(Terms::added_to_output(1.0)), ..temporary.clone() };
            copies.extend(
                ranges.iter().map(|range| copy_of(Some(range), range.points.clone(), &sum)),
            );
        } else if side == Side::Input || !ranges.is_empty() {
            let temporary =
                if index_map.has_parts() { &temporary.component(component) } else { temporary };
            // The copies together cover all points, so that the points that are in no range become zeros.
            let later_starts = ranges.iter().skip(1).map(|range| range.points.start);
            let bounds = Vec::from_iter([0].into_iter().chain(later_starts).chain([shape[axis]]));
            let parts = bounds.windows(2).enumerate();
            copies
                .extend(parts.map(|(i, ends)| copy_of(ranges.get(i), ends[0]..ends[1], temporary)));
        }
    }
    copies
}
