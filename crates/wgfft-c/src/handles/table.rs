//! Gives objects numbers. No number is used twice, so a stale handle is always recognised.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::RwLock;

/// All tables share this, so a handle of one kind is never valid as another. Smaller numbers stand for
/// the default streams.
static NEXT_HANDLE: AtomicUsize = AtomicUsize::new(3);

pub struct Table<T>(RwLock<BTreeMap<usize, Arc<T>>>);

impl<T> Table<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub fn insert(&self, object: T) -> usize {
        let handle = NEXT_HANDLE.fetch_add(1, Relaxed);
        self.0.write().insert(handle, Arc::new(object));
        handle
    }

    pub fn get(&self, handle: usize) -> Option<Arc<T>> {
        self.0.read().get(&handle).cloned()
    }

    pub fn remove(&self, handle: usize) -> Option<Arc<T>> {
        self.0.write().remove(&handle)
    }

    pub fn remove_if(&self, predicate: impl Fn(&T) -> bool) {
        // An object's destructor may wait for the driver, so it runs after the table is unlocked.
        let entries = self.0.read().clone();
        for (&handle, _) in entries.iter().filter(|(_, object)| predicate(object)) {
            self.remove(handle);
        }
    }
}
