//! Checks the settings of a short-time Fourier transform.

use super::bounds::MAX_LENGTH;
use crate::Result;
use crate::error::ensure;
use crate::problem::description::{Description, Kind, Placement};
use crate::problem::norm::Norm;
use crate::problem::stft::{Boundary, Stft};
use crate::side::Side;

/// Checks an STFT's settings, and that it has no option that contradicts them. Other kinds pass.
pub fn check_stft(description: &Description) -> Result<()> {
    let Kind::Stft { kind, stft } = &description.kind else { return Ok(()) };
    check_lengths(stft)?;
    check_scaling(stft)?;
    check_not_called("axes", description.axes.as_deref() != Some(&[1]))?;
    check_not_called("window", !description.windows.is_empty())?;
    for side in Side::both() {
        check_not_called(&format!("{side}_shape"), description.sides[side].shape.is_some())?;
    }
    check_not_called("normalize", description.norm != Norm::None)?;
    ensure!(
        description.placement != Placement::InPlace,
        InvalidTransform,
        "an STFT's frames overlap, so it cannot run in place: plan without `in_place`"
    );
    ensure!(
        !description.is_centered || !kind.has_half_spectrum(),
        InvalidTransform,
        "the STFT of a real signal has no negative frequencies to centre: use `stft_complex`, or plan without `centered`"
    );
    Ok(())
}

fn check_not_called(method: &str, was_called: bool) -> Result<()> {
    ensure!(
        !was_called,
        InvalidTransform,
        "`Transform::{method}` does not suit an STFT, whose frames and scaling its `Stft` describes"
    );
    Ok(())
}

fn check_lengths(stft: &Stft) -> Result<()> {
    let Stft { samples, segment, hop, fft_length, boundary, .. } = *stft;
    ensure!(
        (1..=segment).contains(&hop) && segment <= fft_length,
        InvalidTransform,
        "the STFT's hop, segment and FFT length are {hop}, {segment} and {fft_length}: each has to be at least 1, and at least the one before"
    );
    ensure!(
        stft.extended_length().saturating_add(fft_length) <= MAX_LENGTH,
        Unsupported,
        "the STFT has {samples} samples and an FFT length of {fft_length}, but kernels index at most {MAX_LENGTH} together: take the signal in parts"
    );
    ensure!(samples > 0, InvalidTransform, "the STFT has no samples: give at least 1");
    let to_reflect = if boundary == Boundary::Even { stft.lead() + 1 } else { 1 };
    let to_fill_a_frame = segment - 2 * stft.lead();
    let min_samples = to_reflect.max(to_fill_a_frame);
    ensure!(
        samples >= min_samples,
        InvalidTransform,
        "the STFT has {samples} samples, but segments of {segment} with `Boundary::{boundary:?}` need at least {min_samples}: use a shorter segment"
    );
    ensure!(
        stft.window.length().is_none_or(|weights| weights == segment),
        InvalidTransform,
        "the window is {:?} weights, but a segment has {segment} samples",
        stft.window
    );
    Ok(())
}

fn check_scaling(stft: &Stft) -> Result<()> {
    if let Some(rate) = stft.sample_rate {
        ensure!(
            rate.is_normal() && rate > 0.0,
            InvalidTransform,
            "`Stft::density` has a sample rate of {rate}: give a positive, finite one"
        );
    }
    ensure!(
        stft.gain().is_normal(),
        InvalidTransform,
        "the STFT's scale factor would divide by {:e}, which its window's weights come to: give finite weights that neither cancel nor underflow",
        stft.gain()
    );
    Ok(())
}
