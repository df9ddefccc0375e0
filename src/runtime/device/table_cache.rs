//! Caches the buffers of precomputed tables, such as twiddles, chirps and window functions.

use std::sync::{Arc, Weak};

use wgpu::Buffer;

use crate::ir::{Table, Tables};
use crate::runtime::util::cache::Cache;

/// Tables of up to this size are cached by count, and larger ones by their total size.
const SMALL_BYTES: u64 = 1 << 20;

/// The number of small buffers that outlive the plans that used them. The same number of large
/// buffers can be found while they are in use.
pub const CACHED_TABLES: usize = 128;

/// The total size of the large buffers that outlive the plans that used them.
const CACHED_LARGE_BYTES: u64 = 64 << 20;

pub struct TableCache {
    pub small: Cache<Tables, Arc<Buffer>>,
    large: Cache<Tables, Arc<Buffer>>,
    /// Weak references to the large buffers that plans still hold, even those too large for `large`.
    in_use: Cache<Tables, Weak<Buffer>>,
}

impl Default for TableCache {
    fn default() -> Self {
        Self {
            small: Cache::new(CACHED_TABLES),
            large: Cache::with_weights(CACHED_LARGE_BYTES, |buffer| buffer.size()),
            in_use: Cache::new(CACHED_TABLES),
        }
    }
}

impl TableCache {
    pub fn is_large(tables: &Tables) -> bool {
        tables.bytes() > SMALL_BYTES
    }

    pub fn get(&self, tables: &Tables) -> Option<Arc<Buffer>> {
        if Self::is_large(tables) {
            self.large.get(tables).or_else(|| self.in_use.get(tables)?.upgrade())
        } else {
            self.small.get(tables)
        }
    }

    pub fn evict_large(&self) {
        self.large.clear();
    }

    pub fn insert(&self, tables: &Tables, buffer: Buffer) -> Arc<Buffer> {
        let buffer = Arc::new(buffer);
        if !Self::is_large(tables) {
            return self.small.insert(tables, buffer);
        }
        self.in_use.insert(tables, Arc::downgrade(&buffer));
        self.large.insert(tables, buffer)
    }
}

/// Lists the kinds of table in a buffer, for labels and for the log. The text names no plan,
/// because plans share their tables.
pub fn describe(tables: &Tables) -> String {
    let mut kinds = Vec::from_iter(tables.iter().map(|table| match table {
        Table::Twiddles(_) => "twiddles",
        Table::RealPrePost { .. } => "real FFT twiddles",
        Table::TwoLevelPhases(_) | Table::Phases(_) => "phases",
        Table::Chirp { .. } | Table::ChirpZInput { .. } | Table::ChirpZOutput(_) => "chirp",
        Table::ChirpSpectrum { .. } | Table::ChirpZSpectrum { .. } => "chirp spectrum",
        Table::GeneratorPowers { .. } => "Rader order",
        Table::RaderSpectrum { .. } => "Rader spectrum",
        Table::Window { .. } => "window function",
        Table::WindowedChirp { .. } => "windowed chirp",
    }));
    kinds.dedup();
    format!("table of {} entries ({})", tables.entries(), kinds.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Context, Precision};

    #[test]
    fn tables_too_large_to_keep_are_found_while_a_plan_holds_them() {
        let (device, queue) = wgpu::Device::noop(&Default::default());
        let context = Context::from_device(device, queue).unwrap();
        let cache = TableCache::default();
        let tables = Tables::new(Precision::Single, vec![Table::RealPrePost { length: 1 << 25 }]);
        let held = cache.insert(&tables, context.buffer::<u8>(tables.bytes() as usize).unwrap());
        assert_eq!(cache.get(&tables), Some(held));
        assert_eq!(cache.get(&tables), None);
    }
}
