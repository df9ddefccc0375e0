//! Maps buffers, and reads or writes their mapped memory.

use std::ops::Range;

use wgpu::{Buffer, BufferAsyncError, Device, MapMode, WriteOnly};

use super::error_scope::{catch_now, check_is_alive};
use crate::error::error;
use crate::runtime::util::signal::Signal;
use crate::{Error, Result};

/// A request to map a buffer. Dropping it unmaps the buffer, so that an abandoned future leaves
/// the user's buffer usable.
pub struct Mapping {
    device: Device,
    /// This is `None` once [`into_buffer`](Self::into_buffer) has taken the buffer.
    buffer: Option<Buffer>,
    outcome: Signal<Result<(), BufferAsyncError>>,
}

impl Mapping {
    pub fn new(device: &Device, buffer: Buffer, mode: MapMode, bytes: Range<u64>) -> Result<Self> {
        let (outcome, callback) = Signal::with_callback(Err(BufferAsyncError));
        catch_now(device, "mapping a buffer", || buffer.map_async(mode, bytes, callback))?;
        Ok(Self { device: device.clone(), buffer: Some(buffer), outcome })
    }

    /// Returns whether the request has succeeded or failed.
    pub fn is_done(&self) -> bool {
        self.outcome.peek().is_some()
    }

    pub async fn done(&self) {
        self.outcome.value().await.ok();
    }

    /// Returns the buffer, still mapped, or an error unless the request has succeeded.
    pub fn into_buffer(mut self) -> Result<Buffer> {
        match self.outcome.peek() {
            Some(Ok(())) => Ok(self.buffer.take().expect("only this method takes the buffer")),
            _ => Err(mapping_failed(&self.device, BufferAsyncError)),
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // The request may have failed because the user has mapped the buffer. That mapping stays.
        if let Some(buffer) = self.buffer.take()
            && !matches!(self.outcome.peek(), Some(Err(_)))
        {
            unmap(&self.device, &buffer).ok();
        }
    }
}

/// Lets `fill` write these bytes of a mapped buffer, and then unmaps the buffer.
pub fn write_and_unmap(
    device: &Device,
    buffer: &Buffer,
    bytes: Range<u64>,
    fill: impl FnOnce(WriteOnly<'_, [u8]>) -> Result<()>,
) -> Result<()> {
    let failed = |cause| mapping_failed(device, cause);
    let filled = fill(buffer.get_mapped_range_mut(bytes).map_err(failed)?.slice(..));
    unmap(device, buffer).and(filled)
}

/// Lets `read` see these bytes of a mapped buffer, and then unmaps the buffer.
pub fn read_and_unmap(
    device: &Device,
    buffer: &Buffer,
    bytes: Range<u64>,
    read: impl FnOnce(&[u8]) -> Result<()>,
) -> Result<()> {
    let failed = |cause| mapping_failed(device, cause);
    let outcome = read(&buffer.get_mapped_range(bytes).map_err(failed)?);
    unmap(device, buffer).and(outcome)
}

fn unmap(device: &Device, buffer: &Buffer) -> Result<()> {
    catch_now(device, "unmapping a buffer", || buffer.unmap())
}

fn mapping_failed(device: &Device, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    let error = check_is_alive(device).err().unwrap_or_else(|| {
        error!(Device, "a buffer could not be mapped, to move data to or from the device: {cause}")
    });
    error.with_source(cause)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Context;
    use crate::runtime::device::buffer::{self, READ_BACK};

    #[test]
    fn an_abandoned_mapping_leaves_the_buffer_usable() {
        let (device, queue) = Device::noop(&Default::default());
        let context = Context::from_device(device.clone(), queue).unwrap();
        let buffer = buffer::allocate(&context.gpu, "", 8, READ_BACK).unwrap();
        for has_finished in [false, true] {
            let mapping = Mapping::new(&device, buffer.clone(), MapMode::Read, 0..8).unwrap();
            if has_finished {
                context.wait().unwrap();
            }
            assert_eq!(mapping.is_done(), has_finished);
            drop(mapping);
            assert_eq!(context.download::<u32>(&buffer).unwrap(), [0; 2]);
        }
    }
}
