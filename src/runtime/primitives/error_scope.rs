//! Catches wgpu's errors, which panic by default, and converts them to this crate's.
//!
//! Each function takes an `activity` such as "binding", which completes the message "the device
//! failed while ...".

use std::fmt::Display;
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::task::{self, Poll, Waker};

use wgpu::{Device, ErrorFilter};

use super::version;
use crate::error::error;
use crate::lock::lock;
use crate::{Error, Result};

/// True in a browser, where error scopes resolve asynchronously. On native back ends the result is
/// ready as soon as the scope is popped.
const SCOPES_ARE_ASYNC: bool = cfg!(target_family = "wasm");

pub const DEVICE_LOST_REMEDY: &str = "make a new context, and plan again";

/// Runs `work` immediately, and returns a future of its result or of the error that wgpu raised.
///
/// The scopes are popped before anything is awaited, because they belong to a thread and a future
/// may move to another thread.
pub fn catch<T, D: Display, W: FnOnce() -> T>(
    device: &Device,
    activity: D,
    work: W,
) -> impl Future<Output = Result<T>> + use<T, D, W> {
    let scopes = Scopes::push(device);
    let value = work();
    let outcome = scopes.pop(activity);
    async { outcome.await.map(|()| value) }
}

/// Like [`catch`], for callers that cannot await.
///
/// In a browser this catches nothing. There the error goes to the device's error handler, or to
/// the [`DeferredError`] of a submit that uses the result.
pub fn catch_now<T>(
    device: &Device,
    activity: impl Display,
    work: impl FnOnce() -> T,
) -> Result<T> {
    if SCOPES_ARE_ASYNC {
        return Ok(work());
    }
    let scopes = Scopes::push(device);
    let value = work();
    error_if_ready(pin!(scopes.pop(activity))).map(|()| value)
}

/// Raises a validation error with this message on the device. This reaches the user's error
/// handler from places that cannot return a `Result`.
pub fn raise_validation_error(device: &Device, message: &str) {
    // A buffer without a usage is invalid, and wgpu's error quotes its label.
    drop(device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(message),
        size: 0,
        usage: wgpu::BufferUsages::empty(),
        mapped_at_creation: false,
    }));
}

pub fn check_is_alive(device: &Device) -> Result<()> {
    if version::is_lost(device) { Err(device_lost()) } else { Ok(()) }
}

pub fn device_lost() -> Error {
    error!(DeviceLost, "the device is lost: {DEVICE_LOST_REMEDY}")
}

/// The result of a browser's error scopes, which arrives later. It is empty on native back ends,
/// where [`catch_now`] has already returned any error.
pub struct DeferredError(Option<Mutex<Pin<Box<dyn PendingResult>>>>);

trait PendingResult: Future<Output = Result<()>> + wgpu::WasmNotSend {}

impl<F: Future<Output = Result<()>> + wgpu::WasmNotSend> PendingResult for F {}

impl DeferredError {
    /// Runs `work`, and returns its value with the error that a browser may report for it.
    pub fn capture<T>(
        device: &Device,
        activity: &'static str,
        work: impl FnOnce() -> T,
    ) -> (T, Self) {
        if !SCOPES_ARE_ASYNC {
            return (work(), Self(None));
        }
        let scopes = Scopes::push(device);
        let value = work();
        (value, Self(Some(Mutex::new(Box::pin(scopes.pop(activity))))))
    }

    /// Returns the error, if any. It has arrived once a mapping that was requested after the work
    /// has finished.
    pub fn into_result(self) -> Result<()> {
        self.0.map_or(Ok(()), |pending| error_if_ready(lock(&pending).as_mut()))
    }
}

/// An error scope for each kind of error.
struct Scopes {
    // Fields drop in this order, which has to be the reverse of the order of the pushes.
    memory: wgpu::ErrorScopeGuard,
    internal: Option<wgpu::ErrorScopeGuard>,
    validation: wgpu::ErrorScopeGuard,
    device: Device,
}

impl Scopes {
    fn push(device: &Device) -> Self {
        let push = |filter| device.push_error_scope(filter);
        Self {
            validation: push(ErrorFilter::Validation),
            internal: version::CATCHES_INTERNAL_ERRORS.then(|| push(ErrorFilter::Internal)),
            memory: push(ErrorFilter::OutOfMemory),
            device: device.clone(),
        }
    }

    fn pop<D: Display>(self, activity: D) -> impl Future<Output = Result<()>> + use<D> {
        let memory = self.memory.pop();
        let internal = self.internal.map(|scope| scope.pop());
        let validation = self.validation.pop();
        // A lost device reports no error to a scope.
        let is_lost = version::is_lost(&self.device);
        async move {
            let internal = if let Some(internal) = internal { internal.await } else { None };
            match (memory.await, internal.or(validation.await)) {
                (Some(cause), _) => Err(caused_by(out_of_memory(activity, is_lost), cause)),
                _ if is_lost => Err(device_lost()),
                (None, Some(cause)) => {
                    let error = error!(Device, "the device failed while {activity}: {cause}");
                    Err(caused_by(error, cause))
                }
                (None, None) => Ok(()),
            }
        }
    }
}

fn out_of_memory(activity: impl Display, is_lost: bool) -> Error {
    if is_lost {
        error!(
            DeviceLost,
            "the device ran out of memory while {activity}, and wgpu gave it up: {DEVICE_LOST_REMEDY}"
        )
    } else {
        error!(
            OutOfMemory,
            "the device ran out of memory while {activity}: drop some buffers and call `Context::wait`, or use a smaller batch"
        )
    }
}

fn caused_by(error: Error, cause: wgpu::Error) -> Error {
    // In a browser, wgpu's error is not `Send`, so only its text can be kept.
    #[cfg(target_family = "wasm")]
    let cause = cause.to_string();
    error.with_source(cause)
}

/// Polls the future once. A result that is not ready counts as a success.
fn error_if_ready(outcome: Pin<&mut (impl Future<Output = Result<()>> + ?Sized)>) -> Result<()> {
    match outcome.poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => Ok(()),
    }
}
