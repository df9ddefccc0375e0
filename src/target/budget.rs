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
    limits: Limits,
}

impl MemoryBudget {
    pub fn new(limits: Limits, bytes: u64) -> Self {
        let share = (bytes / TRANSFERS_PER_BUDGET).max(1).next_multiple_of(16);
        Self { bytes, transfer_bytes: limits.transfer_bytes().min(share), limits }
    }

    /// Checks that the budget holds buffers of this size, besides those that transfers need.
    pub fn check(self, buffer_bytes: u64) -> Result<()> {
        ensure!(
            self.needed_for(buffer_bytes) <= self.bytes,
            Unsupported,
            "it needs {} bytes of device memory: raise the memory limit to that",
            self.least_limit_for(buffer_bytes)
        );
        Ok(())
    }

    fn needed_for(self, buffer_bytes: u64) -> u64 {
        buffer_bytes + RESERVED_TRANSFERS * self.transfer_bytes
    }

    /// A higher limit also has larger transfers, so this raises it until it holds those too.
    fn least_limit_for(mut self, buffer_bytes: u64) -> u64 {
        while self.needed_for(buffer_bytes) > self.bytes {
            self = Self::new(self.limits, self.needed_for(buffer_bytes));
        }
        self.bytes
    }
}
