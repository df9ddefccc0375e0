//! Runs all checks in order, and assembles the problem from their results.

use super::axes::{Domain, checked_bases, checked_centered_axes, checked_domain};
use super::bounds::{check_ranks, check_size};
use super::callbacks::checked_callbacks;
use super::chirp_z::check_chirp_z;
use super::convolution::checked_convolution;
use super::formats::{check_conversion, checked_texels};
use super::layouts::{
    Reshaping, check_in_place_options, check_outputs_are_distinct, checked_layouts,
};
use super::pointwise::{check_conjugation, checked_scale, checked_windows, round_trip_gain};
use super::reduction::{check_cross_spectrum, checked_reduction};
use super::resizing::checked_resized_axes;
use super::stft::check_stft;
use super::stft_coverage::check_stft_is_invertible;
use crate::callbacks::Callback;
use crate::error::error;
use crate::problem::convolution::Convolution;
use crate::problem::description::{Description, Kind};
use crate::problem::layout::Layout;
use crate::problem::norm::Norm;
use crate::problem::operation::{Operation, RoundTrip};
use crate::problem::validated::{Problem, SideFormat};
use crate::side::Io;
use crate::storage::Conversion;
use crate::{Basis, Result, Window};

/// The validated options, from which each kind of operation takes its own.
#[derive(Default)]
struct Options {
    bases: Vec<(usize, Basis)>,
    centered: Vec<usize>,
    resized: Vec<(usize, usize)>,
    windows: Vec<(usize, Window)>,
    convolution: Option<Convolution>,
    spectrum_callback: Option<Callback>,
}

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
    check_size(&domain.shape)?;
    check_stft_is_invertible(description)?;
    check_chirp_z(description, &domain)?;
    check_in_place_options(description)?;
    check_cross_spectrum(description)?;
    let reduction = checked_reduction(description, &domain)?;
    let convolution = checked_convolution(description, &domain)?;
    let centered = checked_centered_axes(description, &domain)?;
    let resized = checked_resized_axes(description, &domain)?;
    let reshaping =
        Reshaping { centered: &centered, resized: &resized, convolution: convolution.as_ref() };
    let layouts = checked_layouts(description, &domain, &reshaping)?;
    if let Some(convolution) = &convolution {
        domain.shape = convolution.broadcast_shape(&domain.shape);
        check_size(&domain.shape)?;
        // A bank of filters may have made the reduced axis empty.
        checked_reduction(description, &domain)?;
    }
    check_outputs_are_distinct(description, &layouts.output)?;
    let (mut formats, spectrum_callback) = checked_formats(description, &domain, &layouts)?;
    for &axis in convolution.iter().flat_map(|convolution| &convolution.broadcast_axes) {
        // Every filter of a bank reads the same element of the input.
        if let Some(stride) = formats.input.numbering.strides.get_mut(axis) {
            *stride = 0;
        }
    }
    let scale = checked_scale(description, &domain, &bases)?;
    let windows = checked_windows(description, &domain, &layouts.input)?;
    check_conversion(description)?;
    check_conjugation(description)?;

    let options = Options { bases, centered, resized, windows, convolution, spectrum_callback };
    let reduces_batch = reduction.is_some_and(|(axis, _)| axis == 0);
    let mut problem = Problem {
        operation: operation(description, &description.kind, &domain, options),
        precision: description.precision,
        scale,
        shape: domain.shape,
        axes: domain.axes,
        reduction,
        pair_axis: description.pair_axis(),
        input: layout_in_memory(layouts.input, &formats.input),
        output: layout_in_memory(layouts.output, &formats.output),
        formats,
        placement: description.placement,
        overwrite_input: description.overwrite_input,
        max_scratch_bytes: description.max_scratch_bytes,
        is_batch_invariant: description.is_batch_invariant
            && description.has_batch()
            && !reduces_batch,
        is_streamed: description.is_streamed,
        stream_position: 0,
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

fn operation(
    description: &Description,
    kind: &Kind,
    domain: &Domain,
    options: Options,
) -> Operation {
    let Options { bases, centered, resized, windows, convolution, spectrum_callback } = options;
    match *kind {
        Kind::Fourier(kind) => {
            let is_signal_centered = description.is_signal_centered;
            Operation::Fourier { kind, centered, is_signal_centered, resized, windows }
        }
        Kind::Trig { is_inverse, .. } => {
            let is_orthogonal = description.norm == Norm::Ortho;
            Operation::Trig { bases, is_inverse, is_orthogonal, windows }
        }
        Kind::Convolution { .. } => {
            Operation::Convolution(convolution.expect("this kind has a filter"))
        }
        Kind::Stft { kind, ref stft } => {
            Operation::Stft { kind, centered, frames: stft.frames(kind.is_inverse()) }
        }
        Kind::RoundTrip { ref forward, .. } => Operation::RoundTrip(Box::new(RoundTrip {
            spectrum_scale: description.norm.factor(false, round_trip_gain(domain, &bases)),
            forward: operation(
                description,
                forward,
                domain,
                Options { bases, windows, ..Options::default() },
            ),
            callback: spectrum_callback,
            resampled: resized,
        })),
        Kind::ChirpZ(contour) => Operation::ChirpZ { contour, windows },
        Kind::Copy { is_complex } => Operation::Copy { is_complex },
    }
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

/// Returns the format of each side, and the callback of a round trip's spectrum.
fn checked_formats(
    description: &Description,
    domain: &Domain,
    layouts: &Io<Layout>,
) -> Result<(Io<SideFormat>, Option<Callback>)> {
    let mut texels =
        Io::try_from_fn(|side| checked_texels(description, domain, side, &layouts[side]))?;
    let mut callbacks = checked_callbacks(description, domain, layouts)?;
    let formats = Io::from_fn(|side| SideFormat {
        storage: description.sides[side].storage,
        texels: texels[side].take(),
        conversion: description.sides[side].conversion,
        is_conjugated: description.conjugates_spectrum && side == description.kind.spectrum_side(),
        form: description.sides[side].form,
        ..SideFormat::plain(description.has_complex_elements(side))
            .with_callback(callbacks.sides[side].take())
    });
    Ok((formats, callbacks.spectrum))
}

/// Gives a side a span of 0 if it has no buffer, because it is a texture or a callback replaces it.
fn layout_in_memory(layout: Layout, format: &SideFormat) -> Layout {
    let is_replaced = format.callback.as_ref().is_some_and(|callback| callback.replaces_buffer);
    if is_replaced || format.texels.is_some() { layout.without_memory() } else { layout }
}
