//! Works out the shape of each side, fills in the defaults of its layout, and checks the result.
//!
//! Each side has two shapes. Its *natural* shape is what the operation takes or gives. Its *given*
//! shape is that of the caller's array, which is the natural shape unless the caller set another.

use super::axes::Domain;
use super::formats::checked_element;
use crate::Result;
use crate::error::{ensure, error};
use crate::problem::convolution::Convolution;
use crate::problem::description::{Description, Kind, Placement};
use crate::problem::layout::{Layout, StridedArray};
use crate::problem::overlap::{Overlap, find_overlap};
use crate::side::{Io, Side};
use crate::strides::row_major;

/// The validated options that affect the shapes of the sides.
#[derive(Default)]
pub struct Reshaping<'a> {
    /// The axes along which the spectrum is centred.
    pub centered: &'a [usize],
    /// Each axis along which the spectrum, or a round trip's output, has another length, with that length.
    pub resized: &'a [(usize, usize)],
    pub convolution: Option<&'a Convolution>,
}

pub fn checked_layouts(
    description: &Description,
    domain: &Domain,
    reshaping: &Reshaping<'_>,
) -> Result<Io<Layout>> {
    let mut layouts = Io::try_from_fn(|side| {
        let natural = natural_shape(description, domain, reshaping, side);
        let given = checked_given_shape(description, domain, side, &natural)?;
        let packed = shape_for_default_strides(description, domain, side, &given, &natural);
        let layout = checked_layout(description, side, &given, &packed)?;
        let centered = match side == description.kind.spectrum_side() {
            true => reshaping.centered,
            false if description.is_signal_centered => &domain.axes,
            false => &[],
        };
        let layout = cropped(layout, &natural, centered);
        ensure!(
            given == layout.shape() || description.sides[side].texture.is_none(),
            InvalidTransform,
            "`{side}_shape` crops {given:?}, but a texture may be larger than its array anyway: give no length beyond the transform's"
        );
        Ok(layout)
    })?;
    if let Some(convolution) = reshaping.convolution {
        layouts.input = layouts.input.broadcast_along(&convolution.broadcast_axes);
    }
    Ok(layouts)
}

fn natural_shape(
    description: &Description,
    domain: &Domain,
    reshaping: &Reshaping<'_>,
    side: Side,
) -> Vec<usize> {
    let (kind, last_axis) = (&description.kind, domain.last_axis());
    let is_spectrum = side == kind.spectrum_side();
    let mut shape = domain.shape.clone();
    match (kind, reshaping.convolution) {
        (_, Some(convolution)) if side == Side::Output => {
            shape = convolution.broadcast_shape(&shape);
            for &axis in &domain.axes {
                shape[axis] =
                    convolution.kept(axis, shape[axis]).len().div_ceil(convolution.decimation);
            }
        }
        (Kind::Stft { stft, .. }, _) if !is_spectrum => {
            shape = description.batched(&[stft.samples])
        }
        (Kind::ChirpZ(contour), _) if is_spectrum => shape[last_axis] = contour.0.points,
        _ if is_spectrum => {
            reshaping.resized.iter().for_each(|&(axis, length)| shape[axis] = length);
            if kind.has_half_spectrum() {
                shape[last_axis] = shape[last_axis] / 2 + 1;
            }
        }
        _ => {}
    }
    combine_axes(description, side, &mut shape);
    shape
}

/// Gives the output a length of 1 along each axis whose results are combined.
fn combine_axes(description: &Description, side: Side, shape: &mut [usize]) {
    let axes = description.reduced_axis().into_iter().chain(description.pair_axis());
    for axis in axes.filter(|_| side == Side::Output) {
        if let Some(length) = shape.get_mut(axis) {
            *length = 1;
        }
    }
}

fn checked_given_shape(
    description: &Description,
    domain: &Domain,
    side: Side,
    natural: &[usize],
) -> Result<Vec<usize>> {
    let Some(unbatched) = &description.sides[side].shape else { return Ok(natural.to_vec()) };
    ensure!(
        !matches!(description.kind, Kind::Convolution { .. }),
        InvalidTransform,
        "a convolution pads and crops as its `Mode` needs: plan it with the input's own shape, and without `{side}_shape`"
    );
    let mut given = description.batched(unbatched);
    combine_axes(description, side, &mut given);
    let is_valid = |axis: usize| match domain.axes.contains(&axis) {
        true => given[axis] > 0,
        false => given[axis] == natural[axis],
    };
    ensure!(
        given.len() == natural.len() && (0..natural.len()).all(is_valid),
        InvalidTransform,
        "`{side}_shape` is {unbatched:?}, but the shape is {:?}: give at least 1 along each transformed axis, and the same length along the others",
        description.shape
    );
    ensure!(
        side == Side::Input || given.iter().zip(natural).all(|(given, natural)| given <= natural),
        InvalidTransform,
        "`output_shape` is {unbatched:?}, but the result has the shape {:?}: it can only be cropped, so give no longer length",
        &natural[description.batch_rank()..]
    );
    Ok(given)
}

