//! The functions that select, synchronise and reset a device.

use std::ffi::{c_int, c_uint};

use super::arguments::Out;
use super::boundary::{cuda_call, cuda_cleanup};
use crate::error::error;
use crate::handles::{self, devices};

/// The value of `cudaDeviceMapHost`, which is always in effect.
const MAP_HOST: c_uint = 8;

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaGetDeviceCount(count: Out<c_int>) -> c_int {
    cuda_call(|| count.set_or_clear("count", || Ok(devices::count()? as c_int)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaGetDevice(device: Out<c_int>) -> c_int {
    cuda_call(|| device.set("device", devices::current_number))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaSetDevice(device: c_int) -> c_int {
    cuda_call(|| devices::set_current(device).and_then(|()| devices::current()).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaChooseDevice(device: Out<c_int>, _properties: usize) -> c_int {
    cuda_call(|| device.set("device", || devices::count().map(|_| 0)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaDeviceCanAccessPeer(
    can_access: Out<c_int>,
    device: c_int,
    peer: c_int,
) -> c_int {
    let check_numbers = || devices::adapter(device).and(devices::adapter(peer));
    cuda_call(|| can_access.set("canAccessPeer", || check_numbers().map(|_| 0)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaDeviceEnablePeerAccess(_peer: c_int, _flags: c_uint) -> c_int {
    cuda_call(|| {
        Err(error!(NotSupported, "no device can access another's memory: use cudaMemcpyPeer"))
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaGetDeviceFlags(flags: Out<c_uint>) -> c_int {
    cuda_call(|| flags.set("flags", || Ok(devices::flags()? | MAP_HOST)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaSetDeviceFlags(flags: c_uint) -> c_int {
    cuda_call(|| devices::set_flags(flags))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaDeviceSynchronize() -> c_int {
    cuda_call(|| devices::current()?.synchronize())
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaDeviceReset() -> c_int {
    cuda_cleanup(handles::reset_device)
}
