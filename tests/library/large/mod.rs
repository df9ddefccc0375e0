//! Tests of single transforms that exceed the device's buffers or a limit on its memory, or use several devices.

pub mod arrays;
pub mod resident;
pub mod results;
mod running;
mod schedules;
mod several_devices;

use wgfft::{Context, wgpu};
use wgfft_testkit::devices::limited;

/// Returns a context whose largest buffer holds 2048 complex numbers in f32.
fn small() -> Context {
    let (max_buffer_size, max_storage_buffer_binding_size) = (1 << 14, 1 << 14);
    limited(wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..Default::default() })
}
