//! Any transform along an axis whose lines do not fit the device, as one or two plain transforms of those lines.

use super::builder::{Builder, Ending};
use super::coefficients::{Coefficients, Formula};
use super::host_array::HostArray;
use super::line_formula::LineFormula;
use super::long_line::add_long_line;
use super::resizing::{ResizedAxis, add_resizing};
use crate::Result;
use crate::problem::operation::RoundTrip;
use crate::problem::round_trip::{Half, half_of_round_trip};
use crate::problem::validated::Problem;
use crate::side::Side;

/// Applies `transform` along one axis of `source`, and returns the array that holds the result.
pub fn add_long_axis(
    builder: &mut Builder<'_>,
    transform: &Problem,
    axis: usize,
    source: HostArray,
    ending: &Ending,
) -> Result<HostArray> {
    if let Some(round_trip) = transform.operation.round_trip() {
        let [forward, inverse] = halves(transform, round_trip, axis);
        let spectrum = add_long_axis(builder, &forward, axis, source, &Ending::TEMPORARY)?;
        return add_long_axis(builder, &inverse, axis, spectrum, ending);
    }
    let mut line = LineFormula::new(transform, axis)?;
    // `own` is the spectrum of the transform itself, and `callers` is the padded or cropped one in memory.
    let Some((own, callers)) = transform.resized_spectra(axis) else {
        return add_long_line(builder, &line, source, ending);
    };
    if line.is_inverse {
        let resized = ResizedAxis { axis, from: callers, to: own };
        let spectrum = resize_input(builder, &mut line, resized, source)?;
        add_long_line(builder, &line, spectrum, ending)
    } else {
        line.results = if own.is_halved { own.bins().min(callers.bins()) } else { own.bins() };
        let spectrum = add_long_line(builder, &line, source, &Ending::TEMPORARY)?;
        let resized = ResizedAxis { axis, from: own, to: callers };
        add_resizing(builder, resized, &spectrum, None, ending)
    }
}

/// Returns the forward and the inverse transform of a round trip along one axis. A resizing can cost a trip, so
/// only the inverse has one. The forward transform of a real line just leaves out the bins that are not needed.
fn halves(transform: &Problem, round_trip: &RoundTrip, axis: usize) -> [Problem; 2] {
    let unresized = RoundTrip { resampled: Vec::new(), ..round_trip.clone() };
    let [mut forward, inverse] = [Side::Input, Side::Output].map(|side| {
        let half =
            Half { side, axes: &[axis], chunk: &transform.shape, is_spectrum_in_output: false };
        half_of_round_trip(transform, &unresized, &half)
    });
    if forward.operation.has_half_spectrum() {
        forward.output = forward.output.truncated(axis, inverse.points(Side::Input, axis));
    }
    [forward, inverse]
}

/// Returns the spectrum that `line` reads in place of `source`, and adapts the weights of the line to it.
fn resize_input(
    builder: &mut Builder<'_>,
    line: &mut LineFormula,
    resized: ResizedAxis,
    source: HostArray,
) -> Result<HostArray> {
    let (ResizedAxis { axis, from, to }, weights) = (resized, &mut line.amplitudes.input);
    if to.is_halved {
        // No bin of a halved spectrum moves, so this needs no trip.
        let weighted = to.resized_from(from).runs.into_iter().filter(|run| run.weight != 1.0);
        weights.exceptions.extend(weighted.map(|run| (run.to, run.weight)));
        return Ok(source.restricted(axis, 0..source.shape()[axis].min(to.bins())));
    }
    // A window spans the caller's bins, so it comes before they are moved.
    let window = weights.window.take().map(|(window, length)| {
        let formula = Formula::window(window, length);
        Coefficients::along(axis, source.shape(), builder.whole.precision, formula)
    });
    add_resizing(builder, resized, &source, window.as_ref(), &Ending::TEMPORARY)
}
