//! Checks the operations that apply to each element: conjugation, the scale factor and windows.

use super::axes::Domain;
use crate::error::ensure;
use crate::problem::description::{Description, Kind};
use crate::problem::layout::Layout;
use crate::problem::operation::FourierKind;
use crate::{Basis, Result, Window};

pub fn check_conjugation(description: &Description) -> Result<()> {
    ensure!(
        !description.conjugates_spectrum || matches!(description.kind, Kind::Fourier(_)),
        InvalidTransform,
        "`conjugate_spectrum` applies only to a C2C, an R2C or a C2R that is no round trip: plan this transform without it"
    );
    Ok(())
}

/// Returns the product of the caller's scale factor, an STFT's scaling and the normalisation.
pub fn checked_scale(
    description: &Description,
    domain: &Domain,
    bases: &[(usize, Basis)],
) -> Result<f64> {
    let is_inverse = description.kind.is_inverse();
    let stft_scale = match &description.kind {
        Kind::Stft { stft, .. } => stft.scale(is_inverse),
        _ => 1.0,
    };
    let gain = round_trip_gain(domain, bases);
    let normalisation = match description.kind {
        Kind::RoundTrip { .. } => 1.0 / gain,
        _ => description.norm.factor(is_inverse, gain),
    };
    let scale = description.scale * stft_scale * normalisation;
    ensure!(
        description.precision.is_normal(scale) || description.scale == 0.0,
        InvalidTransform,
        "the scale factor, {scale:e} with the normalisation, must be 0, or finite and within the normal range of {}",
        description.precision.real()
    );
    Ok(scale)
}

/// Returns the factor by which an unnormalised transform followed by its inverse multiplies the data.
pub fn round_trip_gain(Domain { shape, axes }: &Domain, bases: &[(usize, Basis)]) -> f64 {
    match bases {
        [] => axes.iter().map(|&axis| shape[axis] as f64).product(),
        _ => bases.iter().map(|&(axis, basis)| basis.period(shape[axis])).product(),
    }
}

/// Returns each window function with its axis, numbered as in the layouts.
pub fn checked_windows(
    description: &Description,
    domain: &Domain,
    input: &Layout,
) -> Result<Vec<(usize, Window)>> {
    let mut windows = Vec::new();
    for (given_axis, window) in &description.windows {
        ensure!(
            matches!(
                description.kind.forward(),
                Kind::Fourier(FourierKind::C2c { .. } | FourierKind::R2c)
                    | Kind::Trig { .. }
                    | Kind::ChirpZ(_)
            ),
            InvalidTransform,
            "a window suits only a C2C or an R2C, or a cosine, sine or chirp-z transform: multiply this input by its weights in `Callbacks::load`"
        );
        let axis = given_axis.saturating_add(description.batch_rank());
        ensure!(
            domain.axes.contains(&axis),
            InvalidTransform,
            "`window` names axis {given_axis} of the shape {:?}, which is not transformed: name one that is, without counting `batch`",
            description.shape
        );
        let length = input.shape()[axis];
        ensure!(
            window.length().is_none_or(|weights| weights == length),
            InvalidTransform,
            "the window is {window:?} weights, but axis {given_axis} has {length} points"
        );
        window.check()?;
        let peak = window.peak();
        ensure!(
            peak == 0.0 || description.precision.is_normal(peak),
            InvalidTransform,
            "the window's largest weight, {peak:e}, must be finite and within the normal range of {}: scale the weights",
            description.precision.real()
        );
        windows.push((axis, window.clone()));
    }
    Ok(windows)
}
