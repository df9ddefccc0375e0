//! Checks the contour of a chirp-z transform.

use super::axes::Domain;
use super::bounds::check_size;
use crate::contour::Spiral;
use crate::error::ensure;
use crate::problem::description::{Description, Kind};
use crate::problem::norm::Norm;
use crate::{Precision, Result};

/// Other kinds pass.
pub fn check_chirp_z(description: &Description, domain: &Domain) -> Result<()> {
    let Kind::ChirpZ(contour) = description.kind else { return Ok(()) };
    let (spiral, length) = (contour.0, domain.shape[domain.last_axis()]);
    ensure!(
        domain.axes.len() == 1,
        InvalidTransform,
        "a chirp-z transform runs along one axis, but {} are transformed: name one with `axes`",
        domain.axes.len()
    );
    ensure!(
        description.norm == Norm::None,
        InvalidTransform,
        "a chirp-z transform is always the plain sum: use `scale` in place of `normalize`"
    );
    ensure!(
        spiral.points > 0 && spiral.is_finite(),
        InvalidTransform,
        "the contour has {contour:?}: give at least one point, and finite numbers, with neither w nor a equal to 0"
    );
    let mut shape = domain.shape.clone();
    shape[domain.last_axis()] = spiral.points;
    check_size(&shape)?;
    check_radii(spiral, length, description.precision)
}

/// Off the unit circle, the chirp's entries differ in size, and rounding errors grow by their ratio.
fn check_radii(spiral: Spiral, length: usize, precision: Precision) -> Result<()> {
    let (log_first, log_ratio) = spiral.log_radii();
    let longest_lag = (length.max(spiral.points) - 1) as f64;
    let digits_lost = log_ratio.abs() * longest_lag.powi(2) / 2.0 / 10.0_f64.ln();
    let (allowed, other_precision) = match precision {
        Precision::Single => (3.0, ", or `Precision::Double`"),
        Precision::Double | Precision::EmulatedDouble => (8.0, ""),
    };
    let is_accurate = digits_lost <= allowed;
    ensure!(
        is_accurate,
        InvalidTransform,
        "the contour's |w| is {}, with which a chirp-z transform of {length} to {} points would lose {digits_lost:.0} digits, and at most {allowed} may be lost: use a |w| nearer to 1, fewer points{other_precision}",
        (-log_ratio).exp(),
        spiral.points
    );
    let largest_factor =
        (-log_first * (length - 1) as f64).max(0.0).exp() * 10.0_f64.powf(digits_lost);
    ensure!(
        precision.is_normal(largest_factor),
        InvalidTransform,
        "the contour's |a| is {}, whose power of -{} exceeds the range of {}: use an |a| nearer to 1, fewer points{other_precision}",
        log_first.exp(),
        length - 1,
        precision.real()
    );
    Ok(())
}
