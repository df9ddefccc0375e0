//! An address, with the allocation that it is in.

use std::sync::Arc;

use wgfft::wgpu::Buffer;

use super::allocation::{Allocation, Kind};
use crate::error::{Result, ensure};
use crate::gpu::Gpu;

/// Keeps its allocation alive.
#[derive(Clone)]
pub struct Pointer {
    pub address: usize,
    /// This is `None` for pageable memory, which is any host memory that wgfft does not know.
    pub allocation: Option<Arc<Allocation>>,
}

impl Pointer {
    pub fn pageable(address: usize) -> Self {
        Self { address, allocation: None }
    }

    pub fn start_of(allocation: Arc<Allocation>) -> Self {
        Self { address: allocation.range.start, allocation: Some(allocation) }
    }

    pub fn advanced(&self, bytes: usize) -> Self {
        Self { address: self.address + bytes, ..self.clone() }
    }

    pub fn is_pageable(&self) -> bool {
        self.allocation.is_none()
    }

    /// Returns whether the library can access the address directly.
    pub fn is_on_host(&self) -> bool {
        self.allocation.as_ref().is_none_or(|allocation| allocation.is_on_host)
    }

    /// Returns whether the program must not access the address directly.
    pub fn is_device_memory(&self) -> bool {
        self.device_memory_gpu().is_some()
    }

    /// Returns the only GPU that can access the address, if that is device memory.
    pub fn device_memory_gpu(&self) -> Option<&Arc<Gpu>> {
        let allocation = self.allocation.as_ref()?;
        (allocation.kind == Kind::Device).then_some(&allocation.gpu)
    }

    pub fn is_freed(&self) -> bool {
        self.allocation.as_ref().is_some_and(|allocation| allocation.is_freed())
    }

    pub fn check_is_writable(&self, name: &str) -> Result<()> {
        let is_read_only =
            self.allocation.as_ref().is_some_and(|allocation| allocation.kind.is_read_only());
        ensure!(
            !is_read_only,
            InvalidValue,
            "`{name}` was registered with cudaHostRegisterReadOnly"
        );
        Ok(())
    }

    pub fn has_buffers_on(&self, gpu: &Gpu) -> bool {
        self.allocation.as_ref().is_some_and(|allocation| allocation.has_buffers_on(gpu))
    }

    pub fn is_in_allocation_of(&self, other: &Self) -> bool {
        self.allocation.as_ref().map(Arc::as_ptr) == other.allocation.as_ref().map(Arc::as_ptr)
    }

    /// Returns the buffer of this GPU that holds the next `bytes`, if one does, and the offset in it.
    pub fn buffer(&self, gpu: &Gpu, bytes: usize) -> Option<(&Buffer, u64)> {
        let allocation = self.allocation.as_ref().filter(|_| self.has_buffers_on(gpu))?;
        allocation.buffer_for(self.address..self.address + bytes)
    }
}
