//! Computes the bytes of each buffer that a subproblem accesses.

use std::ops::Range;

use super::array::FullLine;
use super::definition::Subproblem;
use super::port::Port;
use super::terms::Terms;
use crate::ir::{Imaginary, IndexMap};
use crate::planner::model::LineOperation;

/// Returns the range from the first to the last byte that a port accesses, counted from the start of
/// its value. An imaginary plane that has its own binding has the same range.
pub fn byte_range(subproblem: &Subproblem, port: Port) -> Range<u64> {
    let full_line = subproblem.array(port).full_line.as_ref();
    range_with(subproblem, port, full_line, IndexMap::element_bounds)
}

/// Returns a range as long as the longest that [`byte_range`] could give for any chunk of this shape,
/// wherever the chunk lies along a full line.
pub fn widest_byte_range(subproblem: &Subproblem, port: Port) -> Range<u64> {
    // Points in the padding before a line access no memory, so the worst case has none there.
    let mut full_line = subproblem.array(port).full_line.clone();
    if let Some(FullLine { extent, .. }) = full_line.as_mut().filter(|_| port != Port::Filter) {
        *extent = subproblem.origin.offset..subproblem.origin.offset + extent.len();
    }
    let widest = |index_map: &IndexMap, [first, last]: [usize; 2]| {
        [0, index_map.max_span(last - first + 1) - 1]
    };
    match subproblem.array(port).terms {
        // A chunk has terms of the most runs if it starts at the end of one.
        Some(terms) if terms.axis.is_some() => {
            let mut late = subproblem.clone();
            late.arrays.output.terms = Some(Terms { first: terms.run_length - 1, ..terms });
            range_with(&late, port, full_line.as_ref(), widest)
        }
        _ => range_with(subproblem, port, full_line.as_ref(), widest),
    }
}

/// Returns the smallest range that contains both ranges.
pub fn hull(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// `map_ends` gives the lowest and highest element that an index map leads to from a range of points.
fn range_with(
    subproblem: &Subproblem,
    port: Port,
    full_line: Option<&FullLine>,
    map_ends: impl Fn(&IndexMap, [usize; 2]) -> [usize; 2],
) -> Range<u64> {
    let (array, mut shape) = (subproblem.array(port), subproblem.stored_shape(port));
    if !array.has_buffer() {
        return 0..0;
    }
    if port == Port::Filter && subproblem.operation == LineOperation::RealConvolution {
        shape[subproblem.axis()] = subproblem.length() / 2 + 1;
    }
    let (mut first, mut span) = (array.address.offset, array.address.span(&shape));
    if let Some(full_line) = full_line {
        // The address counts the points of the full line. Replace that part with their elements.
        let (origin, points) = (subproblem.origin.offset, subproblem.origin.span(&shape));
        let ends = full_line.elements(origin, origin + points);
        let index_map = array.index_map(full_line.axis);
        let [low, high] = index_map.map_or(ends, |index_map| map_ends(index_map, ends));
        let stride = array.stride(full_line.axis);
        first = first - origin * stride + low * stride;
        span = span - points * stride + (high - low) * stride;
    }
    if array.storage_format.imaginary == Imaginary::SameBinding {
        span += array.plane_distance;
    }
    array.bytes(first)..array.bytes(first + span + 1)
}
