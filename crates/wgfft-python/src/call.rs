//! Runs GPU work without the GIL. Every call into the driver goes through here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use pyo3::prelude::*;

use crate::errors::{DeviceError, Result};
use crate::process::{claim_driver, enter_driver, is_exiting};

/// How often a waiting call looks for Ctrl-C.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Tells the transfers of a call that its caller has been interrupted, or that the process is exiting.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn check(&self) -> io::Result<()> {
        if self.0.load(Ordering::Relaxed) || is_exiting() {
            Err(io::ErrorKind::Interrupted.into())
        } else {
            Ok(())
        }
    }
}

/// Runs short work on the calling thread, with the GIL released.
pub fn without_gil<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    claim_driver()?;
    py.detach(|| guarded(work))
}

/// Runs work that may be long on a new thread, so that Ctrl-C can interrupt the wait for it.
///
/// Interrupted work ends at its next transfer, or else finishes in the background.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Cancellation) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let cancellation = Cancellation::default();
    claim_driver()?;
    let (sender, mut receiver) = mpsc::channel();
    let for_worker = cancellation.clone();
    let run = move || drop(sender.send(guarded(|| work(&for_worker))));
    // A driver's shader compiler needs as much stack as a main thread has.
    let worker = thread::Builder::new().name("wgfft call".into()).stack_size(8 << 20).spawn(run)?;
    loop {
        if let Some(outcome) = receive(py, &mut receiver) {
            // A driver's thread-local destructors must not run at the same time as the process exits.
            py.detach(|| worker.join().ok());
            return outcome;
        }
        if let Err(interruption) = py.check_signals() {
            cancellation.0.store(true, Ordering::Relaxed);
            // This lets a copy that has already begun finish before the caller sees the arrays.
            receive(py, &mut receiver);
            return Err(interruption);
        }
    }
}

/// Locks a mutex even if a panic has poisoned it. No panic leaves this crate's state inconsistent.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn receive<T: Send>(py: Python<'_>, receiver: &mut Receiver<T>) -> Option<T> {
    py.detach(move || receiver.recv_timeout(SIGNAL_INTERVAL).ok())
}

/// Runs `work`, which delays any exit, and turns a panic into an ordinary exception.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> PyResult<T> {
    let _guard = enter_driver();
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => Ok(outcome?),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Err(DeviceError::new_err(format!("wgfft failed internally, which is a bug: {text}")))
        }
    }
}
