//! Turns wgpu's errors, which panic unless caught, into this crate's.

use std::pin::pin;
use std::task::{self, Poll, Waker};

use wgpu::ErrorFilter;

use crate::Result;
use crate::error::error;

/// Runs `work` at once, in error scopes that are popped before anything is awaited: they belong
/// to a thread, and a future may move to another.
pub fn catching<T, W: FnOnce() -> T>(
    device: &wgpu::Device,
    doing: String,
    work: W,
) -> impl Future<Output = Result<T>> + use<T, W> {
    let (value, verdict) = scoped(device, doing, work);
    async { verdict.await.map(|()| value) }
}

/// For calls that cannot wait. Native back ends know of an error at once. A browser does not, and
/// reports it when the object is used.
pub fn catching_now<T>(
    device: &wgpu::Device,
    doing: String,
    work: impl FnOnce() -> T,
) -> Result<T> {
    let (value, verdict) = scoped(device, doing, work);
    match pin!(verdict).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(Err(error)) => Err(error),
        Poll::Ready(Ok(())) | Poll::Pending => Ok(value),
    }
}

fn scoped<T, W: FnOnce() -> T>(
    device: &wgpu::Device,
    doing: String,
    work: W,
) -> (T, impl Future<Output = Result<()>> + use<T, W>) {
    let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
    let [validation, internal, memory] = filters.map(|filter| device.push_error_scope(filter));
    let value = work();
    let (memory, internal, validation) = (memory.pop(), internal.pop(), validation.pop());
    let verdict = async move {
        if memory.await.is_some() {
            return Err(error!(
                OutOfMemory,
                "the device ran out of memory while {doing}: free some buffers, or use a smaller batch"
            ));
        }
        match internal.await.or(validation.await) {
            Some(cause) => Err(error!(Device, "the device failed while {doing}: {cause}")),
            None => Ok(()),
        }
    };
    (value, verdict)
}
