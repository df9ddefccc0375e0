//! The limits and features that a device reports.

/// The size of a host transfer. It is large enough to hide the cost of a submit, and small enough
/// that the first and the last transfer, which overlap with no other work, are short.
const TRANSFER_BYTES: u64 = 8 << 20;

/// The limits and features of a device, which every plan must respect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most workgroup memory that a kernel may declare.
    pub workgroup_bytes: usize,
    /// The most threads in a workgroup.
    pub workgroup_threads: usize,
    /// The most workgroups along one dimension of a dispatch.
    pub workgroups: usize,
    /// The size of the largest binding range.
    pub binding_bytes: u64,
    /// A binding range starts at a multiple of this many bytes. The alignment is at most an eighth
    /// of `binding_bytes`, so the longest line fits a binding range once it is contiguous.
    pub binding_alignment: u64,
    /// The size of the largest buffer.
    pub buffer_bytes: u64,
    /// The most storage buffers that a kernel may bind.
    pub storage_buffers: usize,
    /// Whether shaders can compute in f64.
    pub has_f64: bool,
    /// Whether a workgroup can read what another one of the same dispatch has written, on a backend
    /// where fusion may gain.
    pub can_fuse: bool,
    /// Whether the backend is Vulkan, which is the only one on which fusion has been timed and checked.
    pub is_vulkan: bool,
    /// Whether the shader compiler takes seconds for a large kernel, as DX12's FXC does.
    pub has_slow_compiler: bool,
}

impl Limits {
    /// Returns the most host data in one transfer. It is a whole number of elements of any type.
    pub fn transfer_bytes(self) -> u64 {
        TRANSFER_BYTES.min(self.buffer_bytes / 16).max(1).next_multiple_of(16)
    }

    /// Returns the usable workgroup memory. wgpu rounds an array's size up to 16 bytes before it
    /// compares that with the limit.
    pub fn workgroup_memory_bytes(self) -> usize {
        self.workgroup_bytes / 16 * 16
    }
}
