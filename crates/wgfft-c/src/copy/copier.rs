//! Chooses the way for each copy: a kernel, the host's CPU, or a transfer through staging buffers.

use std::sync::Arc;

use super::host::{self, HostBytes};
use super::kernel::CopyKernels;
use super::strided::StridedCopy;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::{Allocation, Axis, Kind, Pointer, Region};
use crate::recorder::Recorder;

/// Transfers, and kernels without atomics, move words of this size.
const WORD_BYTES: usize = 4;

/// Host data up to this size goes into a new buffer, which takes no submit and no wait.
pub const MAX_INLINE_BYTES: usize = 64 << 10;

/// Runs copies in order with the recorder's other work. No side may be another GPU's memory.
pub struct Copier {
    pub recorder: Recorder,
    kernels: CopyKernels,
    temporary: Temporary,
}

/// Device memory for intermediate data. It is kept for its next use, unless it is large.
#[derive(Default)]
pub struct Temporary(Option<Arc<Allocation>>);

impl Temporary {
    /// Returns a packed array with the shape of `region`. Its contents are undefined.
    pub fn like(&mut self, gpu: &Arc<Gpu>, region: &Region) -> Result<Region> {
        let bytes = region.packed_bytes();
        let allocation = match self.0.clone().filter(|kept| kept.range.len() >= bytes) {
            Some(kept) => kept,
            None if bytes > gpu.limits.staging => Allocation::new(gpu, Kind::Device, bytes)?,
            None => self
                .0
                .insert(Allocation::new(gpu, Kind::Device, bytes.next_power_of_two())?)
                .clone(),
        };
        Ok(region.packed_at(Pointer::start_of(allocation)))
    }

    /// Returns a new packed array in host memory, with the shape of `region`.
    pub fn on_host_like(gpu: &Arc<Gpu>, region: &Region) -> Result<Region> {
        let allocation = Allocation::new(gpu, Kind::Pinned { flags: 0 }, region.packed_bytes())?;
        Ok(region.packed_at(Pointer::start_of(allocation)))
    }
}

impl Copier {
    pub fn new(recorder: Recorder) -> Self {
        Self { kernels: CopyKernels::new(&recorder.gpu), recorder, temporary: Temporary::default() }
    }

    pub fn copy(&mut self, source: &Region, destination: &Region) -> Result<()> {
        let copy = StridedCopy::new(source, destination);
        if source.start.is_on_host() && destination.start.is_on_host() {
            self.recorder.finish()?;
            host::copy(&copy);
            return Ok(());
        }
        with_unaligned_ends_apart(copy).into_iter().try_for_each(|part| self.copy_with_device(part))
    }

    pub fn fill(&mut self, destination: &Region, value: u8) -> Result<()> {
        if destination.start.is_on_host() {
            self.recorder.finish()?;
            host::fill(destination, value);
            return Ok(());
        }
        let values = self.recorder.gpu.context().upload(&[value; 16])?;
        let axes = destination.axes.iter().map(|&axis| Axis { stride: 0, ..axis }).collect();
        let copy = StridedCopy::new(&Region { start: Pointer::pageable(0), axes }, destination);
        let record = |part| self.kernels.record(&mut self.recorder, part, Some(&values));
        with_unaligned_ends_apart(copy).into_iter().try_for_each(record)
    }

