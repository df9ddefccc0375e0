//! Finds the elements that two ranks have in common in one rank's memory, and cuts them into pieces.

use std::ops::Range;

use wgfft::Region;

use crate::LocalBox;

/// A piece of at most this size stays in the CPU's cache between its packing and its sending, and no count
/// comes near the limit of MPI's `int`.
pub const MAX_PIECE_BYTES: usize = 1 << 20;

/// Smaller planes are packed together, because MPI's latency would dominate if each were sent by itself.
const MIN_PLANE_BYTES: usize = 64 << 10;

/// The elements that one rank has in common with another, as they lie in its own memory.
///
/// Both ranks number the elements in row-major order, and cut them into the same pieces.
pub struct Message {
    /// The position of the first element, and the length and the stride of each axis.
    offset: usize,
    axes: Vec<(usize, usize)>,
    length: usize,
    /// A section is one plane if the planes are large, and otherwise the whole message. No piece spans two.
    section_length: usize,
    element_bytes: usize,
}

impl Message {
    pub fn new(own: &LocalBox, other: &Region, element_bytes: usize) -> Self {
        let common = own.region().intersection(other);
        if common.is_empty() {
            let axes = vec![(1, 1)];
            return Self { offset: 0, axes, length: 0, section_length: 1, element_bytes };
        }
        let (starts, strides) =
            (common.start().into_iter().zip(own.region().start()), own.strides());
        let offset = starts
            .zip(&strides)
            .map(|((start, own_start), stride)| (start - own_start) * stride)
            .sum();
        // The intersection of two slabs is contiguous in each plane, so a piece within one plane needs no packing.
        let (shape, length) = (common.shape(), common.len());
        let plane_length = length / shape[0];
        let has_large_planes = plane_length * element_bytes >= MIN_PLANE_BYTES;
        let section_length = if has_large_planes { plane_length } else { length };
        let axes = merged_axes(shape.into_iter().zip(strides));
        Self { offset, axes, length, section_length, element_bytes }
    }

    pub fn piece_count(&self) -> usize {
        self.length / self.section_length * self.pieces_per_section()
    }

    /// Returns a piece of `array`. It is packed into `buffer`, unless it is contiguous already.
    pub fn read<'a>(&self, piece: usize, array: &'a [u8], buffer: &'a mut [u8]) -> &'a [u8] {
        if let Some(bytes) = self.contiguous_bytes(piece) {
            return &array[bytes];
        }
        self.for_each_run(piece, |in_array, in_piece| {
            buffer[in_piece].copy_from_slice(&array[in_array])
        });
        &buffer[..self.elements(piece).len() * self.element_bytes]
    }

    /// Lets `fill` write a piece of `array`. Unless the piece is contiguous, it is unpacked from `buffer`.
    pub fn write(
        &self,
        piece: usize,
        array: &mut [u8],
        buffer: &mut [u8],
        fill: impl FnOnce(&mut [u8]),
    ) {
        if let Some(bytes) = self.contiguous_bytes(piece) {
            return fill(&mut array[bytes]);
        }
        fill(&mut buffer[..self.elements(piece).len() * self.element_bytes]);
        self.unpack(piece, buffer, array);
    }

    pub fn unpack(&self, piece: usize, packed: &[u8], array: &mut [u8]) {
        self.for_each_run(piece, |in_array, in_piece| {
            array[in_array].copy_from_slice(&packed[in_piece])
        });
    }

    fn pieces_per_section(&self) -> usize {
        (self.section_length * self.element_bytes).div_ceil(MAX_PIECE_BYTES)
    }

    /// Returns the numbers of a piece's elements. The range is empty after the last piece.
    fn elements(&self, piece: usize) -> Range<usize> {
        let count = self.pieces_per_section();
        let start = |piece: usize| {
            let in_section = piece % count * self.section_length.div_ceil(count);
            self.length.min(piece / count * self.section_length + in_section)
        };
        start(piece)..start(piece + 1)
    }

