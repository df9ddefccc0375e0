//! Keeps calls away from the GPU's driver in a forked child, and while the process exits.
//!
//! A forked child has copies of the driver's locks and none of its threads. At exit the driver's
//! destructors run, possibly before those of the program's own global objects.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Result, ensure};

static IS_FORKED: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

pub fn check_driver_is_usable() -> Result<()> {
    ensure!(
        !IS_FORKED.load(Relaxed),
        Forked,
        "this process was forked after wgfft had loaded the GPU's driver, which does not work after a fork: fork before the first call"
    );
    ensure!(!is_exiting(), Exiting, "the process is exiting, and the GPU is closed");
    Ok(())
}

pub fn is_exiting() -> bool {
    IS_EXITING.load(Relaxed)
}

/// Makes all later calls fail. Returns false in a forked child, which has nothing to shut down.
pub fn begin_exit() -> bool {
    IS_EXITING.store(true, Relaxed);
    !IS_FORKED.load(Relaxed)
}

/// Call this after the driver has been loaded, so that `at_exit` runs before the driver's destructors.
#[cfg(unix)]
pub fn install_handlers(at_exit: extern "C" fn()) {
    extern "C" fn in_child() {
        IS_FORKED.store(true, Relaxed);
    }

    // SAFETY: The library is never unloaded, so both handlers stay valid.
    unsafe {
        libc::pthread_atfork(None, None, Some(in_child));
        libc::atexit(at_exit);
    }
}

/// Windows has no `fork`, and ends a process's other threads before it unloads the driver.
#[cfg(not(unix))]
pub fn install_handlers(_: extern "C" fn()) {}
