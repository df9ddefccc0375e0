//! Two things that Vulkan has and wgpu does not: the size of a GPU's memory, and buffers whose
//! contents are the program's own host memory, through `VK_EXT_external_memory_host`.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

use ash::ext::external_memory_host;
use ash::vk;
use wgfft::Context;
use wgfft::wgpu::hal::api::Vulkan;
use wgfft::wgpu::{self, Adapter, Buffer, Device, Features, Queue, hal};

const HANDLE_TYPE: vk::ExternalMemoryHandleTypeFlags =
    vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

/// Some drivers allow only 4096 memory objects, and device memory needs them too.
const MAX_IMPORTS: usize = 1024;

/// Turns host memory into buffers.
pub struct Importer {
    device: ash::Device,
    extension: external_memory_host::Device,
    alignment: usize,
    /// A mask of the memory types that need no flush between the host's accesses and the GPU's.
    coherent_types: u32,
    /// Each import holds a clone, so the reference count tells their number.
    counter: Arc<()>,
}

/// The Vulkan objects behind one imported buffer. Either may be null.
struct Import {
    device: ash::Device,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
}

/// Returns the size of the largest heap in the GPU's own memory, if this is a Vulkan adapter.
pub fn device_heap_bytes(adapter: &Adapter) -> Option<usize> {
    // SAFETY: The adapter is only queried.
    let adapter = unsafe { adapter.as_hal::<Vulkan>() }?;
    let properties = memory_properties(&adapter);
    let is_local = |heap: &&vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
    let largest = properties.memory_heaps_as_slice().iter().filter(is_local).map(|heap| heap.size);
    Some(usize::try_from(largest.max()?).unwrap_or(usize::MAX))
}

/// Opens a device that can import host memory, if this is a Vulkan adapter with that extension.
pub fn open_with_importer(
    adapter: &Adapter,
    features: Features,
) -> Option<(Device, Queue, Importer)> {
    // SAFETY: The adapter is queried and opened, and is not destroyed.
    let raw = unsafe { adapter.as_hal::<Vulkan>() }?;
    if !raw.physical_device_capabilities().supports_extension(external_memory_host::NAME)
        || raw.shared_instance().instance_api_version() < vk::API_VERSION_1_1
    {
        return None;
    }
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("wgfft device"),
        required_features: adapter.features() & (Context::optional_features() | features),
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let wgpu::DeviceDescriptor { required_features, required_limits, memory_hints, .. } =
        &descriptor;
    let add_extension: Box<hal::vulkan::CreateDeviceCallback> =
        Box::new(|arguments| arguments.extensions.push(external_memory_host::NAME));
    // SAFETY: The adapter has these features, these limits and the added extension.
    let opened = unsafe {
        raw.open_with_callback(
            *required_features,
            required_limits,
            memory_hints,
            Some(add_extension),
        )
    };
    let opened = opened.ok()?;
    let importer = Importer::new(&raw, opened.device.raw_device());
    // SAFETY: The device was opened from this adapter, with the descriptor's features and limits.
    let (device, queue) = unsafe { adapter.create_device_from_hal(opened, &descriptor) }.ok()?;
    Some((device, queue, importer))
}

impl Importer {
    fn new(adapter: &hal::vulkan::Adapter, device: &ash::Device) -> Self {
        let instance = adapter.shared_instance().raw_instance();
        let mut limits = vk::PhysicalDeviceExternalMemoryHostPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
        // SAFETY: The instance has Vulkan 1.1, and the adapter has the extension.
        unsafe {
            instance.get_physical_device_properties2(adapter.raw_physical_device(), &mut properties)
        };
        let is_coherent = |memory_type: &vk::MemoryType| {
            u32::from(memory_type.property_flags.contains(vk::MemoryPropertyFlags::HOST_COHERENT))
        };
        let memory = memory_properties(adapter);
        let coherent_bits = memory.memory_types_as_slice().iter().map(is_coherent);
        Self {
            device: device.clone(),
            extension: external_memory_host::Device::new(instance, device),
            alignment: (limits.min_imported_host_pointer_alignment as usize).max(4096),
            coherent_types: coherent_bits.enumerate().map(|(index, bit)| bit << index).sum(),
            counter: Arc::new(()),
        }
    }

