//! Runs all checks in order, and assembles the problem from their results.

use super::axes::{Domain, checked_bases, checked_centered_axes, checked_domain};
use super::bounds::{check_ranks, check_size};
use super::convolution::checked_convolution;
use super::formats::{check_conversion, checked_texels};
use super::layouts::{check_in_place_options, check_outputs_are_distinct, checked_layouts};
use super::pointwise::{check_conjugation, checked_callback, checked_scale, checked_windows};
use super::stft::check_stft;
use super::stft_coverage::check_stft_is_invertible;
use crate::Result;
use crate::error::error;
use crate::problem::description::{Description, Kind};
use crate::problem::layout::Layout;
use crate::problem::norm::Norm;
use crate::problem::operation::Operation;
use crate::problem::validated::{Problem, SideFormat};
use crate::side::{Io, Side};
use crate::storage::Conversion;

/// Checks a description, and fills in its defaults.
pub fn validate(description: &Description) -> Result<Problem> {
    if let Some(conflict) = description.conflict {
        return Err(error!(InvalidTransform, "{conflict}"));
    }
    check_ranks(description)?;
    validate_any_rank(description)
}

/// Validates without the limit on rank. The descriptions that the library derives for a filter need
/// this, because their shape includes the axis of `batch`.
pub fn validate_any_rank(description: &Description) -> Result<Problem> {
    check_stft(description)?;
    let mut domain = checked_domain(description)?;
    let bases = checked_bases(description, &domain)?;
    check_size(&domain, &bases)?;
    check_stft_is_invertible(description)?;
    check_in_place_options(description)?;
    let convolution = checked_convolution(description, &domain)?;
    let centered = checked_centered_axes(description, &domain)?;
    let layouts = checked_layouts(description, &domain, &centered, convolution.as_ref())?;
    if let Some(convolution) = &convolution {
        domain.shape = convolution.broadcast_shape(&domain.shape);
        check_size(&domain, &bases)?;
    }
    check_outputs_are_distinct(description, &layouts.output)?;
    let formats = checked_formats(description, &domain, &layouts)?;
    let scale = checked_scale(description, &domain, &bases)?;
    let windows = checked_windows(description, &domain, &layouts.input)?;
    check_conversion(description)?;
    check_conjugation(description)?;

    let operation = match description.kind {
        Kind::Fourier(kind) => Operation::Fourier { kind, centered, windows },
        Kind::Trig { is_inverse, .. } => {
            let is_orthogonal = description.norm == Norm::Ortho;
            Operation::Trig { bases, is_inverse, is_orthogonal, windows }
        }
        Kind::Convolution { .. } => {
            Operation::Convolution(convolution.expect("this kind has a filter"))
        }
        Kind::Stft { kind, ref stft } => Operation::Stft { kind, centered, frames: stft.frames() },
    };
    let mut problem = Problem {
        operation,
        precision: description.precision,
        scale,
        shape: domain.shape,
        axes: domain.axes,
        input: layout_in_memory(layouts.input, &formats.input),
        output: layout_in_memory(layouts.output, &formats.output),
        formats,
        placement: description.placement,
        overwrite_input: description.overwrite_input,
        max_scratch_bytes: description.max_scratch_bytes,
        is_batch_invariant: description.is_batch_invariant && description.has_batch(),
        dynamic_axes: Vec::new(),
        start_index: Vec::new(),
    };
    if problem.precision.is_emulated() {
        scale_up_at_load(&mut problem);
    }
    // `Plan::with_batch` can shorten the outermost batch axis, unless it is a texture's channels.
    let outermost = problem.batch_axes().next();
    problem.dynamic_axes.extend(outermost.filter(|&axis| Some(axis) != problem.channel_axis()));
    Ok(problem)
}

/// Moves the power of two in a large scale factor to the input's conversion, which is exact.
///
/// The results between passes are stored as f64. With the factor applied first, they do not
/// underflow while the final results are in range.
fn scale_up_at_load(problem: &mut Problem) {
    let identity = Conversion { scale: 1.0, offset: 0.0 };
    let Conversion { scale, offset } = problem.formats.input.conversion.unwrap_or(identity);
    let largest_factor = f64::MAX / 4.0 / scale.abs().max(offset.abs());
    let exponent = problem.scale.abs().min(largest_factor).log2().floor().min(1023.0);
    if exponent >= 1.0 {
        let factor = 2.0_f64.powi(exponent as i32);
        problem.formats.input.conversion =
            Some(Conversion { scale: scale * factor, offset: offset * factor });
        problem.scale /= factor;
    }
}

fn checked_formats(
    description: &Description,
    domain: &Domain,
    layouts: &Io<Layout>,
) -> Result<Io<SideFormat>> {
    let texels = Io::try_from_fn(|side| checked_texels(description, domain, side, &layouts[side]))?;
    Io::try_from_fn(|side: Side| {
        Ok(SideFormat {
            storage: description.sides[side].storage,
            texels: texels[side].clone(),
            conversion: description.sides[side].conversion,
            is_conjugated: description.conjugates_spectrum
                && side == description.kind.spectrum_side(),
            form: description.sides[side].form,
            callback: checked_callback(description, side, &layouts[side])?,
        })
    })
}

/// Gives a side a span of 0 if it has no buffer, because it is a texture or a callback replaces it.
fn layout_in_memory(layout: Layout, format: &SideFormat) -> Layout {
    let is_replaced = format.callback.as_ref().is_some_and(|callback| callback.replaces_buffer);
    if is_replaced || format.texels.is_some() { layout.without_memory() } else { layout }
}
