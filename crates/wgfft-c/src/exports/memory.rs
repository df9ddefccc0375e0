//! The functions that allocate, register, free and look up memory.

use std::ffi::{c_int, c_uint};

use super::arguments::Out;
use super::boundary::{cuda_call, cuda_cleanup};
use crate::error::{Result, ensure, error};
use crate::handles::{allocations, devices, streams};
use crate::memory::Kind;

const PITCH_ALIGNMENT: usize = 512;

/// The value of both `cudaHostAllocMapped` and `cudaHostRegisterMapped`, which are always in effect.
const MAPPED: c_uint = 2;

/// The layout of `cudaPointerAttributes`.
#[repr(C)]
struct PointerAttributes {
    memory_type: MemoryType,
    device: c_int,
    device_pointer: usize,
    host_pointer: usize,
}

#[repr(C)]
enum MemoryType {
    Unregistered,
    Host,
    Device,
    Managed,
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMalloc(pointer: Out<usize>, bytes: usize) -> c_int {
    cuda_call(|| pointer.set_or_clear("devPtr", || allocate(Kind::Device, bytes)))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMallocAsync(pointer: Out<usize>, bytes: usize, stream: usize) -> c_int {
    let allocate = || allocations::allocate(&streams::get(stream)?.device, Kind::Device, bytes);
    cuda_call(|| pointer.set_or_clear("devPtr", allocate))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMallocPitch(
    pointer: Out<usize>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
) -> c_int {
    let row_bytes = width.checked_next_multiple_of(PITCH_ALIGNMENT).unwrap_or(usize::MAX);
    cuda_call(|| {
        pitch.set("pitch", || Ok(row_bytes))?;
        pointer.set_or_clear("devPtr", || allocate(Kind::Device, row_bytes.saturating_mul(height)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMallocManaged(pointer: Out<usize>, bytes: usize, flags: c_uint) -> c_int {
    cuda_call(|| {
        ensure!(
            matches!(flags, 1 | 2),
            InvalidValue,
            "`flags` is {flags}, but must be cudaMemAttachGlobal or cudaMemAttachHost"
        );
        pointer.set_or_clear("devPtr", || allocate(Kind::Managed, bytes))
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaMallocHost(pointer: Out<usize>, bytes: usize) -> c_int {
    wgfft_cudaHostAlloc(pointer, bytes, 0)
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaHostAlloc(pointer: Out<usize>, bytes: usize, flags: c_uint) -> c_int {
    cuda_call(|| {
        ensure!(flags < 8, InvalidValue, "{flags:#x} is not a valid set of cudaHostAlloc flags");
        pointer.set_or_clear("pHost", || allocate(Kind::Pinned { flags }, bytes))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn wgfft_cudaHostRegister(address: usize, bytes: usize, flags: c_uint) -> c_int {
    cuda_call(|| {
        ensure!(
            flags < 16,
            InvalidValue,
            "{flags:#x} is not a valid set of cudaHostRegister flags"
        );
        // SAFETY: The program keeps the memory valid until it calls `cudaHostUnregister`.
        unsafe { allocations::register(address, bytes, flags) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaFree(address: usize) -> c_int {
    cuda_cleanup(|| match address {
        // Programs free a null pointer to open the device.
        0 => devices::current().map(drop),
        _ => allocations::release(allocations::remove(address, is_freed_by_cuda_free)?),
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaFreeAsync(address: usize, stream: usize) -> c_int {
    cuda_cleanup(|| match (address, streams::get(stream)?) {
        (0, _) => Ok(()),
        (_, stream) => allocations::release_later(
            &stream.device,
            allocations::remove(address, is_freed_by_cuda_free)?,
        ),
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaFreeHost(address: usize) -> c_int {
    cuda_cleanup(|| match address {
        0 => Ok(()),
        _ => allocations::release(allocations::remove(address, |kind| {
            matches!(kind, Kind::Pinned { .. })
        })?),
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaHostUnregister(address: usize) -> c_int {
    cuda_cleanup(|| {
        let is_known = address == 0 || allocations::containing(address).is_some();
        ensure!(is_known, NotRegistered, "{address:#x} is not registered");
        allocations::release(allocations::remove(address, |kind| {
            matches!(kind, Kind::Registered { .. })
        })?)
    })
}

/// The host and the device use the same address.
#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaHostGetDevicePointer(
    pointer: Out<usize>,
    address: usize,
    flags: c_uint,
) -> c_int {
    cuda_call(|| {
        ensure!(flags == 0, InvalidValue, "`flags` is {flags}, but must be 0");
        let is_on_device = allocations::allocated("pHost", address, 1)?.is_device_memory();
        ensure!(!is_on_device, InvalidValue, "`pHost` is {address:#x}, which is device memory");
        pointer.set("pDevice", || Ok(address))
    })
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaHostGetFlags(flags: Out<c_uint>, address: usize) -> c_int {
    let find = || match allocations::containing(address).map(|allocation| allocation.kind) {
        Some(Kind::Pinned { flags } | Kind::Registered { flags }) => Ok(flags | MAPPED),
        _ => {
            Err(error!(InvalidValue, "{address:#x} is not from cudaHostAlloc or cudaHostRegister"))
        }
    };
    cuda_call(|| flags.set("pFlags", find))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaPointerGetAttributes(
    attributes: Out<PointerAttributes>,
    address: usize,
) -> c_int {
    cuda_call(|| attributes.set("attributes", || PointerAttributes::of(address)))
}

/// Managed memory never moves, so the hints about its placement only check their range.
#[unsafe(no_mangle)]
extern "C" fn wgfft_checkManagedRange(address: usize, bytes: usize) -> c_int {
    cuda_call(|| allocations::allocated("devPtr", address, bytes).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn wgfft_cudaStreamAttachMemAsync(
    stream: usize,
    address: usize,
    bytes: usize,
    _flags: c_uint,
) -> c_int {
    cuda_call(|| {
        streams::get(stream).and(allocations::allocated("devPtr", address, bytes)).map(drop)
    })
}

impl PointerAttributes {
    fn of(address: usize) -> Result<Self> {
        let Some(allocation) = allocations::containing(address) else {
            let memory_type = MemoryType::Unregistered;
            return Ok(Self { memory_type, device: -2, device_pointer: 0, host_pointer: address });
        };
        let (memory_type, host_pointer) = match allocation.kind {
            Kind::Device => (MemoryType::Device, 0),
            Kind::Managed => (MemoryType::Managed, address),
            Kind::Pinned { .. } | Kind::Registered { .. } => (MemoryType::Host, address),
        };
        let device = devices::device_of(&allocation.gpu)?.number;
        Ok(Self { memory_type, device, device_pointer: address, host_pointer })
    }
}

fn allocate(kind: Kind, bytes: usize) -> Result<usize> {
    allocations::allocate(&*devices::current()?, kind, bytes)
}

fn is_freed_by_cuda_free(kind: Kind) -> bool {
    matches!(kind, Kind::Device | Kind::Managed)
}
