//! Moves an array from one distribution to another.

use mpi::request::scope;
use mpi::traits::{Communicator, Destination, Source};
use wgfft::distributed::Distribution;

use crate::LocalBox;
use crate::message::{MAX_PIECE_BYTES, Message};

/// The buffers of one piece in each direction.
pub struct Exchanger {
    outgoing: Vec<u8>,
    incoming: Vec<u8>,
}

impl Default for Exchanger {
    fn default() -> Self {
        Self { outgoing: vec![0; MAX_PIECE_BYTES], incoming: vec![0; MAX_PIECE_BYTES] }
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
                let outgoing = sent.read(piece, source, &mut self.outgoing);
                if round == 0 {
                    received.unpack(piece, outgoing, target);
                    continue;
                }
                received.write(piece, target, &mut self.incoming, |incoming| {
                    send_and_receive(communicator, (outgoing, receiver), (incoming, sender))
                });
            }
        }
    }
}

/// Sends one piece to `receiver` while it receives another from `sender`. An empty piece is neither sent nor received.
fn send_and_receive(
    communicator: &impl Communicator,
    (outgoing, receiver): (&[u8], usize),
    (incoming, sender): (&mut [u8], usize),
) {
    scope(|scope| {
        let send = || communicator.process_at_rank(receiver as i32).immediate_send(scope, outgoing);
        let request = (!outgoing.is_empty()).then(send);
        if !incoming.is_empty() {
            communicator.process_at_rank(sender as i32).receive_into(incoming);
        }
        request.map(|request| request.wait());
    });
}
