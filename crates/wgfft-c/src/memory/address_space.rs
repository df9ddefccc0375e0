//! Hands out the addresses of allocations, from ranges that are reserved from the operating system.
//!
//! No other memory of the process can have such an address, so a pointer tells its own kind. Freed
//! addresses stay reserved and unused for a long time, so that a stale pointer is recognised.

use std::ops::Range;

use parking_lot::Mutex;

use crate::error::{Result, ensure, error};
use crate::os;

/// Reservations start at multiples of this size, with at least as much between two of them. It is
/// a multiple of every system's page size.
const GRANULE_BYTES: usize = 64 << 10;

const MIN_ARENA_BYTES: usize = if usize::BITS < 64 { 64 << 20 } else { 1 << 30 };

/// The oldest unused arenas are released once all of them together have more addresses than this.
const MAX_UNUSED_BYTES: usize = if usize::BITS < 64 { 4 } else { 64 } * MIN_ARENA_BYTES;

/// The arenas, oldest first.
static ARENAS: Mutex<Vec<Arena>> = Mutex::new(Vec::new());

/// A range that the operating system has reserved. Each of its addresses is handed out only once.
struct Arena {
    range: Range<usize>,
    /// The first address that has not been handed out.
    next: usize,
    live_reservations: usize,
}

/// The addresses of one allocation.
pub struct Reservation {
    range: Range<usize>,
    has_memory: bool,
}

/// Returns whether the address belongs to wgfft, whether or not it is in an allocation.
pub fn contains(address: usize) -> bool {
    ARENAS.lock().iter().any(|arena| arena.range.contains(&address))
}

impl Reservation {
    /// Reserves addresses that the host cannot access.
    pub fn new(bytes: usize) -> Result<Self> {
        ensure!(bytes < usize::MAX / 2, OutOfMemory, "no memory has {bytes} bytes");
        let bytes = bytes.next_multiple_of(GRANULE_BYTES);
        let needed = bytes + GRANULE_BYTES;
        let mut arenas = ARENAS.lock();
        if arenas.last().is_none_or(|arena| arena.next + needed > arena.range.end) {
            add_arena(&mut arenas, needed + GRANULE_BYTES)?;
        }
        let arena = arenas.last_mut().expect("an arena was just found or added");
        let start = arena.next;
        arena.next += needed;
        arena.live_reservations += 1;
        Ok(Self { range: start..start + bytes, has_memory: false })
    }

    /// Reserves addresses that have zeroed host memory behind them.
    pub fn with_memory(bytes: usize) -> Result<Self> {
        let is_possible = os::physical_memory_bytes().is_none_or(|total| bytes <= total);
        ensure!(is_possible, OutOfMemory, "the host has fewer than {bytes} bytes of memory");
        let mut reservation = Self::new(bytes)?;
        // SAFETY: The range is reserved, and belongs to this reservation alone.
        reservation.has_memory = unsafe { os::commit(reservation.range.clone()) };
        ensure!(reservation.has_memory, OutOfMemory, "the host cannot allocate {bytes} bytes");
        Ok(reservation)
    }

    pub fn start(&self) -> usize {
        self.range.start
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.has_memory {
            // SAFETY: Everything in the library that accesses the memory keeps the reservation alive.
            unsafe { os::decommit(self.range.clone()) };
        }
        let mut arenas = ARENAS.lock();
        if let Some(arena) = arenas.iter_mut().find(|arena| arena.range.contains(&self.start())) {
            arena.live_reservations -= 1;
        }
    }
}

fn add_arena(arenas: &mut Vec<Arena>, min_bytes: usize) -> Result<()> {
    release_unused(arenas, MAX_UNUSED_BYTES);
    let reserve = |bytes| os::reserve(bytes).map(|start| start..start + bytes);
    // A limit such as `ulimit -v` may leave room only for what is needed.
    let range = reserve(min_bytes.max(MIN_ARENA_BYTES)).or_else(|| {
        release_unused(arenas, 0);
        reserve(min_bytes)
    });
    let range =
        range.ok_or_else(|| error!(OutOfMemory, "there are no {min_bytes} free addresses"))?;
    let next = range.start.next_multiple_of(GRANULE_BYTES);
    arenas.push(Arena { range, next, live_reservations: 0 });
    Ok(())
}

/// Releases the oldest unused arenas, until the others have at most `max_bytes`.
fn release_unused(arenas: &mut Vec<Arena>, max_bytes: usize) {
    let unused = arenas.iter().filter(|arena| arena.live_reservations == 0);
    let mut unused_bytes: usize = unused.map(|arena| arena.range.len()).sum();
    arenas.retain(|arena| {
        let is_kept = arena.live_reservations > 0 || unused_bytes <= max_bytes;
        if !is_kept {
            unused_bytes -= arena.range.len();
            // SAFETY: The arena is one whole reservation, and has no allocation left.
            unsafe { os::release(arena.range.clone()) };
        }
        is_kept
    });
}
