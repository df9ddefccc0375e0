//! Checks each side's storage format: its element type, planes, conversion and texture.

use super::axes::Domain;
use crate::error::ensure;
use crate::problem::description::{Description, Kind, Placement, SideOptions};
use crate::problem::layout::Layout;
use crate::side::{Io, Side};
use crate::storage::{Conversion, TexelFormat, Texels};
use crate::{ElementType, Planes, Precision, Result, Storage};

/// Returns the type in memory of a side's elements, which is the unit of its strides.
pub fn checked_element(description: &Description, side: Side) -> Result<ElementType> {
    let SideOptions { storage, planes, form, .. } = description.sides[side];
    let computed =
        form.stored(description.precision.element(description.has_complex_elements(side)));
    ensure!(
        !description.sides[side].is_real || description.kind.is_complex() == Io::splat(true),
        InvalidTransform,
        "`real_input` suits a transform of complex numbers to complex numbers: plan this one without it"
    );
    ensure!(
        storage == Storage::Full || description.precision == Precision::Single,
        InvalidTransform,
        "`{side}_storage` is {storage:?}, which goes with arithmetic in f32: use `Precision::Single`"
    );
    ensure!(
        side == Side::Input || !matches!(storage, Storage::I8 | Storage::U8),
        InvalidTransform,
        "the output's storage is {storage:?}, but only an input can be 8-bit integers: use `Storage::I16`, `Storage::F16` or `Storage::Full`, and plan the inverse of a transform of bytes by itself"
    );
    ensure!(
        planes.is_none() || computed.is_complex(),
        InvalidTransform,
        "the {side} is real, so it has no planes: plan without `{side}_planes`"
    );
    ensure!(
        planes != Some(Planes::Buffers) || description.placement != Placement::SharedBuffer,
        InvalidTransform,
        "`shared_buffer` puts everything in one buffer: give `{side}_planes` a `Planes::Offset`"
    );
    Ok(storage.of(if planes.is_some() { computed.part() } else { computed }))
}

pub fn check_conversion(description: &Description) -> Result<()> {
    let Some(Conversion { scale, offset }) = description.sides.input.conversion else {
        return Ok(());
    };
    let numbers = [scale, offset];
    let precision = description.precision;
    ensure!(
        numbers.iter().all(|&number| number == 0.0 || precision.is_normal(number)),
        InvalidTransform,
        "`input_conversion` is {numbers:?}, but each must be 0, or finite and within the normal range of {}",
        precision.real()
    );
    Ok(())
}

/// Returns how a side's array maps to texels, or `None` if the side is not a texture.
pub fn checked_texels(
    description: &Description,
    domain: &Domain,
    side: Side,
    layout: &Layout,
) -> Result<Option<Texels>> {
    let Some(format) = &description.sides[side].texture else { return Ok(None) };
    check_texture_options(description, side, format, layout)?;
    let shape = layout.shape();
    let capacity = format.channels / if layout.element().is_complex() { 2 } else { 1 };
    let channel_axis = (capacity > 1).then_some(shape.len() - 1);
    let used = channel_axis.map_or(1, |axis| shape[axis]);
    ensure!(
        capacity > 0,
        InvalidTransform,
        "the {side} is complex, but {} has one channel: use a format with two or four",
        format.name
    );
    ensure!(
        used <= capacity,
        InvalidTransform,
        "a texel of {} has room for {capacity} of the {side}'s {}, but the shape {shape:?} asks for {used}: if a texel holds several elements, the last axis counts them",
        format.name,
        layout.element()
    );
    ensure!(
        side == Side::Input
            || channel_axis.is_none_or(|axis| is_batch_axis(description, domain, axis)),
        InvalidTransform,
        "the last axis of {shape:?} is the channels of an output texture, so it has to be a batch axis: leave it out of `axes`"
    );
    Ok(Some(Texels::new(format.name.clone(), channel_axis, shape)))
}

fn is_batch_axis(description: &Description, domain: &Domain, axis: usize) -> bool {
    let is_stft = matches!(description.kind, Kind::Stft { .. });
    let is_time_axis = is_stft && axis == domain.shape.len() - 2;
    !is_time_axis && !domain.axes.contains(&axis)
}

/// Checks that the format and the other options allow a side to be a texture.
fn check_texture_options(
    description: &Description,
    side: Side,
    format: &TexelFormat,
    layout: &Layout,
) -> Result<()> {
    let supported_formats = Io::new(
        "a float or a normalised colour format",
        "r32float, rg32float, rgba32float, rgba16float or rgba8unorm",
    );
    ensure!(
        format.is_supported[side],
        InvalidTransform,
        "the {side} texture's format is {}, but it has to be {}",
        format.name,
        supported_formats[side]
    );
    let SideOptions { strides, offset, storage, planes, .. } = &description.sides[side];
    ensure!(
        strides.is_none() && offset.is_none() && *storage == Storage::Full && planes.is_none(),
        InvalidTransform,
        "the {side} is a texture, which has a layout and a type of its own: give it no strides, offset, storage or planes"
    );
    ensure!(
        description.placement == Placement::TwoBuffers
            && description.precision == Precision::Single,
        InvalidTransform,
        "the {side} is a texture, which goes with arithmetic in f32 and shares no memory: plan without `precision`, `in_place` and `shared_buffer`"
    );
    ensure!(
        layout.span() as u64 <= u32::MAX.into(),
        Unsupported,
        "the {side} texture would hold {:?}, but kernels count fewer than 2³² elements in one: plan fewer layers",
        layout.shape()
    );
    Ok(())
}
