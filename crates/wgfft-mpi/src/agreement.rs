//! Makes the ranks share their outcomes and their arguments, so that all of them take the same next step.

use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};
use wgfft::{ErrorKind, Region};

use crate::{Error, Result};

/// An error's kind is sent as its index in this list. Any other kind is sent as the first.
const KINDS: [ErrorKind; 9] = {
    use ErrorKind::*;
    [
        Device,
        InvalidTransform,
        InvalidArgument,
        Unsupported,
        NoAdapter,
        OutOfMemory,
        DeviceLost,
        Full,
        Io,
    ]
};

/// Returns `outcome` if every rank has succeeded, and otherwise the error of the first rank that has not.
/// This is collective.
///
/// Call it after a step of your own that can fail, such as reading a file. A rank that simply returned would
/// leave the others waiting in their next collective call.
pub fn agree<T>(communicator: &impl Communicator, outcome: Result<T>) -> Result<T> {
    let (own, mut first) = (if outcome.is_err() { communicator.rank() } else { i32::MAX }, 0);
    communicator.all_reduce_into(&own, &mut first, SystemOperation::min());
    if first == i32::MAX {
        return outcome;
    }
    let error = broadcast_error(communicator, first, outcome.as_ref().err());
    let is_own = u8::from(outcome.as_ref().err().is_some_and(|own| own.message == error.message));
    let mut is_everywhere = 0;
    communicator.all_reduce_into(&is_own, &mut is_everywhere, SystemOperation::min());
    Err(Error { rank: (is_everywhere == 0).then_some(first as usize), ..error })
}

/// Returns the list of each rank. All lists must have the same length.
pub fn gather(communicator: &impl Communicator, own: &[u64]) -> Vec<Vec<u64>> {
    let mut all = vec![0; own.len() * communicator.size() as usize];
    communicator.all_gather_into(own, &mut all[..]);
    all.chunks(own.len()).map(<[u64]>::to_vec).collect()
}

/// Returns the region of each rank. They may differ in their number of axes.
pub fn gather_regions(communicator: &impl Communicator, own: &Region) -> Vec<Region> {
    let axis_counts = gather(communicator, &[own.ranges().len() as u64]).concat();
    let mut bounds =
        Vec::from_iter(own.ranges().iter().flat_map(|it| [it.start as u64, it.end as u64]));
    bounds.resize(2 * axis_counts.iter().fold(1, |most, &count| count.max(most)) as usize, 0);
    let region = |(bounds, count): (Vec<u64>, u64)| {
        let ranges = bounds.chunks(2).take(count as usize).map(|it| it[0] as usize..it[1] as usize);
        Region::new(&Vec::from_iter(ranges))
    };
    gather(communicator, &bounds).into_iter().zip(axis_counts).map(region).collect()
}

fn broadcast_error(communicator: &impl Communicator, root: i32, own: Option<&Error>) -> Error {
    let root = communicator.process_at_rank(root);
    let kind = KINDS.iter().position(|kind| own.is_some_and(|own| own.kind == *kind));
    let mut text = own.map_or(Vec::new(), |own| own.message.clone().into_bytes());
    let mut header = [kind.unwrap_or(0) as u64, text.len() as u64];
    root.broadcast_into(&mut header[..]);
    text.resize(header[1] as usize, 0);
    root.broadcast_into(&mut text[..]);
    Error::new(KINDS[header[0] as usize], String::from_utf8_lossy(&text))
}
