//! A bounded cache that evicts the least recently used entries.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::lock::lock;

pub struct Cache<K, V> {
    /// The limit on the total weight of the entries.
    capacity: u64,
    weigh: fn(&V) -> u64,
    /// The most recently used entry comes first.
    entries: Mutex<VecDeque<(K, V)>>,
}

impl<K: Clone + PartialEq, V: Clone> Cache<K, V> {
    /// Returns a cache that holds at most this number of entries.
    pub fn new(entries: usize) -> Self {
        Self::with_weights(entries as u64, |_| 1)
    }

    /// Returns a cache whose entries weigh at most `capacity` in total.
    pub fn with_weights(capacity: u64, weigh: fn(&V) -> u64) -> Self {
        Self { capacity, weigh, entries: Mutex::default() }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        let mut entries = lock(&self.entries);
        let index = entries.iter().position(|(other, _)| other == key)?;
        let entry = entries.remove(index)?;
        let value = entry.1.clone();
        entries.push_front(entry);
        Some(value)
    }

    pub fn remove_where(&self, is_stale: impl Fn(&K) -> bool) {
        lock(&self.entries).retain(|(key, _)| !is_stale(key));
    }

    pub fn clear(&self) {
        lock(&self.entries).clear();
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        lock(&self.entries).len()
    }

    /// Stores the value and returns it. This is separate from [`get`](Self::get), so that no lock
    /// is held while the value is created.
    pub fn insert(&self, key: &K, value: V) -> V {
        let mut entries = lock(&self.entries);
        entries.retain(|(other, _)| other != key);
        if (self.weigh)(&value) <= self.capacity {
            entries.push_front((key.clone(), value.clone()));
        }
        let mut weight = 0;
        entries.retain(|(_, value)| {
            weight += (self.weigh)(value);
            weight <= self.capacity
        });
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_entry_is_evicted_first() {
        let cache = Cache::new(2);
        cache.insert(&'a', 1);
        cache.insert(&'b', 2);
        cache.get(&'a');
        cache.insert(&'c', 3);
        assert_eq!(['a', 'b', 'c'].map(|key| cache.get(&key)), [Some(1), None, Some(3)]);
    }

    #[test]
    fn an_entry_that_is_too_heavy_evicts_nothing() {
        let cache = Cache::with_weights(10, |&weight| weight);
        for (key, weight) in [('a', 4), ('b', 4), ('c', 11), ('d', 5)] {
            cache.insert(&key, weight);
        }
        assert_eq!(['a', 'b', 'c', 'd'].map(|key| cache.get(&key)), [None, Some(4), None, Some(5)]);
    }
}
