//! Checks what the caller says about the callbacks. Their WGSL is checked later, during code generation.

use super::axes::Domain;
use super::bounds::saturating_count;
use crate::callbacks::{Callback, CallbackSource, Function};
use crate::error::ensure;
use crate::problem::description::{Description, Kind, Placement};
use crate::problem::layout::Layout;
use crate::side::{Io, Side};
use crate::{Callbacks, Constant, Result};

#[derive(Default)]
pub struct CheckedCallbacks {
    pub sides: Io<Option<Callback>>,
    pub spectrum: Option<Callback>,
}

pub fn checked_callbacks(
    description: &Description,
    domain: &Domain,
    layouts: &Io<Layout>,
) -> Result<CheckedCallbacks> {
    let Some(callbacks) = &description.callbacks else { return Ok(CheckedCallbacks::default()) };
    check_functions(description, callbacks)?;
    let spectrum_shape = round_trip_spectrum_shape(description, domain);
    let source = checked_source(description, callbacks, layouts, spectrum_shape.clone())?;
    let of_side = |side: Side| {
        let Some(function) = &callbacks.functions[side] else { return Ok(None) };
        check_may_replace(description, side, function)?;
        let layout = &layouts[side];
        let is_complex = layout.element().is_complex() || layout.planes().is_some();
        let mut callback = checked_callback(&source, function, is_complex, layout.shape())?;
        if let Some(axis) = time_axis(description, domain) {
            callback.inner_shape = with_longest_signal(layout.shape(), axis).split_off(1);
            callback.stream_axis = description.is_streamed.then_some(axis);
        }
        Ok(Some(callback))
    };
    let of_spectrum = |(name, shape): (&String, Vec<usize>)| {
        let function = Function { name: name.clone(), replaces_buffer: false };
        checked_callback(&source, &function, description.kind.forward().is_complex().output, &shape)
    };
    Ok(CheckedCallbacks {
        sides: Io::try_from_fn::<crate::Error>(of_side)?,
        spectrum: callbacks.spectrum.as_ref().zip(spectrum_shape).map(of_spectrum).transpose()?,
    })
}

fn check_functions(description: &Description, callbacks: &Callbacks) -> Result<()> {
    ensure!(
        !description.precision.is_emulated(),
        Unsupported,
        "callbacks cannot run in `Precision::EmulatedDouble`, whose numbers have no WGSL type: use `Precision::Double` or `Precision::Single`, or do their work in a pass of your own"
    );
    ensure!(
        !callbacks.has_conflict,
        InvalidTransform,
        "a side takes one callback: name either `load` or `replace_input`, and either `store` or `replace_output`"
    );
    ensure!(
        callbacks.functions.iter().any(Option::is_some) || callbacks.spectrum.is_some(),
        InvalidTransform,
        "the callbacks name no function: name one with `Callbacks::load` or `Callbacks::store`"
    );
    ensure!(
        callbacks.spectrum.is_none() || matches!(description.kind, Kind::RoundTrip { .. }),
        InvalidTransform,
        "`Callbacks::spectrum` runs between a transform and its inverse: call `Transform::round_trip`, or use `Callbacks::store`"
    );
    Ok(())
}

fn check_may_replace(
    description: &Description,
    side: Side,
    Function { name, replaces_buffer }: &Function,
) -> Result<()> {
    ensure!(
        !replaces_buffer || description.placement == Placement::TwoBuffers,
        InvalidTransform,
        "`{name}` replaces a buffer, so there is none to share: plan without `in_place` and `shared_buffer`"
    );
    ensure!(
        !replaces_buffer || description.sides[side].has_plain_format(),
        InvalidTransform,
        "`{name}` replaces a buffer, so that side has no storage, conversion, planes or texture: plan without them"
    );
    Ok(())
}

fn checked_callback(
    source: &CallbackSource,
    function: &Function,
    is_complex: bool,
    shape: &[usize],
) -> Result<Callback> {
    let Function { name, replaces_buffer } = function.clone();
    ensure!(
        saturating_count(shape) <= u32::MAX.into(),
        Unsupported,
        "`{name}` would be called on an array of {shape:?}, but callbacks count fewer than 2³² elements: plan a smaller batch"
    );
    Ok(Callback {
        source: source.clone(),
        function: name,
        replaces_buffer,
        is_complex,
        inner_shape: shape[1..].to_vec(),
        stream_axis: None,
    })
}

fn checked_source(
    description: &Description,
    callbacks: &Callbacks,
    layouts: &Io<Layout>,
    spectrum_shape: Option<Vec<usize>>,
) -> Result<CallbackSource> {
    let declarations =
        callbacks.constants.iter().map(|(name, &value)| checked_constant(name, value));
    let mut shapes = vec![
        ("input_shape", layouts.input.shape().to_vec()),
        ("output_shape", layouts.output.shape().to_vec()),
    ];
    shapes.extend(spectrum_shape.map(|shape| ("spectrum_shape", shape)));
    shapes.retain(|(name, _)| callbacks.source.contains(name) && !description.is_streamed);
    Ok(CallbackSource {
        text: callbacks.source.clone(),
        constants: declarations.collect::<Result<_>>()?,
        shapes,
    })
}

/// Returns the constant's declaration in WGSL.
fn checked_constant(name: &str, value: Constant) -> Result<String> {
    let is_identifier = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    ensure!(
        is_identifier,
        InvalidTransform,
        "a constant is named {name:?}: use letters, digits and underscores, and do not start with a digit"
    );
    Ok(match value {
        Constant::Integer(value) => format!("const {name} = {value};\n"),
        Constant::Float(value) => {
            ensure!(
                value.is_finite(),
                InvalidTransform,
                "the constant `{name}` is {value}, which WGSL does not allow: give a finite number"
            );
            format!("const {name} = {value:?};\n")
        }
    })
}

/// Returns the shape of the spectrum between the two halves of a round trip.
fn round_trip_spectrum_shape(description: &Description, domain: &Domain) -> Option<Vec<usize>> {
    let Kind::RoundTrip { forward, .. } = &description.kind else { return None };
    let mut shape = domain.shape.clone();
    if forward.has_half_spectrum() {
        shape[domain.last_axis()] = shape[domain.last_axis()] / 2 + 1;
    }
    Some(shape)
}

/// Returns the axis of a signal whose length is not part of the kernels.
fn time_axis(description: &Description, domain: &Domain) -> Option<usize> {
    match description.kind {
        Kind::Stft { .. } => Some(domain.last_axis() - 1),
        Kind::Convolution { .. } | Kind::Copy { .. } if domain.axes.len() == 1 => {
            Some(domain.last_axis())
        }
        _ => None,
    }
}

/// Lengthens the axis of time to the largest power of two that leaves fewer than 2³² elements, unless
/// it is longer already. The result is the same for nearly all signals, and for similar batch counts.
fn with_longest_signal(shape: &[usize], time_axis: usize) -> Vec<usize> {
    let mut shape = shape.to_vec();
    let length = std::mem::replace(&mut shape[time_axis], 1);
    let room = (1 << 31) / saturating_count(&shape).next_power_of_two();
    shape[time_axis] = length.max(room as usize);
    shape
}
