//! Reads a GPU's timestamps without waiting for any later work.

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use wgfft::wgpu::{self, BufferUsages, Features, QUERY_RESOLVE_BUFFER_ALIGNMENT, QuerySet};

use crate::error::{Result, ensure};
use crate::gpu::Gpu;

const LABEL: Option<&str> = Some("wgfft event");

pub struct Timestamp {
    query_set: QuerySet,
    /// This is 0 if the driver did not deliver the timestamp.
    ticks: OnceLock<u64>,
}

impl Timestamp {
    /// Returns a set of one timestamp, if the device can write it between two dispatches.
    pub fn create_query_set(gpu: &Gpu) -> Option<QuerySet> {
        let (device, ty) = (gpu.device(), wgpu::QueryType::Timestamp);
        let features = Features::TIMESTAMP_QUERY | Features::TIMESTAMP_QUERY_INSIDE_PASSES;
        let descriptor = wgpu::QuerySetDescriptor { label: LABEL, ty, count: 1 };
        device.features().contains(features).then(|| device.create_query_set(&descriptor))
    }

    pub fn new(query_set: QuerySet) -> Self {
        Self { query_set, ticks: OnceLock::new() }
    }

    pub fn write(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.write_timestamp(&self.query_set, 0);
    }

    /// Starts to read back timestamps whose pass has just been submitted.
    pub fn read_back(gpu: &Gpu, timestamps: Vec<Arc<Self>>) {
        let (device, stride) = (gpu.device(), QUERY_RESOLVE_BUFFER_ALIGNMENT);
        let size = stride * timestamps.len() as u64;
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: LABEL,
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        let resolved = buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let readable = buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let mut encoder =
            device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: LABEL });
        for (timestamp, index) in timestamps.iter().zip(0..) {
            encoder.resolve_query_set(&timestamp.query_set, 0..1, &resolved, index * stride);
        }
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, size);
        gpu.context().queue().submit([encoder.finish()]);
        readable.clone().map_async(wgpu::MapMode::Read, .., move |outcome| {
            let bytes = outcome.ok().and_then(|()| readable.get_mapped_range(..).ok());
            for (index, timestamp) in timestamps.iter().enumerate() {
                let read = |bytes: &[u8]| {
                    bytemuck::pod_read_unaligned(&bytes[index * stride as usize..][..8])
                };
                timestamp.ticks.get_or_init(|| bytes.as_deref().map_or(0, read));
            }
        });
    }

    /// The device must have finished the work of both timestamps.
    pub fn seconds_until(&self, end: &Self, gpu: &Gpu) -> Result<f64> {
        let ticks = end.ticks(gpu)?.saturating_sub(self.ticks(gpu)?);
        Ok(ticks as f64 * f64::from(gpu.context().queue().get_timestamp_period()) * 1e-9)
    }

    fn ticks(&self, gpu: &Gpu) -> Result<u64> {
        // The read-back's callback may be about to run on another thread.
        loop {
            if let Some(&ticks) = self.ticks.get() {
                ensure!(ticks != 0, NotSupported, "the GPU's driver returned no timestamps");
                return Ok(ticks);
            }
            gpu.context().wait_for(Duration::ZERO)?;
            thread::yield_now();
        }
    }
}
