//! Checks the transformed axes, and the options that apply along each of them.

use crate::error::ensure;
use crate::problem::description::{Description, Kind};
use crate::problem::operation::FourierKind;
use crate::{Basis, Result};

/// A transform's shape and its transformed axes. Both include the axis of `batch`, as layouts do.
pub struct Domain {
    pub shape: Vec<usize>,
    /// There is at least one.
    pub axes: Vec<usize>,
}

impl Domain {
    /// Returns the axis that an R2C or a C2R halves.
    pub fn last_axis(&self) -> usize {
        self.axes[self.axes.len() - 1]
    }
}

pub fn checked_domain(description: &Description) -> Result<Domain> {
    let shape = &description.shape;
    let axes = description.axes.clone().unwrap_or_else(|| (0..shape.len()).collect());
    ensure!(!shape.is_empty(), InvalidTransform, "the shape is empty: give at least one length");
    ensure!(!axes.is_empty(), InvalidTransform, "`axes` is empty: name an axis to transform");
    for (i, &axis) in axes.iter().enumerate() {
        ensure!(
            axis < shape.len(),
            InvalidTransform,
            "`axes` names axis {axis}, but the shape {shape:?} has only axes 0 to {}",
            shape.len() - 1
        );
        ensure!(!axes[..i].contains(&axis), InvalidTransform, "`axes` names axis {axis} twice");
        ensure!(
            shape[axis] > 0,
            InvalidTransform,
            "axis {axis} of the shape {shape:?} has length 0: a transform needs at least one point"
        );
    }
    Ok(Domain {
        shape: description.batched(shape),
        axes: axes.iter().map(|axis| axis + description.batch_rank()).collect(),
    })
}

/// Returns each transformed axis of an R2R with the basis that is computed along it. The list is empty
/// for other kinds.
pub fn checked_bases(description: &Description, domain: &Domain) -> Result<Vec<(usize, Basis)>> {
    let Kind::Trig { bases, is_inverse } = description.kind.forward() else {
        return Ok(Vec::new());
    };
    ensure!(
        bases.len() == 1 || bases.len() == domain.axes.len(),
        InvalidTransform,
        "the bases are {bases:?}, but {} axes are transformed: give one basis for all, or one for each",
        domain.axes.len()
    );
    let mut checked = Vec::new();
    for (&axis, &basis) in domain.axes.iter().zip(bases.iter().cycle()) {
        ensure!(
            basis != Basis::Dct1 || domain.shape[axis] > 1,
            InvalidTransform,
            "a {basis} needs at least 2 points, but the shape {:?} has 1 along its axis",
            description.shape
        );
        checked.push((axis, if *is_inverse { basis.inverse() } else { basis }));
    }
    Ok(checked)
}

/// Returns the axes along which frequency 0 is in the middle of the spectrum.
pub fn checked_centered_axes(description: &Description, domain: &Domain) -> Result<Vec<usize>> {
    ensure!(
        !description.is_signal_centered || matches!(description.kind, Kind::Fourier(_)),
        InvalidTransform,
        "`centered_signal` applies only to a C2C, an R2C or a C2R that is no round trip: plan this transform without it"
    );
    ensure!(
        !description.is_centered || !matches!(description.kind, Kind::RoundTrip { .. }),
        InvalidTransform,
        "a round trip stores no spectrum to centre: plan it without `centered`, and use `signed_frequency` in its callback"
    );
    if !description.is_centered {
        return Ok(Vec::new());
    }
    let two_sided: &[usize] = match description.kind.fourier_kind() {
        Some(FourierKind::C2c { .. }) => &domain.axes,
        Some(FourierKind::R2c | FourierKind::C2r) => &domain.axes[..domain.axes.len() - 1],
        None => &[],
    };
    ensure!(
        !two_sided.is_empty(),
        InvalidTransform,
        "`centered` needs an axis with negative frequencies, as a C2C has, or an R2C or C2R along several axes"
    );
    Ok(two_sided.to_vec())
}
