//! A range of addresses, with the buffers or the host memory behind it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use wgfft::wgpu::Buffer;

use super::address_space::Reservation;
use crate::error::{Result, ensure};
use crate::gpu::Gpu;

/// Buffers are multiples of this size, so that a binding can cover whole vectors.
const BUFFER_GRANULE_BYTES: usize = 256;

/// If the size of a GPU's memory is unknown, a larger allocation than this is refused without trying.
const MAX_PLAUSIBLE_BYTES: u64 = 512 << 30;

/// The value of `cudaHostRegisterReadOnly`.
const REGISTER_READ_ONLY: u32 = 8;

/// The call that made an allocation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Device,
    Pinned { flags: u32 },
    Registered { flags: u32 },
    Managed,
}

pub struct Allocation {
    pub range: Range<usize>,
    pub kind: Kind,
    /// The GPU that was current when this was allocated. Only that GPU can use the buffers.
    pub gpu: Arc<Gpu>,
    /// Whether the addresses are those of host memory. Even device memory is, on a GPU without
    /// compute shaders.
    pub is_on_host: bool,
    /// Host memory has these only if the driver could import it.
    segments: Option<Segments>,
    is_freed: AtomicBool,
    /// Registered memory has none, because it belongs to the program.
    _reservation: Option<Arc<Reservation>>,
}

/// The buffers that cover a range of addresses. There are several if it exceeds the largest buffer.
struct Segments {
    start: usize,
    /// The size of each buffer but the last.
    bytes_each: usize,
    buffers: Vec<Buffer>,
}

impl Kind {
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Registered { flags } if flags & REGISTER_READ_ONLY != 0)
    }

    pub fn freeing_function(self) -> &'static str {
        match self {
            Self::Device | Self::Managed => "cudaFree",
            Self::Pinned { .. } => "cudaFreeHost",
            Self::Registered { .. } => "cudaHostUnregister",
        }
    }
}

impl Allocation {
    /// Allocates memory of any kind but [`Kind::Registered`]. `bytes` must not be 0.
    pub fn new(gpu: &Arc<Gpu>, kind: Kind, bytes: usize) -> Result<Arc<Self>> {
        let is_on_host = kind != Kind::Device || !gpu.context().can_compute();
        let (reservation, segments) = if is_on_host {
            let reservation = Arc::new(Reservation::with_memory(bytes)?);
            let range = reservation.start()..reservation.start() + bytes;
            // SAFETY: A reservation consists of whole pages, and the buffers keep it alive.
            let segments = unsafe { Segments::import(gpu, range, Some(&reservation)) };
            (reservation, segments)
        } else {
            check_has_room(gpu, bytes)?;
            let reservation = Arc::new(Reservation::new(bytes)?);
            let segments = Segments::allocate(gpu, reservation.start(), bytes)?;
            (reservation, Some(segments))
        };
        if kind == Kind::Device {
            gpu.allocated_bytes.fetch_add(bytes, Relaxed);
        }
        let range = reservation.start()..reservation.start() + bytes;
        let (gpu, is_freed, _reservation) = (gpu.clone(), false.into(), Some(reservation));
        Ok(Arc::new(Self { range, kind, gpu, is_on_host, segments, is_freed, _reservation }))
    }

    /// Describes memory of the program's own.
    ///
    /// # Safety
    /// The range must stay readable until it has been [freed](Self::mark_freed) and its
    /// [buffers are destroyed](Self::destroy_buffers). Unless the flags make it read-only, it must
    /// stay writable too.
    pub unsafe fn register(gpu: &Arc<Gpu>, range: Range<usize>, flags: u32) -> Arc<Self> {
        let kind = Kind::Registered { flags };
        // SAFETY: The caller guarantees the range, and so all of the pages that it touches.
        let import = || unsafe { Segments::import(gpu, range.clone(), None) };
        Arc::new(Self {
            segments: (!kind.is_read_only()).then(import).flatten(),
            range,
            kind,
            gpu: gpu.clone(),
            is_on_host: true,
            is_freed: false.into(),
            _reservation: None,
        })
    }

    pub fn has_buffers_on(&self, gpu: &Gpu) -> bool {
        self.segments.is_some() && std::ptr::eq(&*self.gpu, gpu)
    }

    /// Returns the buffer that holds all of `range`, if one does, and the offset of the range in it.
    pub fn buffer_for(&self, range: Range<usize>) -> Option<(&Buffer, u64)> {
        let Segments { start, bytes_each, buffers } = self.segments.as_ref()?;
        let (index, offset) =
            ((range.start - start) / bytes_each, (range.start - start) % bytes_each);
        (offset + range.len() <= *bytes_each).then(|| (&buffers[index], offset as u64))
    }

    pub fn mark_freed(&self) {
        if !self.is_freed.swap(true, Relaxed) && self.kind == Kind::Device {
            self.gpu.allocated_bytes.fetch_sub(self.range.len(), Relaxed);
        }
    }

    pub fn is_freed(&self) -> bool {
        self.is_freed.load(Relaxed)
    }

    /// Frees the buffers once the work that has been submitted ends, even if bind groups refer to them.
    pub fn destroy_buffers(&self) {
        let buffers = self.segments.iter().flat_map(|segments| &segments.buffers);
        self.gpu.with_driver(|| buffers.for_each(Buffer::destroy));
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.mark_freed();
        self.destroy_buffers();
    }
}

impl Segments {
    fn allocate(gpu: &Gpu, start: usize, bytes: usize) -> Result<Self> {
        let range = start..start + bytes.next_multiple_of(BUFFER_GRANULE_BYTES);
        let allocate =
            |part: Range<usize>| gpu.with_driver(|| gpu.context().buffer::<u8>(part.len()));
        Ok(Self::new(gpu, range, allocate)?)
    }

    /// # Safety
    /// The pages that the range touches must stay writable until the buffers are destroyed.
    unsafe fn import(
        gpu: &Gpu,
        range: Range<usize>,
        reservation: Option<&Arc<Reservation>>,
    ) -> Option<Self> {
        let alignment = gpu.import_alignment()?;
        let pages = range.start / alignment * alignment..range.end.next_multiple_of(alignment);
        // SAFETY: The parts are aligned, and the caller guarantees the pages.
        let import = |part| unsafe { gpu.import(part, reservation.cloned()) }.ok_or(());
        Self::new(gpu, pages, import).ok()
    }

    fn new<E>(
        gpu: &Gpu,
        range: Range<usize>,
        create: impl Fn(Range<usize>) -> std::result::Result<Buffer, E>,
    ) -> std::result::Result<Self, E> {
        let largest = gpu.limits.buffer;
        let bytes_each = if range.len() <= largest { range.len() } else { 1 << largest.ilog2() };
        let starts = range.clone().step_by(bytes_each);
        let buffers = starts.map(|start| create(start..range.end.min(start + bytes_each)));
        Ok(Self {
            start: range.start,
            bytes_each,
            buffers: buffers.collect::<std::result::Result<_, E>>()?,
        })
    }
}

/// Some drivers promise more memory than they have, and fail only when it is used.
fn check_has_room(gpu: &Gpu, bytes: usize) -> Result<()> {
    let total = gpu.memory_bytes.map_or(MAX_PLAUSIBLE_BYTES, |bytes| bytes as u64);
    let allocated = gpu.allocated_bytes.load(Relaxed) as u64;
    ensure!(
        bytes as u64 <= total.saturating_sub(allocated),
        OutOfMemory,
        "{bytes} bytes cannot be allocated: the device has at most {total}, of which this program holds {allocated}"
    );
    Ok(())
}
