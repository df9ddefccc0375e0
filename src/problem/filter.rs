//! The small problems that prepare a convolution's filter.

use super::convolution::Convolution;
use super::description::{Description, Kind};
use super::validated::Problem;
use super::validation::{filter_transform, validate_any_rank};
use crate::side::Io;
use crate::{Precision, Result};

/// Returns the inverse FFT that recovers the filter's taps, if the caller gives the filter as a
/// spectrum. Otherwise, and if `problem` is not a convolution, it returns `None`.
pub fn spectrum_to_taps(problem: &Problem) -> Option<Problem> {
    let convolution = problem.operation.convolution()?;
    convolution.spectrum.as_ref()?;
    let taps = &convolution.taps;
    let is_complex = taps.element().is_complex();
    let transform = filter_transform(taps.shape(), is_complex, &problem.axes, problem.precision);
    Some(validate_any_rank(&transform).expect("the filter was validated with its convolution"))
}

/// Returns a problem whose sides are packed arrays with these shapes and the element type of the
/// filter's taps. It gives the passes that prepare a filter their input and output.
pub fn filter_arrays(
    convolution: &Convolution,
    shapes: Io<&[usize]>,
    precision: Precision,
) -> Result<Problem> {
    let is_complex = convolution.taps.element().is_complex();
    let copy = |shape: &[usize]| {
        let description = Description::new(Kind::Copy { is_complex }, shape);
        validate_any_rank(&Description { precision, ..description })
    };
    Ok(Problem { output: copy(shapes.output)?.output, ..copy(shapes.input)? })
}
