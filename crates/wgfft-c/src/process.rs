//! Keeps calls away from the GPU's driver in a forked child, and while the process exits.
//!
//! A forked child has copies of the driver's locks and none of its threads. At exit the driver's
//! destructors run, possibly before those of the program's own global objects.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Result, ensure};

/// A signal handler may call `exit` in the middle of a call, which then never returns.
const MAX_WAIT_AT_EXIT: Duration = Duration::from_secs(5);

static IS_FORKED: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);
static ACTIVE_CALLS: AtomicUsize = AtomicUsize::new(0);

/// While this exists, its thread may use the driver, and the exit of the process waits.
pub struct ActiveCall(());

impl ActiveCall {
    pub fn begin() -> Result<Self> {
        ACTIVE_CALLS.fetch_add(1, SeqCst);
        let call = Self(());
        ensure!(
            !IS_FORKED.load(SeqCst),
            Forked,
            "this process was forked after wgfft had loaded the GPU's driver, which does not work after a fork: fork before the first call"
        );
        ensure!(!is_exiting(), Exiting, "the process is exiting, and the GPU is closed");
        Ok(call)
    }
}

impl Drop for ActiveCall {
    fn drop(&mut self) {
        ACTIVE_CALLS.fetch_sub(1, SeqCst);
    }
}

pub fn is_exiting() -> bool {
    IS_EXITING.load(SeqCst)
}

/// Makes all later calls fail, and waits for those of other threads. Returns false in a forked child,
/// which has nothing to shut down.
pub fn begin_exit() -> bool {
    IS_EXITING.store(true, SeqCst);
    let (is_forked, start) = (IS_FORKED.load(SeqCst), Instant::now());
    while !is_forked && ACTIVE_CALLS.load(SeqCst) > 0 && start.elapsed() < MAX_WAIT_AT_EXIT {
        thread::sleep(Duration::from_millis(1));
    }
    !is_forked
}

/// Call this after the driver has been loaded, so that `at_exit` runs before the driver's destructors.
#[cfg(unix)]
pub fn install_handlers(at_exit: extern "C" fn()) {
    extern "C" fn in_child() {
        IS_FORKED.store(true, SeqCst);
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

/// If this is the main thread, makes its `exit` call `work` before any exit handler. A driver that
/// compiles with LLVM registers destructors at any time, and those run before the library's handler.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn before_exit_handlers(work: fn()) {
    struct RunOnDrop(fn());

    impl Drop for RunOnDrop {
        fn drop(&mut self) {
            if ACTIVE_CALLS.load(SeqCst) == 0 && !IS_FORKED.load(SeqCst) {
                std::panic::catch_unwind(self.0).ok();
            }
        }
    }

    thread_local! {
        // glibc's `exit` destroys the calling thread's variables first.
        static AT_EXIT: std::cell::OnceCell<RunOnDrop> = const { std::cell::OnceCell::new() };
    }
    // SAFETY: `gettid` has no precondition.
    if unsafe { libc::syscall(libc::SYS_gettid) } as u32 == std::process::id() {
        AT_EXIT.with(|cell| _ = cell.set(RunOnDrop(work)));
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn before_exit_handlers(_: fn()) {}
