//! A transform of several axes, as one trip for each group of axes that fits the device.

use super::builder::{Builder, Ending};
use super::chain::Chain;
use super::groups::{Group, groups};
use super::host_array::HostArray;
use super::long_axis::add_long_axis;
use crate::Result;
use crate::problem::operation::{FourierKind, Operation, RoundTrip};
use crate::problem::validated::Problem;

/// Applies `transform` to `source`, and returns the array that holds the result. Only the operation, the
/// axes and the shapes of `transform` matter. A round trip must have no callback.
pub fn add_separable(
    builder: &mut Builder<'_>,
    transform: &Problem,
    mut source: HostArray,
    ending: &Ending,
) -> Result<HostArray> {
    let groups = groups(builder.group_rule, transform);
    for (index, group) in groups.iter().enumerate() {
        let ending = if index + 1 == groups.len() { ending } else { &Ending::TEMPORARY };
        source = match group {
            Group::Axes(axes) => add_group(builder, transform, axes, source, ending)?,
            &Group::LongAxis(axis) => add_long_axis(builder, transform, axis, source, ending)?,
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
    builder.add_trip([chain.multiply(ending.coefficients.clone()).finish(&target)]);
    Ok(HostArray::plain(target.place, target.layout))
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
        Operation::ChirpZ { .. } => operation.clone(),
        _ => unreachable!("this operation is not separable"),
    }
}

fn along_axes<T: Clone>(entries: &[(usize, T)], axes: &[usize]) -> Vec<(usize, T)> {
    entries.iter().filter(|(axis, _)| axes.contains(axis)).cloned().collect()
}
