//! An edge of the plan graph: a value, and the layout in which a node reads or writes it.

use std::ops::Range;

use super::linear::Linear;
use super::terms::Terms;
use crate::callbacks::Callback;
use crate::ir::{Imaginary, IndexMap, StorageFormat, View};
use crate::problem::Problem;
use crate::side::{Io, Side};
use crate::strides::nested_like;
use crate::target::Limits;
use crate::{ElementType, Form, Planes};

/// Identifies the data that a node reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueId {
    /// The caller's input.
    Input,
    /// The caller's output.
    Output,
    /// The node's own table of multipliers, such as a window function.
    Table,
    /// The spectrum of a convolution's filter.
    Filter,
    /// An intermediate array in the scratch buffer. Temporaries are numbered as they are created.
    Temporary(usize),
    /// A result that goes from one node to the next without being stored. Lowering merges the two
    /// nodes. In a finished plan, only the filter that numbers the bins for a callback has this value.
    Registers,
}

/// A value, with the layout and the format in which a node accesses it.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub value: ValueId,
    /// The type of the points that the kernel computes with.
    pub point_type: ElementType,
    /// The position of each element in the value's buffer, counted in elements.
    pub address: Linear,
    /// Set if the node's lines are parts of a longer line, and memory lacks some of its points.
    pub full_line: Option<FullLine>,
    /// The index map of each axis that has one. Along such an axis, the strides count the elements
    /// that the map leads to, and not the points.
    pub index_maps: Vec<(usize, IndexMap)>,
    pub storage_format: StorageFormat,
    /// The distance from a real part to its imaginary part, if the two planes share a buffer.
    pub plane_distance: usize,
    pub form: Form,
    /// Set if this is an output that combines the results of several lines.
    pub terms: Option<Terms>,
    pub callback: Option<Callback>,
    /// The row-major number of each element, from which the callback's index is decoded.
    pub element_number: Linear,
}

/// A whole line as it lies in memory, of which each of a node's lines is a strided part.
///
/// The subproblem's `origin` gives the position of a part in the line. The array's address is that
/// of the first point of `extent`.
#[derive(Clone, Debug, PartialEq)]
pub struct FullLine {
    pub view: View,
    /// The axis whose stride leads from one element of the line to the next.
    pub axis: usize,
    /// The points that exist. If the view is a half spectrum, memory holds only half of them.
    pub extent: Range<usize>,
    /// The number of points that the passes work on, including the padding.
    pub padded_length: usize,
    /// If the parts overlap, each part loads or stores only these of its points.
    pub owned: Option<Range<usize>>,
}

/// Returns the size of an array that has no gaps.
pub fn packed_bytes(shape: &[usize], element: ElementType) -> u64 {
    shape.iter().fold(element.bytes() as u64, |bytes, &length| bytes.saturating_mul(length as u64))
}

impl Array {
    /// Returns a plain array, which has no index map, conversion or callback.
    pub fn new(value: ValueId, point_type: ElementType, strides: Vec<usize>) -> Self {
        Self {
            value,
            point_type,
            address: Linear::new(strides),
            full_line: None,
            index_maps: Vec::new(),
            storage_format: StorageFormat::default(),
            plane_distance: 0,
            form: Form::Value,
            terms: None,
            callback: None,
            element_number: Linear::default(),
        }
    }

    /// Returns the edge between two nodes that are to run in one kernel.
    pub fn in_registers(element: ElementType) -> Self {
        Self::new(ValueId::Registers, element, Vec::new())
    }

    /// Returns the input or the output of a problem.
    pub fn of_side(problem: &Problem, side: Side, limits: Limits) -> Self {
        let format = &problem.formats[side];
        let (imaginary, plane_distance) = planes(problem, side, limits);
        Self {
            value: Io::new(ValueId::Input, ValueId::Output)[side],
            point_type: problem.precision.element(format.is_complex),
            address: address(problem, side),
            full_line: None,
            index_maps: Vec::new(),
            storage_format: StorageFormat {
                storage: format.storage,
                imaginary,
                converts: format.conversion.is_some(),
                is_conjugated: format.is_conjugated,
                texels: format.texels.clone(),
            },
            plane_distance,
            form: format.form,
            terms: None,
            callback: format.callback.clone(),
            element_number: Linear::new(format.numbering.strides.clone()),
        }
    }

    /// Returns this array's memory as a plain array, if it can hold intermediate results of this type.
    pub fn as_intermediate(&self, element: ElementType) -> Option<Self> {
        let plain = Self::new(self.value, element, Vec::new());
        (self.stored_type() == element && self.has_buffer() && self.terms.is_none())
            .then(|| Self { address: self.address.clone(), ..plain })
    }

    /// Returns this array with a callback on its elements, whose axes are those of the array.
    pub fn with_callback(&self, callback: &Callback) -> Self {
        let element_number = Linear::new(callback.index_strides());
        Self { callback: Some(callback.clone()), element_number, ..self.clone() }
    }

    /// Returns `false` if a callback takes the place of memory.
    pub fn has_memory(&self) -> bool {
        self.callback.as_ref().is_none_or(|callback| !callback.replaces_buffer)
    }

