//! Checks the operations that apply to each element: conjugation, the scale factor, windows and callbacks.

use super::axes::Domain;
use super::bounds::saturating_count;
use crate::callbacks::{Callback, Function};
use crate::error::ensure;
use crate::problem::description::{Description, Kind, Placement};
use crate::problem::layout::Layout;
use crate::problem::operation::FourierKind;
use crate::side::Side;
use crate::{Basis, Callbacks, Result, Window};

pub fn check_conjugation(description: &Description) -> Result<()> {
    ensure!(
        !description.conjugates_spectrum || matches!(description.kind, Kind::Fourier(_)),
        InvalidTransform,
        "`conjugate_spectrum` applies only to a C2C, an R2C or a C2R: plan this transform without it"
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
    let normalisation = description.norm.factor(is_inverse, round_trip_gain(domain, bases));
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
fn round_trip_gain(Domain { shape, axes }: &Domain, bases: &[(usize, Basis)]) -> f64 {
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
                description.kind,
                Kind::Fourier(FourierKind::C2c { .. } | FourierKind::R2c) | Kind::Trig { .. }
            ),
            InvalidTransform,
            "a window suits only a C2C or an R2C, or a cosine or sine transform: multiply this input by its weights in `Callbacks::load`"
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

/// Returns the callback of one side, if it has one. Its WGSL is checked later, during code generation.
pub fn checked_callback(
    description: &Description,
    side: Side,
    layout: &Layout,
) -> Result<Option<Callback>> {
    let Some(Callbacks { source, functions, has_conflict }) = &description.callbacks else {
        return Ok(None);
    };
    ensure!(
        !description.precision.is_emulated(),
        Unsupported,
        "callbacks cannot run in `Precision::EmulatedDouble`, whose numbers have no WGSL type: use `Precision::Double` or `Precision::Single`, or do their work in a pass of your own"
    );
    ensure!(
        !has_conflict,
        InvalidTransform,
        "a side takes one callback: name either `load` or `replace_input`, and either `store` or `replace_output`"
    );
    ensure!(
        functions.iter().any(Option::is_some),
        InvalidTransform,
        "the callbacks name no function: name one with `Callbacks::load` or `Callbacks::store`"
    );
    let Some(Function { name, replaces_buffer }) = functions[side].clone() else { return Ok(None) };
    ensure!(
        !replaces_buffer || description.placement == Placement::TwoBuffers,
        InvalidTransform,
        "`{name}` replaces a buffer, so there is none to share: plan without `in_place` and `shared_buffer`"
    );
    ensure!(
        !replaces_buffer || description.sides[side].has_plain_format(),
        InvalidTransform,
        "`{name}` replaces a buffer, so that side has no storage, conversion, planes or texture: plan without them"
    );
    let shape = layout.shape();
    ensure!(
        saturating_count(shape) <= u32::MAX.into(),
        Unsupported,
        "`{name}` would be called on an array of {shape:?}, but callbacks count fewer than 2³² elements: plan a smaller batch"
    );
    Ok(Some(Callback {
        source: source.clone(),
        function: name,
        replaces_buffer,
        is_complex: layout.element().is_complex() || layout.planes().is_some(),
        inner_shape: shape[1..].to_vec(),
    }))
}
