//! A transform that has been validated and has its defaults filled in.

use std::fmt;

use super::convolution::Convolution;
use super::description::Placement;
use super::layout::Layout;
use super::operation::{Operation, along};
use super::overlap::are_distinct;
use super::spectrum::Spectrum;
use super::stft::Frames;
use crate::callbacks::Callback;
use crate::error::{ensure, error};
use crate::side::{Io, Side};
use crate::storage::{Conversion, Texels};
use crate::{Form, Planes, Precision, Reduction, Result, Storage};

/// A valid transform. Axes are numbered as in the layouts, where the axis of `Transform::batch` is
/// axis 0 if there is one.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub operation: Operation,
    pub precision: Precision,
    /// The product of the normalisation and the caller's scale factor.
    pub scale: f64,
    pub(super) shape: Vec<usize>,
    /// The transformed axes. An R2C or a C2R halves the last one in this list.
    pub axes: Vec<usize>,
    /// The axis along which the results are combined into one. The output has length 1 there.
    pub reduction: Option<(usize, Reduction)>,
    /// The axis of a cross spectrum's two inputs. The output has length 1 there too.
    pub pair_axis: Option<usize>,
    pub input: Layout,
    pub output: Layout,
    pub formats: Io<SideFormat>,
    pub placement: Placement,
    pub overwrite_input: bool,
    pub max_scratch_bytes: Option<u64>,
    /// Whether kernels are chosen as if axis 0, which is then a batch axis, had length 1.
    pub is_batch_invariant: bool,
    /// Whether this is a step of a stream, whose kernels must not depend on the length of the signal.
    pub is_streamed: bool,
    /// The index along time that a stream's callback gives the first element. It wraps around at 2³².
    pub stream_position: u32,
    /// The batch axes that may be shortened after planning.
    pub dynamic_axes: Vec<usize>,
    /// For a chunk, the index of its first element in the whole problem. Otherwise it is empty.
    pub start_index: Vec<usize>,
}

/// How the elements of one side are stored, and what happens to each as it is loaded or stored.
#[derive(Clone, Debug, PartialEq)]
pub struct SideFormat {
    pub storage: Storage,
    /// Set if the side is a texture.
    pub texels: Option<Texels>,
    /// Only an input has a conversion.
    pub conversion: Option<Conversion>,
    /// Whether the elements are complex, before any form. A complex transform may have a real input.
    pub is_complex: bool,
    /// Whether the caller's elements are the conjugates of the transform's points.
    pub is_conjugated: bool,
    /// Only an output has a form other than the plain value.
    pub form: Form,
    pub callback: Option<Callback>,
    pub numbering: Numbering,
}

/// Gives each element of a side the number from which its callback's index is decoded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbering {
    /// The number of the first element. It is not 0 if the side is a part of the caller's array.
    pub first: usize,
    /// The list is empty if the side has no callback.
    pub strides: Vec<usize>,
}

impl Numbering {
    pub(super) fn advance(&mut self, axis: usize, elements: usize) {
        self.first += elements * self.strides.get(axis).unwrap_or(&0);
    }
}

impl SideFormat {
    /// Returns the format of unconverted elements in the precision's own type.
    pub(super) fn plain(is_complex: bool) -> Self {
        Self {
            storage: Storage::Full,
            texels: None,
            conversion: None,
            is_complex,
            is_conjugated: false,
            form: Form::Value,
            callback: None,
            numbering: Numbering::default(),
        }
    }

    pub(super) fn with_callback(self, callback: Option<Callback>) -> Self {
        let strides = callback.iter().flat_map(Callback::index_strides).collect();
        Self { callback, numbering: Numbering { first: 0, strides }, ..self }
    }
}

