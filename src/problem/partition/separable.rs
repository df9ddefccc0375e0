//! A transform of several axes, as one trip for each group of axes that fits the device.

use super::builder::{Builder, Ending};
use super::chain::Chain;
use super::host_array::HostArray;
use super::line_formula::LineFormula;
use super::long_line::add_long_line;
use crate::Result;
use crate::problem::operation::{FourierKind, Operation, RoundTrip};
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

/// Applies `transform` to `source`, and returns the array that holds the result. Only the operation, the
/// axes and the shapes of `transform` matter. A round trip must have no callback.
pub fn add_separable(
    builder: &mut Builder<'_>,
    transform: &Problem,
    mut source: HostArray,
    ending: &Ending,
) -> Result<HostArray> {
    let groups = groups(transform, builder.capacity);
    for (index, group) in groups.iter().enumerate() {
        let ending = if index + 1 == groups.len() { ending } else { &Ending::TEMPORARY };
        source = match group {
            Group::Axes(axes) => add_group(builder, transform, axes, source, ending)?,
            &Group::LongAxis(axis) => {
                add_long_line(builder, &LineFormula::new(transform, axis)?, source, ending)?
            }
        };
    }
    Ok(source)
}

/// Adds the trip that applies `transform` along these axes only.
pub fn add_group(
    builder: &mut Builder<'_>,
    transform: &Problem,
    axes: &[usize],
    source: HostArray,
    ending: &Ending,
) -> Result<HostArray> {
    let operation = restricted(&transform.operation, axes, axes.last() == transform.axes.last());
    let lengths = Vec::from_iter(
        axes.iter().map(|&axis| [transform.shape[axis], transform.output.shape()[axis]]),
    );
    let mut shape = source.shape().to_vec();
    axes.iter().for_each(|&axis| shape[axis] = transform.output.shape()[axis]);
    let target = builder.target(&source, &shape, operation.is_complex().output, ending)?;
    let chain =
        Chain::new(builder.whole, source, axes).transform(operation, &lengths, ending.scale);
    builder.add_trip([chain.multiply(ending.multipliers.clone()).finish(&target)]);
    Ok(HostArray::plain(target.place, target.layout))
}

/// Returns the groups in the order of their trips. Axes that are adjacent in memory share a group, so that
/// chunks consist of long runs.
pub fn groups(transform: &Problem, capacity: u64) -> Vec<Group> {
    let operation =
        transform.operation.round_trip().map_or(&transform.operation, |trip| &trip.forward);
    let halved = transform.axes.last().copied().filter(|_| operation.has_half_spectrum());
    let length = |axis: usize| {
        let results = [transform.points(Side::Output, axis), transform.output.shape()[axis]];
        let inputs = [transform.shape[axis], transform.input.shape()[axis]];
        let longest = results.into_iter().chain(inputs).max().unwrap_or(1) as u64;
        if Some(axis) == halved { longest / 2 + 1 } else { longest }
    };
    let element = transform.precision.element(operation.fourier_kind().is_some());
    let fits = |axes: &[usize]| {
        axes.iter().map(|&axis| length(axis)).fold(element.bytes() as u64, u64::saturating_mul)
            <= capacity
    };

    let mut order = transform.axes.clone();
    order.sort_by_key(|&axis| (Some(axis) != halved, transform.input.strides()[axis]));
    // A Fourier transform of one point changes nothing, so it must not cost a trip.
    let is_plain = |axis| operation.fourier_kind().is_some() && operation.window(axis).is_none();
    let matters = |&axis: &usize| length(axis) > 1 || Some(axis) == halved || !is_plain(axis);
    if order.iter().any(matters) {
        order.retain(matters);
    }
    let mut groups = Vec::new();
    for axis in order {
        let open = groups.iter_mut().rfind(|group| matches!(group, Group::Axes(_)));
        match open {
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
    groups[usize::from(halved.is_some())..].sort_by_key(|group| matches!(group, Group::Axes(_)));
    if operation.fourier_kind() == Some(FourierKind::C2r) {
        groups.rotate_left(1);
    }
    groups
}

/// Returns the part of an operation that applies along `axes`.
fn restricted(operation: &Operation, axes: &[usize], has_last_axis: bool) -> Operation {
    match operation {
        Operation::Fourier { kind, centered, is_signal_centered, resized, windows } => {
            Operation::Fourier {
                kind: if has_last_axis {
                    *kind
                } else {
                    FourierKind::C2c { inverse: kind.is_inverse() }
                },
                centered: centered.iter().copied().filter(|axis| axes.contains(axis)).collect(),
                is_signal_centered: *is_signal_centered,
                resized: along_axes(resized, axes),
                windows: along_axes(windows, axes),
            }
        }
        &Operation::Trig { ref bases, is_inverse, is_orthogonal, ref windows } => Operation::Trig {
            bases: along_axes(bases, axes),
            is_inverse,
            is_orthogonal,
            windows: along_axes(windows, axes),
        },
        // Without a callback, each group has its own round trip, and real data stays real in between.
        Operation::RoundTrip(trip) => Operation::RoundTrip(Box::new(RoundTrip {
            forward: restricted(&trip.forward, axes, has_last_axis || trip.callback.is_none()),
            spectrum_scale: trip.spectrum_scale,
            callback: trip.callback.clone(),
            resampled: along_axes(&trip.resampled, axes),
        })),
        _ => unreachable!("this operation is not separable"),
    }
}

fn along_axes<T: Clone>(entries: &[(usize, T)], axes: &[usize]) -> Vec<(usize, T)> {
    entries.iter().filter(|(axis, _)| axes.contains(axis)).cloned().collect()
}
