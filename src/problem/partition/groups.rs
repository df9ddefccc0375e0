//! Chooses which axes of a transform share a trip, and the order of the trips.

use crate::problem::operation::{FourierKind, Operation};
use crate::problem::validated::Problem;
use crate::side::Side;

/// The axes that are transformed together.
#[derive(Clone, PartialEq)]
pub enum Group {
    /// These axes fit the device together. They are in the order of the problem's own list.
    Axes(Vec<usize>),
    /// A single line along this axis is too long.
    LongAxis(usize),
}

/// How the axes are put into groups.
#[derive(Clone, Copy)]
pub enum GroupRule<'a> {
    /// One transform of each group has at most this many bytes on a side.
    WithinCapacity(u64),
    /// Like `WithinCapacity`, but a line that exceeds the capacity is never cut into factors.
    WholeAxes(u64),
    /// Each axis is a group, in an order that suits sides which are cut along these axes.
    AroundCutAxes(&'a [usize]),
    /// The caller lists the groups. The axis of the half spectrum has to be the last one of an R2C's first
    /// group, or of a C2R's last group.
    Given(&'a [Vec<usize>]),
}

/// Returns the groups in the order of their trips.
pub fn groups(rule: GroupRule<'_>, transform: &Problem) -> Vec<Group> {
    match rule {
        GroupRule::WithinCapacity(capacity) => within_capacity(transform, capacity),
        GroupRule::WholeAxes(capacity) => {
            within_capacity(transform, capacity).into_iter().map(with_whole_lines).collect()
        }
        GroupRule::AroundCutAxes(cut_axes) => around_cut_axes(transform, cut_axes),
        GroupRule::Given(groups) => groups.iter().cloned().map(Group::Axes).collect(),
    }
}

/// Axes that are adjacent in memory share a group, so that chunks consist of long runs.
fn within_capacity(transform: &Problem, capacity: u64) -> Vec<Group> {
    let kind = transform.operation.forward().fourier_kind();
    let element = transform
        .precision
        .element(!matches!(transform.operation.forward(), Operation::Trig { .. }));
    let fits = |axes: &[usize]| {
        let lengths = axes.iter().map(|&axis| longest_length(transform, axis));
        lengths.fold(element.bytes() as u64, u64::saturating_mul) <= capacity
    };
    let mut groups = Vec::new();
    for axis in innermost_first(transform) {
        match groups.iter_mut().rfind(|group| matches!(group, Group::Axes(_))) {
            _ if !fits(&[axis]) => groups.push(Group::LongAxis(axis)),
            Some(Group::Axes(axes)) if fits(&[axes, &[axis][..]].concat()) => {
                *axes = transform
                    .axes
                    .iter()
                    .copied()
                    .filter(|it| *it == axis || axes.contains(it))
                    .collect()
            }
            _ => groups.push(Group::Axes(vec![axis])),
        }
    }
    // A long axis cannot be transformed in place. So it comes first, where the data is copied anyway.
    let fixed = usize::from(halved_axis(transform).is_some());
    groups[fixed..].sort_by_key(|group| matches!(group, Group::Axes(_)));
    if kind == Some(FourierKind::C2r) {
        groups.rotate_left(1);
    }
    groups
}

fn with_whole_lines(group: Group) -> Group {
    match group {
        Group::LongAxis(axis) => Group::Axes(vec![axis]),
        axes => axes,
    }
}

/// A transform along any other axis can move the data into other buffers as it stores. So one of those comes
/// before the axes that the sides are cut along, and the rest come after them.
fn around_cut_axes(transform: &Problem, cut_axes: &[usize]) -> Vec<Group> {
    let mut order = innermost_first(transform);
    order[1..].sort_by_key(|axis| !cut_axes.contains(axis));
    if transform.operation.is_inverse() {
        order.reverse();
    }
    order.into_iter().map(|axis| Group::Axes(vec![axis])).collect()
}

/// Returns the axes that need a transform. A halved axis comes first.
fn innermost_first(transform: &Problem) -> Vec<usize> {
    let (operation, halved) = (transform.operation.forward(), halved_axis(transform));
    let mut order = transform.axes.clone();
    order.sort_by_key(|&axis| (Some(axis) != halved, transform.input.strides()[axis]));
    // A Fourier transform of one point changes nothing, so it must not cost a trip.
    let is_plain = |axis| operation.fourier_kind().is_some() && operation.window(axis).is_none();
    let matters = |&axis: &usize| {
        longest_length(transform, axis) > 1 || Some(axis) == halved || !is_plain(axis)
    };
    if order.iter().any(matters) {
        order.retain(matters);
    }
    order
}

fn halved_axis(transform: &Problem) -> Option<usize> {
    transform.axes.last().copied().filter(|_| transform.operation.forward().has_half_spectrum())
}

/// Returns the most numbers that a line has at any time. Two reals along a halved axis count as one.
fn longest_length(transform: &Problem, axis: usize) -> u64 {
    let results = [transform.points(Side::Output, axis), transform.output.shape()[axis]];
    let inputs = [transform.shape[axis], transform.input.shape()[axis]];
    let longest = results.into_iter().chain(inputs).max().unwrap_or(1) as u64;
    if Some(axis) == halved_axis(transform) { longest / 2 + 1 } else { longest }
}
