//! Tests of single transforms that exceed the device's buffers or a limit on its memory, or use several devices.

pub mod arrays;
pub mod resident;
pub mod results;
mod running;
mod schedules;
mod several_devices;

use wgfft::Context;
use wgfft_testkit::devices::with_buffers_of;

/// A buffer of this size holds 2048 complex numbers in f32.
const SMALL_BYTES: u64 = 1 << 14;

fn small() -> Context {
    with_buffers_of(SMALL_BYTES)
}
