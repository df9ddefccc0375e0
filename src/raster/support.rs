//! The features that the raster engine does not have.

use crate::problem::{Frames, Operation, Problem};
use crate::side::Side;
use crate::{Boundary, Precision};

/// Returns the first feature of the problem that needs compute shaders, with the remedy.
pub fn missing_feature(problem: &Problem) -> Option<(&'static str, &'static str)> {
    let operation = &problem.operation;
    let any_axis = |test: &dyn Fn(usize) -> bool| problem.axes.iter().any(|&axis| test(axis));
    let is_reflected_twice = |frames: &Frames| {
        frames.boundary == Boundary::Even
            && !operation.is_inverse()
            && problem.input.shape().last() <= Some(&frames.lead)
    };
    let has_other_ends = |frames: &Frames| {
        frames.boundary == Boundary::Odd && !operation.is_inverse() || is_reflected_twice(frames)
    };
    let on_the_host = "do that step on the host";
    let features = [
        (problem.precision != Precision::Single, "f64", "use `Precision::Single`"),
        (!problem.all_callbacks().is_empty(), "a callback", "do its work on the host"),
        (
            !problem.has_plain_formats(),
            "a small type, a conversion, a plane or a texture",
            "convert to interleaved f32 on the host",
        ),
        (
            problem.formats.input.is_complex != operation.is_complex().input,
            "`real_input`",
            "convert to complex numbers on the host",
        ),
        (
            matches!(operation, Operation::RoundTrip(_)),
            "a round trip",
            "plan its two transforms separately",
        ),
        (matches!(operation, Operation::ChirpZ { .. }), "a chirp-z transform", "use a padded C2C"),
        (
            problem.reduction.is_some() || problem.pair_axis.is_some(),
            "a reduction or a cross spectrum",
            on_the_host,
        ),
        (
            any_axis(&|axis| operation.resized_length(axis).is_some()),
            "`resize_spectrum`",
            on_the_host,
        ),
        (
            any_axis(&|axis| problem.is_resized(Side::Output, axis)),
            "`output_shape`",
            "crop the result on the host",
        ),
        (operation.is_signal_centered(), "`centered_signal`", on_the_host),
        (
            operation.convolution().is_some_and(|convolution| convolution.decimation > 1),
            "`decimate`",
            on_the_host,
        ),
        (
            operation.frames().is_some_and(|frames| frames.detrend.is_some()),
            "`Stft::detrend`",
            on_the_host,
        ),
        (
            operation.frames().is_some_and(has_other_ends),
            "an odd boundary, or a reflection that is longer than the signal,",
            "extend the signal on the host",
        ),
    ];
    features
        .into_iter()
        .find(|(is_used, ..)| *is_used)
        .map(|(_, feature, remedy)| (feature, remedy))
}
