//! Derives the description of an inverse transform.

use super::description::{Conflict, Description, Kind, SideOptions};
use super::validated::Problem;
use crate::error::ensure;
use crate::{Form, Result};

/// Returns the transform in the opposite direction, as `Transform::inverse` documents it.
pub fn opposite_direction(mut description: Description) -> Description {
    if !has_opposite(&description.kind) {
        description.conflict = Some(Conflict::NoInverse);
    }
    description.kind = opposite_kind(description.kind);

    // The two sides of these kinds have different shapes, so each keeps its options as they swap.
    if description.kind.has_half_spectrum() || matches!(description.kind, Kind::Stft { .. }) {
        description.sides = description.sides.swapped();
        if !description.sides.iter().all(can_swap) {
            description.conflict = Some(Conflict::NotInvertible);
        }
    }
    description
}

/// Returns the transform that restores the input of `description` from its output. `problem` is the
/// result of validating `description`.
pub fn exact_inverse(description: &Description, problem: &Problem) -> Result<Description> {
    let Description { kind, sides, scale, windows, callbacks, .. } = description;
    ensure!(
        has_opposite(kind) && description.reduction.is_none() && !description.is_cross_spectrum,
        InvalidTransform,
        "{}",
        Conflict::NoInverse
    );
    ensure!(
        sides.iter().all(can_swap)
            && windows.is_empty()
            && callbacks.is_none()
            && description.spectrum_lengths.is_none(),
        InvalidTransform,
        "{}",
        Conflict::NotInvertible
    );
    ensure!(
        *scale != 0.0,
        InvalidTransform,
        "this {problem} has a scale factor of 0, so it has no inverse: give it another"
    );
    // Validation rejects the inverse of a convolution, with a more useful message than this one.
    ensure!(
        problem.operation.convolution().is_some() || problem.input.has_distinct_elements(),
        InvalidTransform,
        "the inputs of this {problem} overlap under the strides {:?}, so its inverse has no place for each result: plan the opposite transform with a layout of its own",
        problem.input.strides()
    );
    Ok(Description {
        kind: opposite_kind(kind.clone()),
        sides: sides.clone().swapped(),
        scale: scale.recip(),
        ..description.clone()
    })
}

/// Returns whether these options would describe the same array on the other side of the transform.
fn can_swap(options: &SideOptions) -> bool {
    options.shape.is_none()
        && options.conversion.is_none()
        && options.form == Form::Value
        && !options.is_real
}

fn has_opposite(kind: &Kind) -> bool {
    !matches!(kind, Kind::RoundTrip { .. } | Kind::ChirpZ(_))
}

fn opposite_kind(mut kind: Kind) -> Kind {
    match &mut kind {
        Kind::Fourier(kind) | Kind::Stft { kind, .. } => *kind = kind.opposite(),
        Kind::Trig { is_inverse, .. } | Kind::Convolution { is_inverse, .. } => {
            *is_inverse = !*is_inverse;
        }
        Kind::RoundTrip { .. } | Kind::ChirpZ(_) | Kind::Copy { .. } => {}
    }
    kind
}