    /// Returns where a piece is in the rank's array, if it is a single run.
    fn contiguous_bytes(&self, piece: usize) -> Option<Range<usize>> {
        let (elements, (row_length, stride)) = (self.elements(piece), self.row());
        let is_one_run = stride == 1 && elements.start % row_length + elements.len() <= row_length;
        is_one_run.then(|| self.bytes(self.position(elements.start), elements.len()))
    }

    /// Calls `visit` with the bytes of each run of adjacent elements: in the rank's array, and in the piece.
    fn for_each_run(&self, piece: usize, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
        let (elements, (row_length, stride)) = (self.elements(piece), self.row());
        let mut number = elements.start;
        while number < elements.end {
            let (position, in_piece) = (self.position(number), number - elements.start);
            let length = (row_length - number % row_length).min(elements.end - number);
            match stride {
                1 => visit(self.bytes(position, length), self.bytes(in_piece, length)),
                _ => (0..length).for_each(|i| {
                    visit(self.bytes(position + i * stride, 1), self.bytes(in_piece + i, 1))
                }),
            }
            number += length;
        }
    }

    /// Returns the length and the stride of the last axis.
    fn row(&self) -> (usize, usize) {
        self.axes[self.axes.len() - 1]
    }

    fn bytes(&self, start: usize, length: usize) -> Range<usize> {
        start * self.element_bytes..(start + length) * self.element_bytes
    }

    fn position(&self, mut number: usize) -> usize {
        let mut position = self.offset;
        for &(length, stride) in self.axes.iter().rev() {
            position += number % length * stride;
            number /= length;
        }
        position
    }
}

/// Takes the length and the stride of each axis, and merges the axes that continue one another in memory.
fn merged_axes(axes: impl Iterator<Item = (usize, usize)>) -> Vec<(usize, usize)> {
    let mut merged: Vec<(usize, usize)> = Vec::new();
    for (length, stride) in axes {
        match merged.last_mut() {
            Some(outer) if outer.1 == length * stride => *outer = (outer.0 * length, stride),
            _ => merged.push((length, stride)),
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the row-major number of each element of a box in the whole array, in the box's own order.
    fn numbers_in(local: &LocalBox, shape: [usize; 3]) -> Vec<u64> {
        let mut numbers = vec![0];
        for &axis in local.order() {
            let stride: usize = shape[axis + 1..].iter().product();
            let indices = &local.region().ranges()[axis];
            let along_axis = |start: u64| indices.clone().map(move |i| start + (i * stride) as u64);
            numbers = numbers.into_iter().flat_map(along_axis).collect();
        }
        numbers
    }

    #[test]
    fn both_ranks_cut_a_message_into_the_same_pieces() {
        let orders = [[0, 1, 2], [1, 0, 2], [2, 0, 1]];
        // The planes of these have a fraction of a piece, one piece, and several.
        for shape in [[700, 9, 31], [5, 140, 129], [3, 1001, 333]] {
            let [x, y, z] = shape;
            for (from, to) in orders.into_iter().flat_map(|from| orders.map(|to| (from, to))) {
                let from = LocalBox::new(&[0..x, 0..y, 0..z]).with_order(&from);
                let to = LocalBox::new(&[1..x, 2..y, 0..z]).with_order(&to);
                let (sent, received) =
                    (Message::new(&from, to.region(), 8), Message::new(&to, from.region(), 8));
                let (source, mut target) = (numbers_in(&from, shape), vec![0_u64; to.len()]);
                let (mut outgoing, mut incoming) =
                    (vec![0; MAX_PIECE_BYTES], vec![0; MAX_PIECE_BYTES]);
                // A rank that has more to send goes on after its last piece.
                for piece in 0..sent.piece_count() + 2 {
                    let bytes = sent.read(piece, bytemuck::cast_slice(&source), &mut outgoing);
                    let target = bytemuck::cast_slice_mut(&mut target);
                    received.write(piece, target, &mut incoming, |it| it.copy_from_slice(bytes));
                }
                assert!(target == numbers_in(&to, shape), "{from:?} to {to:?}");
            }
        }
    }
}
