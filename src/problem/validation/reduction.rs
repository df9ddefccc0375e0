//! Checks the options that combine several results into one: reductions and cross spectra.

use super::axes::Domain;
use crate::error::ensure;
use crate::problem::description::{Description, Kind, Placement, ReducedAxis};
use crate::{Form, Reduction, Result};

/// Returns the reduction with its axis, numbered as in the layouts.
pub fn checked_reduction(
    description: &Description,
    domain: &Domain,
) -> Result<Option<(usize, Reduction)>> {
    let Some(((named, reduction), axis)) = description.reduction.zip(description.reduced_axis())
    else {
        return Ok(None);
    };
    check_axis(description, domain, named, axis)?;
    ensure!(
        domain.shape[axis] > 0,
        InvalidTransform,
        "the axis to reduce has length 0, so it has no {}: give it at least one entry",
        reduction.name()
    );
    let is_complex =
        description.kind.is_complex().output && description.sides.output.form == Form::Value;
    ensure!(
        reduction != Reduction::Max || !is_complex,
        InvalidTransform,
        "complex results have no maximum: give an `output_form`, such as `Form::Magnitude`"
    );
    check_is_out_of_place(description, "a reduction")?;
    Ok(Some((axis, reduction)))
}

pub fn check_cross_spectrum(description: &Description) -> Result<()> {
    if !description.is_cross_spectrum {
        return Ok(());
    }
    let kind = &description.kind;
    ensure!(
        matches!(kind, Kind::Fourier(_) | Kind::Stft { .. } | Kind::ChirpZ(_))
            && !kind.is_inverse(),
        InvalidTransform,
        "`cross_spectrum` needs a forward C2C, an R2C, an STFT or a chirp-z transform: plan this transform without it"
    );
    check_is_out_of_place(description, "a cross spectrum")
}

fn check_axis(
    description: &Description,
    domain: &Domain,
    named: ReducedAxis,
    axis: usize,
) -> Result<()> {
    let is_stft = matches!(description.kind, Kind::Stft { .. });
    match named {
        ReducedAxis::Frames => ensure!(
            is_stft && !description.kind.is_inverse(),
            InvalidTransform,
            "only a forward STFT gives frames for `reduce_frames`: use `reduce_batch` or `reduce_axis`"
        ),
        ReducedAxis::Batch => ensure!(
            description.has_batch(),
            InvalidTransform,
            "`reduce_batch` needs a batch: call `Transform::batch`, or use `reduce_axis`"
        ),
        ReducedAxis::OfShape(given) => {
            ensure!(
                !is_stft,
                InvalidTransform,
                "an STFT has no axes for `reduce_axis` to name: use `reduce_frames` or `reduce_batch`"
            );
            ensure!(
                axis < domain.shape.len() && !domain.axes.contains(&axis),
                InvalidTransform,
                "`reduce_axis` names axis {given} of the shape {:?}, which is not a batch axis: name one that `axes` leaves out",
                description.shape
            );
        }
    }
    Ok(())
}

fn check_is_out_of_place(description: &Description, name: &str) -> Result<()> {
    ensure!(
        description.placement != Placement::InPlace,
        InvalidTransform,
        "{name} has fewer outputs than inputs, so it cannot run in place: plan without `in_place`"
    );
    Ok(())
}
