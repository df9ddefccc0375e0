//! Keeps calls away from the GPU's driver in a forked child, and while the process exits.
//!
//! A forked child has copies of the driver's locks and none of its threads, so any use can hang. At
//! exit the driver's destructors run, which crashes a thread that is still inside the driver.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};
use std::{mem, process};

use pyo3::PyResult;

use crate::errors::UnsupportedError;

/// The id of the process that first used the driver, or 0 if none has.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Each call that is in the driver holds this for reading.
static ACTIVE_CALLS: RwLock<()> = RwLock::new(());

static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// Holds GPU objects. A forked child leaks them instead of dropping them.
pub struct LeakedAfterFork<T>(Option<T>);

/// Returns whether this process was forked from one that had used the driver.
pub fn is_forked() -> bool {
    let owner = OWNER.load(Ordering::Relaxed);
    owner != 0 && owner != process::id()
}

/// Fails in a forked child. Otherwise it records that this process uses the driver.
pub fn claim_driver() -> PyResult<()> {
    let id = process::id();
    match OWNER.compare_exchange(0, id, Ordering::Relaxed, Ordering::Relaxed) {
        Err(owner) if owner != id => Err(UnsupportedError::new_err(
            "this process was forked after wgfft had loaded the GPU's driver, which does not work after a fork: start it with multiprocessing's 'spawn' or 'forkserver' method, or fork before the first call that lists or uses a GPU",
        )),
        _ => Ok(()),
    }
}

/// Returns a guard that delays the process's exit. Once the exit has begun, this never returns.
pub fn enter_driver() -> RwLockReadGuard<'static, ()> {
    ACTIVE_CALLS.read().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_exiting() -> bool {
    IS_EXITING.load(Ordering::Relaxed)
}

/// Waits for the calls of other threads to end, and blocks all later ones.
pub fn begin_exit() {
    IS_EXITING.store(true, Ordering::Relaxed);
    mem::forget(ACTIVE_CALLS.write());
}

/// Makes a forked child end as soon as Python has finalised, with its usual exit code.
///
/// The driver's destructors would otherwise run, and could wait forever for threads that only the
/// parent has. The other C libraries' destructors are skipped too, as in a `multiprocessing` child.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn skip_destructors_at_exit() {
    use std::ffi::{c_int, c_void};
    use std::ptr::null_mut;

    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }

    extern "C" fn exit_now(code: c_int, _: *mut c_void) {
        // SAFETY: A null stream asks for all streams to be flushed, and `_exit` has no precondition.
        unsafe {
            libc::fflush(null_mut());
            libc::_exit(code)
        }
    }

    // SAFETY: Python never unloads this module, so the handler stays valid. The newest one runs first.
    unsafe { on_exit(exit_now, null_mut()) };
}

/// Only glibc passes the exit code to a handler.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn skip_destructors_at_exit() {}

impl<T> LeakedAfterFork<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for LeakedAfterFork<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("the value is taken only when it is dropped")
    }
}

impl<T> Drop for LeakedAfterFork<T> {
    fn drop(&mut self) {
        let value = self.0.take();
        if is_forked() {
            mem::forget(value);
        } else {
            // A destructor has no caller to report to, and a panic must not reach Python.
            catch_unwind(AssertUnwindSafe(|| drop(value))).ok();
        }
    }
}