impl Problem {
    /// Returns the shape that the caller gave, with the length of a bank of filters along each
    /// broadcast axis. For an R2C or a C2R, it is the shape of the real side.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn layout(&self, side: Side) -> &Layout {
        Io::new(&self.input, &self.output)[side]
    }

    pub(super) fn layout_mut(&mut self, side: Side) -> &mut Layout {
        if side == Side::Input { &mut self.input } else { &mut self.output }
    }

    /// Returns the axes along which each entry has its own input and output, outermost first. They do
    /// not include an STFT's frames, which overlap, or the axes along which results are combined.
    pub fn batch_axes(&self) -> impl Iterator<Item = usize> {
        let reduced = self.reduction.map(|(axis, _)| axis);
        self.untransformed_axes()
            .filter(move |&axis| ![reduced, self.pair_axis].contains(&Some(axis)))
    }

    /// Returns the axes that are neither transformed nor those of an STFT's frames, outermost first.
    fn untransformed_axes(&self) -> impl Iterator<Item = usize> {
        let frame_axes = if self.operation.frames().is_some() { 2 } else { 0 };
        (0..self.shape.len() - frame_axes).filter(|axis| !self.axes.contains(axis))
    }

    /// Returns the axis of an output texture's channels. A texel is written all at once, so the lines
    /// along this axis must stay together.
    pub fn channel_axis(&self) -> Option<usize> {
        self.formats.output.texels.as_ref()?.channel_axis
    }

    /// Names the operand that keeps this problem from running on slices or on one buffer for each
    /// side, if there is one.
    pub fn device_only_operand(&self) -> Option<&'static str> {
        if self.formats.iter().any(|format| format.texels.is_some()) {
            Some("a texture")
        } else if Side::both().any(|side| self.layout(side).planes() == Some(Planes::Buffers)) {
            Some("planes in two buffers")
        } else {
            None
        }
    }

    /// Returns whether both sides are buffers of interleaved, unconverted elements in the precision's
    /// own type.
    pub fn has_plain_formats(&self) -> bool {
        Side::both().all(|side| {
            let format = &self.formats[side];
            format.storage == Storage::Full
                && format.conversion.is_none()
                && format.texels.is_none()
                && self.layout(side).planes().is_none()
        })
    }

    pub fn callbacks(&self) -> Io<Option<&Callback>> {
        self.formats.as_ref().map(|format| format.callback.as_ref())
    }

    /// Returns every callback, each with the side whose signature it has.
    pub fn all_callbacks(&self) -> Vec<(Side, &Callback)> {
        let of_sides = Side::both().filter_map(|side| Some((side, self.callbacks()[side]?)));
        let of_spectrum = self.operation.round_trip().and_then(|trip| trip.callback.as_ref());
        of_sides.chain(of_spectrum.map(|callback| (Side::Output, callback))).collect()
    }

    /// Returns the number of points that the transform takes or gives along an axis. The side's array
    /// may have another number of elements: see [`is_resized`](Self::is_resized).
    pub fn points(&self, side: Side, axis: usize) -> usize {
        let is_halved = self.operation.has_half_spectrum() && self.operation.is_complex()[side];
        let (length, is_last) = (self.shape[axis], self.axes.last() == Some(&axis));
        match (&self.operation, side) {
            (Operation::ChirpZ { contour, .. }, Side::Output) if is_last => contour.0.points,
            (Operation::RoundTrip(trip), Side::Output) => {
                *along(&trip.resampled, axis).unwrap_or(&length)
            }
            _ if is_halved && is_last => length / 2 + 1,
            _ => length,
        }
    }

    /// Returns whether a side's array has another length along a transformed axis than the transform,
    /// so that it is padded or cropped.
    ///
    /// It is false for a convolution and an STFT, whose own options set the shapes of their sides.
    pub fn is_resized(&self, side: Side, axis: usize) -> bool {
        !matches!(self.operation, Operation::Convolution(_) | Operation::Stft { .. })
            && self.axes.contains(&axis)
            && self.layout(side).shape()[axis] != self.points(side, axis)
    }

    /// Returns the transform's own spectrum and the caller's, if the two differ along this axis.
    pub fn resized_spectra(&self, axis: usize) -> Option<(Spectrum, Spectrum)> {
        let length = self.operation.resized_length(axis)?;
        let is_halved = self.operation.has_half_spectrum() && self.axes.last() == Some(&axis);
        let is_centered = self.operation.centered().contains(&axis);
        let own = Spectrum { length: self.shape[axis], is_centered: false, is_halved };
        Some((own, Spectrum { length, is_centered, is_halved }))
    }

    /// Returns the side that is in the frequency domain.
    pub fn spectrum_side(&self) -> Side {
        if self.operation.is_inverse() { Side::Input } else { Side::Output }
    }

    /// Returns whether this is a single transform rather than a batch of them.
    pub fn is_single(&self) -> bool {
        self.operation.frames().is_none()
            && self.untransformed_axes().all(|axis| self.shape[axis] == 1)
    }

    /// Returns the problem for which kernels are chosen.
    pub fn for_choosing_kernels(&self) -> Self {
        let mut problem = self.clone();
        if self.is_batch_invariant {
            problem.set_batch_length(0, 1);
        }
        problem
    }

    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// Returns whether the byte ranges of the input and the output overlap in one buffer.
    pub fn sides_overlap(&self) -> bool {
        let (input, output) = (self.input.byte_range(), self.output.byte_range());
        self.placement == Placement::InPlace && input.start < output.end && output.start < input.end
    }

    /// Returns whether one transform of the batch may overwrite the input of another, so that all of
    /// the input must be read first. `false` is certain, but `true` may be over-cautious.
    pub fn transforms_collide(&self) -> bool {
        if !self.sides_overlap() || self.input == self.output {
            return false;
        }
        // Treat the bytes that one transform spans, on both sides together, as the innermost axis of
        // an array whose other axes are the batch axes. Its elements must be distinct.
        let first = self.sub_batch(&[], &vec![1; self.shape.len()]);
        let (input, output) = (first.input.byte_range(), first.output.byte_range());
        let transform_bytes = input.end.max(output.end) - input.start.min(output.start);
        let mut shape = vec![transform_bytes as usize];
        let mut strides = vec![1];
        for axis in self.batch_axes().filter(|&axis| self.shape[axis] > 1) {
            let stride_bytes = |layout: &Layout| layout.strides()[axis] * layout.element().bytes();
            if stride_bytes(&self.input) != stride_bytes(&self.output) {
                return true;
            }
            shape.push(self.shape[axis]);
            strides.push(stride_bytes(&self.input));
        }
        !are_distinct(&shape, &strides)
    }

    /// Returns the axes along which one chunk can be finished before the next one starts.
    pub fn separable_axes(&self) -> Vec<usize> {
        if self.transforms_collide() {
            return Vec::new();
        }
        let whole = [self.channel_axis(), self.pair_axis];
        self.untransformed_axes().filter(|&axis| !whole.contains(&Some(axis))).collect()
    }

    /// Returns the length of the outermost batch axis, or 1 if there is no batch axis.
    pub fn outer_count(&self) -> usize {
        self.batch_axes().next().map_or(1, |axis| self.shape[axis])
    }

    /// Returns this problem with its outermost batch axis shortened to `count`.
    pub fn with_outer_count(&self, count: usize) -> Result<Self> {
        ensure!(
            self.reduction.is_none_or(|(axis, _)| Some(axis) != self.untransformed_axes().next()),
            InvalidArgument,
            "this plan reduces its outermost batch axis, which cannot be cut to {count}: plan it with that length"
        );
        let Some(axis) = self.batch_axes().next() else {
            return Err(error!(
                InvalidArgument,
                "this plan has no batch axis to cut to {count}: plan it with `Transform::batch`"
            ));
        };
        let planned = self.outer_count();
        ensure!(
            !self.operation.broadcast_axes().contains(&axis) || count == planned,
            InvalidArgument,
            "this plan's outermost batch axis is its bank of {planned} filters, which cannot be cut to {count}: give {planned}"
        );
        ensure!(
            self.dynamic_axes.contains(&axis) || count == planned,
            InvalidArgument,
            "this plan's only batch axis is the channels of its output texture, which cannot be cut to {count}"
        );
        ensure!(
            count <= planned,
            InvalidArgument,
            "a batch of {count} is more than the {planned} that this plan was made for: plan for the largest batch"
        );
        let mut problem = self.clone();
        problem.set_batch_length(axis, count);
        Ok(problem)
    }

    /// Returns the part of the batch that starts at `start_index` and has the lengths of `shape` along
    /// the batch axes. The other entries of `shape` are ignored. An empty index means the origin.
    pub(crate) fn sub_batch(&self, start_index: &[usize], shape: &[usize]) -> Self {
        let mut problem = self.clone();
        for axis in self.batch_axes() {
            problem.set_batch_length(axis, shape[axis]);
        }
        for layout in [&mut problem.input, &mut problem.output] {
            let steps = start_index.iter().zip(layout.strides());
            let skipped: usize = steps.map(|(index, stride)| index * stride).sum();
            *layout = layout.with_offset(layout.offset() + skipped);
        }
        problem.start_index = start_index.to_vec();
        problem
    }

    /// Moves a side forward by some elements along an axis, within the array that it is a part of.
    pub(super) fn advance(&mut self, side: Side, axis: usize, elements: usize) {
        let layout = self.layout_mut(side);
        *layout = layout.with_offset(layout.offset() + elements * layout.strides()[axis]);
        self.formats[side].numbering.advance(axis, elements);
    }

    pub(super) fn set_batch_length(&mut self, axis: usize, length: usize) {
        self.shape[axis] = length;
        self.input = self.input.truncated(axis, length);
        self.output = self.output.truncated(axis, length);
    }
}