/// Returns the shape whose row-major strides are the side's default strides.
///
/// Out of place, that is the given shape. In place, each line's output should cover only its own input.
/// So the shape is at least the natural one, and each row of a real side is long enough for its bins.
fn shape_for_default_strides(
    description: &Description,
    domain: &Domain,
    side: Side,
    given: &[usize],
    natural: &[usize],
) -> Vec<usize> {
    if description.placement != Placement::InPlace {
        return given.to_vec();
    }
    let mut padded = natural.to_vec();
    if description.kind.has_half_spectrum() && !description.kind.is_complex()[side] {
        let halved = domain.last_axis();
        padded[halved] = (padded[halved] / 2 + 1).saturating_mul(2);
    }
    padded.into_iter().zip(given).map(|(padded, &given)| padded.max(given)).collect()
}

/// Returns the layout of the caller's array. By default it has the row-major strides of `packed_shape`.
fn checked_layout(
    description: &Description,
    side: Side,
    shape: &[usize],
    packed_shape: &[usize],
) -> Result<Layout> {
    let options = &description.sides[side];
    let element = checked_element(description, side)?;
    let strides = options.strides.clone().unwrap_or_else(|| row_major(packed_shape));
    ensure!(
        strides.len() == shape.len(),
        InvalidTransform,
        "`{side}_strides` is {strides:?}, but the array has shape {shape:?}: give one stride for each axis{}",
        if description.has_batch() { ", the batch's first" } else { "" }
    );
    let array =
        StridedArray { shape: shape.to_vec(), strides, offset: options.offset.unwrap_or(0) };
    Layout::new(element, array, options.planes).ok_or_else(|| {
        error!(
            InvalidTransform,
            "the {side} of shape {shape:?} spans more bytes than can be addressed: check its lengths, strides and offset"
        )
    })
}

/// Crops each axis that is longer than in the `natural` shape. An axis in `centered` is cropped at both
/// ends, and any other axis at its end.
fn cropped(mut layout: Layout, natural: &[usize], centered: &[usize]) -> Layout {
    for (axis, &kept) in natural.iter().enumerate() {
        let length = layout.shape()[axis];
        if length > kept {
            let skipped = if centered.contains(&axis) { length / 2 - kept / 2 } else { 0 };
            let offset = layout.offset() + skipped * layout.strides()[axis];
            layout = layout.truncated(axis, kept).with_offset(offset);
        }
    }
    layout
}

/// Checks that an in-place transform has strides for both sides or for neither, and likewise offsets.
///
/// If only one side had them, the other could be meant to have the same ones or the default. Either
/// guess would silently overwrite the wrong elements for some callers.
pub fn check_in_place_options(description: &Description) -> Result<()> {
    let Io { input, output } = &description.sides;
    let options = [
        ("strides", input.strides.is_some() == output.strides.is_some()),
        ("offset", input.offset.is_some() == output.offset.is_some()),
    ];
    for (option, both_or_neither) in options {
        ensure!(
            both_or_neither || description.placement != Placement::InPlace,
            InvalidTransform,
            "in place, give both `input_{option}` and `output_{option}`, or neither"
        );
    }
    Ok(())
}

pub fn check_outputs_are_distinct(description: &Description, output: &Layout) -> Result<()> {
    let (shape, strides) = (output.memory_shape(), output.memory_strides());
    let (finding, axes) = match find_overlap(&shape, &strides) {
        Overlap::None => return Ok(()),
        Overlap::Along(axes) => ("outputs overlap", axes),
        Overlap::Undecided(axes) => ("an overlap of outputs could not be ruled out", axes),
    };
    let describe = |&axis: &usize| {
        let name = match axis.checked_sub(description.batch_rank()) {
            _ if axis == output.shape().len() => "the planes".into(),
            Some(axis) => format!("axis {axis}"),
            None => "the batch".into(),
        };
        format!("{name} (length {}, stride {})", shape[axis], strides[axis])
    };
    let axes = axes.iter().map(describe).collect::<Vec<_>>().join(" and ");
    Err(error!(
        InvalidTransform,
        "{finding} along {axes}: choose output strides that each step over all the smaller ones' elements"
    ))
}