    /// Returns `false` if registers, a callback or a texture take the place of a buffer.
    pub fn has_buffer(&self) -> bool {
        self.value != ValueId::Registers
            && self.has_memory()
            && self.storage_format.texels.is_none()
    }

    pub fn index_map(&self, axis: usize) -> Option<&IndexMap> {
        self.index_maps.iter().find(|(along, _)| *along == axis).map(|(_, index_map)| index_map)
    }

    /// Returns the type of the elements that the index maps lead to, before the form and the storage
    /// format are applied.
    pub fn mapped_type(&self) -> ElementType {
        let has_parts = self.index_maps.iter().any(|(_, index_map)| index_map.has_parts());
        if has_parts { self.point_type.part() } else { self.point_type }
    }

    /// Returns the type that lies in memory.
    pub fn stored_type(&self) -> ElementType {
        let formed = self.form.stored(self.mapped_type());
        let in_plane = if self.storage_format.is_planar() { formed.part() } else { formed };
        self.storage_format.storage.of(in_plane)
    }

    /// Returns a plain array without gaps, whose axes are nested in the same order as this one's.
    pub fn packed_like(&self, value: ValueId, element: ElementType, shape: &[usize]) -> Self {
        let long_axes = (0..shape.len()).filter(|&axis| shape[axis] > 1);
        Self::new(value, element, nested_like(shape, long_axes, |axis| self.stride(axis)))
    }

    /// Appends one axis for each of the `strides`, which count elements along `axis`.
    pub fn with_sub_axes(&self, axis: usize, strides: &[usize]) -> Self {
        let mut array = self.clone();
        for linear in [&mut array.address, &mut array.element_number] {
            let stride = linear.stride(axis);
            linear.strides.extend(strides.iter().map(|elements| elements * stride));
        }
        array
    }

    /// Replaces the last axis with two: frames that start `hop` apart, and the points of a frame.
    pub fn in_frames(&self, last_axis: usize, hop: usize) -> Self {
        let mut array = self.clone();
        for linear in [&mut array.address, &mut array.element_number] {
            let stride = linear.stride(last_axis);
            linear.strides.resize(last_axis, 0);
            linear.strides.extend([hop * stride, stride]);
        }
        array
    }

    /// Returns the real parts (component 0) or the imaginary parts (1) of a plain complex array.
    pub fn component(&self, component: usize) -> Self {
        let strides = self.address.strides.iter().map(|stride| 2 * stride).collect();
        let address = Linear { offset: 2 * self.address.offset + component, strides };
        Self { point_type: self.point_type.part(), address, ..self.clone() }
    }

    /// Marks this array as holding full lines of `points` points along `axis`.
    pub fn as_full_lines(&self, axis: usize, points: usize) -> Self {
        let full_line = FullLine::new(View::Complex, axis, 0..points, points);
        Self { full_line: Some(full_line), ..self.clone() }
    }

    pub fn stride(&self, axis: usize) -> usize {
        self.address.stride(axis)
    }

    /// Returns the size in memory of a number of elements.
    pub fn bytes(&self, elements: usize) -> u64 {
        elements as u64 * self.stored_type().bytes() as u64
    }
}

fn address(problem: &Problem, side: Side) -> Linear {
    let layout = problem.layout(side);
    // In a buffer, the caller may give any stride for an axis of one element. Zero cannot overflow.
    // A stream's strides are the library's own, and a block of one sample has to get the usual kernel.
    let keeps_all = problem.formats[side].texels.is_some() || problem.is_streamed;
    let axes = layout.shape().iter().zip(layout.strides());
    let strides = axes.map(|(&length, &stride)| if length > 1 || keeps_all { stride } else { 0 });
    Linear { offset: layout.offset(), strides: strides.collect() }
}

/// Returns how the imaginary parts are bound, and their distance from the real parts.
fn planes(problem: &Problem, side: Side, limits: Limits) -> (Imaginary, usize) {
    let layout = problem.layout(side);
    let is_near =
        |distance| (distance * layout.element().bytes()) as u64 <= limits.binding_bytes / 4;
    match layout.planes() {
        None => (Imaginary::Adjacent, 0),
        Some(Planes::Offset(distance)) if is_near(distance) => (Imaginary::SameBinding, distance),
        Some(Planes::Offset(distance)) => (Imaginary::OwnBinding, distance),
        Some(Planes::Buffers) => (Imaginary::OwnBinding, 0),
    }
}

impl FullLine {
    pub fn new(view: View, axis: usize, extent: Range<usize>, padded_length: usize) -> Self {
        Self { view, axis, extent, padded_length, owned: None }
    }

    /// Returns the lowest and the highest element of memory that the points `first..=last` use.
    pub fn elements(&self, first: usize, last: usize) -> [usize; 2] {
        let [first, last] = [first, last]
            .map(|point| point.min(self.extent.end - 1).saturating_sub(self.extent.start));
        match self.view {
            View::HalfSpectrum { length } | View::FoldedSpectrum { length, .. } => {
                [first.min(length - last), last.min(length - first).min(length / 2)]
            }
            View::Complex | View::Real | View::PairedReals => [first, last],
        }
    }
}
