//! The transforms of a report, and the size of their batches.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context as _, Error, Result, bail, ensure};
use wgfft::Context;
use wgfft::wgpu::DeviceType;
use wgfft_testkit::workload::{Case, KINDS_AND_PRECISIONS, Workload};

/// These cover each of the planner's algorithms for Fourier transforms, and each precision.
pub const DEFAULT_CASES: &[&str] = &[
    "c2c:f32:64",
    "c2c:f32:1024",
    "c2c:f32:4096",
    "c2c:f32:1000",
    "c2c:f32:1009",
    "c2c:f32:4099",
    "c2c:f32:1048576",
    "c2c:f32:512x512",
    "c2c-in-place:f32:64x64x64",
    "c2c-strided:f32:256",
    "r2c:f32:2048",
    "c2r:f32:480x640",
    "dct2:f32:1024",
    "c2c:f16:1024",
    "c2c:f64:1024",
    "c2c:emulated:1024",
];

/// A case of the benchmark suite without its batch.
#[derive(Clone)]
pub struct ReportCase {
    kind: String,
    precision: String,
    shape: String,
    /// The size of one transform's input.
    input_bytes: u64,
}

impl ReportCase {
    pub fn workload(&self, batch: usize) -> Result<Workload> {
        let Self { kind, precision, shape, .. } = self.clone();
        Workload::parse(&Case { kind, precision, shape, batch })?.with_context(|| {
            format!("wgfft has no {} in {}. {KINDS_AND_PRECISIONS}", self.kind, self.precision)
        })
    }

    /// Returns a batch that keeps this GPU busy for a moment, and fits a small card's memory.
    pub fn batch_for(&self, gpu: &Context) -> usize {
        let limits = gpu.device().limits();
        let bytes = match gpu.device().adapter_info().device_type {
            DeviceType::Cpu => 256 << 10,
            // A profile of render passes covers one chunk of a host run, so the batch must fit one.
            _ if !gpu.can_compute() => (limits.max_buffer_size / 64).min(4 << 20),
            DeviceType::DiscreteGpu => limits.max_storage_buffer_binding_size.min(64 << 20),
            _ => limits.max_storage_buffer_binding_size.min(32 << 20),
        };
        (bytes / self.input_bytes).max(1) as usize
    }
}

impl FromStr for ReportCase {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = Vec::from_iter(text.split(':').map(String::from));
        let Ok([kind, precision, shape]) = <[String; 3]>::try_from(parts) else {
            bail!("write a case as KIND:PRECISION:SHAPE, such as c2c:f32:64x64");
        };
        let case = Self { kind, precision, shape, input_bytes: 0 };
        let input_bytes = case.workload(1)?.input_bytes();
        ensure!(input_bytes > 0, "the shape {} has no points", case.shape);
        Ok(Self { input_bytes, ..case })
    }
}

impl fmt::Display for ReportCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.kind, self.precision, self.shape)
    }
}