    /// At least one side is in the GPU's own memory.
    fn copy_with_device(&mut self, copy: StridedCopy) -> Result<()> {
        let gpu = self.recorder.gpu.clone();
        let StridedCopy { source, destination } = &copy;
        // A kernel rewrites whole words, and the program may be writing a host word's other bytes.
        let kernel_may_write = !destination.start.is_on_host() || copy.has_unit(WORD_BYTES);
        if copy.sides().iter().all(|side| side.start.has_buffers_on(&gpu)) && kernel_may_write {
            return self.kernels.record(&mut self.recorder, copy, None);
        }
        let is_upload = source.start.is_on_host();
        if is_upload && copy.bytes() <= MAX_INLINE_BYTES {
            return self.upload_inline(&copy);
        }
        let fits = |piece: &StridedCopy| {
            let on_device = if is_upload { &piece.destination } else { &piece.source };
            on_device.buffer(&gpu).is_some()
                && (is_transferable(on_device) || piece.bytes() <= gpu.limits.staging)
        };
        let unit = if copy.has_unit(WORD_BYTES) { WORD_BYTES } else { 1 };
        for piece in copy.in_units(unit).pieces(&fits) {
            let StridedCopy { source, destination } =
                &StridedCopy::new(&piece.source, &piece.destination);
            if is_upload {
                self.upload(source, destination)
            } else {
                self.download(source, destination)
            }?;
        }
        Ok(())
    }

    fn upload_inline(&mut self, StridedCopy { source, destination }: &StridedCopy) -> Result<()> {
        let mut bytes = host::gather(source);
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        let buffer = self.recorder.gpu.context().upload(&bytes)?;
        let copy = StridedCopy::new(&source.packed_at(Pointer::pageable(0)), destination);
        self.kernels.record(&mut self.recorder, copy, Some(&buffer))
    }

    fn upload(&mut self, source: &Region, destination: &Region) -> Result<()> {
        if is_transferable(destination) {
            return self.transfer(source, destination);
        }
        let packed = self.temporary.like(&self.recorder.gpu, destination)?;
        self.transfer(source, &packed)?;
        self.kernels.record(&mut self.recorder, StridedCopy::new(&packed, destination), None)
    }

    fn download(&mut self, source: &Region, destination: &Region) -> Result<()> {
        if is_transferable(source) {
            return self.transfer(source, destination);
        }
        let packed = self.temporary.like(&self.recorder.gpu, source)?;
        self.kernels.record(&mut self.recorder, StridedCopy::new(source, &packed), None)?;
        self.transfer(&packed, destination)
    }

    /// Moves data between the host and a packed array in one buffer, and waits. A partial last word
    /// of that array is moved whole.
    fn transfer(&mut self, source: &Region, destination: &Region) -> Result<()> {
        self.recorder.flush()?;
        let (gpu, is_upload) = (&self.recorder.gpu, source.start.is_on_host());
        let (on_host, on_device) =
            if is_upload { (source, destination) } else { (destination, source) };
        let (buffer, offset) = on_device.buffer(gpu).expect("the array lies in one buffer");
        let (slice, bytes) = (buffer.slice(offset..), HostBytes::new(on_host));
        let context = gpu.context();
        Ok(if is_upload {
            context.write_with(slice, &bytes)
        } else {
            context.read_with(slice, &bytes)
        }?)
    }
}

/// Returns whether an array in a buffer is one range of whole words, which needs no temporary.
fn is_transferable(region: &Region) -> bool {
    let ends = [region.start.address, region.start.address + region.span()];
    region.is_packed() && ends.iter().all(|end| end.is_multiple_of(WORD_BYTES))
}

/// Cuts the partial words off both ends of a large contiguous copy, so that the rest moves as words.
fn with_unaligned_ends_apart(copy: StridedCopy) -> Vec<StridedCopy> {
    let (bytes, is_contiguous) = (copy.bytes(), copy.source.axes.len() == 1);
    if !is_contiguous || bytes <= MAX_INLINE_BYTES {
        return vec![copy];
    }
    let on_device =
        if copy.destination.start.is_on_host() { &copy.source } else { &copy.destination };
    let address = on_device.start.address;
    let head = address.next_multiple_of(WORD_BYTES) - address;
    let tail = bytes - (address + bytes) % WORD_BYTES;
    let parts = [0..head, head..tail, tail..bytes].into_iter().filter(|part| !part.is_empty());
    parts.map(|part| copy.slice(0, part)).collect()
}
