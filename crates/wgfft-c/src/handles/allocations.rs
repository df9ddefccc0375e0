//! Finds the allocation that an address is in.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::RwLock;

use super::devices::{self, Device};
use crate::error::{Code, Error, Result, ensure, error};
use crate::memory::{Allocation, Kind, Pointer, address_space};
use crate::os;

const MAX_BYTES_FREED_WITHOUT_WAIT: usize = 256 << 20;

/// Each allocation is listed under its first address.
static ALLOCATIONS: RwLock<Allocations> = RwLock::new(BTreeMap::new());

type Allocations = BTreeMap<usize, Arc<Allocation>>;

/// Returns the address of new memory, which is null if `bytes` is 0.
pub fn allocate(device: &Device, kind: Kind, bytes: usize) -> Result<usize> {
    device.queue.check_has_not_failed()?;
    if bytes == 0 {
        return Ok(0);
    }
    let allocation = match Allocation::new(&device.gpu, kind, bytes) {
        // Unfinished work may hold memory that the program has freed.
        Err(error) if error.code == Code::OutOfMemory && !device.queue.is_idle() => {
            device.synchronize()?;
            Allocation::new(&device.gpu, kind, bytes)
        }
        result => result,
    }?;
    let address = allocation.range.start;
    ALLOCATIONS.write().insert(address, allocation);
    Ok(address)
}

/// # Safety
/// The memory must stay valid until it has been [removed](remove) and [released](release).
pub unsafe fn register(address: usize, bytes: usize, flags: u32) -> Result<()> {
    let gpu = &devices::current()?.gpu;
    ensure!(bytes > 0, InvalidValue, "0 bytes cannot be registered");
    let is_own = address_space::contains(address);
    ensure!(!is_own, InvalidValue, "{address:#x} is memory that wgfft has allocated");
    let range = check_has_memory("ptr", address, bytes)?;
    let mut allocations = ALLOCATIONS.write();
    if let Some(other) = find(&allocations, range.clone()) {
        let other = &other.range;
        return Err(error!(
            AlreadyRegistered,
            "{range:#x?} overlaps the registered range {other:#x?}"
        ));
    }
    // SAFETY: The caller guarantees the range.
    let allocation = unsafe { Allocation::register(gpu, range, flags) };
    allocations.insert(address, allocation);
    Ok(())
}

/// Returns the allocation that contains the address.
pub fn containing(address: usize) -> Option<Arc<Allocation>> {
    find(&ALLOCATIONS.read(), address..address.saturating_add(1)).cloned()
}

/// Checks the argument `name`, which points to `bytes` of an allocation.
pub fn allocated(name: &str, address: usize, bytes: usize) -> Result<Pointer> {
    let allocation = containing(address).ok_or_else(|| outside_any_allocation(name, address))?;
    let available = allocation.range.end - address;
    ensure!(
        bytes <= available,
        InvalidValue,
        "`{name}` needs {bytes} bytes, but its allocation of {} bytes ends after {available}",
        allocation.range.len()
    );
    Ok(Pointer { address, allocation: Some(allocation) })
}

/// Checks the argument `name`, which points to `bytes` of an allocation or of pageable memory.
pub fn allocated_or_pageable(name: &str, address: usize, bytes: usize) -> Result<Pointer> {
    if address == 0 || containing(address).is_some() || address_space::contains(address) {
        return allocated(name, address, bytes);
    }
    check_has_memory(name, address, bytes).map(|_| Pointer::pageable(address))
}

/// Makes the allocation that starts at `address` invalid for later calls. Earlier work keeps it alive.
pub fn remove(address: usize, is_expected: impl Fn(Kind) -> bool) -> Result<Arc<Allocation>> {
    let allocation = containing(address).ok_or_else(|| outside_any_allocation("ptr", address))?;
    let (start, kind) = (allocation.range.start, allocation.kind);
    ensure!(address == start, InvalidValue, "{address:#x} is inside the allocation at {start:#x}");
    let function = kind.freeing_function();
    ensure!(is_expected(kind), InvalidValue, "the memory at {address:#x} is freed by {function}");
    // Another thread may have freed it meanwhile.
    let removed = ALLOCATIONS.write().remove(&address);
    removed
        .inspect(|removed| removed.mark_freed())
        .ok_or_else(|| outside_any_allocation("ptr", address))
}

/// Waits for all work that may use a removed allocation, and then frees its memory.
pub fn release(allocation: Arc<Allocation>) -> Result<()> {
    let mut devices = devices::open_devices();
    devices.retain(|device| {
        allocation.kind != Kind::Device || Arc::ptr_eq(&device.gpu, &allocation.gpu)
    });
    let outcomes = Vec::from_iter(devices.iter().map(|device| device.synchronize()));
    allocation.destroy_buffers();
    outcomes.into_iter().collect()
}

/// Frees a removed allocation once the work that uses it has finished.
pub fn release_later(device: &Device, allocation: Arc<Allocation>) -> Result<()> {
    let bytes = allocation.range.len();
    drop(allocation);
    // A loop that never waits would otherwise hold the memory of all its rounds.
    let unreleased = device.bytes_freed_without_wait.fetch_add(bytes, Relaxed) + bytes;
    if unreleased > MAX_BYTES_FREED_WITHOUT_WAIT { device.synchronize() } else { Ok(()) }
}

/// The device's queue must have been stopped.
pub fn free_all_of(device: &Device) {
    let mut own = Vec::from_iter(ALLOCATIONS.read().values().cloned());
    own.retain(|allocation| Arc::ptr_eq(&allocation.gpu, &device.gpu));
    for allocation in own {
        // An error belongs to another device, whose next call reports it.
        remove(allocation.range.start, |_| true).and_then(release).ok();
    }
}

/// Returns the last allocation that overlaps the range.
fn find(allocations: &Allocations, range: Range<usize>) -> Option<&Arc<Allocation>> {
    let (_, last) = allocations.range(..range.end).next_back()?;
    (last.range.end > range.start).then_some(last)
}

fn check_has_memory(name: &str, address: usize, bytes: usize) -> Result<Range<usize>> {
    let range = address.checked_add(bytes).map(|end| address..end);
    range.filter(|range| os::has_memory(range.clone())).ok_or_else(|| {
        error!(
            InvalidValue,
            "`{name}` is {address:#x}, and the process has no {bytes} bytes of memory there"
        )
    })
}

fn outside_any_allocation(name: &str, address: usize) -> Error {
    if address == 0 {
        error!(InvalidValue, "`{name}` is null")
    } else if address_space::contains(address) {
        error!(
            InvalidValue,
            "`{name}` is {address:#x}, which has been freed or is outside its allocation"
        )
    } else {
        error!(
            InvalidValue,
            "`{name}` is {address:#x}, which is not from cudaMalloc, cudaMallocManaged, cudaHostAlloc or cudaHostRegister"
        )
    }
}
