//! Finds out whether the input and the output of a subproblem share a buffer, and what follows.

use super::array::{Array, ValueId};
use super::byte_ranges::{byte_range, hull};
use super::definition::Subproblem;
use super::port::Port;
use crate::ir::Imaginary;
use crate::problem::{Placement, Problem, WORD_BYTES, are_distinct};
use crate::side::{Io, Side};
use crate::target::Limits;

/// How the input and the output of a subproblem lie relative to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aliasing {
    TwoBuffers,
    /// They are in one buffer, and share no byte.
    Disjoint,
    /// They are in one buffer, and may overlap.
    InPlace,
}

pub fn aliasing(problem: &Problem, subproblem: &Subproblem) -> Aliasing {
    let Io { input, output } = subproblem.arrays.as_ref().map(|array| array.value);
    match (input, output) {
        _ if input == output => Aliasing::InPlace,
        (ValueId::Temporary(_), ValueId::Temporary(_)) => Aliasing::Disjoint,
        (ValueId::Temporary(_), _) | (_, ValueId::Temporary(_)) => Aliasing::TwoBuffers,
        _ if problem.placement == Placement::TwoBuffers => Aliasing::TwoBuffers,
        _ if problem.sides_overlap() => Aliasing::InPlace,
        _ => Aliasing::Disjoint,
    }
}

/// Returns the most bytes of an array that one dispatch may span, wherever the array starts.
///
/// Two writable bindings must not overlap. Disjoint sides therefore get half a binding each: if
/// alignment makes their ranges overlap, one binding holds both. Two planes that have separate
/// bindings in one buffer get ranges that are too short to overlap.
pub fn max_binding_range(limits: Limits, array: &Array, aliasing: Aliasing) -> u64 {
    let sides_per_binding = if aliasing == Aliasing::Disjoint { 2 } else { 1 };
    let between_planes = match (array.storage_format.imaginary, array.plane_distance) {
        (Imaginary::OwnBinding, distance @ 1..) => array.bytes(distance) - WORD_BYTES,
        _ => u64::MAX,
    };
    (limits.binding_bytes / sides_per_binding).min(between_planes) - limits.binding_alignment
}

/// Returns whether the output of one line could overwrite the input of another. All of the input must
/// then be read before any output is written. A `true` may be too cautious, but a `false` is certain.
pub fn lines_can_collide(problem: &Problem, subproblem: &Subproblem) -> bool {
    aliasing(problem, subproblem) == Aliasing::InPlace && !lines_are_independent(subproblem)
}

fn lines_are_independent(subproblem: &Subproblem) -> bool {
    let Io { input, output } = &subproblem.arrays;
    let parts_overlap = output.full_line.as_ref().is_some_and(|line| line.owned.is_some());
    let is_planar = input.storage_format.is_planar() || output.storage_format.is_planar();
    !parts_overlap && (has_one_layout(subproblem) || !is_planar && lines_are_disjoint(subproblem))
}

/// Returns whether an output element can lie only where the input element of the same index does.
fn has_one_layout(subproblem: &Subproblem) -> bool {
    let layouts = subproblem.arrays.as_ref().map(|array| {
        let strides = Vec::from_iter((0..subproblem.shape.len()).map(|axis| array.stride(axis)));
        let format = (array.stored_type(), array.storage_format.imaginary, array.plane_distance);
        (format, array.address.offset, strides)
    });
    let (.., strides) = &layouts.input;
    layouts.input == layouts.output
        && (output_covers_input(subproblem) || indices_are_distinct(subproblem, strides))
}

/// Returns whether the output has every index that the input has. Its elements are always distinct.
fn output_covers_input(subproblem: &Subproblem) -> bool {
    let lengths = |side: Side| {
        let array = &subproblem.arrays[side];
        let points = array.full_line.as_ref().map_or(subproblem.length(), |line| {
            array.index_map(line.axis).map_or(line.extent.len(), |index_map| index_map.elements)
        });
        subproblem.memory_shape(side).into_iter().chain([points])
    };
    lengths(Side::Input).zip(lengths(Side::Output)).all(|(input, output)| input <= output)
}

/// Returns whether these strides give different elements for all indices that either side has.
fn indices_are_distinct(subproblem: &Subproblem, strides: &[usize]) -> bool {
    let is_simple = |array: &Array| array.full_line.is_none() && !array.storage_format.is_planar();
    let Io { input, output } = Io::from_fn(|side| subproblem.memory_shape(side));
    let shape = Vec::from_iter(input.into_iter().zip(output).map(|(a, b)| a.max(b)));
    subproblem.arrays.iter().all(is_simple) && are_distinct(&shape, strides)
}

/// Returns whether both sides have the same strides from line to line, and each stride clears all of
/// the bytes that one line reads or writes.
fn lines_are_disjoint(subproblem: &Subproblem) -> bool {
    let line = subproblem.first_line();
    let bytes = hull(&byte_range(&line, Port::Input), &byte_range(&line, Port::Output));
    let (mut shape, mut strides) = (vec![(bytes.end - bytes.start) as usize], vec![1]);
    for axis in subproblem.batch_axes() {
        let stride = subproblem.arrays.as_ref().map(|array| array.bytes(array.stride(axis)));
        if stride.input != stride.output {
            return false;
        }
        shape.push(subproblem.shape[axis]);
        strides.push(stride.input as usize);
    }
    are_distinct(&shape, &strides)
}
