//! The objects that a program refers to by address or by number.

pub mod allocations;
pub mod copies;
pub mod devices;
pub mod events;
pub mod plans;
pub mod streams;
mod table;

use crate::error::{Result, error};

/// Closes the current device, and destroys everything that belongs to it.
pub fn reset_device() -> Result<()> {
    if let Some(device) = devices::take_current()? {
        device.queue.stop(error!(InvalidHandle, "the device was reset during this call"));
        plans::destroy_all_of(&device);
        events::destroy_all_of(&device);
        streams::destroy_all_of(&device);
        allocations::free_all_of(&device);
    }
    Ok(())
}
