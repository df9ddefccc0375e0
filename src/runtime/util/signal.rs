//! Turns a callback into a value that can be awaited.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use crate::lock::lock;

struct State<T> {
    value: Option<T>,
    waker: Option<Waker>,
}

/// The value that a callback will be called with.
///
/// wgpu runs a callback on whichever thread polls the device, so the callback may not have run yet
/// when this thread's own poll returns.
pub struct Signal<T>(Arc<Mutex<State<T>>>);

/// Sets the signal when it is dropped, so that a wait ends even if the callback is never called.
struct Sender<T: Clone> {
    signal: Signal<T>,
    value: T,
}

impl<T: Clone> Sender<T> {
    fn send(mut self, value: T) {
        self.value = value;
    }
}

impl<T: Clone> Drop for Sender<T> {
    fn drop(&mut self) {
        let waker = {
            let mut state = lock(&self.signal.0);
            state.value = Some(self.value.clone());
            state.waker.take()
        };
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl<T: Send + Clone> Signal<T> {
    /// Returns a signal and the callback that sets it.
    pub fn with_callback(if_never_called: T) -> (Self, impl FnOnce(T) + Send) {
        let state = Arc::new(Mutex::new(State { value: None, waker: None }));
        let sender = Sender { signal: Self(Arc::clone(&state)), value: if_never_called };
        (Self(state), move |value| sender.send(value))
    }

    /// Returns the value if it has been set.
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
