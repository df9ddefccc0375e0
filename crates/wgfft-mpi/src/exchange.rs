//! Moves an array from one distribution to another.

use std::ops::Range;

use mpi::request::scope;
use mpi::traits::{Communicator, Destination, Source};
use wgfft::Region;
use wgfft::distributed::Distribution;

use crate::LocalBox;

/// Messages are sent in pieces of this size. A piece stays in the CPU's cache between its packing and its
/// sending, and no count comes near the limit of MPI's `int`.
const PIECE_BYTES: usize = 1 << 20;

/// The buffers of one piece in each direction.
pub struct Exchanger {
    outgoing: Vec<u8>,
    incoming: Vec<u8>,
}

/// The elements that one rank has in common with another, as they lie in its own memory.
struct Message {
    /// The position of the first element, and the length and the stride of each axis.
    offset: usize,
    axes: Vec<(usize, usize)>,
    length: usize,
    element_bytes: usize,
}

impl Default for Exchanger {
    fn default() -> Self {
        Self { outgoing: vec![0; PIECE_BYTES], incoming: vec![0; PIECE_BYTES] }
    }
}

impl Exchanger {
    /// Fills this rank's box of `to` from the boxes of `from`. `own` has this rank's box of each, with its order. This
    /// is collective, and cannot fail.
    ///
    /// In round `r`, each rank sends to the rank `r` after it, and receives from the rank `r` before it. A send
    /// starts before the receive of the same piece, so no rank waits for one that is waiting for it.
    pub fn exchange(
        &mut self,
        communicator: &impl Communicator,
        [from, to]: [&Distribution; 2],
        own: [&LocalBox; 2],
        source: &[u8],
        target: &mut [u8],
    ) {
        let (rank, ranks) = (communicator.rank() as usize, communicator.size() as usize);
        let element_bytes = from.element.bytes();
        for round in 0..ranks {
            let (receiver, sender) = ((rank + round) % ranks, (rank + ranks - round) % ranks);
            let sent = Message::new(own[0], &to.parts[receiver], element_bytes);
            let received = Message::new(own[1], &from.parts[sender], element_bytes);
            for piece in 0..sent.piece_count().max(received.piece_count()) {
                let outgoing = sent.pack(piece, source, &mut self.outgoing);
                if round == 0 {
                    received.unpack(piece, outgoing, target);
                    continue;
                }
                let incoming = &mut self.incoming[..received.elements(piece).len() * element_bytes];
                scope(|scope| {
                    let send = || {
                        communicator
                            .process_at_rank(receiver as i32)
                            .immediate_send(scope, outgoing)
                    };
                    let request = (!outgoing.is_empty()).then(send);
                    if !incoming.is_empty() {
                        communicator.process_at_rank(sender as i32).receive_into(incoming);
                    }
                    request.map(|request| request.wait());
                });
                received.unpack(piece, incoming, target);
            }
        }
    }
}

impl Message {
    fn new(own: &LocalBox, other: &Region, element_bytes: usize) -> Self {
        let common = own.region().intersection(other);
        if common.is_empty() {
            return Self { offset: 0, axes: vec![(1, 1)], length: 0, element_bytes };
        }
        let (starts, strides) =
            (common.start().into_iter().zip(own.region().start()), own.strides());
        let offset = starts
            .zip(&strides)
            .map(|((start, own_start), stride)| (start - own_start) * stride)
            .sum();
        Self {
            offset,
            axes: common.shape().into_iter().zip(strides).collect(),
            length: common.len(),
            element_bytes,
        }
    }

    fn piece_count(&self) -> usize {
        self.length.div_ceil(PIECE_BYTES / self.element_bytes)
    }

    /// Returns the row-major numbers of a piece's elements. The range is empty after the last piece.
    fn elements(&self, piece: usize) -> Range<usize> {
        let start = |piece: usize| self.length.min(piece * (PIECE_BYTES / self.element_bytes));
        start(piece)..start(piece + 1)
    }

    fn pack<'a>(&self, piece: usize, array: &[u8], buffer: &'a mut [u8]) -> &'a [u8] {
        self.for_each_run(piece, |in_array, in_piece| {
            buffer[in_piece].copy_from_slice(&array[in_array])
        });
        &buffer[..self.elements(piece).len() * self.element_bytes]
    }

    fn unpack(&self, piece: usize, buffer: &[u8], array: &mut [u8]) {
        self.for_each_run(piece, |in_array, in_piece| {
            array[in_array].copy_from_slice(&buffer[in_piece])
        });
    }

    /// Calls `visit` with the bytes of each run of adjacent elements: in the rank's array, and in the piece.
    fn for_each_run(&self, piece: usize, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
        let (elements, (row_length, stride)) =
            (self.elements(piece), self.axes[self.axes.len() - 1]);
        let bytes = |start: usize, length: usize| {
            start * self.element_bytes..(start + length) * self.element_bytes
        };
        let mut number = elements.start;
        while number < elements.end {
            let (position, in_piece) = (self.position(number), number - elements.start);
            let length = (row_length - number % row_length).min(elements.end - number);
            match stride {
                1 => visit(bytes(position, length), bytes(in_piece, length)),
                _ => (0..length)
                    .for_each(|i| visit(bytes(position + i * stride, 1), bytes(in_piece + i, 1))),
            }
            number += length;
        }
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
