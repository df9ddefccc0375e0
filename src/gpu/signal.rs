//! Awaits one of wgpu's callbacks.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use super::lock;

struct State<T> {
    value: Option<T>,
    waker: Option<Waker>,
}

/// A callback, and a future of the value that it is called with. Whichever thread polls the device
/// runs the callback, so it need not have run when this thread's own poll returns.
pub fn signal<T: Send>() -> (impl FnOnce(T) + Send, impl Future<Output = T>) {
    let state = Arc::new(Mutex::new(State { value: None, waker: None }));
    let senders = Arc::clone(&state);
    let send = move |value| {
        let waker = {
            let mut state = lock(&senders);
            state.value = Some(value);
            state.waker.take()
        };
        waker.into_iter().for_each(Waker::wake);
    };
    let receive = poll_fn(move |task| {
        let mut state = lock(&state);
        state.waker = Some(task.waker().clone());
        state.value.take().map_or(Poll::Pending, Poll::Ready)
    });
    (send, receive)
}
