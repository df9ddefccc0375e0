//! Tests of single transforms that exceed the device's buffers or a limit on its memory, or use several devices.

pub mod arrays;
pub mod resident;
pub mod results;
mod running;
mod schedules;
mod several_devices;

use wgfft::{Callbacks, Context, Transform};
use wgfft_testkit::devices::with_buffers_of;

/// A buffer of this size holds 2048 complex numbers in f32.
const SMALL_BYTES: u64 = 1 << 14;

fn small() -> Context {
    with_buffers_of(SMALL_BYTES)
}

/// Returns a round trip of a real volume, whose callback depends on each index of a bin.
fn solver(shape: [usize; 3]) -> Transform {
    let damping = "fn damp(bin: vec2<Real>, index: array<u32, 3>) -> vec2<Real> {
        return bin / Real(1u + index[0] + 2u * index[1] + 3u * index[2]);
    }";
    Transform::r2c(&shape).round_trip().callbacks(Callbacks::new(damping).spectrum("damp"))
}
