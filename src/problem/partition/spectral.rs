//! The operations that change a spectrum between a forward and an inverse transform.

use super::builder::{Builder, Ending};
use super::coefficients::{Amplitudes, Coefficients, Formula};
use super::groups::{Group, groups};
use super::host_array::{HostArray, Place};
use super::separable::{add_group, add_separable};
use crate::Result;
use crate::integers::next_smooth;
use crate::problem::convolution::{Convolution, Mode};
use crate::problem::filter::spectrum_to_taps;
use crate::problem::layout::Layout;
use crate::problem::operation::{FourierKind, Operation, RoundTrip};
use crate::problem::round_trip::{Half, half_of_round_trip};
use crate::problem::validated::Problem;
use crate::side::Side;

/// Adds a round trip that has a callback. Both directions share the trip of the last group, unless that is
/// a long axis or the only group.
pub fn add_round_trip(
    builder: &mut Builder<'_>,
    round_trip: &RoundTrip,
    ending: &Ending,
) -> Result<HostArray> {
    let whole = builder.whole;
    let shared = match &groups(builder.group_rule, whole)[..] {
        [_, .., Group::Axes(axes)] => axes.clone(),
        _ => Vec::new(),
    };
    let axes = Vec::from_iter(whole.axes.iter().copied().filter(|axis| !shared.contains(axis)));
    let half = |side| {
        half_of_round_trip(
            whole,
            round_trip,
            &Half { side, axes: &axes, chunk: &whole.shape, is_spectrum_in_output: false },
        )
    };
    let of_spectrum = match shared.is_empty() {
        true => Ending {
            scale: round_trip.spectrum_scale,
            callback: round_trip.callback.clone(),
            ..Ending::TEMPORARY
        },
        false => Ending::TEMPORARY,
    };
    let mut spectrum = add_separable(builder, &half(Side::Input), builder.input(), &of_spectrum)?;
    if !shared.is_empty() {
        spectrum = add_group(builder, whole, &shared, spectrum, &Ending::TEMPORARY)?;
    }
    let ending = Ending { scale: ending.scale / of_spectrum.scale, ..ending.clone() };
    add_separable(builder, &half(Side::Output), spectrum, &ending)
}

/// Adds a convolution as the product of two whole spectra. It suits any mode, and a filter of any size.
pub fn add_convolution(
    builder: &mut Builder<'_>,
    convolution: &Convolution,
    ending: &Ending,
) -> Result<HostArray> {
    let whole = builder.whole;
    let mut shape = whole.shape.clone();
    whole
        .axes
        .iter()
        .for_each(|&axis| shape[axis] = padded_length(convolution, axis, whole.shape[axis]));
    let is_complex = convolution.taps.element().is_complex();
    let kind = if is_complex { FourierKind::C2c { inverse: false } } else { FourierKind::R2c };

    let filter = add_filter_spectrum(builder, convolution, kind, &shape)?;
    let signal = HostArray { layout: whole.input.broadcast_to(&whole.shape), ..builder.input() };
    let forward = fourier(whole, kind, &shape, &signal.layout)?;
    let coefficients = vec![Coefficients::stored(&filter, forward.output.shape())];
    let product =
        add_separable(builder, &forward, signal, &Ending { coefficients, ..Ending::TEMPORARY })?;
    let mut inverse = Problem {
        operation: Operation::plain_fourier(kind.opposite()),
        input: product.layout.clone(),
        output: whole.output.clone(),
        ..forward
    };
    let (axis, factor) = (whole.axes[0], convolution.decimation);
    if factor == 1 {
        return add_separable(builder, &inverse, product, ending);
    }
    // A temporary gets the results without decimation, and a strided view picks those that are kept.
    let all = product.shape_with(axis, (whole.output.shape()[axis] - 1) * factor + 1);
    inverse.output = whole.output.packed_like(whole.precision.element(is_complex), &all)?;
    let ending = Ending { scale: ending.scale, ..Ending::TEMPORARY };
    Ok(add_separable(builder, &inverse, product, &ending)?.stepped(axis, factor))
}

/// Returns the spectrum that the signal's is multiplied by. It includes the normalisation, and phases that
/// move the first result of the mode to index 0.
fn add_filter_spectrum(
    builder: &mut Builder<'_>,
    convolution: &Convolution,
    kind: FourierKind,
    shape: &[usize],
) -> Result<HostArray> {
    let whole = builder.whole;
    let mut taps = HostArray::plain(Place::Filter, convolution.filter_layout().clone());
    if let Some(to_taps) = spectrum_to_taps(whole) {
        taps = add_separable(
            builder,
            &to_taps,
            taps,
            &Ending { scale: to_taps.scale, ..Ending::TEMPORARY },
        )?;
    }
    // A correlation needs the conjugate of the spectrum. That comes last, so the phases are conjugated too.
    let conjugates = convolution.correlates;
    let forward = fourier(whole, kind, shape, &taps.layout)?;
    let shift = |&axis: &usize| {
        let first_kept = convolution.kept(axis, whole.shape[axis]).start as i128;
        let is_reversed = convolution.correlates && convolution.mode != Mode::Circular;
        let first = first_kept - if is_reversed { taps.shape()[axis] as i128 - 1 } else { 0 };
        let formula = Formula::polynomial(
            shape[axis],
            [0, if conjugates { first } else { -first }, 0],
            Amplitudes::ONES,
        );
        (!formula.is_one())
            .then(|| Coefficients::along(axis, forward.output.shape(), whole.precision, formula))
    };
    let ending = Ending {
        scale: whole.axes.iter().map(|&axis| 1.0 / shape[axis] as f64).product(),
        coefficients: whole.axes.iter().filter_map(shift).collect(),
        conjugates,
        ..Ending::TEMPORARY
    };
    add_separable(builder, &forward, taps, &ending)
}

/// Returns the length at which no result that the mode keeps wraps around.
fn padded_length(convolution: &Convolution, axis: usize, length: usize) -> usize {
    match convolution.mode {
        Mode::Circular => length,
        _ => next_smooth(convolution.min_padded_length(axis, length)),
    }
}

/// Returns the forward transform of `input`, which is padded to `padded` along the transformed axes.
fn fourier(
    whole: &Problem,
    kind: FourierKind,
    padded: &[usize],
    input: &Layout,
) -> Result<Problem> {
    let mut shape = input.shape().to_vec();
    whole.axes.iter().for_each(|&axis| shape[axis] = padded[axis]);
    let mut forward = Problem {
        operation: Operation::plain_fourier(kind),
        shape,
        input: input.clone(),
        ..whole.clone()
    };
    let bins = Vec::from_iter((0..padded.len()).map(|axis| forward.points(Side::Output, axis)));
    forward.output = whole.output.packed_like(whole.precision.complex(), &bins)?;
    Ok(forward)
}
