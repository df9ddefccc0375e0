//! Replaces vulkan.rs on Apple's systems, where wgpu has no Vulkan.

use std::ops::Range;

use wgfft::wgpu::{Adapter, Buffer, Device, Features, Queue};

/// No value of this type exists.
pub enum Importer {}

pub fn device_heap_bytes(_: &Adapter) -> Option<usize> {
    None
}

pub fn open_with_importer(_: &Adapter, _: Features) -> Option<(Device, Queue, Importer)> {
    None
}

impl Importer {
    pub fn alignment(&self) -> usize {
        match *self {}
    }

    pub unsafe fn import<T>(&self, _: &Device, _: Range<usize>, _: T) -> Option<Buffer> {
        match *self {}
    }
}
