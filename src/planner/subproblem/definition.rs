//! The [`Subproblem`] type.

use std::ops::Range;

use super::array::{Array, ValueId};
use super::batch_axes::{KernelAxis, Strides, merge_and_sort};
use super::linear::Linear;
use super::port::Port;
use crate::ir::{Map, Step, Table};
use crate::planner::model::{Line, LineOperation, Objective};
use crate::problem::{FourierKind, Problem};
use crate::side::{Io, Side};
use crate::{Precision, Window, strides};

/// One operation, applied to every line of an array.
///
/// A subproblem numbers its axes as its problem does. An algorithm that splits an axis into factors
/// sets that axis's length to 1, and appends an axis for each factor.
#[derive(Clone, Debug, PartialEq)]
pub struct Subproblem {
    pub operation: LineOperation,
    pub precision: Precision,
    /// Along the axis of a real transform, this has the length of the real side.
    pub shape: Vec<usize>,
    /// The axis along which the lines run. A copy has none, and treats each element as a line.
    pub line_axis: Option<usize>,
    /// More transformed axes, innermost first, if the kernel transforms 2-D or 3-D blocks.
    pub outer_axes: Vec<usize>,
    pub arrays: Io<Array>,
    /// The pointwise operations that follow the load, and those that precede the store.
    pub maps: Io<Vec<Map>>,
    /// The steps on whole lines that come before the input's maps, and after the output's. Only a
    /// transform that takes one kernel can have any.
    pub line_steps: Io<Vec<Step>>,
    /// The multipliers of [`Map::Filter`], of [`Map::Window`] or of a convolution.
    pub filter: Option<Array>,
    /// The contents of `filter`, unless the caller supplies them.
    pub table: Option<Table>,
    /// The position of each point in the longer line that its own line is a part of. Twiddles between
    /// passes and [`FullLine`](super::array::FullLine)s depend on it.
    pub origin: Linear,
    /// The direction that [`Map::ConjugateIfInverse`] tests.
    pub inverse: bool,
    /// The factor of [`Map::Scale`].
    pub scale: f64,
}

impl Subproblem {
    /// Returns a Fourier transform along one axis, whether or not its lines fit a kernel.
    ///
    /// Kernels only compute forward transforms. An inverse conjugates its input and its output.
    pub fn transform(
        kind: FourierKind,
        precision: Precision,
        shape: Vec<usize>,
        axis: usize,
        arrays: Io<Array>,
    ) -> Self {
        let operation = match kind {
            FourierKind::R2c => LineOperation::FromReal,
            FourierKind::C2r => LineOperation::ToReal,
            FourierKind::C2c { .. } => LineOperation::Complex,
        };
        let mut maps = Io::splat(Vec::from_iter(
            (kind != FourierKind::R2c).then_some(Map::ConjugateIfInverse),
        ));
        maps.output.push(Map::Scale);
        let copy = Self::copy(precision, shape, arrays);
        Self { operation, line_axis: Some(axis), maps, inverse: kind.is_inverse(), ..copy }
    }

    /// Returns a copy of every element. With `maps` it is a pointwise operation.
    pub fn copy(precision: Precision, shape: Vec<usize>, arrays: Io<Array>) -> Self {
        Self {
            operation: LineOperation::Copy,
            precision,
            shape,
            line_axis: None,
            outer_axes: Vec::new(),
            arrays,
            maps: Io::default(),
            line_steps: Io::default(),
            filter: None,
            table: None,
            origin: Linear::default(),
            inverse: false,
            scale: 1.0,
        }
    }

