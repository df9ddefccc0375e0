//! The trip that pads or crops the spectrum of a long line in its middle. It copies each run of bins.

use std::ops::Range;

use super::builder::{Builder, Ending};
use super::chain::Chain;
use super::coefficients::Coefficients;
use super::host_array::HostArray;
use super::step::Step;
use crate::problem::spectrum::{BinRun, Resizing, Spectrum};
use crate::{Reduction, Result};

#[derive(Clone, Copy)]
pub struct ResizedAxis {
    pub axis: usize,
    pub from: Spectrum,
    pub to: Spectrum,
}

/// Adds the trip, and returns the array that holds the result. `source` is first multiplied by the `window`.
/// The source of a half spectrum has to be a temporary, because a step may read only its real parts.
pub fn add_resizing(
    builder: &mut Builder<'_>,
    ResizedAxis { axis, from, to }: ResizedAxis,
    source: &HostArray,
    window: Option<&Coefficients>,
    ending: &Ending,
) -> Result<HostArray> {
    let (whole, Resizing { runs, added }) = (builder.whole, to.resized_from(from));
    let read = |bins: Range<usize>, step: usize| {
        let view = |array: &HostArray| array.restricted(axis, bins.clone()).stepped(axis, step);
        Chain::new(whole, view(source), &[]).multiply(window.map(|window| window.viewed(view)))
    };
    // Cropping to an even length adds two bins, which gives the new Nyquist bin.
    let nyquist_bin =
        added.map(|_| builder.add_temporary(&source.shape_with(axis, 1), true)).transpose()?;
    nyquist_bin.iter().chain([source]).for_each(|array| builder.keep_out_of_output(array));
    let target = builder.separate_target(&source.shape_with(axis, to.bins()), true, ending)?;

    let mut steps = Vec::new();
    for run in runs.iter().filter(|run| run.count > 0) {
        let bins = run.from..run.from + run.count;
        let chain = match added.zip(nyquist_bin.as_ref()) {
            Some((added, sum)) if added.to == run.to => {
                let (first, last) = (run.from.min(added.from), run.from.max(added.from));
                let pair = read(first..last + 1, last - first).copy(true, 1.0);
                steps.push(pair.finish_with_reduction(sum, axis, Reduction::Sum));
                Chain::new(whole, sum.clone(), &[])
            }
            // This bin of a cropped half spectrum is the sum of itself and its conjugate.
            _ if to.is_halved && 2 * run.to == to.length && to.length < from.length => {
                Chain::new(whole, source.restricted(axis, bins).real_parts(), &[])
            }
            _ => read(bins, 1),
        };
        let stored = target.restricted(axis, run.to..run.to + run.count);
        steps.push(chain.copy(true, ending.scale * run.weight).finish(&stored));
    }
    for gap in gaps(&runs, to.bins()) {
        let shape = source.shape_with(axis, gap.len());
        steps.push(fill_with_zeros(builder, &shape, &target.restricted(axis, gap)));
    }
    builder.add_trip(steps);
    Ok(HostArray::plain(target.place, target.layout))
}

/// Returns the ranges of the target's `bins` that no run covers.
fn gaps(runs: &[BinRun], bins: usize) -> impl Iterator<Item = Range<usize>> {
    let runs = runs.iter().filter(|run| run.count > 0);
    let starts = [0].into_iter().chain(runs.clone().map(|run| run.to + run.count));
    let ends = runs.map(|run| run.to).chain([bins]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty())
}

/// The zeros go through the device, because the target may have a form, a conversion or a callback.
fn fill_with_zeros(builder: &Builder<'_>, shape: &[usize], target: &HostArray) -> Step {
    let ones = HostArray::ones(builder.whole.precision, shape);
    Chain::new(builder.whole, ones, &[]).copy(true, 0.0).finish(target)
}
