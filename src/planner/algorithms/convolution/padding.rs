//! Chooses the order of a convolution's axes, and how each is padded.

use super::config::{ConvolutionConfig, PaddedAxis};
use super::factors::FactorSearch;
use super::lengths::LengthSearch;
use crate::error::error;
use crate::planner::choice::{Choice, Padding};
use crate::planner::model::{CostModel, WithCost};
use crate::planner::subproblem::{Array, packed_bytes};
use crate::problem::{Convolution, Problem};
use crate::side::{Io, Side};
use crate::{Mode, Result};

/// The cost model chooses each padding, unless one of the `overrides` has another that is possible.
pub fn choose_config(
    problem: &Problem,
    convolution: &Convolution,
    cost_model: &CostModel,
    overrides: &[Choice],
) -> Result<ConvolutionConfig> {
    let mut axes = Vec::new();
    for search in length_searches(problem, convolution, cost_model) {
        let padding = overridden_padding(&search, overrides).or_else(|| search.best()).ok_or_else(|| {
            error!(Unsupported, "no kernels for this {problem} fit the device's workgroups: ask for the adapter's own limits")
        })?;
        axes.push(padded_axis(&search, padding));
    }
    let is_real = !problem.operation.is_complex().input;
    let config = ConvolutionConfig { is_real, axes, contiguous_axis: None };
    // `gather.rs` never copies the filter's spectrum. So a large spectrum keeps its lines contiguous,
    // because a strided line could span more than a binding.
    let spectrum = config.spectrum_shape(convolution.taps.shape());
    let max_bytes = cost_model.profile.limits.binding_bytes / 4;
    let is_small = packed_bytes(&spectrum, problem.precision.complex()) <= max_bytes;
    let contiguous_axis = contiguous_axis(problem, cost_model).filter(|_| is_small);
    Ok(ConvolutionConfig { contiguous_axis, ..config })
}

/// Returns the paddings that are possible for one level of a convolution.
pub fn all_paddings(
    problem: &Problem,
    cost_model: &CostModel,
    level: usize,
) -> Vec<WithCost<Padding>> {
    let convolution = problem.operation.convolution().expect("only a convolution has a padding");
    length_searches(problem, convolution, cost_model)[level].all()
}

fn overridden_padding(search: &LengthSearch<'_>, overrides: &[Choice]) -> Option<Padding> {
    let padding = overrides.iter().find_map(|choice| match choice {
        Choice::Padding(padding) if padding.level == search.passes.level => Some(padding),
        _ => None,
    })?;
    search.all().into_iter().map(|(_, possible)| possible).find(|possible| possible == padding)
}

/// Returns a search for each level.
fn length_searches<'a>(
    problem: &'a Problem,
    convolution: &'a Convolution,
    cost_model: &'a CostModel,
) -> Vec<LengthSearch<'a>> {
    let output = Array::of_side(problem, Side::Output, cost_model.profile.limits);
    let order = axis_order(problem, convolution, cost_model);
    let search = |(level, &axis): (usize, &usize)| LengthSearch {
        passes: FactorSearch {
            cost_model,
            precision: problem.precision,
            level,
            is_real: !problem.operation.is_complex().input && level == 0,
            is_last: level + 1 == order.len(),
            is_contiguous: Some(axis) == contiguous_axis(problem, cost_model),
            lines_per_texel: if level == 0 { output.storage_format.lines_per_texel() } else { 1 },
        },
        convolution,
        axis,
        length: problem.shape()[axis],
        is_streamed: problem.is_streamed,
    };
    order.iter().enumerate().map(search).collect()
}

fn contiguous_axis(problem: &Problem, cost_model: &CostModel) -> Option<usize> {
    let input = Array::of_side(problem, Side::Input, cost_model.profile.limits);
    // The steps of a stream share a filter, so even a step of one sample has to get the same result.
    let is_time = |axis| problem.is_streamed && problem.axes.contains(&axis);
    let long_axes =
        (0..problem.shape().len()).filter(|&axis| problem.shape()[axis] > 1 || is_time(axis));
    long_axes.min_by_key(|&axis| (input.stride(axis), !is_time(axis)))
}

/// Returns the axes in the order of their forward transforms. An axis with a single tap needs none.
///
/// The last axis does the most work, so a complex convolution puts its contiguous axis last. A real one
/// puts it first, where halving the data gains most. An axis that is too long for one kernel goes
/// first in any case, since only the first axis can use overlap-save.
fn axis_order(problem: &Problem, convolution: &Convolution, cost_model: &CostModel) -> Vec<usize> {
    let (shape, mut axes) = (problem.shape(), problem.axes.clone());
    axes.sort_by_key(|&axis| problem.input.strides()[axis]);
    let innermost = axes[0];
    axes.retain(|&axis| convolution.taps.shape()[axis] > 1);
    if axes.is_empty() {
        axes.push(innermost);
    }
    if problem.operation.is_complex().input {
        axes.reverse();
    }
    let longest = (0..axes.len()).max_by_key(|&i| shape[axes[i]]).unwrap_or(0);
    if shape[axes[longest]] > cost_model.profile.longest_unsliced_line(problem.precision) {
        axes[..=longest].rotate_right(1);
    }
    axes
}

/// Places the input and the output of an axis in its padded line.
fn padded_axis(search: &LengthSearch<'_>, padding: Padding) -> PaddedAxis {
    let LengthSearch { convolution, axis, length, .. } = *search;
    let Padding { factors, is_segmented, .. } = padding;
    let unshifted =
        PaddedAxis { decimation: convolution.decimation, ..PaddedAxis::new(axis, factors) };
    // A correlation's first kept result can have a negative lag, so its input is offset in the
    // padded line. For a convolution, the output is offset instead.
    let starts = |input, output| match convolution.correlates {
        true => Io::new(input, 0),
        false => Io::new(0, output),
    };
    if convolution.mode == Mode::Circular {
        return match unshifted.length() == length {
            true => unshifted,
            false => {
                PaddedAxis { starts: starts(length, length), period: Some(length), ..unshifted }
            }
        };
    }
    let first_kept = convolution.kept(axis, length).start;
    let zeros_before = search.taps() - 1 - first_kept;
    if !is_segmented {
        return PaddedAxis { starts: starts(zeros_before, first_kept), ..unshifted };
    }
    let overlap = search.segment_overlap(&unshifted.factors);
    let starts = if convolution.correlates {
        Io::new(zeros_before, 0)
    } else {
        Io::new(overlap - first_kept, overlap)
    };
    PaddedAxis { starts, hop: Some(unshifted.length() - overlap), ..unshifted }
}
