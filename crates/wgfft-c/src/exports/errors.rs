//! The functions that report errors and versions. They need no device.

use std::ffi::{CStr, c_char, c_int};

use super::arguments::Out;
use super::boundary::{LAST_CUDA_ERROR, cuda_call, cufft_call, last_message};
use crate::error::error;

/// These are the versions whose interfaces the headers follow.
const CUDA_VERSION: c_int = 13000;
const CUFFT_MAJOR_MINOR_PATCH: [c_int; 3] = [12, 0, 0];

/// The value, the name and the description of each `cudaError_t` in the header.
const CUDA_ERRORS: &[(c_int, &CStr, &CStr)] = &[
    (0, c"cudaSuccess", c"no error"),
    (1, c"cudaErrorInvalidValue", c"invalid argument"),
    (2, c"cudaErrorMemoryAllocation", c"out of memory"),
    (3, c"cudaErrorInitializationError", c"the GPU cannot be used in a forked process"),
    (4, c"cudaErrorCudartUnloading", c"the process is exiting"),
    (12, c"cudaErrorInvalidPitchValue", c"a pitch is smaller than the width"),
    (21, c"cudaErrorInvalidMemcpyDirection", c"invalid kind of copy"),
    (100, c"cudaErrorNoDevice", c"no GPU was found"),
    (101, c"cudaErrorInvalidDevice", c"invalid device number"),
    (400, c"cudaErrorInvalidResourceHandle", c"invalid stream or event"),
    (600, c"cudaErrorNotReady", c"the work has not finished"),
    (712, c"cudaErrorHostMemoryAlreadyRegistered", c"the memory is already registered"),
    (713, c"cudaErrorHostMemoryNotRegistered", c"the memory is not registered"),
    (719, c"cudaErrorLaunchFailure", c"work on the device has failed"),
    (801, c"cudaErrorNotSupported", c"the device does not support this"),
    (999, c"cudaErrorUnknown", c"unknown error"),
    // wgfft never returns the rest.
    (9, c"cudaErrorInvalidConfiguration", c"invalid launch configuration"),
    (13, c"cudaErrorInvalidSymbol", c"invalid symbol"),
    (16, c"cudaErrorInvalidHostPointer", c"invalid host pointer"),
    (17, c"cudaErrorInvalidDevicePointer", c"invalid device pointer"),
    (35, c"cudaErrorInsufficientDriver", c"the driver is too old"),
    (46, c"cudaErrorDevicesUnavailable", c"the devices are busy"),
    (98, c"cudaErrorInvalidDeviceFunction", c"invalid kernel"),
    (216, c"cudaErrorDeviceAlreadyInUse", c"the device is in use"),
    (700, c"cudaErrorIllegalAddress", c"a kernel used an invalid address"),
    (701, c"cudaErrorLaunchOutOfResources", c"a kernel needs too many resources"),
    (702, c"cudaErrorLaunchTimeout", c"a kernel ran for too long"),
    (704, c"cudaErrorPeerAccessAlreadyEnabled", c"peer access is already enabled"),
    (708, c"cudaErrorSetOnActiveProcess", c"the device is already open"),
    (716, c"cudaErrorMisalignedAddress", c"a kernel used an unaligned address"),
    (800, c"cudaErrorNotPermitted", c"this is not permitted"),
];

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaGetLastError() -> c_int {
    LAST_CUDA_ERROR.take()
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaPeekAtLastError() -> c_int {
    LAST_CUDA_ERROR.get()
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaGetErrorName(error: c_int) -> *const c_char {
    name_and_description(error).0.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaGetErrorString(error: c_int) -> *const c_char {
    name_and_description(error).1.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn wgfftGetLastErrorMessage() -> *const c_char {
    last_message()
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaRuntimeGetVersion(version: Out<c_int>) -> c_int {
    cuda_call(|| version.set("version", || Ok(CUDA_VERSION)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaDriverGetVersion(version: Out<c_int>) -> c_int {
    wgfft_cudaRuntimeGetVersion(version)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftGetVersion(version: Out<c_int>) -> c_int {
    let [major, minor, patch] = CUFFT_MAJOR_MINOR_PATCH;
    cufft_call(|| version.set("version", || Ok(1000 * major + 100 * minor + patch)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cufftGetProperty(property: c_int, value: Out<c_int>) -> c_int {
    let part = CUFFT_MAJOR_MINOR_PATCH.get(property as usize).copied();
    let part =
        || part.ok_or_else(|| error!(InvalidType, "{property} is not a libraryPropertyType"));
    cufft_call(|| value.set("value", part))
}

fn name_and_description(error: c_int) -> (&'static CStr, &'static CStr) {
    const UNKNOWN: &CStr = c"unrecognized error code";
    let entry = CUDA_ERRORS.iter().find(|&&(value, ..)| value == error);
    entry.map_or((UNKNOWN, UNKNOWN), |&(_, name, description)| (name, description))
}
