//! Runs work that borrows its data on several new threads.

use std::sync::Mutex;
use std::{iter, thread};

use crate::lock::lock;

/// Returns the number of CPU cores, limited to `wanted`. The result is at least 1, and is always 1
/// in a browser.
pub fn at_most(wanted: usize) -> usize {
    match wanted {
        0 | 1 => 1,
        _ => thread::available_parallelism().map_or(1, |cores| cores.get().min(wanted)),
    }
}

/// Calls `work` with each item, on up to `threads` threads.
///
/// The calling thread is one of them, so the work finishes even if no other thread can start.
pub fn for_each_parallel<T>(
    items: impl Iterator<Item = T> + Send,
    threads: usize,
    work: impl Fn(T) + Sync,
) {
    let queue = Mutex::new(items);
    let drain_queue = || iter::from_fn(|| lock(&queue).next()).for_each(&work);
    if threads == 1 {
        return drain_queue();
    }
    thread::scope(|scope| {
        for _ in 1..threads {
            thread::Builder::new().spawn_scoped(scope, drain_queue).ok();
        }
        drain_queue();
    });
}
