//! Turns a result or a panic into a return code, and remembers each thread's last error.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Code, Error, Result};
use crate::process::{self, ActiveCall};

thread_local! {
    /// As in CUDA, only the runtime's calls set this, and cuFFT's do not.
    pub static LAST_CUDA_ERROR: Cell<c_int> = const { Cell::new(0) };
    static LAST_MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs a function of the CUDA runtime, and returns its `cudaError_t`.
pub fn cuda_call(work: impl FnOnce() -> Result<()>) -> c_int {
    let Err(code) = run(work) else { return 0 };
    if code != Code::NotReady {
        LAST_CUDA_ERROR.set(code.cuda_error());
    }
    code.cuda_error()
}

/// Runs a function of cuFFT, and returns its `cufftResult`.
pub fn cufft_call(work: impl FnOnce() -> Result<()>) -> c_int {
    run(work).map_or_else(Code::cufft_result, |()| 0)
}

/// Like [`cuda_call`], for a function that frees something. While the process exits, that succeeds
/// without doing anything, so that a global object's destructor sees no error.
pub fn cuda_cleanup(work: impl FnOnce() -> Result<()>) -> c_int {
    if process::is_exiting() { 0 } else { cuda_call(work) }
}

/// Like [`cuda_cleanup`], for a function of cuFFT.
pub fn cufft_cleanup(work: impl FnOnce() -> Result<()>) -> c_int {
    if process::is_exiting() { 0 } else { cufft_call(work) }
}

/// The string is valid until this thread's next error.
pub fn last_message() -> *const c_char {
    LAST_MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

fn run(work: impl FnOnce() -> Result<()>) -> std::result::Result<(), Code> {
    let outcome = catch_unwind(AssertUnwindSafe(|| ActiveCall::begin().and_then(|_call| work())));
    outcome.unwrap_or_else(|panic| Err(Error::from_panic(panic))).map_err(remember)
}

fn remember(Error { code, message }: Error) -> Code {
    if code != Code::NotReady {
        // In a forked child, the logger's lock may belong to a thread that no longer exists.
        if code != Code::Forked {
            log::warn!("{message}");
        }
        let message = CString::new(message.replace('\0', "")).unwrap_or_default();
        // A destructor may call the library after this thread's variables have been destroyed.
        LAST_MESSAGE.try_with(|last| last.replace(message)).ok();
    }
    code
}