    pub fn alignment(&self) -> usize {
        self.alignment
    }

    /// # Safety
    /// `device` must be the one that was opened with this importer. The range must be aligned, and
    /// must stay writable until `owner` is dropped.
    pub unsafe fn import(
        &self,
        device: &Device,
        range: Range<usize>,
        owner: impl Send + Sync + 'static,
    ) -> Option<Buffer> {
        if Arc::strong_count(&self.counter) > MAX_IMPORTS {
            return None;
        }
        let size = range.len() as u64;
        // SAFETY: The caller guarantees the range.
        let import = unsafe { self.create(range.start as _, size) }
            .inspect_err(|error| log::info!("host memory will be staged: its import gave {error}"))
            .ok()?;
        let (raw, counter) = (import.buffer, self.counter.clone());
        let destroy = Box::new(move || drop((import, owner, counter)));
        let descriptor = wgpu::BufferDescriptor {
            label: Some("wgfft imported host memory"),
            size,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM,
            mapped_at_creation: false,
        };
        // SAFETY: The buffer belongs to this device, matches the descriptor and has its memory. It
        // lives until wgpu calls `destroy`.
        Some(unsafe {
            let buffer = hal::vulkan::Buffer::from_raw_externally_owned(raw, destroy);
            device.create_buffer_from_hal::<Vulkan>(buffer, &descriptor)
        })
    }

    /// # Safety
    /// The range must be aligned, and must stay writable until the result is dropped.
    unsafe fn create(&self, start: *mut c_void, size: u64) -> ash::prelude::VkResult<Import> {
        let device = &self.device;
        let mut import = Import {
            device: device.clone(),
            buffer: vk::Buffer::null(),
            memory: vk::DeviceMemory::null(),
        };
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HANDLE_TYPE);
        let buffer = vk::BufferCreateInfo::default()
            .size(size)
            .usage(vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER)
            .push_next(&mut external);
        let mut host = vk::ImportMemoryHostPointerInfoEXT::default()
            .handle_type(HANDLE_TYPE)
            .host_pointer(start);
        let mut pointer = vk::MemoryHostPointerPropertiesEXT::default();
        // SAFETY: The device has the extension, and the caller guarantees the range. The memory is
        // checked to suit the buffer before the two are bound.
        unsafe {
            let get_properties = self.extension.fp().get_memory_host_pointer_properties_ext;
            get_properties(device.handle(), HANDLE_TYPE, start, &mut pointer).result()?;
            import.buffer = device.create_buffer(&buffer, None)?;
            let needs = device.get_buffer_memory_requirements(import.buffer);
            let types = needs.memory_type_bits & pointer.memory_type_bits & self.coherent_types;
            if types == 0 || needs.size > size {
                return Err(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE);
            }
            let memory = vk::MemoryAllocateInfo::default()
                .allocation_size(size)
                .memory_type_index(types.trailing_zeros())
                .push_next(&mut host);
            import.memory = device.allocate_memory(&memory, None)?;
            device.bind_buffer_memory(import.buffer, import.memory, 0)?;
        }
        Ok(import)
    }
}

impl Drop for Import {
    fn drop(&mut self) {
        // SAFETY: wgpu drops a buffer after the GPU has finished with it, and before its device.
        // Vulkan ignores a null handle.
        unsafe {
            self.device.destroy_buffer(self.buffer, None);
            self.device.free_memory(self.memory, None);
        }
    }
}

fn memory_properties(adapter: &hal::vulkan::Adapter) -> vk::PhysicalDeviceMemoryProperties {
    let instance = adapter.shared_instance().raw_instance();
    // SAFETY: The physical device belongs to this instance.
    unsafe { instance.get_physical_device_memory_properties(adapter.raw_physical_device()) }
}
