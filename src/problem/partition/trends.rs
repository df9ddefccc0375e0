//! Finds the trend of each frame of an STFT, if a frame does not fit the device.

use super::builder::Builder;
use super::chain::Chain;
use super::coefficients::{Coefficients, Formula};
use super::host_array::HostArray;
use crate::problem::stft::Frames;
use crate::window::{Weights, ramp_norm_squared};
use crate::{Reduction, Result, Window};

/// Adds the trips that compute the trends of the frames in `framed`, whose last axis has their samples. Returns the arrays
/// that remove the trends when they are added.
pub fn add_trends(
    builder: &mut Builder<'_>,
    framed: &HostArray,
    frames: &Frames,
) -> Result<Vec<Coefficients>> {
    let (shape, samples, mut trends) = (framed.shape(), frames.segment, Vec::new());
    if frames.trend_count() > 0 {
        let means = add_sums(builder, framed, &[], None, -1.0 / samples as f64)?;
        trends.push(Coefficients::stored(&means, shape));
    }
    if frames.trend_count() > 1 {
        let ramp = Formula::window(Window(Weights::Ramp), samples);
        let ramp = Coefficients::along(shape.len() - 1, shape, builder.whole.precision, ramp);
        // A large mean would hide the slope in rounding errors, so it is removed first.
        let mut slopes =
            add_sums(builder, framed, &trends, Some(&ramp), -1.0 / ramp_norm_squared(samples))?;
        slopes.layout = slopes.layout.broadcast_to(shape);
        let ramps = builder.add_temporary(shape, true)?;
        builder.add_trip([Chain::new(builder.whole, slopes, &[]).multiply([ramp]).finish(&ramps)]);
        trends.push(Coefficients::stored(&ramps, shape));
    }
    Ok(trends)
}

/// Returns the sum of `(lines + addends) * weights` along the last axis, times `scale`. Each line is cut into rows
/// of about the square root of its length. One step sums each row, and another sums their results.
fn add_sums(
    builder: &mut Builder<'_>,
    lines: &HostArray,
    addends: &[Coefficients],
    weights: Option<&Coefficients>,
    scale: f64,
) -> Result<HostArray> {
    let (whole, axis) = (builder.whole, lines.shape().len() - 1);
    let length = lines.shape()[axis];
    let (width, full_rows) = (length.isqrt(), length / length.isqrt());
    let row_sums = builder.add_temporary(&lines.shape_with(axis, length.div_ceil(width)), true)?;
    let sums = builder.add_temporary(&lines.shape_with(axis, 1), true)?;
    let sum_rows = |first: usize, rows: usize, columns: usize| {
        let view = |array: &HostArray| {
            let rest = array.restricted(axis, first * width..length);
            rest.with_split_axis(axis, [rows, columns], [width, 1])
        };
        let target = row_sums.restricted(axis, first..first + rows);
        Chain::new(whole, view(lines), &[])
            .plus(addends.iter().map(|addends| addends.viewed(view)))
            .multiply(weights.map(|weights| weights.viewed(view)))
            .copy(true, 1.0)
            .finish_with_reduction(
                &target.with_split_axis(axis, [rows, 1], [1, 1]),
                axis + 1,
                Reduction::Sum,
            )
    };
    let mut steps = vec![sum_rows(0, full_rows, width)];
    let rest = length % width;
    steps.extend((rest > 0).then(|| sum_rows(full_rows, 1, rest)));
    let total = Chain::new(whole, row_sums.clone(), &[]).copy(true, scale);
    steps.push(total.finish_with_reduction(&sums, axis, Reduction::Sum));
    builder.add_trip(steps);
    Ok(sums)
}
