//! Copies between the user's host data and mapped memory, or memory of the library's own.
//!
//! One CPU core copies at a fraction of the bus's speed, so a large copy uses several threads.

use std::ops::Range;
use std::sync::OnceLock;
use std::{io, mem};

use wgpu::WriteOnly;

use super::host::{HostInput, HostOutput};
use super::runs::Runs;
use crate::error::error;
use crate::host_memory::with_capacity;
use crate::runtime::primitives::version::fill_mapped_parts;
use crate::runtime::util::threads::ThreadPool;
use crate::{Result, Source};

/// Copying fewer bytes than this takes less time than waking a thread.
const BYTES_PER_THREAD: u64 = 1 << 19;

/// This number of threads saturates the bus.
const MAX_THREADS: u64 = 8;

/// The parts of a copy are multiples of this size, so that no element is split between two of them.
const LARGEST_ELEMENT_BYTES: u64 = 16;

/// Keeps the first error of a source or a sink, on any thread.
#[derive(Default)]
struct FirstError(OnceLock<io::Error>);

/// Copies from `host` to `mapped`, which holds these `bytes` of the array's device layout.
pub fn to_mapped(
    pool: &ThreadPool,
    host: HostInput<'_>,
    runs: &Runs,
    bytes: Range<u64>,
    mut mapped: WriteOnly<'_, [u8]>,
) -> Result<()> {
    let threads = thread_count(&bytes);
    let parts = split(bytes, threads).map(|part| {
        let target = mapped.split_off(..(part.end - part.start) as usize);
        (part, target.expect("the mapped memory holds all the bytes"))
    });
    let error = FirstError::default();
    fill_mapped_parts(pool, parts, threads, |(part, mut target)| {
        runs.for_each(&part, |run, offset| {
            let mut target = target.slice(offset..offset + run.len());
            match host {
                HostInput::Slice(slice) => target.copy_from_slice(&slice[run]),
                HostInput::Source(source) => error.attempt(|| {
                    read_run(source, run, |place, bytes| target.slice(place).copy_from_slice(bytes))
                }),
            }
        })
    });
    error.into_result("source")
}

/// Copies to `host` from `mapped`, which holds these `bytes` of the array's device layout.
pub fn from_mapped(
    pool: &ThreadPool,
    host: HostOutput<'_>,
    runs: &Runs,
    bytes: Range<u64>,
    mapped: &[u8],
) -> Result<()> {
    let source = |offset: usize, length: usize| &mapped[offset..offset + length];
    let error = FirstError::default();
    match host {
        HostOutput::Slice(slice) => for_each_run_in(pool, slice, runs, bytes, |run, offset| {
            run.copy_from_slice(source(offset, run.len()))
        }),
        HostOutput::Sink(sink) => for_each_run(pool, runs, bytes, |run, offset| {
            error.attempt(|| sink.write(run.start, source(offset, run.len())))
        }),
    }
    error.into_result("sink")
}

/// Returns a copy of the first `bytes` of `host`.
pub fn to_vec(host: HostInput<'_>, bytes: usize) -> Result<Vec<u8>> {
    let (mut copy, error) = (with_capacity(bytes, "a copy of the input")?, FirstError::default());
    match host {
        HostInput::Slice(slice) => copy.extend(&slice[..bytes]),
        HostInput::Source(source) => {
            error.attempt(|| read_run(source, 0..bytes, |_, part| copy.extend(part)))
        }
    }
    error.into_result("source").map(|()| copy)
}

/// Gives `store` each part that the source supplies, with its position in the run.
fn read_run(
    source: &dyn Source<u8>,
    run: Range<usize>,
    mut store: impl FnMut(Range<usize>, &[u8]),
) -> io::Result<()> {
    let (wanted, mut supplied) = (run.len(), 0);
    source.read(run, &mut |bytes| {
        let place = supplied..supplied + bytes.len();
        supplied = place.end;
        if supplied <= wanted {
            store(place, bytes);
        }
    })?;
    if supplied != wanted {
        let message = format!("it was asked for {wanted} bytes, but supplied {supplied}");
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(())
}

/// Calls `visit` with each run's range on the host, and its offset from the start of `bytes`.
fn for_each_run(
    pool: &ThreadPool,
    runs: &Runs,
    bytes: Range<u64>,
    visit: impl Fn(Range<usize>, usize) + Sync,
) {
    let threads = thread_count(&bytes);
    pool.for_each(split(bytes.clone(), threads), threads, |part| {
        let part_offset = (part.start - bytes.start) as usize;
        runs.for_each(&part, |run, offset| visit(run, part_offset + offset))
    });
}

/// Like [`for_each_run`], but passes each run as a part of `host`.
fn for_each_run_in(
    pool: &ThreadPool,
    host: &mut [u8],
    runs: &Runs,
    bytes: Range<u64>,
    visit: impl Fn(&mut [u8], usize) + Sync,
) {
    // Each thread needs its own contiguous part of `host`.
    let threads = if runs.have_same_order() { thread_count(&bytes) } else { 1 };
    let host_length = host.len();
    let mut rest = host;
    let mut rest_start = 0;
    let parts = split(bytes.clone(), threads).map(|part| {
        let end = if part.end < bytes.end { runs.host_offset(part.end) } else { host_length };
        let start = mem::replace(&mut rest_start, end);
        let target = rest.split_off_mut(..end - start).expect("the slice holds all the runs");
        (part, start, target)
    });
    pool.for_each(parts, threads, |(part, start, target)| {
        let part_offset = (part.start - bytes.start) as usize;
        runs.for_each(&part, |run, offset| {
            visit(&mut target[run.start - start..run.end - start], part_offset + offset)
        })
    });
}

fn thread_count(bytes: &Range<u64>) -> usize {
    ((bytes.end - bytes.start) / BYTES_PER_THREAD).clamp(1, MAX_THREADS) as usize
}

/// Splits a range into at most `count` parts of about equal size.
fn split(bytes: Range<u64>, count: usize) -> impl Iterator<Item = Range<u64>> + Send {
    let size = (bytes.end - bytes.start).div_ceil(count as u64);
    let size = size.max(1).next_multiple_of(LARGEST_ELEMENT_BYTES);
    bytes.clone().step_by(size as usize).map(move |start| start..bytes.end.min(start + size))
}

impl FirstError {
    /// Runs `work`, unless something has failed already.
    fn attempt(&self, work: impl FnOnce() -> io::Result<()>) {
        if self.0.get().is_none()
            && let Err(error) = work()
        {
            self.0.get_or_init(|| error);
        }
    }

    fn into_result(self, culprit: &str) -> Result<()> {
        let Some(cause) = self.0.into_inner() else { return Ok(()) };
        Err(error!(Io, "the {culprit} failed: {cause}").with_source(cause))
    }
}
