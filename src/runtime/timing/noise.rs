//! Fills buffers with test data, and reduces a result to a hash, with little host memory.

use std::hash::{DefaultHasher, Hasher};

use crate::Result;
use crate::runtime::device::gpu::Gpu;
use crate::runtime::primitives::region::BufferRegion;
use crate::runtime::transfer::host::HostInput;
use crate::runtime::transfer::user_buffers::{download, write};

/// The size of the parts in which a buffer is written and read.
const PART_BYTES: u64 = 8 << 20;

/// A 16-bit word with these bits set, and with only the random bits varying, is a moderate number as an
/// f16, and as the upper part of an f32 or an f64.
const SET_BITS: u32 = 0x3f00_3f00;
const RANDOM_BITS: u32 = 0x80ff_80ff;

/// Fills the buffer with the same finite pseudo-random numbers each time, whatever its element type.
pub async fn fill_with_noise(gpu: &Gpu, buffer: &wgpu::Buffer) -> Result<()> {
    let mut state = 1_u64;
    let mut next_word = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as u32 & RANDOM_BITS | SET_BITS
    };
    for part in parts(buffer) {
        let words = Vec::from_iter((0..part.size() / 4).map(|_| next_word()));
        write(gpu, part, HostInput::Slice(bytemuck::cast_slice(&words))).await?;
    }
    Ok(())
}

pub async fn hash_of_contents(gpu: &Gpu, buffer: &wgpu::Buffer) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    for part in parts(buffer) {
        hasher.write(&download::<u8>(gpu, part).await?);
    }
    Ok(hasher.finish())
}

fn parts(buffer: &wgpu::Buffer) -> impl Iterator<Item = BufferRegion<'_>> {
    let starts = (0..buffer.size()).step_by(PART_BYTES as usize);
    starts.map(|start| BufferRegion { buffer, bytes: start..buffer.size().min(start + PART_BYTES) })
}
