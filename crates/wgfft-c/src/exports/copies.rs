//! The functions that copy and fill memory.
//!
//! The program guarantees each array in pageable memory until the function returns.

use std::ffi::c_int;

use super::boundary::cuda_call;
use crate::error::{Result, ensure};
use crate::handles::copies::{self, Mode};
use crate::handles::{allocations, devices, streams};
use crate::memory::{Axis, Pointer, Region, span};

/// These have the values of `cudaMemcpyKind`.
const HOST_TO_DEVICE: c_int = 1;
const DEVICE_TO_HOST: c_int = 2;
const DEVICE_TO_DEVICE: c_int = 3;
const DEFAULT: c_int = 4;

/// One side of a copy or a fill.
#[derive(Clone, Copy)]
struct Rows {
    address: usize,
    pitch: usize,
    width: usize,
    height: usize,
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemcpy(to: usize, from: usize, bytes: usize, kind: c_int) -> c_int {
    cuda_call(|| copy(Rows::single(to, bytes), Rows::single(from, bytes), kind, 0, Mode::Sync))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemcpyAsync(
    to: usize,
    from: usize,
    bytes: usize,
    kind: c_int,
    stream: usize,
) -> c_int {
    cuda_call(|| {
        copy(Rows::single(to, bytes), Rows::single(from, bytes), kind, stream, Mode::Async)
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemcpyPeer(
    to: usize,
    to_device: c_int,
    from: usize,
    from_device: c_int,
    bytes: usize,
) -> c_int {
    cuda_call(|| {
        devices::adapter(to_device).and(devices::adapter(from_device))?;
        devices::open_devices().iter().try_for_each(|device| device.synchronize())?;
        copy(Rows::single(to, bytes), Rows::single(from, bytes), DEVICE_TO_DEVICE, 0, Mode::Sync)
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemcpy2D(
    to: usize,
    to_pitch: usize,
    from: usize,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: c_int,
) -> c_int {
    let rows = |address, pitch| Rows { address, pitch, width, height };
    cuda_call(|| copy(rows(to, to_pitch), rows(from, from_pitch), kind, 0, Mode::Sync))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemcpy2DAsync(
    to: usize,
    to_pitch: usize,
    from: usize,
    from_pitch: usize,
    width: usize,
    height: usize,
    kind: c_int,
    stream: usize,
) -> c_int {
    let rows = |address, pitch| Rows { address, pitch, width, height };
    cuda_call(|| copy(rows(to, to_pitch), rows(from, from_pitch), kind, stream, Mode::Async))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemset(address: usize, value: c_int, bytes: usize) -> c_int {
    cuda_call(|| fill(Rows::single(address, bytes), value, 0, Mode::Sync))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemsetAsync(
    address: usize,
    value: c_int,
    bytes: usize,
    stream: usize,
) -> c_int {
    cuda_call(|| fill(Rows::single(address, bytes), value, stream, Mode::Async))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemset2D(
    address: usize,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
) -> c_int {
    cuda_call(|| fill(Rows { address, pitch, width, height }, value, 0, Mode::Sync))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMemset2DAsync(
    address: usize,
    pitch: usize,
    value: c_int,
    width: usize,
    height: usize,
    stream: usize,
) -> c_int {
    cuda_call(|| fill(Rows { address, pitch, width, height }, value, stream, Mode::Async))
}

impl Rows {
    fn single(address: usize, bytes: usize) -> Self {
        Self { address, pitch: bytes, width: bytes, height: 1 }
    }

    fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    fn region(self, name: &str, find: fn(&str, usize, usize) -> Result<Pointer>) -> Result<Region> {
        let Self { address, pitch, width, height } = self;
        ensure!(
            width <= pitch,
            InvalidValue,
            "the pitch of `{name}` is {pitch}, which is less than the width of {width}"
        );
        let axes = vec![Axis { length: height, stride: pitch }, Axis::bytes(width)];
        Ok(Region { start: find(name, address, span(&axes))?, axes })
    }
}

fn copy(to: Rows, from: Rows, kind: c_int, stream: usize, mode: Mode) -> Result<()> {
    ensure!((0..=DEFAULT).contains(&kind), InvalidDirection, "{kind} is not a cudaMemcpyKind");
    let stream = streams::get(stream)?;
    if to.is_empty() {
        return Ok(());
    }
    let (width, pitch) = (to.width, to.pitch.min(from.pitch));
    ensure!(
        width <= pitch || to.height == 1,
        InvalidPitch,
        "a pitch is {pitch}, which is less than the width of {width}"
    );
    // As in CUDA, the addresses decide the direction. The kind only rules out pageable memory.
    let find = |kinds: [c_int; 2]| {
        if kinds.contains(&kind) {
            allocations::allocated
        } else {
            allocations::allocated_or_pageable
        }
    };
    let destination = to.region("dst", find([HOST_TO_DEVICE, DEVICE_TO_DEVICE]))?;
    let source = from.region("src", find([DEVICE_TO_HOST, DEVICE_TO_DEVICE]))?;
    destination.start.check_is_writable("dst")?;
    copies::copy(&stream, source, destination, mode)
}

fn fill(rows: Rows, value: c_int, stream: usize, mode: Mode) -> Result<()> {
    let stream = streams::get(stream)?;
    if rows.is_empty() {
        return Ok(());
    }
    let destination = rows.region("devPtr", allocations::allocated)?;
    destination.start.check_is_writable("devPtr")?;
    copies::fill(&stream, destination, value as u8, mode)
}
