//! A pool of threads for short work that borrows its data.

use std::iter;
use std::sync::{Mutex, OnceLock};

use rayon::iter::{IndexedParallelIterator, ParallelExtend, repeat_n};

use crate::lock::lock;
use crate::parallel::{at_most, for_each_parallel};

/// The most threads that work for a [`ThreadPool`] at once, including the caller's.
const MAX_POOL_THREADS: usize = 16;

/// Threads for work that is too short to start new ones for. They start when they are first needed,
/// sleep while they have no work, and exit when the pool is dropped.
#[derive(Default)]
pub struct ThreadPool(OnceLock<Option<rayon::ThreadPool>>);

impl ThreadPool {
    /// Does what [`for_each_parallel`] does, on the pool's threads.
    pub fn for_each<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        threads: usize,
        work: impl Fn(T) + Sync,
    ) {
        let Some(workers) = (threads > 1).then(|| self.workers()).flatten() else {
            return for_each_parallel(items, at_most(threads), work);
        };
        let queue = Mutex::new(items);
        let drain_queue = || iter::from_fn(|| lock(&queue).next()).for_each(&work);
        workers.in_place_scope(|scope| {
            for _ in 0..workers.current_num_threads().min(threads - 1) {
                scope.spawn(|_| drain_queue());
            }
            drain_queue();
        });
    }

    /// Runs `main` on the calling thread. Until that returns, up to half of the pool's threads call
    /// `work` with the items. The items that are left by then are skipped.
    #[cfg(not(target_family = "wasm"))]
    pub fn alongside<T, R>(
        &self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) + Sync,
        main: impl FnOnce() -> R,
    ) -> R {
        let Some(workers) = self.workers() else { return main() };
        let queue = Mutex::new(Some(items));
        let drain_queue = || iter::from_fn(|| lock(&queue).as_mut()?.next()).for_each(&work);
        workers.in_place_scope(|scope| {
            for _ in 0..workers.current_num_threads() / 2 {
                scope.spawn(|_| drain_queue());
            }
            let result = main();
            *lock(&queue) = None;
            result
        })
    }

    /// Appends `count` copies of `value` to a vector that has room for them. Each thread writes at
    /// least `min_count`.
    pub fn fill<T: Copy + Send>(
        &self,
        vector: &mut Vec<T>,
        value: T,
        count: usize,
        min_count: usize,
    ) {
        let values = repeat_n(value, count).with_min_len(min_count);
        match self.workers() {
            Some(workers) => workers.install(|| vector.par_extend(values)),
            None => vector.extend(iter::repeat_n(value, count)),
        }
    }

    /// Returns the threads, or `None` if there are none or the calling thread must not wait for them.
    fn workers(&self) -> Option<&rayon::ThreadPool> {
        let start = || {
            let count = Some(at_most(MAX_POOL_THREADS) - 1).filter(|&count| count > 0)?;
            let builder = rayon::ThreadPoolBuilder::new().num_threads(count);
            builder.thread_name(|_| "wgfft copy".into()).build().ok()
        };
        let workers = self.0.get_or_init(start).as_ref()?;
        // A thread of the user's own rayon pool would run the user's other jobs while it waits. That
        // deadlocks if one of them needs a lock that the caller holds.
        let is_in_other_pool = rayon::current_thread_index() != workers.current_thread_index();
        (!is_in_other_pool).then_some(workers)
    }
}
