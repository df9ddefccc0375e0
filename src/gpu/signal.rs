//! Awaits one of wgpu's callbacks.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use super::lock;

struct State<T> {
    value: Option<T>,
    waker: Option<Waker>,
}

/// The value that a callback will be called with. Whichever thread polls the device runs the
/// callback, so it need not have run when this thread's own poll returns.
pub struct Signal<T>(Arc<Mutex<State<T>>>);

impl<T: Send + Clone> Signal<T> {
    pub fn with_callback() -> (Self, impl FnOnce(T) + Send) {
        let state = Arc::new(Mutex::new(State { value: None, waker: None }));
        let signal = Self(Arc::clone(&state));
        let callback = move |value| {
            let waker = {
                let mut state = lock(&state);
                state.value = Some(value);
                state.waker.take()
            };
            waker.into_iter().for_each(Waker::wake);
        };
        (signal, callback)
    }

    pub fn peek(&self) -> Option<T> {
        lock(&self.0).value.clone()
    }

    pub async fn value(&self) -> T {
        poll_fn(|task| {
            let mut state = lock(&self.0);
            state.waker = Some(task.waker().clone());
            state.value.clone().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}
