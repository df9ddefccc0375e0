//! The device memory that one run on host data may take.

use super::limits::Limits;
use crate::Result;
use crate::error::ensure;

/// A small budget shrinks the transfers to this fraction of it.
const TRANSFERS_PER_BUDGET: u64 = 64;

/// The staging buffers in flight, the idle ones in the pool, and the unused ends of those that are taken
/// from it are together at most this many transfers.
const RESERVED_TRANSFERS: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub struct MemoryBudget {
    /// It is `u64::MAX` if the user has set no limit.
    pub bytes: u64,
    /// The most host data in one transfer. It is a whole number of elements of any type.
    pub transfer_bytes: u64,
}

impl MemoryBudget {
    pub fn new(limits: Limits, bytes: u64) -> Self {
        let share = (bytes / TRANSFERS_PER_BUDGET).max(1).next_multiple_of(16);
        Self { bytes, transfer_bytes: limits.transfer_bytes().min(share) }
    }

    /// Checks that the budget holds buffers of this size, besides those that transfers need.
    pub fn check(self, buffer_bytes: u64) -> Result<()> {
        let needed = buffer_bytes + RESERVED_TRANSFERS * self.transfer_bytes;
        ensure!(
            needed <= self.bytes,
            Unsupported,
            "it needs {needed} bytes on the device, but `Context::with_memory_limit` allows {}: raise the limit",
            self.bytes
        );
        Ok(())
    }
}
