//! One launch of a pass: the bytes that it accesses, its workgroups, and the values of its uniforms.

use std::ops::Range;
use std::time::Duration;

use super::pass::Pass;
use super::schedule::Chunk;
use crate::ir::{Arguments, BatchAxis, FormatArguments, Imaginary, TermArguments};
use crate::planner::subproblem::{
    KernelAxis, PerPort, Port, Strides, Subproblem, ValueId, byte_range, packed_bytes,
};
use crate::problem::Problem;
use crate::side::{Io, Side};
use crate::storage::Conversion;
use crate::target::DeviceProfile;

/// A pass, applied to one chunk of the data.
pub struct Dispatch<'a> {
    /// The index of the pass in its plan.
    pub number: usize,
    pub pass: &'a Pass,
    pub(in crate::planner) subproblem: Subproblem,
    stream_position: u32,
    profile: &'a DeviceProfile,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(
        number: usize,
        pass: &'a Pass,
        problem: &Problem,
        chunks: &[Chunk],
        profile: &'a DeviceProfile,
    ) -> Self {
        let mut subproblem = pass.subproblem.clone();
        subproblem.move_to_chunk(problem);
        for Chunk { axis, range, first_local_temporary } in chunks {
            subproblem.select_chunk(*axis, range.clone(), *first_local_temporary);
        }
        Self { number, pass, subproblem, stream_position: problem.stream_position, profile }
    }

    /// Returns this dispatch on a part of its data.
    pub(super) fn with_subproblem(&self, subproblem: Subproblem) -> Self {
        Self { subproblem, ..*self }
    }

    /// Returns the value behind a port, or `None` if the pass has no such port.
    pub fn value(&self, port: Port) -> Option<ValueId> {
        self.subproblem.ports().find(|(other, _)| *other == port).map(|(_, array)| array.value)
    }

    /// Returns the bytes that a port accesses, counted from the start of its value.
    pub fn byte_range(&self, port: Port) -> Range<u64> {
        byte_range(&self.subproblem, port)
    }

    /// Returns the offset of a port's imaginary plane from the start of that plane's buffer range, if the
    /// plane has its own binding.
    pub fn imaginary_plane_offset(&self, port: Port) -> Option<u64> {
        let array = self.subproblem.array(port);
        (array.storage_format.imaginary == Imaginary::OwnBinding)
            .then(|| array.bytes(array.plane_distance))
    }

    /// Returns the number of workgroups along x and y, with as few surplus ones as possible.
    pub fn grid(&self) -> [u32; 2] {
        let workgroups = self.subproblem.kernel_line_count().div_ceil(self.pass.kernel.tile.lines);
        let rows = workgroups.div_ceil(self.profile.limits.workgroups);
        [workgroups.div_ceil(rows) as u32, rows as u32]
    }

    /// Returns the number of bytes that the dispatch reads from its input and writes to its output.
    pub fn bytes_moved(&self) -> u64 {
        let sides = Side::both().filter(|&side| self.subproblem.arrays[side].has_memory());
        sides.map(|side| self.bytes_moved_on(side)).sum()
    }

    /// Estimates how long the dispatch takes on the profile's GPU.
    pub fn estimated_time(&self) -> Duration {
        let seconds = self.subproblem.line_count() as f64 * self.pass.seconds_per_line;
        Duration::from_secs_f64(seconds).max(self.profile.hardware.traffic_time(self.bytes_moved()))
    }

    fn bytes_moved_on(&self, side: Side) -> u64 {
        let (array, length) = (&self.subproblem.arrays[side], self.subproblem.length());
        let planes = if array.storage_format.is_planar() { 2.0 } else { 1.0 };
        // The padding of a full line is not in memory, and overlapping parts move only their own points.
        let share_in_memory = array.full_line.as_ref().map_or(1.0, |line| {
            let owned = line.owned.as_ref().map_or(length, Range::len);
            let index_map = array.index_map(line.axis).filter(|_| line.owned.is_none());
            let elements = index_map.map_or(line.extent.len(), |index_map| index_map.elements);
            (elements as f64 / line.padded_length as f64) * (owned as f64 / length as f64)
        });
        let bytes = packed_bytes(&self.subproblem.stored_shape(side.into()), array.stored_type());
        (bytes as f64 * share_in_memory * planes).round() as u64
    }

    /// Returns the kernel's main uniform. `bases` has the byte offset of each port's value from the start
    /// of its binding, which is negative if the binding starts inside the value.
    pub fn arguments(&self, bases: PerPort<i64>) -> Arguments {
        self.arguments_along(bases, &self.pass.dynamic_axes)
    }

    /// Like [`arguments`](Self::arguments), where none of the `dynamic_axes` is merged into an outer axis.
    pub(super) fn arguments_along(&self, bases: PerPort<i64>, dynamic_axes: &[usize]) -> Arguments {
        let mut offsets = PerPort::default();
        for (port, array) in self.subproblem.ports() {
            offsets[port] = array.address.offset;
        }
        let offsets = self.in_words(offsets, bases, self.subproblem.origin.offset);
        self.arguments_with(offsets, dynamic_axes, |strides| self.strides_in_words(strides))
    }

    /// Returns what `count` steps along a batch axis add to the offsets in the arguments.
    pub(super) fn step_along(&self, axis: usize, count: usize) -> [u32; 4] {
        let strides = self.strides_in_words(self.subproblem.kernel_axis(axis, &[]).strides);
        strides.map(|stride| stride.wrapping_mul(count as u32))
    }

    fn strides_in_words(&self, strides: Strides) -> [u32; 4] {
        self.in_words(strides.addresses, PerPort::default(), strides.origin)
    }

    /// Returns the uniform from which callbacks get their indices. It has the form of the main one, with
    /// the numbers of the elements in place of their addresses, and a stream's position in place of the origin.
    pub fn numbering(&self) -> Arguments {
        let mut first = PerPort::default();
        for (port, array) in self.subproblem.ports() {
            first[port] = array.element_number.offset;
        }
        let offsets =
            [first.input as u32, first.output as u32, first.filter as u32, self.stream_position];
        self.arguments_with(offsets, &self.pass.dynamic_axes, numbering_strides)
    }

    /// Returns the uniform of a kernel that combines terms.
    pub fn term_arguments(&self) -> TermArguments {
        let Subproblem { shape, arrays, .. } = &self.subproblem;
        let terms = arrays.output.terms.expect("only a kernel with terms has these arguments");
        let [along_terms, mut along_pair] = [terms.axis, terms.pair_axis].map(|axis| {
            axis.map(|axis| self.subproblem.kernel_axis(axis, &[]).strides).unwrap_or_default()
        });
        // Both inputs of a cross spectrum lead to the same element of the output.
        (along_pair.addresses.output, along_pair.element_numbers.output) = (0, 0);
        let vectors = |strides| [self.strides_in_words(strides), numbering_strides(strides)];
        let count = terms.count(shape);
        TermArguments {
            strides: vectors(along_terms),
            pair_strides: vectors(along_pair),
            lines_per_run: (self.subproblem.kernel_line_count() / terms.runs(shape)) as u32,
            run_length: terms.run_length as u32,
            first: terms.first as u32,
            end: (terms.first + count) as u32,
            iterations: (count.min(terms.run_length) * terms.accumulation().lines_per_term())
                as u32,
            adds_to_output: terms.adds_to_output,
            weight: terms.weight,
        }
    }

    /// Returns the uniform for planes and conversions. The bases are as for [`arguments`](Self::arguments).
    pub fn format_arguments(
        &self,
        real_bases: PerPort<i64>,
        imaginary_bases: PerPort<i64>,
        conversion: Option<Conversion>,
    ) -> FormatArguments {
        let planes = Io::from_fn(|side| {
            let array = &self.subproblem.arrays[side];
            match array.storage_format.imaginary {
                Imaginary::OwnBinding => {
                    ((imaginary_bases[side] - real_bases[side]) / array.bytes(1) as i64) as u32
                }
                _ => array.plane_distance as u32,
            }
        });
        let conversion =
            conversion.map_or([0.0; 2], |Conversion { scale, offset }| [scale, offset]);
        FormatArguments { planes, conversion }
    }

    /// Converts each port's count of elements to the units of its addresses in the kernel, and returns
    /// the shader's vector `(input, output, filter, origin)`.
    fn in_words(&self, elements: PerPort<usize>, bases: PerPort<i64>, origin: usize) -> [u32; 4] {
        let kernel = &self.pass.kernel;
        let mut words = PerPort::default();
        for ((port, array), config) in self.subproblem.ports().zip(kernel.configs()) {
            let bytes = array.bytes(elements[port]) as i64 + bases[port];
            words[port] = (bytes / config.address_bytes(kernel.precision) as i64) as u32;
        }
        [words.input, words.output, words.filter, origin as u32]
    }

    /// `vector` picks what the uniform holds for one axis.
    fn arguments_with(
        &self,
        offsets: [u32; 4],
        dynamic_axes: &[usize],
        vector: impl Fn(Strides) -> [u32; 4],
    ) -> Arguments {
        let subproblem = &self.subproblem;
        let (line_axis, mut batch_axes) = subproblem.kernel_axes(dynamic_axes);
        // A short last chunk may have fewer axes than the kernel counts along.
        batch_axes.resize(self.pass.kernel.batch_axes, KernelAxis::unit());
        let outer_strides = |i: usize| match subproblem.outer_axes.get(i) {
            Some(&axis) => subproblem.kernel_axis(axis, &[]).strides,
            None => Strides::default(),
        };
        let batch_axis = |axis: KernelAxis| BatchAxis {
            strides: vector(axis.strides),
            length: axis.length as u32,
        };
        let arguments = Arguments {
            offsets,
            strides: [self.line_strides(line_axis), outer_strides(0), outer_strides(1)]
                .map(&vector),
            scale: subproblem.scale,
            inverse: subproblem.inverse,
            lines: subproblem.kernel_line_count() as u32,
            grid_width: self.grid()[0],
            signal_lengths: subproblem.arrays.as_ref().map(|array| {
                let length =
                    array.index_maps.iter().find_map(|(_, index_map)| index_map.signal_length());
                length.unwrap_or(0) as u32
            }),
            batch: batch_axes.into_iter().map(batch_axis).collect(),
        };
        if self.pass.is_backwards { arguments.backwards() } else { arguments }
    }

    /// A port that has a full line takes the stride between the elements of that line.
    fn line_strides(&self, line_axis: KernelAxis) -> Strides {
        let mut strides = line_axis.strides;
        for (port, array) in self.subproblem.ports() {
            let Some(full_line) = &array.full_line else { continue };
            strides.addresses[port] = array.stride(full_line.axis);
            strides.element_numbers[port] = array.element_number.stride(full_line.axis);
        }
        strides
    }
}

fn numbering_strides(Strides { element_numbers: numbers, .. }: Strides) -> [u32; 4] {
    [numbers.input as u32, numbers.output as u32, numbers.filter as u32, 0]
}