    pub fn with_shape(&self, shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), ..self.clone() }
    }

    /// Multiplies each line by a window function as it is loaded.
    pub fn with_window(mut self, window: &Window) -> Self {
        let strides = strides::nested(&self.shape, self.transformed_axes());
        self.filter = Some(Array::new(ValueId::Table, self.precision.real(), strides));
        self.table = Some(Table::Window { window: window.0.clone(), length: self.length() });
        self.maps.input.push(Map::Window);
        self
    }

    pub fn is_copy(&self) -> bool {
        self.line_axis.is_none()
    }

    /// Returns the axis along which the lines run. It panics for a copy.
    pub fn axis(&self) -> usize {
        self.line_axis.expect("only a copy has no axis")
    }

    /// Returns the axes of a line or block, innermost first.
    pub fn transformed_axes(&self) -> impl Iterator<Item = usize> {
        self.line_axis.iter().chain(&self.outer_axes).copied()
    }

    pub fn batch_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.shape.len()).filter(|&axis| self.transformed_axes().all(|other| other != axis))
    }

    /// Returns the number of points in a line or block.
    pub fn length(&self) -> usize {
        self.transformed_axes().map(|axis| self.shape[axis]).product()
    }

    pub fn line_count(&self) -> usize {
        self.batch_axes().map(|axis| self.shape[axis]).product()
    }

    /// Returns the number of lines that a kernel has threads for. A run of terms counts as one.
    pub fn kernel_line_count(&self) -> usize {
        let shape = self.with_one_term_for_each_run(self.shape.clone());
        self.batch_axes().map(|axis| shape[axis]).product()
    }

    /// Returns [`memory_shape`](Self::memory_shape), except that an output which combines terms has one
    /// element for each run.
    pub fn stored_shape(&self, port: Port) -> Vec<usize> {
        let shape = self.memory_shape(port);
        if port == Port::Output { self.with_one_term_for_each_run(shape) } else { shape }
    }

    fn with_one_term_for_each_run(&self, mut shape: Vec<usize>) -> Vec<usize> {
        if let Some(terms) = self.arrays.output.terms {
            terms.pair_axis.iter().for_each(|&axis| shape[axis] = 1);
            terms.axis.iter().for_each(|&axis| shape[axis] = terms.runs(&self.shape));
        }
        shape
    }

    /// Returns the shape of a side in points. The spectrum of a real line has `n / 2 + 1`.
    pub fn side_shape(&self, side: Side) -> Vec<usize> {
        let mut shape = self.shape.clone();
        if self.operation == Io::new(LineOperation::ToReal, LineOperation::FromReal)[side] {
            shape[self.axis()] = shape[self.axis()] / 2 + 1;
        }
        shape
    }

    /// Returns the shape of a port's array in elements, after its index maps. If the array has a
    /// [`FullLine`](super::array::FullLine), the result is its shape in points.
    pub fn memory_shape(&self, port: impl Into<Port>) -> Vec<usize> {
        let port = port.into();
        let (mut shape, array) = (self.side_shape(port.side()), self.array(port));
        if array.full_line.is_none() {
            for (axis, index_map) in &array.index_maps {
                shape[*axis] = index_map.elements;
            }
        }
        shape
    }

    /// Returns the input, the output, and the filter if there is one.
    pub fn ports(&self) -> impl Iterator<Item = (Port, &Array)> {
        let arrays = self.arrays.iter().chain(&self.filter);
        [Port::Input, Port::Output, Port::Filter].into_iter().zip(arrays)
    }

    /// Returns the array of a port. It panics for a filter that is not there.
    pub fn array(&self, port: Port) -> &Array {
        match port {
            Port::Input | Port::Output => &self.arrays[port.side()],
            Port::Filter => self.filter.as_ref().expect("this subproblem has a filter"),
        }
    }

    /// Returns the side whose maps read the filter. A convolution reads it in the middle instead.
    pub fn filtered_side(&self) -> Option<Side> {
        let reads_filter = |map: &Map| matches!(map, Map::Filter | Map::Window);
        Side::both().find(|&side| self.maps[side].iter().any(reads_filter))
    }

    pub fn kernel_axis(&self, axis: usize, dynamic_axes: &[usize]) -> KernelAxis {
        let mut strides = Strides { origin: self.origin.stride(axis), ..Strides::default() };
        for (port, array) in self.ports() {
            strides.addresses[port] = array.stride(axis);
            strides.element_numbers[port] = array.element_number.stride(axis);
        }
        KernelAxis { length: self.shape[axis], strides, is_dynamic: dynamic_axes.contains(&axis) }
    }

    /// Returns the line's axis, and the batch axes in the order in which a kernel counts them. The
    /// axes that it loops over are left out.
    pub fn kernel_axes(&self, dynamic_axes: &[usize]) -> (KernelAxis, Vec<KernelAxis>) {
        let kernel_axis = |axis| self.kernel_axis(axis, dynamic_axes);
        let line_axis = self.line_axis.map_or(KernelAxis::unit(), kernel_axis);
        let looped = Vec::from_iter(self.arrays.output.terms.iter().flat_map(|terms| terms.axes()));
        let counted = self.batch_axes().filter(|axis| !looped.contains(axis));
        (line_axis, merge_and_sort(counted.map(kernel_axis).collect(), line_axis))
    }

    /// Returns what the cost model needs to know to choose a kernel.
    pub fn line(&self, objective: Objective) -> Line {
        let (line_axis, batch_axes) = self.kernel_axes(&[]);
        let storage_ratio = |array: &Array| array.point_type.bytes() / array.stored_type().bytes();
        Line {
            operation: self.operation,
            precision: self.precision,
            length: line_axis.length,
            outer: [0, 1].map(|i| self.outer_axes.get(i).map_or(1, |&axis| self.shape[axis])),
            orders: Io::from_fn(|side| batch_axes[0].thread_order(line_axis, side)),
            storage_ratio: self.arrays.as_ref().map(storage_ratio),
            lines_per_texel: self.arrays.output.storage_format.lines_per_texel(),
            objective,
        }
    }

    /// Returns whether the rows of a block follow one another without gaps in a port's array, so
    /// that the block can be addressed as one line.
    pub fn has_gapless_rows(&self, port: Port) -> bool {
        let (shape, array) = (self.memory_shape(port), self.array(port));
        self.transformed_axes().zip(&self.outer_axes).all(|(inner, &outer)| {
            [&array.address, &array.element_number].iter().all(|linear| {
                linear.stride(inner).checked_mul(shape[inner]) == Some(linear.stride(outer))
            })
        })
    }

    /// Returns the batch axes along which the work may be cut into chunks, smallest stride first.
    /// The channels of an output texel are written together, and so are the two inputs of a cross spectrum
    /// multiplied. Their axes are not among them.
    pub fn separable_axes(&self) -> Vec<usize> {
        let texels = self.arrays.output.storage_format.texels.as_ref();
        let pair_axis = self.arrays.output.terms.and_then(|terms| terms.pair_axis);
        let whole = [texels.and_then(|texels| texels.channel_axis), pair_axis];
        let mut axes =
            Vec::from_iter(self.batch_axes().filter(|&axis| !whole.contains(&Some(axis))));
        axes.sort_by_key(|&axis| {
            self.ports().map(|(_, array)| array.bytes(array.stride(axis))).max()
        });
        axes
    }

    pub fn first_line(&self) -> Self {
        let mut line = self.clone();
        self.batch_axes().for_each(|axis| line.shape[axis] = 1);
        line
    }

    /// Keeps only a range of indices along a batch axis.
    pub fn restrict(&mut self, axis: usize, range: Range<usize>) {
        self.select_chunk(axis, range, usize::MAX);
    }

    /// Keeps only one chunk along a batch axis. The temporaries from number `first_local_temporary`
    /// on hold just one chunk at a time, so their addresses do not move.
    pub fn select_chunk(&mut self, axis: usize, range: Range<usize>, first_local_temporary: usize) {
        self.shape[axis] = range.len();
        self.origin.advance(axis, range.start);
        for array in self.arrays.iter_mut().chain(&mut self.filter) {
            array.element_number.advance(axis, range.start);
            if !matches!(array.value, ValueId::Temporary(number) if number >= first_local_temporary)
            {
                let terms = array.terms.as_mut().filter(|terms| terms.axis == Some(axis));
                let steps = terms.map_or(range.start, |terms| terms.skip(range.start));
                array.address.advance(axis, steps);
            }
        }
    }

    /// Makes these the lines of a chunk of a larger problem. The input and output buffers hold only that
    /// chunk, so just the callbacks' indices and the address in a bank of filters move.
    pub fn move_to_chunk(&mut self, chunk: &Problem) {
        for array in self.arrays.iter_mut().chain(&mut self.filter) {
            for (axis, &start) in chunk.start_index.iter().enumerate() {
                array.element_number.advance(axis, start);
                if array.value == ValueId::Filter && chunk.operation.convolution().is_some() {
                    array.address.advance(axis, start);
                }
            }
            array.element_number.offset += match array.value {
                ValueId::Input => chunk.formats.input.numbering.first,
                ValueId::Output => chunk.formats.output.numbering.first,
                _ => 0,
            };
        }
    }
}