/// Names the problem in a phrase, such as "C2C of 4 × 8 points in a batch of 3".
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points = product_text(self.axes.iter().map(|&axis| self.shape[axis]));
        match &self.operation {
            Operation::Fourier { kind, .. } => write!(f, "{kind} of {points} points")?,
            Operation::Trig { bases, .. } => {
                let bases = product_text(bases.iter().map(|(_, basis)| basis));
                write!(f, "{bases} of {points} points")?;
            }
            Operation::Convolution(Convolution { correlates, taps, .. }) => {
                let numbers = if taps.element().is_complex() { "complex" } else { "real" };
                let name = if *correlates { "correlation" } else { "convolution" };
                let taps = product_text(self.axes.iter().map(|&axis| taps.shape()[axis]));
                write!(f, "{numbers} {name} of {points} points with {taps} taps")?;
            }
            Operation::Stft { kind, frames: Frames { count, .. }, .. } => {
                let inverse = if kind.is_inverse() { "inverse " } else { "" };
                write!(f, "{inverse}STFT with {count} frames, each one {kind} of {points} points")?;
            }
            Operation::RoundTrip(trip) if trip.resampled.is_empty() => {
                write!(f, "round trip of {points} points")?
            }
            Operation::RoundTrip(_) => {
                let resampled = self.axes.iter().map(|&axis| self.points(Side::Output, axis));
                write!(f, "resampling of {points} to {} points", product_text(resampled))?;
            }
            Operation::ChirpZ { contour, .. } => {
                write!(f, "chirp-z transform of {points} to {} points", contour.0.points)?;
            }
            Operation::Copy { .. } if self.axes.is_empty() => f.write_str("copy")?,
            Operation::Copy { .. } => write!(f, "copy of {points} points")?,
            Operation::Product { .. } if self.axes.is_empty() => f.write_str("product")?,
            Operation::Product { .. } => write!(f, "product of {points} points")?,
            Operation::Sum { .. } => write!(f, "sum of {points} points")?,
        }
        if self.precision != Precision::Single {
            write!(f, " of {}", self.precision.name())?;
        }
        let batch = product_text(self.batch_axes().map(|axis| self.shape[axis]));
        if !batch.is_empty() {
            write!(f, " in a batch of {batch}")?;
        }
        if self.pair_axis.is_some() {
            f.write_str(", as a cross spectrum")?;
        }
        if let Some((axis, reduction)) = self.reduction {
            write!(f, ", reduced to the {} of {}", reduction.name(), self.shape[axis])?;
        }
        Ok(())
    }
}

/// Joins the items with multiplication signs.
fn product_text(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(" × ")
}
