//! A buffer of the layer's own, which the device fills and the host reads.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use ash::prelude::VkResult;
use ash::vk;

use super::Gpu;

pub struct HostBuffer {
    gpu: Arc<Gpu>,
    pub raw: vk::Buffer,
    memory: vk::DeviceMemory,
    /// Where it is mapped.
    address: usize,
    pub size: u64,
}

impl HostBuffer {
    pub fn new(gpu: &Arc<Gpu>, size: u64) -> VkResult<HostBuffer> {
        use vk::MemoryPropertyFlags as Flags;
        let mut made = HostBuffer {
            gpu: gpu.clone(),
            raw: vk::Buffer::null(),
            memory: vk::DeviceMemory::null(),
            address: 0,
            size,
        };
        let info = vk::BufferCreateInfo::default().size(size.max(4)).usage(vk::BufferUsageFlags::TRANSFER_DST);
        // SAFETY: the memory is allocated to the new buffer's requirements, from a type that can be mapped.
        unsafe {
            made.raw = gpu.raw.create_buffer(&info, None)?;
            let needs = gpu.raw.get_buffer_memory_requirements(made.raw);
            let with = |flags| {
                let mut types = (0..).zip(gpu.memory.memory_types_as_slice());
                types.find(|(index, kind)| {
                    needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
                })
            };
            let readable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
            let (index, _) =
                with(readable | Flags::HOST_CACHED).or(with(readable)).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            made.memory = gpu.raw.allocate_memory(&info, None)?;
            gpu.raw.bind_buffer_memory(made.raw, made.memory, 0)?;
            made.address = gpu.raw.map_memory(made.memory, 0, vk::WHOLE_SIZE, Default::default())? as usize;
        }
        Ok(made)
    }

    /// To watch while the device runs.
    pub fn last_word(&self) -> &AtomicU32 {
        // SAFETY: the word is aligned, and mapped for as long as the buffer lives.
        unsafe { AtomicU32::from_ptr((self.address as *mut u32).add(self.size.max(4) as usize / 4 - 1)) }
    }

    /// The device must have finished writing it.
    pub unsafe fn bytes(&self) -> &[u8] {
        std::slice::from_raw_parts(self.address as *const u8, self.size as usize)
    }
}

impl Drop for HostBuffer {
    fn drop(&mut self) {
        // SAFETY: whatever has commands that write it keeps it until they have run.
        unsafe {
            self.gpu.raw.destroy_buffer(self.raw, None);
            self.gpu.raw.free_memory(self.memory, None);
        }
    }
}
