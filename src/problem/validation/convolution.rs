//! Checks the filter of a convolution or a correlation.

use super::axes::Domain;
use super::bounds::{MAX_LENGTH, check_size};
use super::layouts::{Reshaping, checked_layouts};
use crate::error::ensure;
use crate::problem::convolution::{Convolution, Filter, Mode};
use crate::problem::description::{Description, Kind};
use crate::problem::norm::Norm;
use crate::problem::operation::FourierKind;
use crate::{Precision, Result};

/// Returns `None` if the description is not a convolution or a correlation.
pub fn checked_convolution(
    description: &Description,
    signal: &Domain,
) -> Result<Option<Convolution>> {
    ensure!(
        !description.has_spectrum_without_filter,
        InvalidTransform,
        "`filter_as_spectrum` suits only a convolution or a correlation"
    );
    check_decimation(description, signal)?;
    let Kind::Convolution { filter, is_inverse } = &description.kind else { return Ok(None) };
    ensure!(
        !is_inverse,
        InvalidTransform,
        "a convolution has no inverse: plan one with the inverse filter"
    );
    ensure!(
        description.norm == Norm::None,
        InvalidTransform,
        "a convolution is always the plain sum of products: use `scale` in place of `normalize`"
    );
    let taps = Domain { shape: checked_filter_shape(filter, signal)?, axes: signal.axes.clone() };
    check_size(&taps.shape)?;
    let to_taps =
        filter_transform(&taps.shape, filter.is_complex, &taps.axes, description.precision);
    let layouts = checked_layouts(&to_taps, &taps, &Reshaping::default())?;
    let is_broadcast = |&axis: &usize| {
        !signal.axes.contains(&axis) && signal.shape[axis] == 1 && taps.shape[axis] != 1
    };
    Ok(Some(Convolution {
        mode: filter.mode,
        correlates: filter.correlates,
        taps: layouts.output,
        spectrum: filter.is_spectrum.then_some(layouts.input),
        broadcast_axes: (0..signal.shape.len()).filter(is_broadcast).collect(),
        decimation: description.decimation,
        segment: Vec::new(),
    }))
}

fn check_decimation(description: &Description, signal: &Domain) -> Result<()> {
    let factor = description.decimation;
    ensure!(
        (1..=MAX_LENGTH).contains(&factor),
        InvalidTransform,
        "`decimate` is given {factor}: give a factor from 1 to {MAX_LENGTH}"
    );
    ensure!(
        factor == 1
            || matches!(description.kind, Kind::Convolution { .. }) && signal.axes.len() == 1,
        InvalidTransform,
        "`decimate` suits only a convolution or a correlation along one axis: name one with `axes`, or use `resample`"
    );
    Ok(())
}

/// Describes the inverse FFT from a filter's spectrum to its taps, which have this `shape`.
pub fn filter_transform(
    shape: &[usize],
    is_complex: bool,
    axes: &[usize],
    precision: Precision,
) -> Description {
    let kind = if is_complex { FourierKind::C2c { inverse: true } } else { FourierKind::C2r };
    Description {
        axes: Some(axes.to_vec()),
        precision,
        norm: Norm::Backward,
        ..Description::new(Kind::Fourier(kind), shape)
    }
}

/// Returns the filter's shape, with leading axes of length 1 added to match the signal's rank.
fn checked_filter_shape(filter: &Filter, domain: &Domain) -> Result<Vec<usize>> {
    let (given, signal) = (&filter.shape, &domain.shape);
    ensure!(
        given.len() <= signal.len(),
        InvalidTransform,
        "the filter's shape {given:?} has more axes than the signal's {signal:?}: for a bank of filters, give the signal a batch axis of length 1"
    );
    let mut shape = vec![1; signal.len() - given.len()];
    shape.extend(given);
    for (axis, (&m, &n)) in shape.iter().zip(signal).enumerate() {
        let (is_valid, rule) = if !domain.axes.contains(&axis) {
            (m == 1 || n == 1 || m == n, format!("along that batch axis it needs 1 or {n}"))
        } else if filter.mode == Mode::Circular {
            ((1..=n).contains(&m), format!("a circular one needs from 1 to {n}"))
        } else {
            (m > 0, "it needs at least 1".into())
        };
        ensure!(
            is_valid,
            InvalidTransform,
            "the filter of shape {given:?} has {m} where the signal of shape {signal:?} has {n}, but {rule}"
        );
    }
    Ok(shape)
}
