//! Checks the options that give a spectrum another size: `resize_spectrum`, and a round trip's `resample`.

use super::axes::Domain;
use super::bounds::check_size;
use crate::Result;
use crate::error::ensure;
use crate::problem::description::{Description, Kind};
use crate::problem::operation::FourierKind;

/// Returns each axis along which the spectrum belongs to a signal of another length, with that length.
pub fn checked_resized_axes(
    description: &Description,
    domain: &Domain,
) -> Result<Vec<(usize, usize)>> {
    let kind = &description.kind;
    if let Some(lengths) = &description.spectrum_lengths {
        ensure!(
            matches!(kind, Kind::Fourier(_)),
            InvalidTransform,
            "`resize_spectrum` applies only to a C2C, an R2C or a C2R: for a round trip, use `resample`"
        );
        let side = kind.spectrum_side();
        ensure!(
            description.sides[side].shape.is_none(),
            InvalidTransform,
            "`resize_spectrum` and `{side}_shape` both give the shape of the spectrum: call only one"
        );
        return changed_axes(description, domain, "resize_spectrum", lengths);
    }
    let Kind::RoundTrip { forward, resampled } = kind else { return Ok(Vec::new()) };
    let is_fourier =
        matches!(**forward, Kind::Fourier(FourierKind::C2c { inverse: false } | FourierKind::R2c));
    ensure!(
        is_fourier || matches!(**forward, Kind::Trig { is_inverse: false, .. }),
        InvalidTransform,
        "a round trip starts with a forward C2C, an R2C or an R2R: call `round_trip` or `resample` on one of those"
    );
    let Some(lengths) = resampled else { return Ok(Vec::new()) };
    ensure!(
        is_fourier,
        InvalidTransform,
        "`resample` needs a periodic signal: call it on a C2C or an R2C"
    );
    changed_axes(description, domain, "resample", lengths)
}

fn changed_axes(
    description: &Description,
    domain: &Domain,
    method: &str,
    lengths: &[usize],
) -> Result<Vec<(usize, usize)>> {
    let shape = description.batched(lengths);
    let is_valid = |axis: usize| match domain.axes.contains(&axis) {
        true => shape[axis] > 0,
        false => shape[axis] == domain.shape[axis],
    };
    ensure!(
        shape.len() == domain.shape.len() && (0..shape.len()).all(is_valid),
        InvalidTransform,
        "`{method}` is given {lengths:?}, but the shape is {:?}: give at least 1 along each transformed axis, and the same length along the others",
        description.shape
    );
    let changed = domain.axes.iter().map(|&axis| (axis, shape[axis]));
    let changed = changed.filter(|&(axis, length)| length != domain.shape[axis]).collect();
    check_size(&shape)?;
    Ok(changed)
}
