//! Checks the settings of a short-time Fourier transform.

use super::bounds::{MAX_LENGTH, MAX_POINTS};
use crate::error::ensure;
use crate::problem::description::{Description, Kind, Placement};
use crate::problem::norm::Norm;
use crate::problem::stft::{Scaling, Stft};
use crate::side::Side;
use crate::{Boundary, Result};

/// Checks an STFT's settings, and that it has no option that contradicts them. Other kinds pass.
pub fn check_stft(description: &Description) -> Result<()> {
    let Kind::Stft { kind, stft } = &description.kind else { return Ok(()) };
    check_lengths(stft)?;
    check_window(stft)?;
    check_scaling(stft)?;
    check_not_called("axes", description.axes.as_deref() != Some(&[1]))?;
    check_not_called("window", !description.windows.is_empty())?;
    for side in Side::both() {
        check_not_called(&format!("{side}_shape"), description.sides[side].shape.is_some())?;
    }
    check_not_called("normalize", description.norm != Norm::None)?;
    ensure!(
        stft.detrend.is_none() || !kind.is_inverse(),
        InvalidTransform,
        "an inverse STFT cannot restore the trends that `Stft::detrend` removes: plan it without that"
    );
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
    let (Stft { samples, segment, fft_length, boundary, .. }, hop) = (stft, stft.hop_length());
    ensure!(
        (1..=MAX_LENGTH).contains(&hop) && (1..=*fft_length).contains(segment),
        InvalidTransform,
        "the STFT's hop, segment and FFT length are {hop}, {segment} and {fft_length}: each has to be from 1 to {MAX_LENGTH}, and the FFT length at least the segment"
    );
    ensure!(
        *samples as u64 <= MAX_POINTS && *samples <= usize::MAX / 2 && *fft_length <= MAX_LENGTH,
        Unsupported,
        "the STFT has {samples} samples and an FFT length of {fft_length}, but a plan takes at most {MAX_POINTS} and {MAX_LENGTH}: take the signal in parts"
    );
    ensure!(*samples > 0, InvalidTransform, "the STFT has no samples: give at least 1");
    let to_reflect = if *boundary == Boundary::Odd { stft.lead() + 1 } else { 1 };
    let to_fill_a_frame = segment - 2 * stft.lead();
    let min_samples = to_reflect.max(to_fill_a_frame);
    ensure!(
        *samples >= min_samples || stft.part.is_some(),
        InvalidTransform,
        "the STFT has {samples} samples, but segments of {segment} with `Boundary::{boundary:?}` need at least {min_samples}: use a shorter segment"
    );
    Ok(())
}

fn check_window(Stft { window, window_length, segment, .. }: &Stft) -> Result<()> {
    ensure!(
        (1..=*segment).contains(window_length),
        InvalidTransform,
        "`Stft::window_length` is {window_length}: give a length from 1 to the segment's {segment}"
    );
    let covered = if window_length < segment { "`window_length` is" } else { "a segment has" };
    ensure!(
        window.length().is_none_or(|weights| weights == *window_length),
        InvalidTransform,
        "the window is {window:?} weights, but {covered} {window_length} samples"
    );
    ensure!(
        window.is_finite(),
        InvalidTransform,
        "the window has a weight that is NaN or infinite: give finite weights"
    );
    window.check()
}

fn check_scaling(stft: &Stft) -> Result<()> {
    if let Scaling::Density { sample_rate: rate } = stft.scaling {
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
